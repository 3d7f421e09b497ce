"""Numbers and lists as people read them. A figure shows no more digits than its interval supports."""

import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import ROUND_CEILING, Context

from rulekit import i18n
from rulekit.i18n import _, ngettext, pgettext
from rulekit.lab.results import Figure, Setting
from rulekit.lab.statistics.measures import Measure


def number(measure: Measure, value: float, like: Figure | None = None, *, signed: bool = False) -> str:
    """With no unit, and as many decimals as the interval of `like` supports. Shares are in hundredths."""
    if not math.isfinite(value):
        return "∞" if value > 0 else "−∞"
    scale = 1 if measure.kind == "mean" else 100
    margin = scale * (like.high - like.low) / 2 if like else 0.0
    magnitude = scale * max(abs(value), abs(like.value) if like else 0)
    digits = _decimals(margin, magnitude, is_share=measure.kind != "mean")
    sign = "+" if signed else ""
    text = f"{scale * value:{sign}z,.{digits}f}".replace("-", "−")
    is_zero = not text.strip("+0.")
    return text.lstrip("+") if is_zero else text


def _decimals(margin: float, magnitude: float, *, is_share: bool) -> int:
    supported = -math.floor(math.log10(margin / 2)) if 0 < margin < math.inf else 1
    if magnitude < 0.1 and not is_share:
        most = 3
    elif magnitude < 100:
        most = 2
    else:
        most = 1
    least = 1 if is_share else 0
    return max(least, min(supported, most))


def amount(measure: Measure, figure: Figure, like: Figure | None = None) -> str:
    return number(measure, figure.value, like or figure) + ("" if measure.kind == "mean" else "%")


def interval(measure: Measure, figure: Figure, *, signed: bool = False) -> str:
    return span(*(number(measure, end, figure, signed=signed) for end in (figure.low, figure.high)))


def estimate(measure: Measure, figure: Figure) -> str:
    return f"{amount(measure, figure)} ({interval(measure, figure)})"


def change(measure: Measure, figure: Figure) -> str:
    return number(measure, figure.value, figure, signed=True) + _unit(measure)


def change_with_margin(measure: Measure, figure: Figure) -> str:
    margin = number(measure, max(figure.high - figure.value, figure.value - figure.low), figure)
    return f"{number(measure, figure.value, figure, signed=True)} ± {margin}{_unit(measure)}"


def within(measure: Measure, figure: Figure) -> str:
    """The largest difference that the interval allows, rounded up to two digits."""
    bound = max(-figure.low, figure.high) * (1 if measure.kind == "mean" else 100)
    if not math.isfinite(bound):
        return _("too few games to bound it")
    rounded = Context(prec=2, rounding=ROUND_CEILING).create_decimal(repr(bound))
    return _("within ±{bound:,f}{unit}").format(bound=rounded, unit=_unit(measure))


def _unit(measure: Measure) -> str:
    if measure.kind != "mean":
        return _(" points")
    return _(" moves") if measure.name == "moves" else ""


def listed(items: Iterable[str], word: str = "and", most: int = 12) -> str:
    names = list(items)
    if len(names) > most:
        names[most - 1 :] = [_("{count:,} others").format(count=len(names) - most + 1)]
    return i18n.listed(names, either=word == "or")


def counted(count: int, thing: str) -> str:
    forms = {
        "game": ngettext("{count} game", "{count} games", count),
        "move": ngettext("{count} move", "{count} moves", count),
        "time": ngettext("{count} time", "{count} times", count),
        "option": ngettext("{count} option", "{count} options", count),
        "candidate": ngettext("{count} candidate", "{count} candidates", count),
        "other measure": ngettext("{count} other measure", "{count} other measures", count),
        "agent": ngettext("{count} agent", "{count} agents", count),
        "variant": ngettext("{count} variant", "{count} variants", count),
        "school": ngettext("{count} school", "{count} schools", count),
    }
    return forms[thing].format(count=f"{count:,}")


def span(low: str, high: str) -> str:
    return pgettext("an interval", "{low} to {high}").format(low=low, high=high)


def players(agents: Sequence[str]) -> str:
    if len(set(agents)) == 1:
        return agents[0]
    return listed(_("{agent} in seat {seat}").format(agent=agent, seat=n) for n, agent in enumerate(agents))


def setting(value: Setting) -> str:
    """As it is written in a variant's name."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def settings(params: Mapping[str, Setting]) -> str:
    return ",".join(f"{name}={setting(value)}" for name, value in params.items())
