"""What each variant changes: the few findings that matter most, and whether they hold under other players."""

import math
from collections.abc import Iterator, Mapping, Sequence

from attrs import frozen

from rulekit.i18n import _, ngettext, paragraph, pgettext
from rulekit.lab.results import Comparison, Difference, Paragraph, Summary
from rulekit.lab.statistics import wording
from rulekit.lab.statistics.measures import DEFEATS, DRAWS, FIRST_SEAT, HEADLINES, SKILL, Measure
from rulekit.lab.statistics.wording import amount, counted, listed
from rulekit.lab.verdicts import phrases
from rulekit.lab.verdicts.phrases import (
    COUNTS,
    MOST_FINDINGS,
    Finding,
    among,
    capitalised,
    said_of,
    topic,
    uncapitalised,
)
from rulekit.lab.verdicts.simulation import describe, is_played_for_points, of_kills

_SELDOM = 0.1  # uses in a game
_ENOUGH = 1000  # uses in all, however seldom
_MANY_TIMES = 9  # a greater change reads badly in per cent


def of_comparison(results: Comparison) -> tuple[Paragraph, ...]:
    baseline, *others = results.variants
    paragraphs = [
        *of_kills(results),
        Paragraph(_("{variant} (the baseline)").format(variant=baseline.name), describe(results, baseline)),
    ]
    paragraphs += [_of_variant(results, summary.name) for summary in others]
    if results.solved:
        sentences = tuple(
            _("{variant}: {result}.").format(variant=each.variant, result=each.result) for each in results.solved
        )
        paragraphs.append(Paragraph(_("With perfect play"), sentences))
    return tuple(paragraphs)


@frozen
class _Pair:
    """The baseline and one variant, under one set of players."""

    before: Summary
    after: Summary
    found: dict[Measure, Difference]
    among: str  # the players, in words

    @classmethod
    def of(
        cls, results: Comparison, summaries: Sequence[Summary], differences: Sequence[Difference], name: str
    ) -> "_Pair":
        found = {results.measure(it.metric): it for it in differences if it.variant == name}
        after = next(summary for summary in summaries if summary.name == name)
        own, usual = (summary.agents[0] for summary in (after, results[name]))
        is_level = any(level.player == own for level in results.levels)
        is_hasty = is_level and own != usual and own.partition(":")[0] == usual.partition(":")[0]
        return cls(summaries[0], after, found, _("among hastier players") if is_hasty else among(after.agents))

    @property
    def weak_in(self) -> list[Summary]:
        return [summary for summary in (self.before, self.after) if summary.weak_players]

    @property
    def is_shared(self) -> bool:
        return self.before.cooperative and self.after.cooperative

    def changed(self) -> list[Measure]:
        return [measure for measure, it in self.found.items() if it.significant and not self.echoes(measure)]

    def echoes(self, measure: Measure) -> bool:
        """Whether it says only what another measure does."""
        size = abs(self.found[measure].value)
        if measure == DEFEATS and self.before.unfinished != self.after.unfinished:
            return True  # a defeat that was cut off is none the better for it, and the score has the rest
        if measure.family in ("score", "payoff") and measure.seat:
            return self.is_shared or (len(self.after.wins) == 2 and self._has_twin(measure, size))
        is_repeated = measure.clause == "ending" or (measure == DEFEATS and self.is_shared)
        return is_repeated and self._has_twin(measure, size)

    def _has_twin(self, measure: Measure, size: float) -> bool:
        earlier = list(self.found)[: list(self.found).index(measure)]
        return any(abs(abs(self.found[other].value) - size) <= 1e-9 * size for other in earlier if not other.clause)


