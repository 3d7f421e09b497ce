"""Gathering the files of a variant, and putting them in the one order in which they apply."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from attrs import evolve

from rulekit import formats
from rulekit.errors import LoadError, fault
from rulekit.files import bundled, is_bundled, read_source, shown_path
from rulekit.language import syntax as s
from rulekit.language.editions.choosing import Editions, means_the_same_in_release_1
from rulekit.language.merge.catalogue import bundled_files, find_in, fold, in_folder
from rulekit.language.merge.cells import with_cells
from rulekit.language.merge.sheets import with_sheets
from rulekit.language.merge.variant import Variant, is_path
from rulekit.language.rules import Rules
from rulekit.language.syntax.parser import parse_file
from rulekit.language.syntax.queries import Query
from rulekit.language.syntax.trees import is_name
from rulekit.language.syntax.written import File, Replace
from rulekit.language.translation.applying import in_the_language, with_own_names
from rulekit.language.translation.glossary import Glossary, bundled_name
from rulekit.source import Diagnostic, Source, Span, suggest

MOST_FILES = 200


def load_rules(variant: Variant, *, release_1: bool = False) -> Rules:
    """The merged rules of a variant. With `release_1`, the bundled files are taken as they were then."""
    loader = _Loader()
    words = (variant.game, *variant.rules)
    by_path = dict[str, File]()
    errors = list[Diagnostic]()
    for word in filter(is_path, words):
        try:
            by_path[word] = loader.admit(read_file(word))
        except LoadError as error:
            errors += error.diagnostics
    if errors:
        raise LoadError(*errors)
    game = by_path.get(variant.game) or loader.admit(_bundled_game(bundled_name(variant.game)))
    if game.header.kind != "game":
        amends = game.header.amends
        raise _not_a_game(game.header.kind, variant.game, amends.text if amends else None, game.header.span)
    loader.take_game(game)
    for word in variant.rules:
        rule = by_path.get(word) or loader.find(word, None, loader.game_folders())
        if not is_path(word) and rule in by_path.values():
            raise _same_name(rule, f"the rule `{word}` that is named with it")
        loader.take_rule(rule, None)
    chosen = {name: (str(value), None) for name, value in variant.params.items()}
    rules = loader.merged(chosen, release_1=release_1)
    sources = [source for file in rules.written for source in file.sources]
    guessed = (*variant.warnings, *(warning for source in sources for warning in source.warnings))
    of_sheets = [warning for file in rules.written for sheet in file.sheets for warning in sheet.warnings]
    return evolve(rules, warnings=(*guessed, *of_sheets, *rules.warnings), encoding_warnings=guessed)


def _is_a_bare_map(files: list[File]) -> bool:
    """It has a board and questions to ask about that, but neither seats nor any play."""
    clauses = [item for file in files for item in file.items if isinstance(item, s.Clause)]
    paths = {clause.path for clause in clauses}
    has_play = "seats" in paths or any(isinstance(clause, s.Routine | s.Ending) for clause in clauses)
    return (
        "board" in paths
        and not has_play
        and any(isinstance(item, Query) for file in files for item in file.explanations)
    )


def scenario_rules(rules: Rules, scenario: s.Scenario) -> Rules:
    """The rules that a scenario runs on: its own file, what that uses, and what the scenario adds with `use`."""
    loader = _Loader(file for file in rules.written if file.header.kind != "map")
    own = next(file for file in rules.written if file.source is scenario.home)
    maps = {name: file for name, file in rules.maps.items() if file is own}
    if maps:
        own = next(file for file in rules.written if any(param.path in maps for param in _file_params(file)))
    folders = [own.location.parent, *(file.location.parent for file in rules.written if file.header.kind == "game")]
    used = [(loader.find(name.text, name.span, folders), name.span) for name in scenario.uses]
    files = [own, *(file for file, _ in used)]
    games = [file for file in files if file.header.kind == "game"][::-1]
    games += [loader.find(file.header.amends.text, None, folders) for file in files if file.header.amends]
    loader.take_game(games[0] if games else loader.known[fold(rules.game.name)])
    for file, span in [(own, None), *used]:
        if file not in loader.needs:
            loader.take_rule(file, span)
    given = [(param.path, param.value) for param in scenario.params]
    chosen = {
        name: (value.value if isinstance(value, s.Text) else value.span.text, value.span)
        for name, value in given
        if value
    }
    merged = loader.merged(chosen, maps)
    seen = merged.sees[scenario.home].union(*(merged.sees[file.source] for file, _ in used))
    return evolve(merged, sees={**merged.sees, scenario.home: seen})


def read_file(path: str | Path) -> File:
    """One parsed file: a rule file, or a foreign map."""
    location = Path(os.path.abspath(path))
    suffix = Path(path).suffix.lower()
    shown = shown_path(location) if isinstance(path, Path) else path
    if suffix == ".toml":
        raise fault(f"`{shown}` is a variant file, so it can only stand first.", hint=f"Write {shown}+RULE.")
    read = formats.IMPORTERS.get(suffix, read_source)
    return parse_file(read(shown), location)


class _Loader:
    def __init__(self, known: Iterable[File] = ()) -> None:
        self.known = {fold(file.header.name): file for file in known}
        self.needs: dict[File, list[File]] = {}  # of each file taken, those that it uses or amends
        self.game: File | None = None

    def admit(self, file: File) -> File:
        """One name is one file throughout a variant."""
        first = self.known.setdefault(fold(file.header.name), file)
        if first.location.resolve() != file.location.resolve():
            raise _same_name(file, f"`{first.source.path}`")
        if len(self.known) > MOST_FILES:
            raise fault(f"This variant has too many files: the limit is {MOST_FILES}.", file.header.span)
        return first

    def _known_as(self, name: str) -> File | None:
        return self.known.get(fold(name)) or self.known.get(fold(bundled_name(name)))

    def game_folders(self) -> list[Path]:
        return [file.location.parent for file in self.needs if file.header.kind == "game"]

    def find(self, name: str, span: Span | None, folders: list[Path]) -> File:
        if known := self.known.get(fold(name)):
            return known
        for folder in dict.fromkeys(folders):
            if path := find_in(folder, name, span):
                return self.admit(read_file(path))
        if (own_name := bundled_name(name)) != name:
            return self.find(own_name, span, folders)
        found = [entry for entry in bundled_files() if fold(entry.name) == fold(name) and entry.kind != "map"]
        fitting = [entry for entry in found if entry.amends is None or fold(entry.amends) in self.known]
        if len(fitting) > 1:
            raise fault(f"Both `{fitting[0].path}` and `{fitting[1].path}` go by the name `{name}`.", span)
        if found:
            return self.admit(read_file((fitting or found)[0].path))
        nearby = [entry for folder in folders for entry in in_folder(folder)] + list(bundled_files())
        names = [entry.name for entry in nearby if entry.amends and fold(entry.amends) in self.known]
        hint: str | None
        if span:
            names += [entry.name for entry in nearby if entry.kind in ("game", "library")]
            hint = (
                _misnamed(name, folders)
                or suggest(name, names)
                or "It is sought beside this file, and among the bundled ones."
            )
            raise fault(f"There is no game, house rule or library `{name}`.", span, hint)
        hint = _misnamed(name, folders) or _in_working_directory(name) or suggest(name, names, "Its house rules are")
        raise fault(f"`{self.game.header.name if self.game else ''}` has no house rule `{name}`.", hint=hint)

    def take_game(self, game: File) -> None:
        self._take(game, [])
        self.game = game
        if _is_a_bare_map(list(self.needs)):
            self._take(self.admit(read_file(bundled("variants") / "libraries" / "bare-map.rk")), [])

    def take_rule(self, rule: File, span: Span | None) -> None:
        if rule.header.kind == "map":
            raise fault(
                f"`{rule.source.path}` is a map, not a house rule.",
                span,
                f"Give it as a param: GAME:map={rule.source.path}",
            )
        self._take(rule, [], span)

    def _take(self, file: File, trail: list[File], span: Span | None = None) -> None:
        if file in trail:
            circle = " uses ".join(f"`{part.header.name}`" for part in [*trail[trail.index(file) :], file])
            raise fault(
                f"These files go round in a circle: {circle}.",
                span,
                "Each file needs a name of its own, and cannot use itself.",
            )
        if file in self.needs:
            return
        self._check_belongs(file, span)
        needs: list[File] = []
        names = [file.header.amends, *file.uses] if file.header.amends else file.uses
        for name in names:
            folders = [file.location.parent, *self.game_folders()]
            needs.append(self.find(name.text, name.span, folders))
            self._take(needs[-1], [*trail, file], name.span)
        self.needs[file] = needs

    def _check_belongs(self, file: File, span: Span | None) -> None:
        """Once the game is whole, nothing may bring in another."""
        header = file.header
        if self.game and header.kind == "game":
            raise fault(f"`{header.name}` is a game of its own, not a house rule for `{self.game.header.name}`.", span)
        if self.game and header.amends and self._known_as(header.amends.text) not in self.needs:
            games = [taken.header.name for taken in self.needs if taken.header.kind == "game"]
            message = f"`{header.name}` is a house rule for `{header.amends.text}`, not for `{self.game.header.name}`."
            hint = suggest(header.amends.text, games)
            if is_bundled(file.location) and not is_bundled(self.game.location):
                hint = (
                    f"To use it with your game, copy the file beside yours, and write `amends {self.game.header.name}`."
                )
            raise fault(message, header.amends.span, hint)

    def merged(
        self,
        chosen: Mapping[str, tuple[str, Span | None]],
        maps: Mapping[str, File] | None = None,
        *,
        release_1: bool = False,
    ) -> Rules:
        """`chosen` has values for params from outside the files, and `maps` those that are already read."""
        assert self.game
        maps = dict(maps or {})
        paths = dict[str, s.Text]()
        units = {file: [file] for file in self._ordered()}
        for file in list(units):
            for param in _file_params(file):
                paths[param.path], found = self._map(file, param, chosen, maps.get(param.path))
                maps[param.path] = found
                if any(found in unit for unit in units.values()):
                    raise fault(f"The map `{found.source.path}` is given twice.", param.span)
                units[file].append(found)
                for name in found.uses:
                    used = self.find(name.text, name.span, [found.location.parent, *self.game_folders()])
                    self._take(used, [], name.span)
                    self.needs[file].append(used)
        sees: dict[Source, frozenset[Source]] = {}
        ordered = [units.get(file, [file]) for file in self._ordered()]
        filled = with_sheets([file for unit in ordered for file in unit])
        for unit in ordered:
            needs = self.needs[unit[0]]
            unit[:] = [filled.get(file, file) for file in unit]
            sources = [source for file in unit for source in file.sources]
            sees |= dict.fromkeys(sources, frozenset(sources).union(*(sees[need.source] for need in needs)))
        files = [file for unit in ordered for file in unit]
        glossary = _glossary(files)
        for unit in ordered:
            seen = [file for file in files if file.source in sees[unit[0].source]]
            unit[:] = [with_own_names(file, seen, glossary) for file in unit]
        ready = {file.source: file for unit in ordered for file in unit}
        maps = {name: ready.get(file.source, file) for name, file in maps.items()}
        editions = Editions(ready[self.game.source], ordered, sees)
        rules = editions.release_1() if release_1 else editions.merged(chosen)
        clauses = tuple(
            evolve(clause, value=paths[clause.path])
            if isinstance(clause, s.Param) and is_file_param(clause) and clause.path in paths
            else clause
            for clause in rules.clauses
        )
        as_in_release_1 = clauses if means_the_same_in_release_1(rules) else None
        rules = with_cells(evolve(rules, clauses=clauses, maps=maps, as_in_release_1=as_in_release_1), chosen)
        return in_the_language(rules, glossary)

    def _ordered(self) -> list[File]:
        """Each file after all that it needs, and otherwise by name."""
        waiting = sorted(self.needs, key=lambda file: file.header.name)
        done = dict[File, None]()
        while waiting:
            ready = next((file for file in waiting if all(need in done for need in self.needs[file])), None)
            if ready is None:
                raise fault("A map cannot use a file that uses the map's own game.", waiting[0].header.span)
            waiting.remove(ready)
            done[ready] = None
        return list(done)

    def _map(
        self, file: File, param: s.Param, chosen: Mapping[str, tuple[str, Span | None]], read: File | None
    ) -> tuple[s.Text, File]:
        if any(name.startswith(f"{param.path}@") for name in chosen) or "." in param.path:
            raise fault(f"`{param.path}` is a file, and so is the same for every seat.", param.span)
        default = param.value
        for item in (item for other in self._ordered() for item in other.items if isinstance(item, Replace)):
            if isinstance(item.clause, s.Param) and item.clause.path == param.path:
                default = item.clause.value or default
        if not isinstance(default, s.Text):
            raise fault(
                "The value of a `file` param is a path in quotes.",
                (default or param).span,
                'For example: = "maps/small.rk"',
            )
        given = next((value for name, value in chosen.items() if fold(name) == fold(param.path)), None)
        word, span = given or (default.value, default.span)
        if read and not given:
            return s.Text(default.span, read.source.path), read
        writer = next((other for other in self.needs if span and other.source is span.source), None)
        try:
            if not is_path(word):
                found = read_file(_named_map(word, span, [(writer or file).location.parent, file.location.parent]))
            else:
                found = read_file(writer.location.parent / word if writer else word)
        except LoadError as error:
            raise LoadError(*(evolve(part, span=part.span or span) for part in error.diagnostics)) from None
        if found.header.kind != "map":
            raise fault(f"`{param.path}` needs a map, and this is a {found.header.kind}.", found.header.span)
        return s.Text(span or default.span, word), found


def _glossary(files: list[File]) -> Glossary:
    """The working directory may have a translation of a bundled game. The user's own files come last, and so count."""
    folders = [*(file.location.parent for file in files), Path.cwd()]
    return Glossary.of((file.header.name for file in files), sorted(folders, key=is_bundled, reverse=True))


