"""The parts of a file that do not outlive the merge: its header and its amendments."""

from pathlib import Path as FilePath
from typing import Literal

from attrs import frozen

from rulekit.language.syntax import Action, Clause, Expr, Name, Node, Path, Scenario, Statement
from rulekit.language.syntax.queries import Explanation
from rulekit.source import Diagnostic, Source, Span

LANGUAGE = 2  # the newest version that a header may ask for
FileKind = Literal["game", "rule", "library", "map"]


@frozen(eq=False)
class Header(Node):
    kind: FileKind
    name: str
    amends: Name | None
    sentence: str
    language: int = 1


@frozen(eq=False)
class Use(Node):
    names: tuple[Name, ...]


@frozen(eq=False)
class Replace(Node):
    clause: Clause
    has_body: bool  # if not, the clause holds a stand-in, and only its place or its sentence changes


@frozen(eq=False)
class ReplaceLet(Node):
    path: Path
    value: Expr


@frozen(eq=False)
class Remove(Node):
    paths: tuple[Path, ...]


@frozen(eq=False)
class Question(Statement):
    """An `ask` that is written with its actions, until those are hoisted. A name stands for one declared elsewhere."""

    options: tuple[Action | Name, ...]


Item = Clause | Replace | ReplaceLet | Remove


@frozen(eq=False)
class SheetFile:
    """The CSV file that a table has been read from."""

    source: Source
    location: FilePath
    warnings: tuple[Diagnostic, ...]
    titles: tuple[tuple[str, str], ...] = ()  # each row's name, with the cell that it was made from


@frozen(eq=False)
class File:
    source: Source
    location: FilePath  # absolute, so that it outlasts a change of the working directory
    header: Header
    uses: tuple[Name, ...]
    items: tuple[Item, ...]
    scenarios: tuple[Scenario, ...]
    sheets: tuple[SheetFile, ...] = ()
    comments: tuple[Span, ...] = ()
    explanations: tuple[Explanation, ...] = ()

    @property
    def sources(self) -> tuple[Source, ...]:
        """A sheet counts as part of the file that reads it."""
        return self.source, *(sheet.source for sheet in self.sheets)


@frozen(eq=False)
class Cell(Node):
    """One cell of a table, while the merge amends it."""

    value: Expr
