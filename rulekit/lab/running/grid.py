"""The variants that a sweep or a search ranges over: a base, and a value on each axis."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from math import prod
from typing import TypeAlias

from attrs import evolve, frozen

from rulekit.errors import LoadError, fault
from rulekit.i18n import _
from rulekit.lab.experiment import Experiment, Options, map_paths
from rulekit.lab.results import Axis, Caution, Setting
from rulekit.lab.statistics import wording
from rulekit.language import Variant, bundled_files, fingerprint, load_rules, parse_variant
from rulekit.play import Game, load
from rulekit.source import normalised

MOST_VALUES = 100_000
Point: TypeAlias = tuple[int, ...]  # an index into the values of each axis
_STAND_IN = "game"  # lets a rule or a value be read just as it is in a variant

_RANGE = re.compile(r"(?P<first>-?\d{1,10})\.{2,3}(?P<last>-?\d{1,10})(?:(?:\.{2,3}|:)(?P<step>\d{1,10}))?")
_MISWRITTEN_RANGE = re.compile(r"|-?\d+[-:.][-\d.:]*|\.\.[\d.]*")  # nothing at all, `4-8`, `4..` or `..8`
_BETWEEN_RULES = re.compile(r",(?![^,:]*=)")  # a comma before `name=` parts the params of one rule


def moved(point: Point, axis: int, index: int) -> Point:
    """The point with another index on one axis."""
    return *point[:axis], index, *point[axis + 1 :]


@frozen(eq=False)
class Grid:
    name: str
    base: Variant
    engine: str
    rules: Mapping[str, Variant]  # what each rule's axis adds to the base
    params: Mapping[str, Sequence[Setting]]

    @classmethod
    def of(cls, experiment: Experiment) -> "Grid":
        ((name, base),) = experiment.variants.items()
        engine = "native"
        if isinstance(base, Game):
            if fingerprint(load_rules(base.variant), base.variant.params) != base.fingerprint:
                raise fault(f"The rule files of {name} have changed since it was loaded.", hint="Load it again.")
            engine = base.engine
            base = base.variant
        added = [_addition(text, experiment.folder) for text in _rule_texts(experiment.options.rules, base)]
        rules = {_brief(addition.rules[0]): addition for addition in added}
        if len(rules) < len(added) or any(addition.rules[0] in base.rules for addition in added):
            raise fault("A house rule is named twice.", hint="Leave the rules to try out of the variant itself.")
        params = dict(_values(name, values, experiment.folder) for name, values in experiment.options.vary.items())
        return cls(name, base, engine, rules, params)

    @property
    def axes(self) -> tuple[Axis, ...]:
        rules = (Axis(name, "rule", (False, True)) for name in self.rules)
        return *rules, *(Axis(name, "param", tuple(map(_shown, values))) for name, values in self.params.items())

    @property
    def shape(self) -> tuple[int, ...]:
        return *(2 for _ in self.rules), *map(len, self.params.values())

    @property
    def size(self) -> int:
        return prod(self.shape)

    def settings(self, point: Point) -> dict[str, Setting]:
        return {axis.name: axis.values[n] for axis, n in zip(self.axes, point, strict=True)}

    def _additions(self, point: Point) -> tuple[list[str], dict[str, Setting]]:
        chosen = [addition for addition, is_on in zip(self.rules.values(), point, strict=False) if is_on]
        params = {name: value for addition in chosen for name, value in addition.params.items()}
        params |= {name: self.params[name][n] for name, n in zip(self.params, point[len(self.rules) :], strict=True)}
        return [addition.rules[0] for addition in chosen], params

    def name_of(self, point: Point) -> str:
        """The base's name with the point's rules and params, which take the place of any that the base sets."""
        rules, params = self._additions(point)
        base_rules, _, base_params = self.name.partition(":")
        settings = [text for text in base_params.split(",") if text and text.partition("=")[0] not in params]
        if params:
            settings.append(wording.settings({name: _shown(value) for name, value in params.items()}))
        name = "+".join((base_rules, *map(_brief, rules)))
        return f"{name}:{','.join(settings)}" if settings else name

    def load(
        self, points: Iterable[Point], failed: dict[Point, LoadError], check: Callable[[], None]
    ) -> dict[Point, Game]:
        """Rules may clash, and params may break a `require`. Such points go into `failed`."""
        games = {}
        for point in points:
            check()
            try:
                games[point] = load(self.base, *self._additions(point), engine=self.engine)
            except LoadError as error:
                failed[point] = error
        return games

    def require_every_axis(self, loaded: Iterable[Point], failed: Mapping[Point, LoadError]) -> None:
        """A misspelt rule or param is an error, and not just some points to leave out."""
        for axis in range(len(self.shape)):
            used = {point[axis] for point in loaded}
            if len(used) < 2:
                raise next(error for point, error in failed.items() if point[axis] not in used)

    def left_out(self, failed: Mapping[Point, LoadError]) -> Iterator[Caution]:
        reasons: dict[str, list[str]] = {}
        for point, error in failed.items():
            reasons.setdefault(error.diagnostics[0].message, []).append(self.name_of(point))
        for reason, names in reasons.items():
            yield Caution(
                "left-out",
                tuple(names),
                _("{variants} could not be loaded. {reason}").format(
                    variants=wording.listed(names, most=3), reason=reason
                ),
            )

    def spelled_out(self, options: Options, move: Callable[[str], str]) -> Options:
        """The options with the axes spelled out, and their paths moved."""
        rules = tuple(str(map_paths(addition, move)).removeprefix(_STAND_IN + "+") for addition in self.rules.values())
        vary: dict[str, str | list[Setting]] = {}
        for name, values in self.params.items():
            listing = map_paths(Variant(_STAND_IN, (), {str(n): value for n, value in enumerate(values)}), move)
            vary[name] = _range_text(values) or list(listing.params.values())
        return evolve(options, rules=rules, vary=vary)


def _rule_texts(texts: Sequence[str], base: Variant) -> Iterator[str]:
    for text in texts:
        if text.strip().casefold() == "all":
            files = [file.name for file in load_rules(base).files]
            yield from (
                f.name for f in bundled_files() if f.kind == "rule" and f.amends in files and f.name not in files
            )
        elif os.path.isfile(text):
            yield text
        else:
            yield from _BETWEEN_RULES.split(text)


def _addition(text: str, folder: str) -> Variant:
    if os.path.isfile(text):
        addition = parse_variant(_STAND_IN, [text], folder=folder)
    else:
        addition = parse_variant(f"{_STAND_IN}+{text.strip()}", folder=folder)
    if len(addition.rules) != 1:
        raise fault(f"`{text}` is not one house rule.", hint="Part the rules with commas: mines,triple-shot")
    return addition


def _brief(rule: str) -> str:
    """A file goes by its last name, which is the same for the copy in a folder of results."""
    return f"./{os.path.basename(rule)}" if os.path.dirname(rule) else rule


def _shown(value: Setting) -> Setting:
    return os.path.basename(value) if isinstance(value, str) else value


def _values(name: str, given: str | Sequence[Setting], folder: str) -> tuple[str, Sequence[Setting]]:
    """From a list, or from a text such as `4..24`, `4..24..4` or `4,8,16`."""
    hint = "Write a range as FIRST..LAST or FIRST..LAST..STEP, or list the values: 4,8,16"
    values: list[Setting] = []
    parts = re.split("[,，、]", given) if isinstance(given, str) else given
    for part in parts:
        text = "".join(normalised(part).split()) if isinstance(part, str) else ""
        if found := _RANGE.fullmatch(text):
            first = int(found["first"])
            last = int(found["last"])
            step = int(found["step"] or 1)
            if first > last or not step:
                raise fault(f"The range `{text}` of `{name}` is empty.", hint=hint)
            values += range(first, last + 1, step)[: MOST_VALUES + 1]
        elif isinstance(part, str) and _MISWRITTEN_RANGE.fullmatch(text):
            raise fault(f"`{part.strip()}` is not a range for `{name}`.", hint=hint)
        else:
            values += parse_variant(_STAND_IN, params={name: part}, folder=folder).params.values()
        if len(values) > MOST_VALUES:
            raise fault(f"`{name}` has too many values: the limit is {MOST_VALUES:,}.")
    values = list(dict.fromkeys(values))
    if len(values) < 2:
        raise fault(f"`{name}` needs at least two values to vary over.", hint=hint)
    if len(set(map(_shown, values))) < len(values):
        raise fault(
            f"Two files given for `{name}` have the same name.", hint="Rename one, so that they can be told apart."
        )
    return "".join(unicodedata.normalize("NFKC", name).split()), values


def _range_text(values: Sequence[Setting]) -> str | None:
    """`4..24..4`, if the values are such a range."""
    numbers = [value for value in values if type(value) is int]
    if len(numbers) < len(values) or numbers[0] >= numbers[1]:
        return None
    steps = range(numbers[0], numbers[-1] + 1, numbers[1] - numbers[0])
    if len(steps) != len(numbers) or list(steps) != numbers:
        return None
    return f"{numbers[0]}..{numbers[-1]}..{steps.step}"