def is_file_param(param: s.Param) -> bool:
    return param.kind is not None and is_name(param.kind.base, "file")


def _file_params(file: File) -> Iterator[s.Param]:
    return (item for item in file.items if isinstance(item, s.Param) and is_file_param(item))


def _named_map(name: str, span: Span | None, folders: list[Path]) -> Path:
    places = [place for folder in folders for place in (folder / "maps", folder)]
    for place in places:
        if path := find_in(place, name, span, maps=True):
            return path
    maps = [
        entry
        for entry in [*(entry for place in places for entry in in_folder(place)), *bundled_files()]
        if entry.kind == "map"
    ]
    if path := next((entry.path for entry in maps if fold(entry.name) == fold(name)), None):
        return path
    hint = _in_working_directory(name) or suggest(name, [entry.name for entry in maps], "The maps are")
    raise fault(f"There is no map `{name}`.", span, hint)


def _bundled_game(name: str) -> File:
    usual = bundled("variants") / fold(name) / f"{fold(name)}.rk"
    if os.path.isfile(usual):
        return read_file(usual)
    found = sorted((entry for entry in bundled_files() if fold(entry.name) == fold(name)), key=lambda entry: entry.kind)
    if found and found[0].kind == "game":
        return read_file(found[0].path)
    if found:
        raise _not_a_game(found[0].kind, found[0].name, found[0].amends, None)
    games = [entry.name for entry in bundled_files() if entry.kind == "game"]
    raise fault(
        f"There is no game `{name}`.", hint=_in_working_directory(name) or suggest(name, games, "The games are")
    )


def _not_a_game(kind: str, word: str, amends: str | None, span: Span | None) -> LoadError:
    spec = f"GAME:map={word}" if kind == "map" else f"{amends or 'GAME'}+{word}"
    return fault(
        f"`{word}` is a {'house rule' if kind == 'rule' else kind}, not a game.", span, f"Name the game first: {spec}"
    )


def _same_name(file: File, other: str) -> LoadError:
    message = f"This file goes by the name `{file.header.name}`, and so does {other}."
    return fault(message, file.header.span, "Change the name in its header, or leave one of them out.")


def _in_working_directory(name: str) -> str | None:
    found = [entry.path for entry in in_folder(Path()) if fold(name) in (fold(entry.name), fold(entry.path.stem))]
    return f"A file of your own is given by its path: ./{found[0]}" if found else None


def _misnamed(name: str, folders: list[Path]) -> str | None:
    found = [entry for folder in folders for entry in in_folder(folder) if fold(entry.path.stem) == fold(name)]
    return (
        f"A file goes by the name in its header, and that of {found[0].path.name} is `{found[0].name}`."
        if found
        else None
    )
