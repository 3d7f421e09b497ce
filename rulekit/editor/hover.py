"""What is shown of the name under the pointer."""

import textwrap

from attrs import frozen

from rulekit.compiler.checker.builtins import BUILTINS
from rulekit.editor.analysis import Analysis
from rulekit.editor.index import Index, Mention
from rulekit.editor.neighbours import drafts, relatives
from rulekit.editor.symbols import LOCALS, Symbol, amends
from rulekit.editor.text import block_end, line_end, line_start
from rulekit.i18n import _, listed
from rulekit.language import syntax as s
from rulekit.language.syntax.mistakes import EXAMPLES
from rulekit.language.syntax.phrases import Phrases
from rulekit.language.syntax.roles import stretches
from rulekit.source import Span

_MOST_LINES = 8


@frozen
class Hover:
    start: int
    end: int
    code: str
    prose: tuple[str, ...] = ()  # in the author's words: the sentence, and the comment
    facts: tuple[str, ...] = ()  # in ours, with names in backquotes


def hover(analysis: Analysis, offset: int) -> Hover | None:
    index = analysis.index
    mention = index.at(analysis.own, offset)
    if mention is None:
        return _of_keyword(analysis.text, offset)
    span, symbol, expression = mention
    kind = _type(index, mention)
    facts = [_("Type: `{type}`").format(type=kind)] if kind else []
    if symbol is None:
        built_in = BUILTINS.get(span.text) if isinstance(expression, s.Call) else None
        return (
            Hover(span.start, span.end, built_in.usage if built_in else span.text, (), tuple(facts))
            if kind or built_in
            else None
        )
    if symbol.file.location != analysis.path and symbol.kind != "file":
        facts.append(_("Declared in `{file}`.").format(file=symbol.file.header.name))
    if amenders := _amenders(analysis, symbol):
        facts.append(_("Amended by {rules}.").format(rules=listed([f"`{name}`" for name in amenders])))
    prose = tuple(filter(None, (symbol.sentence, _comment(symbol))))
    return Hover(span.start, span.end, _declaration(symbol), prose, tuple(facts))


def _of_keyword(text: str, offset: int) -> Hover | None:
    for start, end, role in stretches(text):
        if start <= offset < end and role == "keyword" and (example := EXAMPLES.get(text[start:end])):
            return Hover(start, end, example, facts=(_("An example of `{word}`.").format(word=text[start:end]),))
    return None


def _type(index: Index, mention: Mention) -> str | None:
    checked = index.checked()
    symbol = mention.symbol
    if isinstance(kind := symbol and getattr(symbol.versions[-1], "kind", None), s.Kind):
        return Phrases().kind(kind)
    if mention.expression and (found := checked.type_at(mention.expression.span)):
        return found
    if symbol is None:
        return None
    node = symbol.versions[-1]
    if isinstance(node, s.Zone):
        return f"set of {node.piece.text}"
    if symbol.kind == "row":
        return symbol.path.rpartition(".")[0]
    if isinstance(node, s.Loop | s.Choice) and (members := checked.type_at(node.source.span)):
        return members.removeprefix("set of ")
    if (value := getattr(node, "value", None)) and (found := checked.type_at(value.span)):
        return found
    uses = (use.expression for use in index.mentions(symbol.file) if use.symbol is symbol and use.expression)
    return next(filter(None, (checked.type_at(use.span) for use in uses)), None)


def _declaration(symbol: Symbol) -> str:
    """Its first lines, as they were written."""
    span = symbol.node.span
    text = span.source.text
    if span.source is not symbol.file.source:  # a row of a spreadsheet
        return symbol.path
    if not isinstance(symbol.node, s.Clause | s.Row):
        return text[span.start : line_end(text, span.start)] if symbol.kind == "file" else span.text
    lines = textwrap.dedent(text[line_start(text, span.start) : block_end(span)]).split("\n")
    return "\n".join(lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 1], "  …"])


def _comment(symbol: Symbol) -> str:
    """The comments on the lines just above a declaration."""
    name = symbol.name
    if name.source is not symbol.file.source or symbol.kind in LOCALS:
        return ""
    above: list[Span] = []
    edge = line_start(name.source.text, name.start)
    for comment in reversed(symbol.file.comments):
        start = line_start(name.source.text, comment.start)
        if line_end(name.source.text, comment.end) + 1 == edge and not name.source.text[start : comment.start].strip():
            above.insert(0, comment)
            edge = start
    return " ".join(comment.text[1:].strip() for comment in above)


def _amenders(analysis: Analysis, symbol: Symbol) -> list[str]:
    """Those of the variant, and the other house rules for its game."""
    if symbol.kind in ("file", "input", "loop"):
        return []
    in_game = symbol.file.header.kind != "rule"
    others = drafts(relatives(analysis.files))
    name = symbol.file.header.name
    seeing = (file for file in others if in_game or any(used.text == name for used in file.uses))
    return sorted({file.header.name for file in (*analysis.files, *seeing) if amends(file, symbol)})
