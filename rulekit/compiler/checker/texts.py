"""Columns of texts that a rule takes for names, as happens with a column of words from a spreadsheet."""

from collections.abc import Iterator

from rulekit.language import syntax
from rulekit.language.merge.sheet_values import as_name
from rulekit.language.rules import Rules
from rulekit.source import Diagnostic, suggest

_MOST_LISTED = 12


def how_to_declare(rules: Rules, name: str) -> str | None:
    """A hint for an unknown name that is one of a column's texts."""
    for column, texts in _columns(rules):
        names = list(dict.fromkeys(filter(None, (as_name(text.value) for text in texts))))
        if as_name(name) in names:
            words = ", ".join(names[:_MOST_LISTED]) + (", …" if names[_MOST_LISTED:] else "")
            is_quoted = any(text.span.source is origin.source for text in texts for origin in rules.files)
            then = "drop their quotes" if is_quoted else f"write `{as_name(name)}` here"
            return (
                f"The column `{column}` holds texts. To make them names, add `type {column}: {{{words}}}` and {then}."
            )
    return None


def never_equal(rules: Rules, one: syntax.Expr, other: syntax.Expr) -> Diagnostic | None:
    """A warning for `c.kind.sort == "trick"` where the column has only `Trick`."""
    text, field = (one, other) if isinstance(one, syntax.Text) else (other, one)
    if not (isinstance(text, syntax.Text) and isinstance(field, syntax.Field)):
        return None
    held = [cell.value for column, texts in _columns(rules) if column == field.name.text for cell in texts]
    others = (*rules.of(syntax.Def), *rules.of(syntax.Var))
    is_ambiguous = any(clause.path.endswith(f".{field.name.text}") for clause in others)
    if not held or text.value in held or is_ambiguous:
        return None
    message = f"No row has this text as its `{field.name.text}`. Texts must agree to the letter, capitals included."
    return Diagnostic(message, text.span, suggest(text.value, held), severity="warning")


def _columns(rules: Rules) -> Iterator[tuple[str, list[syntax.Text]]]:
    for table in rules.of(syntax.Table):
        for n, column in enumerate(table.columns):
            cells = [row.cells[n] or column.default for row in table.rows]
            texts = [cell for cell in cells if isinstance(cell, syntax.Text)]
            if len(texts) == len(cells):
                yield column.name.text, texts
