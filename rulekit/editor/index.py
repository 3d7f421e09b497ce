"""What each name in a file stands for.

Where types decide, as for a field, the checker's word counts. The text alone serves for the rest, and for whatever the
checker did not reach: scenarios, replaced bodies, and what follows a mistake.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rulekit.compiler.checker.references import References
from rulekit.editor.symbols import LOCALS, VALUES, Symbol, Symbols, is_asking_step
from rulekit.editor.text import words_in
from rulekit.language import syntax as s
from rulekit.language.merge import names
from rulekit.language.merge.catalogue import fold
from rulekit.language.rules import Removal
from rulekit.language.syntax.queries import Query, Why, Wording
from rulekit.language.syntax.trees import is_name
from rulekit.language.syntax.written import File, Replace, ReplaceLet
from rulekit.source import Span


class Mention(NamedTuple):
    span: Span  # of one word
    symbol: Symbol | None  # none for a built-in, or a mistake
    expression: s.Expr | None = None  # the name, field or call that it is the name of


class Index:
    def __init__(self, files: Sequence[File], removals: Sequence[Removal], checked: Callable[[], References]) -> None:
        self.files = files
        self.symbols = Symbols(files)
        self.checked = checked
        self._removed = {removal.path for removal in removals}
        self._mentions: dict[File, list[Mention]] = {}

    def present(self) -> Iterator[Symbol]:
        """All that no file has removed."""
        return (symbol for symbol in self.symbols if symbol.path not in self._removed)

    def mentions(self, file: File) -> list[Mention]:
        if file not in self._mentions:
            found = _Finder(self, file).mentions()
            self._mentions[file] = sorted(found, key=lambda mention: mention.span.start)
        return self._mentions[file]

    def at(self, file: File, offset: int) -> Mention | None:
        touching = [mention for mention in self.mentions(file) if mention.span.start <= offset <= mention.span.end]
        return touching[-1] if touching else None

    def locals_at(self, file: File, offset: int) -> dict[str, Symbol]:
        """Those of the text round a place, and those of the clause to which that text is added."""
        found: dict[str, Symbol] = {}
        for owner in _owners(file, offset):
            for path in _lineage(owner):
                found |= {it.own_name: it for it in self.symbols.inside.get(path, ()) if it.kind in LOCALS}
        written = [local for local in self.symbols.locals[file] if local.start <= offset <= local.end]
        for local in sorted(written, key=lambda local: local.start - local.end):  # the innermost comes last
            found[local.symbol.own_name] = local.symbol
        return found


def item_at(file: File, offset: int) -> s.Node | None:
    items = [item for item in (*file.items, *file.scenarios, *file.explanations) if item.span.start <= offset]
    return max(items, key=lambda item: item.span.start, default=None)


def path_of(item: s.Node | None) -> str:
    if isinstance(item, ReplaceLet):
        return item.path.text
    clause = item.clause if isinstance(item, Replace) else item
    return clause.path if isinstance(clause, s.Clause) else ""


def _owners(file: File, offset: int) -> list[str]:
    """The clauses, written elsewhere, whose inputs, arguments and `let` names are in force at a place."""
    item = item_at(file, offset)
    clause = item.clause if isinstance(item, Replace) else item
    if isinstance(clause, s.Action):
        heads = [path.text.partition(".")[0] for path in clause.during if not clause.inline]
        return [*heads, clause.path] if isinstance(item, Replace) else heads
    if isinstance(clause, Why):
        return [clause.path.text]
    if isinstance(clause, s.Secret):
        return [path.text.partition(".")[0] for path in clause.covers]
    return [path_of(item).rpartition(".")[0]]


def _lineage(path: str) -> list[str]:
    """`a`, `a.b` and `a.b.c`."""
    words = path.split(".")
    return [".".join(words[: n + 1]) for n in range(len(words))] if path else []


class _Finder:
    """The mentions in one file. A node comes before its parts, and the first to claim a word keeps it."""

    def __init__(self, index: Index, file: File) -> None:
        self.index = index
        self.file = file
        self.symbols = index.symbols
        self.found: dict[Span, Mention] = {}
        self.calls: dict[s.Expr, s.Call] = {}  # by what they call

    def mentions(self) -> list[Mention]:
        header = self.file.header
        for name in filter(None, (header.amends, *self.file.uses)):
            self._note(name.span, self._file_named(name.text))
        for node in names.nodes(self.file):
            if node.span.source is self.file.source:
                self._visit(node)
        return list(self.found.values())

    def _file_named(self, name: str) -> Symbol | None:
        for file in self.index.files:
            if fold(file.header.name) == fold(name):
                return Symbol(file.header.name, "file", file, file.header.span, [file.header])
        return None

    def _note(self, span: Span, symbol: Symbol | None, expression: s.Expr | None = None) -> None:
        if len(words_in(span)) == 1:  # what the parser invents has no text, or that of a whole clause
            self.found.setdefault(span, Mention(span, symbol, expression))

    def _find(self, path: str) -> Symbol | None:
        return self.symbols.find(path, self.file)

    def _visit(self, node: s.Node) -> None:
        if isinstance(node, s.Clause) and not is_asking_step(node):
            self._visit_head(node)
        match node:
            case s.Path():
                for span, path in zip(words_in(node.span), _lineage(node.text), strict=False):
                    self._note(span, self._find(path))
            case s.Do(name=name) | s.Announce(name=name) | s.Can(action=name) if name.text != "old":
                self._note(name.span, self._find(name.text))
            case s.Position(anchor=s.Name() as anchor):
                parent = path_of(item_at(self.file, anchor.span.start)).rpartition(".")[0]
                self._note(anchor.span, self._find(f"{parent}.{anchor.text}".lstrip(".")))
            case s.Hint() | Query() | Wording(name=s.Name(text="yes" | "no")):
                self._note(node.name.span, None)
            case s.Call():
                self.calls[node.callee] = node
            case s.Field():
                self._note(node.name.span, self._field(node), self.calls.get(node, node))
            case s.Name() if node.span in self.symbols.declared_at:
                self._note(node.span, self.symbols.declared_at[node.span])
            case s.Name() if node.span not in self.found:
                self._note(node.span, self._name(node), self.calls.get(node, node))

    def _visit_head(self, clause: s.Clause) -> None:
        path, at, _ = clause.path.partition("@")
        words = words_in(clause.span)[: -1 if at else None]
        if not words:
            return
        if isinstance(clause, s.Step) and clause.row:
            self._note(words[-1], self._row(clause.row.text))
        own = self.symbols.declared_at.get(words[-1])
        if isinstance(clause, s.Param) and not own:  # a scenario sets it
            own = next((it for it in self.symbols.by_name.get(names.last_name(path), ()) if it.kind == "param"), None)
        self._note(words[-1], own)
        for span, parent in zip(words[-2::-1], _lineage(path)[-2::-1], strict=False):
            self._note(span, self._find(parent))

    def _checked(self, expression: s.Expr) -> Symbol | None:
        path = self.index.checked().paths.get(self.calls.get(expression, expression).span)
        return (
            self.symbols.find(path, self.file, (*VALUES, "row", "column", "table", "type", "piece")) if path else None
        )

    def _name(self, name: s.Name) -> Symbol | None:
        if name.text == "old":
            return self._find(path_of(item_at(self.file, name.span.start)))
        if name not in self.calls and (local := self.index.locals_at(self.file, name.span.start).get(name.text)):
            return local
        if found := self._checked(name):
            return found
        if self.calls.get(name, name).span in self.index.checked().values:
            return None  # the checker took it for a built-in
        return self._find(name.text) or self._row(name.text)

    def _row(self, name: str) -> Symbol | None:
        return next((symbol for symbol in self.symbols.by_name.get(name, ()) if symbol.kind == "row"), None)

    def _field(self, field: s.Field) -> Symbol | None:
        if found := self._checked(field):
            return found
        if field.subject.span in self.index.checked().values:
            return None
        owner = "seat" if is_name(field.subject, "me") else _dotted(field.subject)
        namesakes = self.symbols.by_name.get(field.name.text, ())
        fields = (symbol for symbol in namesakes if "." in symbol.path and symbol.kind in (*VALUES, "column"))
        return self._find(f"{owner}.{field.name.text}") or next(fields, None)


def _dotted(expression: s.Expr) -> str:
    """A scenario names a condition as if it were a field: `refused("fire A1", fire.in_range)`."""
    if isinstance(expression, s.Field):
        return f"{_dotted(expression.subject)}.{expression.name.text}"
    return expression.text if isinstance(expression, s.Name) else ""