def _of_variant(results: Comparison, name: str) -> Paragraph:
    first = _Pair.of(results, results.variants, results.differences, name)
    style = results.second_style
    second = _Pair.of(results, style.variants, style.differences, name) if style else None
    if second and second.weak_in:
        second = None
    if first.weak_in:
        return _without_findings(first, second)
    flips = {flip.change.metric: flip.kind for flip in style.flips if flip.change.variant == name} if style else {}
    dead = {kill.variant for kill in results.kills}
    if second and {first.before.name, name} <= dead:  # there is little to compare where both are dead
        lesser = _under(first, first.changed(), at_most_second=True)
        lead, rest = phrases.leading([*_under(second, second.changed()), *lesser])
        hints = _hints_under(second)
        room = MOST_FINDINGS - len(lead)
        same, more_same = phrases.sameness(second.found.items())
        same = [said_of(second.among, text) for text in same]
        return Paragraph(name, (*lead, *hints[:room], *_novelties(second), *same), (*rest, *hints[room:], *more_same))
    findings = list(_findings(first, first.changed(), second, flips))
    if second:
        findings += _under(second, [m for m in second.changed() if m not in first.changed()], at_most_second=True)
    lead, rest = phrases.leading(findings)
    hints = list(phrases.hints(first.found.items()))
    if second:
        hints += _hints_under(second, leaving_out=first.changed())
    room = MOST_FINDINGS - len(lead)
    idle = (FIRST_SEAT, DRAWS) if is_played_for_points(first.before) else ()
    told = ((m, it) for m, it in first.found.items() if m not in idle and (not first.echoes(m) or m.clause))
    same, more_same = phrases.sameness(told)
    if second and not (flips or findings or hints):
        same.append(_("No finding is made {among} either.").format(among=second.among))
    return Paragraph(name, (*lead, *hints[:room], *_novelties(first), *same), (*rest, *hints[room:], *more_same))


def _hints_under(pair: _Pair, leaving_out: Sequence[Measure] = ()) -> list[str]:
    found = ((measure, difference) for measure, difference in pair.found.items() if measure not in leaving_out)
    return [said_of(pair.among, hint) for hint in phrases.hints(found)]


def _without_findings(first: _Pair, second: _Pair | None) -> Paragraph:
    players = listed(dict.fromkeys(player for summary in first.weak_in for player in summary.weak_players))
    where = listed(summary.name for summary in first.weak_in)
    figures = (
        _("{topic} {figure} (baseline {before})").format(
            topic=topic(measure),
            figure=amount(measure, first.after.metrics[measure.name]),
            before=amount(measure, first.before.metrics[measure.name]),
        )
        for measure in HEADLINES
    )
    sentences = [
        _("No finding is drawn from {players}, which did not beat `random` in {where}.").format(
            players=players, where=where
        ),
        _("For what they are worth, its figures are: {figures}.").format(figures="; ".join(figures)),
    ]
    lead, rest = phrases.leading(_under(second, second.changed())) if second else ([], [])
    return Paragraph(first.after.name, (*sentences, *lead, *_novelties(first)), tuple(rest))


def _under(pair: _Pair, measures: Sequence[Measure], *, at_most_second: bool = False) -> Iterator[Finding]:
    """Findings that say whose they are. Those of a second style rank at half their size."""
    for text, size, is_minor in _findings(pair, measures, None, {}):
        yield Finding(said_of(pair.among, text), size / (1 + at_most_second), is_minor)


def _findings(
    pair: _Pair, measures: Sequence[Measure], second: _Pair | None, flips: Mapping[str, str]
) -> Iterator[Finding]:
    for measure in measures:
        difference = pair.found[measure]
        if measure.clause in COUNTS:
            continue
        text = _change(pair, measure)
        if second and measure in second.found:
            text = paragraph([text, _confirmation(second, measure, difference, flips.get(measure.name))])
        # A payoff is what the game is played for, and a casino's edge is tiny beside the spread of its games.
        yield Finding(text, math.inf if measure.name == "payoff@0" else difference.size)
    for clause in COUNTS:
        counts = [measure for measure in measures if measure.clause == clause]
        if shifted := [measure for measure in counts if measure.name in pair.before.metrics]:
            size = max(pair.found[measure].size for measure in shifted)
            yield Finding(_shifted_counts(pair, clause, shifted, second, flips), size, is_minor=True)
        for measure in counts:
            if clause == "report" and measure not in shifted:
                count = amount(measure, pair.after.metrics[measure.name])
                yield Finding(_(COUNTS[clause].new).format(figure=count, name=measure.subject), 0.0, is_minor=True)


def _confirmation(second: _Pair, measure: Measure, first: Difference, flip: str | None) -> str:
    """One finding is singled out, so its test at the second level needs no correction."""
    again = second.found[measure]
    size = wording.change_with_margin(measure, again)
    if again.low * first.value > 0 and again.high * first.value > 0:
        return _("It holds {among} too ({size}).").format(among=second.among, size=size)
    forms = {"reverses": _("{among} it reverses ({size})."), "vanishes": _("{among} it vanishes ({size}).")}
    form = forms.get(flip or "", _("{among} it is not confirmed ({size})."))
    return form.format(among=capitalised(second.among), size=size)


