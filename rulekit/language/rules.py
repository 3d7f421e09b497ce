"""The merged rules of a variant: what the language hands to the checker."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

from attrs import asdict, field, frozen

from rulekit.language.syntax import Clause, Node, Scenario
from rulekit.language.syntax.queries import Explanation
from rulekit.language.syntax.trees import bottom_up
from rulekit.language.syntax.written import File
from rulekit.language.translation.glossary import Glossary
from rulekit.source import Diagnostic, Source, Span

C = TypeVar("C", bound=Clause)
E = TypeVar("E", bound=Explanation)


@frozen
class Origin:
    """One file of a variant."""

    kind: Literal["game", "rule", "library", "map"]
    name: str
    sentence: str
    source: Source
    span: Span  # of its header
    language: int = 1


@frozen
class Removal:
    """A clause, a member or a row (`class.submarine`) that a house rule removed."""

    path: str
    home: Source
    span: Span  # of the `remove`
    keyword: str = ""  # with which it was declared


@frozen
class Change:
    """What one file did to one clause, member, row or column. A cell's path is `table.row.column`."""

    path: str
    home: Source  # of the thing changed
    verb: Literal["added", "replaced", "wrapped", "widened", "moved", "removed"]
    file: Origin
    span: Span


@frozen(eq=False)
class Rules:
    game: Origin
    files: tuple[Origin, ...]  # in the order in which they apply, whatever the order in which they were named
    clauses: tuple[Clause, ...]  # the top level, with every amendment made and every position resolved
    scenarios: tuple[Scenario, ...]
    removals: tuple[Removal, ...]
    sees: Mapping[Source, frozenset[Source]]  # for each file, those whose names it may use, itself included
    warnings: tuple[Diagnostic, ...] = ()
    encoding_warnings: tuple[Diagnostic, ...] = ()  # those of the warnings that are about a file's encoding
    changes: tuple[Change, ...] = ()  # in the order in which they apply
    # Independent wraps `old + x` and `old - y` agree on numbers but clash on sets, and only the checker knows which:
    # the clash to report if the `Binary` with this span turns out to be a set.
    set_clashes: Mapping[Span, Diagnostic] = field(factory=dict)
    written: tuple[File, ...] = ()  # the files before the merge, from which a scenario's rules are made
    maps: Mapping[str, File] = field(factory=dict)  # by the name of the `file` param
    cells: Mapping[str, str] = field(factory=dict)  # the params from outside that set cells, with each cell's path
    former_player: str | None = None  # that a bundled game named in release 1
    # These very clauses, if they mean what release 1 made of the variant. Rules with other clauses lose the claim.
    as_in_release_1: tuple[Clause, ...] | None = None
    glossary: Glossary = field(factory=Glossary)

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickle recurses, and a tree may be too deep for that. Given the nodes from the leaves up, it never has to.
        roots = [*self.clauses, *self.scenarios, *(item for file in self.written for item in file.items)]
        return _unpickled, (bottom_up(roots), asdict(self, recurse=False))

    def of(self, kind: type[C]) -> list[C]:
        return [clause for clause in self.clauses if isinstance(clause, kind)]

    def explanations(self, kind: type[E]) -> list[E]:
        """The questions, the `why`s or the `say`s of all the files, in order."""
        return [item for file in self.written for item in file.explanations if isinstance(item, kind)]

    def called(self, name: str) -> str:
        """The word to show for a name, or for a text in a table or a look, in the language of the sentences."""
        return self.glossary.spoken.called(name) or name

    def title(self, name: str) -> str:
        """As `called`, for the name of a game or a house rule."""
        return self.glossary.spoken.title(name)

    @property
    def locations(self) -> list[Path]:
        """Every file that the rules were read from."""
        sheets = [sheet.location for file in self.written for sheet in file.sheets]
        return [file.location for file in self.written] + sheets + list(self.glossary.paths)

    def language_of(self, place: Span) -> int:
        """The version of the language in which something is written. Text from outside the files has the game's."""
        files = (file for source in (place.source, self.game.source) for file in self.files if file.source is source)
        return next(files).language

    def visible(self, home: Source, reader: Span) -> bool:
        """Whether a name declared in `home` can be used at `reader`. Text from outside the files sees them all."""
        return home is reader.source or reader.source not in self.sees or home in self.sees[reader.source]


def _unpickled(nodes: list[Node], parts: dict[str, Any]) -> Rules:
    return Rules(**parts)
