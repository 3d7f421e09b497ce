"""Starting a house rule from a clause of its game: the `replace` or `remove` line, ready to be edited."""

import re
from collections.abc import Iterator

from attrs import frozen

from rulekit.editor.analysis import Analysis
from rulekit.editor.symbols import SETTINGS, Symbol, amends, is_asking_step
from rulekit.editor.text import Edit, applied, block_end, line_start
from rulekit.language import syntax as s
from rulekit.language.syntax.phrases import Phrases, quoted
from rulekit.language.syntax.trees import keyword
from rulekit.language.syntax.wellformed import row_name
from rulekit.language.syntax.written import ReplaceLet
from rulekit.source import Span

# Other things are read by name somewhere, and so cannot simply go.
_REMOVABLE = ("require", "ensure", "step", "action", "report", "ending", "secret", "payoff")


@frozen
class Start:
    text: str
    selected: tuple[int, int]  # the part that is likeliest to be changed


def amendable(game: Analysis) -> Iterator[Symbol]:
    """The clauses and members of all the files that this one stands on."""
    for symbol in game.index.present():
        if symbol.file.location != game.path and symbol.can_be_replaced and not is_asking_step(symbol.node):
            yield symbol


def can_be_removed(symbol: Symbol) -> bool:
    return symbol.kind in _REMOVABLE and (symbol.kind != "step" or "." in symbol.path)


def removal(symbol: Symbol) -> Start:
    text = f"remove {symbol.path}"
    return Start(text, (len(text), len(text)))


def replacement(symbol: Symbol, game: Analysis) -> Start:
    """As it stands, it changes nothing. It holds a copy of the body, or `old` if that is the work of several files."""
    node = symbol.versions[-1]
    if isinstance(node, s.Let | ReplaceLet):
        return _ending_in(f"replace {symbol.head} = ", _value(node.value))
    if isinstance(node, s.Choice):
        return _ending_in(f"replace {symbol.head}: ", _value(node.source))
    merged = next((it for it in (game.rules.clauses if game.rules else ()) if it.path == symbol.path), node)
    if game.rules and symbol.path in game.rules.maps:  # its path starts from another folder
        return _ending_in(f"replace {symbol.head} = ", quoted(game.rules.maps[symbol.path].header.name))
    if isinstance(merged, s.Table) and symbol.kind == "type":
        return _ending_in(f"replace {symbol.head}: ", f"{{{', '.join(map(row_name, merged.rows))}}}")
    if isinstance(node, s.Param | s.Var):
        value = next(it.value for it in reversed(symbol.versions) if isinstance(it, s.Param | s.Var) and it.value)
        return _ending_in(f"replace {symbol.head} = ", _value(value))
    assert isinstance(node, s.Clause)
    is_shared = len(symbol.versions) > 1 or any(amends(file, symbol) for file in game.files)
    is_added_to = any(
        it.span.start > block_end(node.span) or it.span.start < node.span.start for it in _inner(symbol, game)
    )
    if isinstance(node, s.Routine) and (is_shared or is_added_to or not (node.body or node.sentence)):
        return _ending_in(f"replace {symbol.head}:\n  ", "do old")
    if len(symbol.versions) > 1 and (_reads_old(node) or isinstance(node, s.GraphBoard)):
        return _ending_in(f"replace {symbol.head}{'' if symbol.kind in SETTINGS else ':'} ", _kept(merged))
    return _copy(symbol, node)


def _inner(symbol: Symbol, game: Analysis) -> list[s.Node]:
    """Its members, which a file may also add from further down."""
    return [it.node for it in game.index.present() if it.path.startswith(f"{symbol.path}.") and it.kind != "input"]


def _reads_old(node: s.Node) -> bool:
    return any(isinstance(part, s.Name) and part.text == "old" for part in s.walk(node))


def _value(value: s.Expr) -> str:
    return "old" if _reads_old(value) else Phrases().of(value)


def _kept(node: s.Node) -> str:
    """A body that keeps what the clause says."""
    if isinstance(node, s.Ending) and node.outcome:
        return f"old {node.outcome.verdict}{' when old' if node.outcome.condition else ''}"
    if isinstance(node, s.Secret):
        return f"{', '.join(path.text for path in node.covers)} seen by old{' when old' if node.condition else ''}"
    if isinstance(node, s.Look):
        return ", ".join(f"{hint.name.text} = old" for hint in node.hints)
    return "old"


def _ending_in(head: str, body: str) -> Start:
    return Start(head + body, (len(head), len(head + body)))


def _copy(symbol: Symbol, node: s.Clause) -> Start:
    """The author's own text, under its whole path. The place is left out, since it stays anyway."""
    whole = Span(node.span.source, node.span.start, block_end(node.span))
    path = symbol.kind if symbol.kind in SETTINGS else f"{keyword(node)} {symbol.path}"
    if isinstance(node, s.Step) and node.row:  # its span stops short of the bracket
        path = symbol.head.removesuffix(")")
    edits = [Edit(0, len(node.span.text), f"replace {path}")]
    if position := getattr(node, "position", None):
        edits.append(Edit(position.span.start - whole.start - 1, position.span.end - whole.start, ""))
    text = outdented(applied(whole.text, edits), whole)
    body = re.search(r'^(?:"(?:[^"\\]|\\.)*"|\([^()]*\)|[^:"])*:\s*', text)
    start = body.end() if body else len(f"replace {path} ") if symbol.kind in SETTINGS else len(text)
    return Start(text, (start, start if "\n" in text[start:] else len(text)))


def outdented(text: str, place: Span) -> str:
    """Lines from inside a block, moved to the margin."""
    before = place.source.text[line_start(place.source.text, place.start) : place.start]
    indentation = before[: len(before) - len(before.lstrip())]
    return text.replace(f"\n{indentation}", "\n")