def _change(pair: _Pair, measure: Measure) -> str:
    """Only `defeat_rate` can be missing from one side, where it is truly 0."""
    difference = pair.found[measure]
    before, after = (summary.metrics.get(measure.name) for summary in (pair.before, pair.after))
    old = amount(measure, before, difference) if before else "0%"
    new = amount(measure, after, difference) if after else "0%"
    ratio = abs(difference.value / before.value) if before and before.value else math.inf
    how_much = _("slightly") if ratio < 0.01 else _("far") if ratio > _MANY_TIMES else f"{ratio:.0%}"
    words = phrases.phrases(measure, new, how_much, is_shared=pair.is_shared)
    claim = words.rose if difference.value > 0 else words.fell
    size = wording.change_with_margin(measure, difference)
    seats_before, seats = (len(summary.wins) for summary in (pair.before, pair.after))
    is_relative = seats != seats_before and not (pair.before.cooperative or pair.after.cooperative)
    if is_relative and (measure.family == "score" or measure == SKILL):
        return _("{claim}, for a fair share: {level} of {seats} seats, and {old} of {seats_before} ({size}).").format(
            claim=claim, level=words.level, seats=seats, old=old, seats_before=seats_before, size=size
        )
    if difference.value > 0:
        return _("{claim}: {level}, up from {old} ({size}).").format(claim=claim, level=words.level, old=old, size=size)
    return _("{claim}: {level}, down from {old} ({size}).").format(claim=claim, level=words.level, old=old, size=size)


def _shifted_counts(
    pair: _Pair, clause: str, measures: Sequence[Measure], second: _Pair | None, flips: Mapping[str, str]
) -> str:
    rose = listed(f"`{measure.subject}`" for measure in measures if pair.found[measure].value > 0)
    fell = listed(f"`{measure.subject}`" for measure in measures if pair.found[measure].value <= 0)
    parts = [_(COUNTS[clause].rose).format(names=rose)] if rose else []
    parts += [_(COUNTS[clause].fell).format(names=fell)] if fell else []
    text = _("{words}.").format(
        words=capitalised(pgettext("between two findings", "; ").join(map(uncapitalised, parts)))
    )
    if second and (flipped := listed(f"`{measure.subject}`" for measure in measures if measure.name in flips)):
        text = paragraph([text, said_of(second.among, _("That flips for {names}.").format(names=flipped))])
    return text


def _novelties(pair: _Pair) -> Iterator[str]:
    """How often the variant's own actions and endings came up, in one line."""
    figures = pair.after.metrics
    endings = [m for m in pair.found if m.clause == "ending" and m.name not in pair.before.metrics]
    parts = [_(COUNTS["ending"].new).format(figure=amount(m, figures[m.name]), name=m.subject) for m in endings]
    if text := paragraph((*_new_actions(pair), *parts)):
        yield text


def _new_actions(pair: _Pair) -> Iterator[str]:
    """A rule that seldom comes into play can change little, however much it matters when it does."""
    figures = pair.after.metrics
    new = {m: figures[m.name] for m in pair.found if m.clause == "action" and m.name not in pair.before.metrics}
    if not new:
        return
    names = listed(f"`{measure.subject}`" for measure in new)
    subject = ngettext("The new action {names}", "The new actions {names}", len(new)).format(names=names)
    often = sum(figure.value for figure in new.values())
    games = counted(pair.after.games, "game")
    if not often:
        yield _("{subject} never came up in {games}.").format(subject=subject, games=games)
    elif often < _SELDOM and often * pair.after.games < _ENOUGH:
        uses = counted(round(often * pair.after.games), "time")
        yield _(
            "{subject} came up only {uses} in {games}, so these games say little of what the rule does then."
        ).format(subject=subject, uses=uses, games=games)
    else:
        counts = listed(amount(measure, figure) for measure, figure in new.items())
        sentence = ngettext(
            "{subject} is played {counts} times a game.", "{subject} are played {counts} times a game.", len(new)
        )
        yield sentence.format(subject=subject, counts=counts)
