"""What the cells of a CSV file mean. A spreadsheet has no quotes to tell a text from a name, so each column decides."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import TypeVar

from attrs import evolve, frozen

from rulekit.errors import LoadError, fault
from rulekit.formats.sheet import SheetCell
from rulekit.language import syntax as s
from rulekit.language.syntax.parser import parse_expression
from rulekit.language.syntax.scanner import LARGEST_NUMBER
from rulekit.language.syntax.trees import rewrite
from rulekit.source import Span, is_identifier

N = TypeVar("N", bound=s.Node)

_TRUTHS = {"true": "true", "false": "false", "yes": "true", "no": "false"}
_PLAIN_NUMBER = re.compile(r"[-+]?\d{1,30}(\.\d{1,30})?([eE][-+]?\d{1,2})?")
_SPACED_THOUSANDS = re.compile(r"[-+]?\d{1,3}([ ']\d{3})+")
_MARKED_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,]\d{3})+")
_LIKE_A_NUMBER = re.compile(r"[-+($€£¥]?\d[\d.,]*[-)%]?")
_CELL_OF_A_BOARD = re.compile(r"[A-Z]{1,2}\d{1,3}")
_PHRASE = re.compile(r"[\w\x80-\U0010ffff]+(?:[ '-][\w\x80-\U0010ffff]+)*\.?")
_GRAMMAR = ("if", "else", "and", "or", "not", "in", "for")


def as_name(text: str) -> str:
    """`King's Court` is `kings_court`."""
    plain = re.sub(r"['’]", "", unicodedata.normalize("NFKC", text)).lower()
    words = "".join(character if is_identifier(f"_{character}") else " " for character in plain).split()
    return "_".join(words)


def at(span: Span, tree: N) -> N:
    """A tree that was parsed from a cell's text, with every node pointing at that cell."""

    def moved(node: s.Node) -> s.Node | None:
        return None if node.span == span else rewrite(evolve(node, span=span), moved)

    return rewrite(tree, moved)


@frozen
class Vocabulary:
    values: Mapping[str, str]  # the names that a cell can stand for, by their lower case
    words: frozenset[str]  # every name in the files, which a longer expression may use

    def column(self, cells: Sequence[SheetCell], heading: s.Column) -> list[s.Expr | None]:
        """Values, if the heading gives a type or most of the cells are values. Otherwise texts."""
        filled = [cell for cell in cells if cell.text]
        values = sum(self._looks_like_a_value(_plain(cell.text)) for cell in filled)
        is_typed = heading.kind or (heading.default and not isinstance(heading.default, s.Text))
        is_split = 2 * values == len(filled) and not any(" " in cell.text for cell in filled)
        if not (is_typed or 2 * values > len(filled) or is_split):
            return texts(cells)
        has_numbers = any(_LIKE_A_NUMBER.fullmatch(_plain(cell.text)) for cell in filled)
        return [self._value(cell, heading, has_numbers) if cell.text else None for cell in cells]

    def _name(self, text: str) -> str | None:
        """`Old Forge` stands for `old_forge`, and `TRUE` for `true`."""
        if _CELL_OF_A_BOARD.fullmatch(text):
            return self.values.get(text.lower(), text)
        if not _PHRASE.fullmatch(text):
            return None
        return self.values.get(as_name(text)) or _TRUTHS.get(as_name(text))

    def _knows_every_word(self, text: str) -> bool:
        words = re.findall(r"[^\W\d][\w・]*", text)
        return all(word in self.words or word in _GRAMMAR or self._name(word) for word in words)

    def _looks_like_a_value(self, text: str) -> bool:
        if any(form.fullmatch(text) for form in (_LIKE_A_NUMBER, _PLAIN_NUMBER, _SPACED_THOUSANDS)) or self._name(text):
            return True
        return not is_identifier(text) and self._knows_every_word(text) and _expression(text) is not None

    def _value(self, cell: SheetCell, heading: s.Column, has_numbers: bool) -> s.Expr:
        text = _plain(cell.text)
        if heading.kind and heading.kind.is_set and re.fullmatch(r"[\w・ ,;'’-]+", text):
            single = evolve(heading, kind=None)
            members = [SheetCell(part.strip(), cell.span) for part in re.split("[,;]", text) if part.strip()]
            return s.SetOf(cell.span, tuple(self._value(member, single, False) for member in members))
        if (number := _number(text, cell.span)) is not None:
            size = s.Number(cell.span, abs(number))
            return s.Unary(cell.span, "-", size) if number < 0 else size
        if name := self._name(text):
            return s.Name(cell.span, name)
        # Among names, an unknown one is left to the checker, which can say what was probably meant.
        if (not has_numbers or self._knows_every_word(text)) and (expression := _expression(text)):
            return at(cell.span, expression)
        wanted = "a number" if has_numbers else "a name or an expression of these rules"
        hint = f"If the column holds words for people to read, head it `{heading.name.text}: text`."
        raise fault(f"`{cell.text[:60]}` is not {wanted}, as the rest of `{heading.name.text}` is.", cell.span, hint)


def texts(cells: Sequence[SheetCell]) -> list[s.Expr | None]:
    return [s.Text(cell.span, cell.text) if cell.text else None for cell in cells]


def _expression(text: str) -> s.Expr | None:
    try:
        return parse_expression(text)
    except LoadError:
        return None


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")


def _number(text: str, span: Span) -> int | None:
    """`12.0` and `1.2E+01` are 12. What one country or trade would read otherwise is refused."""
    if _MARKED_THOUSANDS.fullmatch(text):
        hint = f"Write {re.sub('[.,]', '', text)} if that is meant: format the column with no separator of thousands."
        raise fault(f"`{text}` could be thousands, or a fraction.", span, hint)
    if _SPACED_THOUSANDS.fullmatch(text):
        text = re.sub("[ ']", "", text)
    if not _PLAIN_NUMBER.fullmatch(text.replace(",", ".")):
        if _LIKE_A_NUMBER.fullmatch(text) and ".." not in text:
            raise fault(
                f"`{text}` is not a plain number.", span, "Write just its digits, after a `-` if it is negative."
            )
        return None
    number = Decimal(text.replace(",", "."))
    if number != int(number):
        raise fault(f"Numbers are whole, and `{text}` is not.", span, "Count in smaller units, such as hundredths.")
    if abs(number) > LARGEST_NUMBER:
        raise fault(f"This number is too large: the limit is {LARGEST_NUMBER:,}.", span)
    return int(number)
