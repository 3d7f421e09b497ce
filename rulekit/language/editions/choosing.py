"""Which edition of the bundled files a variant is merged from."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from attrs import evolve

from rulekit.errors import LoadError
from rulekit.language import syntax as s
from rulekit.language.editions.revisions import RELEASE_1, Revision, revision_of
from rulekit.language.merge import names
from rulekit.language.merge.catalogue import fold
from rulekit.language.merge.merger import merge
from rulekit.language.rules import Rules
from rulekit.language.syntax.queries import Lesson
from rulekit.language.syntax.trees import deep_recursion
from rulekit.language.syntax.wellformed import row_name
from rulekit.language.syntax.written import File
from rulekit.source import Source

Sees = Mapping[Source, frozenset[Source]]


class Editions:
    """The files of one variant. `units` and `sees` are as `merge` takes them."""

    def __init__(self, game: File, units: Sequence[Sequence[File]], sees: Sees) -> None:
        self.game = game
        self.units = units
        self.sees = sees
        self.files = tuple(file for unit in units for file in unit)
        with deep_recursion():
            self.revisions = [revision for file in self.files if (revision := revision_of(file))]
        revised = [revision.today for revision in self.revisions]
        self.others = [file for file in self.files if file not in revised]

    @classmethod
    def of(cls, rules: Rules) -> "Editions":
        units: list[list[File]] = []
        for file in rules.written:
            if file.header.kind == "map":
                units[-1].append(file)
            else:
                units.append([file])
        sources = {source for file in rules.written for source in file.sources}
        game = next(file for file in rules.written if file.header.name == rules.game.name)
        return cls(game, units, {source: rules.sees[source] & sources for source in sources})

    def merged(self, params: Iterable[str]) -> Rules:
        """Today's edition, unless a file in language 1 could tell the difference and no other needs today's."""
        if not self.revisions:
            return merge(self.game, self.units, self.sees)
        with deep_recursion():
            noticing = {file.header.language for file in self.others if self._could_notice(file)}
            if noticing - {1} or self._needs_a_gained_name() or (noticing and self._sets_a_gained_param(params)):
                return self._today()
            if noticing or self._lacks_a_borrowed_name():
                with suppress(LoadError):  # today's edition then says what is wrong
                    return self.release_1()
            try:
                rules = self._today()
            except LoadError as error:
                with suppress(LoadError):
                    return self.release_1()
                raise error
            is_corrected = any(
                self._is_corrected(file, revision) for file in self.others for revision in self.revisions
            )
        return rules if is_corrected else evolve(rules, as_in_release_1=rules.clauses)

    def release_1(self) -> Rules:
        """The rules from the former files. The `player` lines that they had name no default player any more."""
        rules = self.as_stored()
        dropped = {revision.former.source for revision in self.revisions if revision.player}
        clauses = tuple(
            clause for clause in rules.clauses if clause.path != "player" or clause.span.source not in dropped
        )
        changes = (change for change in rules.changes if change.path != "player" or change.span.source not in dropped)
        # Scenarios and questions come from today's files, and look up both editions here.
        sees = dict(rules.sees)
        former = {revision.today.source: revision.former.source for revision in self.revisions}
        for source, seen in self.sees.items():
            sees[source] = sees.get(source, frozenset()) | seen | {former[each] for each in seen & former.keys()}
        return self._finished(
            evolve(rules, clauses=clauses, changes=tuple(changes), sees=sees, as_in_release_1=clauses)
        )

    def as_stored(self) -> Rules:
        """Just what release 1 made of the variant."""
        return self._merge({revision.today: revision.former for revision in self.revisions})

    def _today(self) -> Rules:
        """A gained name gives way to one that a file in language 1 declares, and goes by another in the rest."""
        new_names: dict[File, dict[str, str]] = {file: {} for file in self.files}
        for name, owner in self._gained.items():
            claimants = {
                file.source for file in self.others if file.header.language == 1 and name in self._declared[file]
            }
            for file in self.files:
                if claimants and claimants.isdisjoint(self.sees[file.source]):
                    new_names[file][name] = f"{owner.header.name.replace('-', '_')}_{name}"
        return self._finished(self._merge({file: names.renamed(file, new_names[file]) for file in self.files}))

    def _merge(self, instead: Mapping[File, File]) -> Rules:
        sources = {source: source for source in self.sees}
        sources |= {file.source: other.source for file, other in instead.items()}
        sees = {sources[source]: frozenset(sources[other] for other in seen) for source, seen in self.sees.items()}
        units = [[instead.get(file, file) for file in unit] for unit in self.units]
        return merge(instead.get(self.game, self.game), units, sees)

    def _finished(self, rules: Rules) -> Rules:
        named = any(change.path == "player" for change in rules.changes)
        players = (revision.player for revision in self.revisions if revision.player and not named)
        scenarios = tuple(scenario for file in self.files for scenario in file.scenarios)
        return evolve(rules, written=self.files, scenarios=scenarios, former_player=next(players, None))

    @cached_property
    def _gained(self) -> dict[str, File]:
        if not self.others:
            return {}  # which spares a bundled game the reading of its former self
        return {name: revision.today for revision in self.revisions for name in revision.gained}

    @cached_property
    def _declared(self) -> dict[File, set[str]]:
        return {file: names.declared(file) for file in self.files}

    def _needs_a_gained_name(self) -> bool:
        for file in self.others:
            seen = [other for other in self.others if other.source in self.sees[file.source]]
            own = set[str]().union(*(self._declared[other] | names.local(other) for other in seen))
            # Teaching text must not choose the edition, as that could change the fingerprint.
            questions = tuple(item for item in file.explanations if not isinstance(item, Lesson))
            if (names.mentioned(evolve(file, explanations=questions)) - own) & self._gained.keys():
                return True
        return False

    def _sets_a_gained_param(self, params: Iterable[str]) -> bool:
        given = {fold(names.last_name(param.partition("@")[0])) for param in params}
        given -= {fold(name) for file in self.others for name in self._declared[file]}
        return not given.isdisjoint(self._gained)

    def _lacks_a_borrowed_name(self) -> bool:
        """A bundled house rule may be played on a user's own copy of release 1's game."""
        if not self.others:
            return False
        declared = set[str]().union(*self._declared.values())
        return any(revision.borrowed - declared for revision in self.revisions)

    def _could_notice(self, file: File) -> bool:
        return any(self._tells_apart(file, revision) for revision in self.revisions)

    def _tells_apart(self, file: File, revision: Revision) -> bool:
        """Whether a file amends what has changed, or uses one of the new names for something of its own."""
        amended = names.amended(file)
        if self._is_corrected(file, revision):
            # It may have made up for the old fault in a way of its own.
            changed = {path.partition(".")[0] for path in revision.changed}
            if any(path.partition(".")[0] in changed for path in amended - revision.corrects):
                return True
        return bool(
            revision.gained & self._declared[file]
            or revision.changed & names.rewritten(file)
            or revision.rests_on & (_with_parents(amended - revision.corrects) | names.assigned(file))
            or revision.rests_on & self._restocked(file)
            or revision.reshaped & {path.partition(".")[0] for path in amended | names.paths(file)}
        )

    def _restocked(self, file: File) -> set[str]:
        """The tables of earlier files to which it adds rows or counts, and so pieces."""
        earlier = [other for other in self.files if other is not file and other.source in self.sees[file.source]]
        known = set[str]().union(*(self._declared[other] for other in earlier))
        return {
            table.path
            for table in file.items
            if isinstance(table, s.Table) and table.path in known
            if set(map(row_name, table.rows)) - known or any(column.name.text == "count" for column in table.columns)
        }

    @staticmethod
    def _is_corrected(file: File, revision: Revision) -> bool:
        return not revision.corrects.isdisjoint(names.amended(file))


def _with_parents(paths: Iterable[str]) -> set[str]:
    """To remove a row is to amend its table, and to add a step is to amend those round it."""
    return {path.rsplit(".", cut)[0] for path in paths for cut in range(path.count(".") + 1)}


def is_release_1(rules: Rules) -> bool:
    """Whether the rules were merged from the former files."""
    return any(origin.source.path.startswith(str(RELEASE_1)) for origin in rules.files)


def means_the_same_in_release_1(rules: Rules) -> bool:
    return rules.as_in_release_1 is rules.clauses


def in_one_edition(one: Rules, other: Rules) -> tuple[Rules, Rules]:
    """Two variants that are to be compared line by line, so that only their own differences show."""
    if is_release_1(one) == is_release_1(other) or not all(map(means_the_same_in_release_1, (one, other))):
        return one, other
    return Editions.of(one).release_1(), Editions.of(other).release_1()
