"""A game's names, as they are shown in the language in force."""

import re
from functools import lru_cache

from rulekit.i18n import N_, _
from rulekit.language.rules import Rules
from rulekit.play.runtime import Runtime

_NAME = re.compile(r"[^\s{}(),]+")
_SET = re.compile(r"\{[^{}]*\}")
_BUILT_IN = {"cell": N_("cell"), "seat": N_("seat"), "direction": N_("direction"), "int": N_("number")}


def called(rules: Rules, name: str) -> str:
    """One name, for reading."""
    word = rules.called(name)
    return _(_BUILT_IN[name]) if word == name and name in _BUILT_IN else word.replace("_", " ")


def titled(rules: Rules, name: str) -> str:
    """As `called`, but a row from a spreadsheet is spelled as it is there: `Grandma's Grill`."""
    is_translated = rules.called(name) != name
    return called(rules, name) if is_translated else sheet_titles(rules).get(name) or called(rules, name)


@lru_cache(maxsize=8)
def sheet_titles(rules: Rules) -> dict[str, str]:
    """By the names of the rows. A house rule's sheet leaves the spelling of a row that it only amends."""
    pairs = [pair for file in rules.written for sheet in file.sheets for pair in sheet.titles]
    return {name: " ".join(title.replace("_", " ").split()) for name, title in reversed(pairs)}


def typeable(rules: Rules, text: object) -> str:
    """A move, a report or a value, name by name. It can be typed back as it stands."""
    return _NAME.sub(lambda name: rules.called(name[0]).replace(" ", "_"), str(text))


def said(rules: Rules, text: object) -> str:
    """As `typeable`, but for reading."""
    words = typeable(rules, text).replace("_", " ")
    return _SET.sub(lambda members: members[0].replace(",", ", "), words)


def variant_called(game: Runtime) -> str:
    """Its params keep their own names, as they are set by those."""
    files, colon, params = game.name.partition(":")
    return "+".join(map(game.rules.title, files.split("+"))) + colon + params


def place_called(rules: Rules, name: str) -> str:
    """A var, a zone or a piece as readings and charts name it, such as `hand of seat 1` or `seat 1's warship`."""
    thing, _of, holder = name.partition(" of ")
    if holder:
        return _("{thing} of {holder}").format(thing=typeable(rules, thing), holder=place_called(rules, holder))
    if owned := re.fullmatch(r"seat (\d+)'s (.+)", name):
        return _("seat {seat}'s {piece}").format(seat=owned[1], piece=typeable(rules, owned[2]))
    if numbered := re.fullmatch(r"(\w+) (\d+)", name):
        kind = called(rules, numbered[1]).replace(" ", "_")
        return _("{kind} {number}").format(kind=kind, number=numbered[2])
    return typeable(rules, name)
