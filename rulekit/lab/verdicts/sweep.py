"""What each axis of a sweep does, alone and with the others."""

from collections.abc import Iterator, Sequence

from rulekit.i18n import _
from rulekit.lab.results import Axis, Effect, Paragraph, Sweep
from rulekit.lab.statistics import wording
from rulekit.lab.statistics.measures import HEADLINES, Measure
from rulekit.lab.statistics.wording import estimate, listed
from rulekit.lab.verdicts import phrases
from rulekit.lab.verdicts.phrases import COUNTS, MOST_FINDINGS, Finding, topic
from rulekit.lab.verdicts.simulation import describe


def of_sweep(results: Sweep) -> tuple[Paragraph, ...]:
    first = results.variants[0]
    paragraphs = [
        Paragraph(
            _("{variant} (the first of {count:,})").format(variant=first.name, count=len(results.variants)),
            describe(results, first),
        )
    ]
    paragraphs += [_of_axis(results, axis) for axis in results.axes]
    if len(results.axes) > 1 and not any(summary.weak_players for summary in results):
        paragraphs.append(_of_interactions(results))
    return tuple(paragraphs)


def _title(axis: Axis) -> str:
    first, last = map(wording.setting, (axis.values[0], axis.values[-1]))
    return (
        _("Adding {rule}").format(rule=axis.name)
        if axis.kind == "rule"
        else _("Taking {param} from {first} to {last}").format(param=axis.name, first=first, last=last)
    )


def _of_axis(results: Sweep, axis: Axis) -> Paragraph:
    mine = [effect for effect in results.effects if effect.axes == (axis.name,)]
    if not mine:
        reason = _("Its effect cannot be measured, since the variants that it needs do not load.")
        return Paragraph(_title(axis), (reason,))
    if weak := _weak_ends(results, axis):
        return Paragraph(
            _title(axis),
            (
                _("No finding is drawn, as the players did not beat `random` in {variants}.").format(
                    variants=listed(weak)
                ),
            ),
        )
    alone = [(results.measure(effect.metric), effect) for effect in mine if effect.kind == "alone"]
    turning = {turn.metric for turn in results.turns if turn.axis == axis.name}
    lead, rest = phrases.leading([*_effects(results, alone), *_turns(results, axis)])
    level = [(measure, effect) for measure, effect in alone if measure.name not in turning]
    same, more_same = phrases.sameness(level)
    hints = list(phrases.hints(level))
    room = MOST_FINDINGS - len(lead)
    sentences = (*lead, *hints[:room], *same, *_on_average(results, axis, mine))
    return Paragraph(_title(axis), sentences, (*rest, *hints[room:], *more_same))


def _weak_ends(results: Sweep, axis: Axis) -> list[str]:
    """Of the two variants on which the axis's own effect rests, those with weak players."""
    origin = {other.name: other.values[0] for other in results.axes}
    ends = (origin, {**origin, axis.name: axis.values[-1]})
    return [summary.name for summary in results if summary.weak_players and results.points[summary.name] in ends]


def _effects(results: Sweep, alone: Sequence[tuple[Measure, Effect]]) -> Iterator[Finding]:
    is_shared = all(summary.cooperative for summary in results)
    is_relative = len({len(summary.wins) for summary in results}) > 1 and not any(it.cooperative for it in results)
    for measure, effect in alone:
        is_echo = is_shared and measure.family in ("score", "payoff") and measure.seat
        if effect.significant and measure.clause not in COUNTS and not is_echo:
            words = phrases.phrases(measure, is_shared=is_shared)
            claim = words.rose if effect.value > 0 else words.fell
            if is_relative and measure.kind == "score":
                claim = _("{claim}, for a fair share").format(claim=claim)
            yield Finding(
                _("{claim}: {size}.").format(claim=claim, size=wording.change_with_margin(measure, effect)), effect.size
            )
    if counts := [f"`{m.subject}`" for m, effect in alone if effect.significant and m.clause in COUNTS]:
        yield Finding(_("The counts of {names} change.").format(names=listed(counts)), 0.0, is_minor=True)


def _turns(results: Sweep, axis: Axis) -> Iterator[Finding]:
    for turn in results.turns:
        if turn.axis == axis.name and not results[turn.variant].weak_players:
            measure = results.measure(turn.metric)
            point = results.points[turn.variant]
            moved = {other.name: point[other.name] for other in results.axes if point[other.name] != other.values[0]}
            where = wording.setting(moved.pop(axis.name))
            if moved:
                where = _("{where}, with {settings},").format(where=where, settings=wording.settings(moved))
            kind = _("peak") if turn.kind == "peak" else _("dip")
            text = _("At {where} there is a {kind} in {topic}: {figure}.").format(
                where=where, kind=kind, topic=topic(measure), figure=estimate(measure, turn)
            )
            yield Finding(text, turn.size, is_minor=measure.clause in COUNTS)


def _on_average(results: Sweep, axis: Axis, effects: Sequence[Effect]) -> Iterator[str]:
    average = [(results.measure(effect.metric), effect) for effect in effects if effect.kind == "average"]
    if average and not any(summary.weak_players for summary in results):
        real = sorted(((m, it) for m, it in average if it.significant and not m.clause), key=lambda pair: -pair[1].size)
        shifts = listed((f"{topic(m)} ({wording.change_with_margin(m, it)})" for m, it in real), most=MOST_FINDINGS + 1)
        others = listed((other.name for other in results.axes if other is not axis), most=3)
        yield (
            _("Averaged over {others}, it changes {shifts}.").format(others=others, shifts=shifts)
            if shifts
            else _("Averaged over {others}, it changes no general measure.").format(others=others)
        )


def _of_interactions(results: Sweep) -> Paragraph:
    pairs = [(results.measure(effect.metric), effect) for effect in results.effects if effect.kind == "interaction"]
    lead, rest = phrases.leading(
        Finding(
            _("In {topic}, {axes} interact: {size} beyond the sum of their separate effects.").format(
                topic=topic(m), axes=listed(it.axes), size=wording.change_with_margin(m, it)
            ),
            it.size,
        )
        for m, it in pairs
        if it.significant
    )
    bounds = []
    for measure in HEADLINES:
        effects = [effect for other, effect in pairs if other == measure]
        if effects and not any(effect.significant for effect in effects):
            widest = max(effects, key=lambda effect: max(-effect.low, effect.high))
            bounds.append(f"{topic(measure)} ({wording.within(measure, widest)})")
    if bounds:
        lead.append(_("The effects seem to add up in {topics}.").format(topics=listed(bounds)))
    return Paragraph(_("Together"), tuple(lead), tuple(rest))
