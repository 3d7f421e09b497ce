"""What a search aims at: `first_seat_score=50%`, `moves<60`, `draw_rate=5%..10%`, `hp_left=4±1`."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from attrs import evolve

from rulekit.errors import fault
from rulekit.i18n import _
from rulekit.lab.experiment import read_number
from rulekit.lab.results import Target
from rulekit.lab.statistics.measures import DRAWS, Measure, decided_score
from rulekit.source import normalised, suggest

SHARE_TOLERANCE = 0.05
MEAN_TOLERANCE = 0.1  # of the value
MOST_DRAWS = 0.5  # in a game that is to be called fair

_TARGET = re.compile(r"(?P<name>[^<>=≤≥]+)(?P<sign><=?|>=?|==?|≤|≥)(?P<value>.+)")
_HINT = "Write targets such as first_seat_score=50%, moves<60, draw_rate=5%..10% or moves=40±5."


def target_texts(targets: Mapping[str, float | str] | Sequence[str] | str) -> list[str] | Sequence[str] | str:
    """A dict such as {"first_seat_score": 0.5, "moves": "<60"} means the same as the texts."""
    if not isinstance(targets, Mapping):
        return targets
    texts = []
    for name, goal in targets.items():
        has_sign = str(goal).strip()[:1] in "<>=≤≥"
        texts.append(f"{name}{goal}" if has_sign else f"{name}={goal}")
    return texts


def parse_target(text: str, measures: Sequence[Measure]) -> Target:
    text = "".join(normalised(text).split())
    if not (found := _TARGET.fullmatch(text)):
        raise fault(f"`{text:.80}` is not a target.", hint=_HINT)
    measure = _measure(found["name"], measures)

    def number(word: str) -> float:
        if (value := read_number(word)) is None or (measure.kind == "mean" and "%" in word):
            raise fault(f"In the target `{text:.80}`, `{word:.80}` is not a number for {measure.name}.", hint=_HINT)
        if measure.kind != "mean" and not 0 <= value <= 1:
            raise fault(f"In the target `{text:.80}`, {measure.name} is a share.", hint="Write a half as 0.5 or 50%.")
        return value

    is_strict = found["sign"] in ("<", ">")
    if found["sign"][0] in "<≤":
        return Target(text, measure.name, -math.inf, number(found["value"]), strict=is_strict)
    if found["sign"][0] in ">≥":
        return Target(text, measure.name, number(found["value"]), math.inf, strict=is_strict)
    if ".." in found["value"]:
        least, most = map(number, found["value"].split("..", 1))
        aim = (least + most) / 2
    else:
        aim, *given = map(number, re.split(r"±|\+/?-", found["value"], maxsplit=1))
        tolerance = given[0] if given else scale(measure, aim)
        least = aim - tolerance
        most = aim + tolerance
    if least >= most:
        raise fault(f"The band of the target `{text:.80}` is empty.", hint=_HINT)
    return Target(text, measure.name, least, most, aim)


def implied_targets(targets: Sequence[Target], measures: Sequence[Measure], seats: int) -> Iterator[Target]:
    """A game that is always drawn gives each seat its fair share, but is not what anyone means by a fair game.

    So a score that is to be fair must be so in the games that are decided, and most games must be.
    """
    scores = {measure.name: measure for measure in measures if measure.family == "score"}
    of_fairness = [it for it in targets if it.metric in scores and it.least <= 1 / max(2, seats) <= it.most]
    of_draws = [target for target in targets if target.metric == DRAWS.name]
    if not of_fairness or any(target.least >= MOST_DRAWS for target in of_draws):
        return
    for target in of_fairness:
        yield evolve(
            target,
            text=_("{target}, draws aside").format(target=target.text),
            metric=decided_score(scores[target.metric].seat).name,
        )
    if all(target.most > 1 for target in of_draws):
        yield Target(f"{DRAWS.name}<={MOST_DRAWS:.0%}", DRAWS.name, -math.inf, MOST_DRAWS)


def scale(measure: Measure, value: float) -> float:
    """How large a miss matters, which lets misses of different targets be added."""
    return SHARE_TOLERANCE if measure.kind != "mean" else MEAN_TOLERANCE * (abs(value) or 1)


def _measure(name: str, measures: Sequence[Measure]) -> Measure:
    """`hp_left` will do for `metric.hp_left`, if nothing else has that name."""
    wanted = name.casefold().replace("-", "_")
    fitting = [measure for measure in measures if measure.name.casefold() == wanted]
    fitting = fitting or [measure for measure in measures if measure.subject.casefold() == wanted]
    if len(fitting) > 1:
        raise fault(f"`{name}` could be {' or '.join(f'`{measure.name}`' for measure in fitting)}.")
    if not fitting:
        raise fault(f"There is no measure `{name:.80}`.", hint=suggest(name, [m.name for m in measures], "There are"))
    return fitting[0]
