"""The things that a variant's files declare, and what each file does to those of the others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from attrs import define, field

from rulekit.editor.text import Place, block_end, words_in
from rulekit.language import syntax as s
from rulekit.language.merge import names
from rulekit.language.syntax.phrases import Phrases
from rulekit.language.syntax.trees import keyword, members, own_name
from rulekit.language.syntax.wellformed import row_name
from rulekit.language.syntax.written import File, Remove, Replace, ReplaceLet
from rulekit.source import Span

VALUES = ("param", "var", "zone", "def", "grid")
TYPES = ("table", "type", "piece")
ROUTINES = ("step", "action", "report")
SETTINGS = ("seats", "board", "payoff", "player")
LOCALS = ("let", "argument", "input", "loop")


@define(eq=False)
class Symbol:
    path: str
    kind: str  # the keyword of a clause or a member; or `argument`, `input`, `loop`, `row`, `column` or `file`
    file: File
    name: Span  # where it is first declared
    versions: list[s.Node] = field(factory=list)  # the declaration, and then each replacement

    @property
    def node(self) -> s.Node:
        return self.versions[0]

    @property
    def own_name(self) -> str:
        return names.last_name(self.path)

    @property
    def place(self) -> Place:
        sheets = (sheet.location for sheet in self.file.sheets if sheet.source is self.name.source)
        return Place(next(sheets, self.file.location), self.name)

    @property
    def sentence(self) -> str | None:
        return next(filter(None, (getattr(node, "sentence", None) for node in reversed(self.versions))), None)

    @property
    def head(self) -> str:
        """How it is named after `replace`, inputs and all."""
        node = self.node
        if self.kind in SETTINGS:
            return self.kind
        if isinstance(node, s.Step) and node.row:
            return f"on {self.path.rpartition('.')[0]}({self.own_name})"
        inputs = node.choices if isinstance(node, s.Look) else getattr(node, "inputs", ())
        return f"{'def' if self.kind == 'argument' else self.kind} {self.path}{Phrases().inputs(inputs)}"

    @property
    def can_be_replaced(self) -> bool:
        is_part = self.kind in ("let", "argument") and "." in self.path
        return is_part or (isinstance(self.node, s.Clause) and self.kind != "scenario")


@define
class Local:
    """A name that holds in one stretch of one file."""

    symbol: Symbol
    start: int
    end: int


class Symbols:
    def __init__(self, files: Iterable[File]) -> None:
        self.by_path: dict[str, list[Symbol]] = defaultdict(list)
        self.by_name: dict[str, list[Symbol]] = defaultdict(list)
        self.inside: dict[str, list[Symbol]] = defaultdict(list)  # by the path before the last dot
        self.declared_at: dict[Span, Symbol] = {}  # also where a file declares one again, or replaces it
        self.locals: dict[File, list[Local]] = defaultdict(list)
        for file in files:
            self._add_file(file)

    def __iter__(self) -> Iterator[Symbol]:
        return (symbol for found in self.by_path.values() for symbol in found)

    def find(self, path: str, file: File | None = None, kinds: Iterable[str] = ()) -> Symbol | None:
        """Of namesakes in independent files, a file means its own."""
        found = [symbol for symbol in self.by_path.get(path, ()) if not kinds or symbol.kind in kinds]
        return next((symbol for symbol in found if symbol.file is file), found[-1] if found else None)

    def _add_file(self, file: File) -> None:
        for item in file.items:
            if isinstance(item, s.Clause):
                self._add_clause(item.path, item, file, is_new=True)
        for item in file.items:
            if isinstance(item, Replace):
                self._add_clause(item.clause.path, item.clause, file, is_new=False)
            elif isinstance(item, ReplaceLet) and (symbol := self.find(item.path.text, file)):
                symbol.versions.append(item)
        for node in names.nodes(file):
            if node.span.source is file.source:
                self._add_locals(node, file)

    def _add(self, path: str, kind: str, name: Span, node: s.Node, file: File, *, is_new: bool) -> Symbol:
        symbol = None if is_new else self.find(path, file, [kind, "argument"] if kind == "def" else [kind])
        if symbol is None:
            symbol = Symbol(path, kind, file, name)
            self.by_path[path].append(symbol)
            self.by_name[symbol.own_name].append(symbol)
            self.inside[path.rpartition(".")[0]].append(symbol)
        symbol.versions.append(node)
        self.declared_at[name] = symbol
        return symbol

    def _add_clause(self, path: str, clause: s.Clause, file: File, *, is_new: bool) -> None:
        kind = keyword(clause)
        former = self.find(path, file, TYPES + VALUES + SETTINGS)
        if former and former.kind != kind and (isinstance(clause, s.Table) or not is_new):
            kind = former.kind  # a `type` gains columns as a `table`, and a `grid` replaces a `def`
        is_new = is_new and not isinstance(clause, s.Table | s.GraphBoard)
        self._add(path, kind, last_word(clause.span), clause, file, is_new=is_new)
        for part in getattr(clause, "inputs", ()):
            self._add(f"{path}.{part.name.text}", "input", part.name.span, part, file, is_new=True)
        for choice in clause.choices if isinstance(clause, s.Action) else ():
            self._add(f"{path}.{choice.name.text}", "argument", choice.name.span, choice, file, is_new=is_new)
        if isinstance(clause, s.Table) and not getattr(former.node if former else clause, "inputs", ()):
            for row in clause.rows:
                self._add(f"{path}.{row_name(row)}", "row", row.name.span, row, file, is_new=False)
            for column in clause.columns:
                self._add(f"{path}.{column.name.text}", "column", column.name.span, column, file, is_new=False)
        for member in members(clause):
            if isinstance(member, s.Let):
                self._add(f"{path}.{own_name(member)}", "let", member.name.span, member, file, is_new=is_new)
            else:
                self._add_clause(f"{path}.{own_name(member)}", member, file, is_new=is_new)

    def _add_locals(self, node: s.Node, file: File) -> None:
        def add(part: s.Let | s.Loop | s.Input | s.Choice, kind: str, start: int, end: int) -> None:
            if part.name.text != "me":
                symbol = self.declared_at.get(part.name.span) or Symbol(
                    part.name.text, kind, file, part.name.span, [part]
                )
                self.declared_at[part.name.span] = symbol
                self.locals[file].append(Local(symbol, start, end))

        match node:
            case s.Let():
                add(node, "let", node.span.end + 1, block_end(node.span, siblings=True))
            case s.For():
                add(node.loop, "loop", node.loop.source.span.end + 1, node.span.end)
            case s.Generator():
                for loop in node.loops:
                    add(loop, "loop", node.element.span.start, node.element.span.end)
                    add(loop, "loop", loop.source.span.end + 1, node.span.end)
            case s.Table():
                for part in (part for column in node.columns for part in column.inputs):
                    add(part, "input", part.span.end, block_end(node.span))
        if not isinstance(node, s.Column):
            for part in (*getattr(node, "inputs", ()), *getattr(node, "choices", ())):
                add(part, "input", part.span.end + 1, block_end(node.span))


def last_word(span: Span) -> Span:
    return [span, *words_in(span)][-1]


def is_asking_step(node: s.Node) -> bool:
    """Whether this is the step that stands in for an `ask` with its actions, and so has no text of its own."""
    return isinstance(node, s.Step) and any(isinstance(part, s.Ask) and part.span == node.span for part in node.body)


def amends(file: File, symbol: Symbol) -> bool:
    """Whether a file changes the thing, or anything inside it."""
    paths = set[str]()
    for item in file.items if file.location != symbol.file.location else ():
        clause = item.clause if isinstance(item, Replace) else item
        if isinstance(clause, Remove):
            paths.update(path.text for path in clause.paths)
        elif isinstance(clause, ReplaceLet):
            paths.add(clause.path.text)
        elif isinstance(clause, s.Table):
            own = [*map(row_name, clause.rows), *(column.name.text for column in clause.columns)]
            paths.update(f"{clause.path}.{name}" for name in own)
        elif isinstance(item, Replace) or (isinstance(clause, s.Step | s.Require | s.Ensure) and "." in clause.path):
            paths.add(clause.path)
    return any(f"{path}.".startswith(f"{symbol.path}.") for path in paths)
