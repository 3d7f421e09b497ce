"""How each bundled file differs from what it was in release 1."""

import tomllib
from collections import defaultdict
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from rulekit.language import syntax as s
from rulekit.language.merge import names
from rulekit.language.syntax.parser import parse_file
from rulekit.language.syntax.stored_names import STORED_NAMES, stored_form
from rulekit.language.syntax.trees import digest, meaning
from rulekit.language.syntax.written import File
from rulekit.source import Source

RELEASE_1 = Path(__file__).resolve().with_name("release-1")


@frozen(slots=False, eq=False)
class Revision:
    today: File
    player: str | None = None  # that the game named in release 1, and no longer does
    corrects: frozenset[str] = frozenset()
    rests_on: frozenset[str] = frozenset()

    @cached_property
    def former(self) -> File:
        path = RELEASE_1 / f"{self.today.header.name}.rk"
        return parse_file(Source(str(path), path.read_text("utf-8")), path)

    @cached_property
    def _before(self) -> dict[str, list[str]]:
        return _digests(self.former)

    @cached_property
    def _now(self) -> dict[str, list[str]]:
        return _digests(self.today)

    @cached_property
    def gained(self) -> set[str]:
        """The names of the new clauses, and of the new members of old ones."""
        new = self._now.keys() - self._before.keys()
        return {names.last_name(path) for path in new if path.rpartition(".")[0] not in new}

    @cached_property
    def changed(self) -> set[str]:
        """The paths that say something else now, or have gone."""
        return {path for path, before in self._before.items() if self._now.get(path) != before}

    @cached_property
    def reshaped(self) -> set[str]:
        """The clauses that have lost members, or have gone."""
        return {path.partition(".")[0] for path in self._before.keys() - self._now.keys()}

    @cached_property
    def borrowed(self) -> set[str]:
        """Of a house rule, the names that it now reads from its game."""
        if self.today.header.kind != "rule":
            return set()
        read = names.mentioned(evolve(self.today, scenarios=(), explanations=()))
        read -= {"seat", *(node.name.text for node in names.nodes(self.today) if isinstance(node, s.Hint))}  # built in
        return read - names.mentioned(self.former) - names.declared(self.today) - names.local(self.today)


@lru_cache(maxsize=128)
def revision_of(file: File) -> Revision | None:
    """A bundled file is known by what it says, so a copy counts as the original, and a namesake does not."""
    entry = _entries().get(file.header.name)
    if entry is None or entry["says"] != what_it_says(file):
        return None
    lists = (frozenset(entry.get(key, ())) for key in ("corrects", "rests_on"))
    return Revision(file, entry.get("player"), *lists)


def what_it_says(file: File) -> str:
    return digest(file.items, describe=lambda node: (stored_form if type(node) in STORED_NAMES else meaning)(node))[:16]


@cache
def _entries() -> dict[str, Any]:
    return tomllib.loads((RELEASE_1.parent / "revisions.toml").read_text("utf-8"))


def _digests(file: File) -> dict[str, list[str]]:
    """Tables are left out, as a house rule amends their cells one by one. Any game has a `player` to amend."""
    found = defaultdict(list)
    for path, node in names.parts(file):
        if path != "player" and not isinstance(node, s.Table):
            found[path].append(digest(node))
    return dict(found)
