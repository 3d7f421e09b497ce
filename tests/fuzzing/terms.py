"""A term is an expression twice over: as rule text, and as a plain Python function that gives its value."""

from typing import NamedTuple


class Fault(Exception):
    """The rules would raise a rule error here."""


class Term(NamedTuple):
    text: str
    value: object  # a function of the names in scope


def some(value):
    if value is None:
        raise Fault
    return value


def checked(number):
    if not -(2**31) <= number < 2**31:
        raise Fault
    return number


def made(template, compute, *parts):
    return Term(template.format(*(part.text for part in parts)), lambda env: compute(*(p.value(env) for p in parts)))


def single(value):
    return frozenset() if value is None else frozenset([value])


def indented(lines):
    return [f"  {line}" for line in lines]


def listed(terms):
    return ", ".join(term.text for term in terms)
