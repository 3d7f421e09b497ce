"""Which charts a report shows."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from attrs import frozen
from markupsafe import Markup

from rulekit.i18n import N_, _, paragraph
from rulekit.lab.results import (
    Axis,
    Balance,
    Comparison,
    Difference,
    Effect,
    Figure,
    Results,
    Setting,
    Summary,
    Sweep,
    Tournament,
    Tuning,
)
from rulekit.lab.statistics import wording
from rulekit.lab.statistics.measures import FIRST_SEAT, HEADLINES, MOVES, Measure, label_of
from rulekit.lab.verdicts.balance import PICKED, worth_of
from rulekit.lab.verdicts.phrases import among
from rulekit.lab.verdicts.tuning import choice_of
from rulekit.present.report import charts, tables
from rulekit.present.report.charts import ALARM, Bar, colour
from rulekit.present.report.tables import RATING, short_names
from rulekit.present.table.scene import heat_map_svg

MOST_PANELS = 12
_MOST_LINES = 7
_MOST_ACTIONS = 4
_MOST_OPTIONS = 40
RATINGS = {"strong": ALARM, "fair": colour(0), "weak": colour(1)}
_FILLED = N_("A filled mark is a real difference; a hollow one may be chance.")


@frozen
class Panel:
    title: str
    svg: Markup
    note: str = ""


@frozen
class Gallery:
    title: str
    caption: str
    panels: Sequence[Panel]
    key: Sequence[tuple[str, str]] = ()  # colours, and what they stand for
    is_compact: bool = False


def findings(results: Results) -> Iterator[Gallery]:
    """The charts of what the command set out to find."""
    if isinstance(results, Comparison):
        yield _differences(results)
    elif isinstance(results, Sweep):
        yield from _sweep(results)
    elif isinstance(results, Tuning):
        yield _candidates(results)
    elif isinstance(results, Balance) and results.options:
        yield _options(results)
    elif isinstance(results, Tournament):
        yield _standings(results)
    if results.levels:
        yield _against_skill(results)


def _worth_a_panel(results: Results, changes: Sequence[Difference | Effect]) -> list[Measure]:
    """The general measures, and then the others that changed, with the game's own metrics first."""
    tested = {c.metric for c in changes}
    changed = {c.metric for c in changes if c.significant}
    general = [m for m in results.measures if not m.clause and m.name in tested]
    others = sorted((m for m in results.measures if m.clause and m.name in changed), key=lambda m: m.clause != "metric")
    return (general + others)[: max(MOST_PANELS, len(general))]


def _bar(name: str, measure: Measure, change: Difference | Effect, shade: str) -> Bar:
    return Bar(name, change, shade, change.significant, wording.number(measure, change.value, change, signed=True))


def _differences(results: Comparison) -> Gallery:
    names = short_names(results)
    second = results.second_style
    panels = []
    flips = {(flip.change.variant, flip.change.metric) for flip in second.flips} if second else set()
    compared = {(d.variant, d.metric) for d in results.differences}
    # A second style's mark hangs under the first's. Alone, it would pass for that one.
    repeated = [d for d in second.differences if (d.variant, d.metric) in compared] if second else []
    changes = [*results.differences, *repeated]
    for measure in _worth_a_panel(results, changes):
        bars = []
        for n, summary in enumerate(results.variants):
            key = (summary.name, measure.name)
            own = [d for d in changes if (d.variant, d.metric) == key]
            name = names[summary.name]
            if key in flips:
                name += _(" (flips)")
            bars += [_bar("" if k else name, measure, change, colour(n)) for k, change in enumerate(own)]
        before = results.variants[0].metrics.get(measure.name)
        note = _("baseline {figure}").format(figure=wording.amount(measure, before)) if before else _("new")
        panels.append(Panel(label_of(measure), Markup(charts.intervals(measure, bars)), note))
    caption = paragraph([_("Each variant, less the baseline, with its 95% interval."), _(_FILLED)])
    if second:
        caption += _(" Diamonds show the same {among}.").format(among=among(second.variants[0].agents))
    return Gallery(_("The differences"), caption, panels)


def _sweep(results: Sweep) -> Iterator[Gallery]:
    measures = [
        measure
        for measure in _worth_a_panel(results, results.effects)
        if measure == MOVES
        or len({s.metrics[measure.name].value if measure.name in s.metrics else None for s in results}) > 1
    ]
    params = [axis for axis in results.axes if axis.kind == "param"]
    if len(params) == len(results.axes) == 2:
        yield Gallery(
            _("Heat maps"), _("Darker is higher. The tables give the intervals."), list(_heat_maps(results, measures))
        )
    if params:
        across = max(params, key=lambda axis: len(axis.values))
        yield _curves(results, measures, across, [axis for axis in results.axes if axis is not across])
    if len(params) < len(results.axes):
        caption = _("What each rule does alone (circle), and on average over all the other choices (diamond).")
        caption = caption if len(results.axes) > 1 else _("What the rule does.")
        caption = paragraph([caption, _(_FILLED)])
        yield Gallery(_("Each rule's own effect"), caption, list(_effects(results, measures)))


def _heat_maps(results: Sweep, measures: Sequence[Measure]) -> Iterator[Panel]:
    across, down = results.axes
    for measure in measures:
        figures = {
            (results.points[s.name][across.name], results.points[s.name][down.name]): s.metrics[measure.name]
            for s in results
            if measure.name in s.metrics
        }
        if figures and (
            measure in HEADLINES or any(e.significant for e in results.effects if e.metric == measure.name)
        ):
            yield Panel(label_of(measure), Markup(charts.heat(measure, across, down, figures)))


def _curves(results: Sweep, measures: Sequence[Measure], across: Axis, others: Sequence[Axis]) -> Gallery:
    choices: list[tuple[Setting, ...]] = list(product(*(axis.values for axis in others)))
    if len(choices) > _MOST_LINES:
        choices = [choices[n * (len(choices) - 1) // (_MOST_LINES - 1)] for n in range(_MOST_LINES)]
    lines: dict[tuple[Setting, ...], dict[Setting, Summary]] = {choice: {} for choice in choices}
    for summary in results:
        point = results.points[summary.name]
        lines.get(tuple(point[axis.name] for axis in others), {})[point[across.name]] = summary
    panels = []
    for measure in measures:
        figures = [
            {v: s.metrics[measure.name] for v, s in line.items() if measure.name in s.metrics}
            for line in lines.values()
        ]
        panels.append(Panel(label_of(measure), Markup(charts.curves(measure, across, figures))))
    names = (wording.settings({a.name: v for a, v in zip(others, choice, strict=True)}) for choice in choices)
    key = [(colour(n), name) for n, name in enumerate(names, 1) if name]
    return Gallery(_("Curves"), _("The bands are 95% intervals."), panels, key)


def _effects(results: Sweep, measures: Sequence[Measure]) -> Iterator[Panel]:
    for measure in measures:
        bars = []
        for n, axis in enumerate(results.axes, 1):
            own = [e for e in results.effects if (e.axes, e.metric) == ((axis.name,), measure.name)]
            bars += [_bar("" if k else axis.name, measure, effect, colour(n)) for k, effect in enumerate(own)]
        if bars:
            yield Panel(label_of(measure), Markup(charts.intervals(measure, bars)))


def _candidates(results: Tuning) -> Gallery:
    panels = []
    for target in results.targets:
        measure = results.measure(target.metric)
        figures = [
            (
                _("{choice}, on a fresh seed").format(choice=choice_of(results, results.candidates[0])),
                results.variants[0].metrics,
            )
        ]
        figures += [(choice_of(results, candidate), candidate.metrics) for candidate in results.candidates[:7]]
        bars = [
            Bar(name, found[measure.name], colour(n == 0), n == 0, wording.amount(measure, found[measure.name]))
            for n, (name, found) in enumerate(figures)
            if measure.name in found
        ]
        if bars:
            panels.append(
                Panel(
                    label_of(measure), Markup(charts.intervals(measure, bars, (target.least, target.most))), target.text
                )
            )
    return Gallery(_("The best candidates"), _("With 95% intervals. The target is shaded."), panels)


def _against_skill(results: Results) -> Gallery:
    players = tuple(dict.fromkeys(level.player for level in results.levels))
    names = [player.partition(":")[0] for player in players]
    names = [
        _("hasty {player}").format(player=name) if name in names[n + 1 :] else name for n, name in enumerate(names)
    ]
    axis = Axis("", "param", tuple(names))
    variants = [summary.name for summary in results.variants[: _MOST_LINES + 1]]
    panels = []
    for metric in results.levels[0].metrics:
        lines: dict[str, dict[Setting, Figure]] = {variant: {} for variant in variants}
        for level in results.levels:
            if level.variant in lines and metric in level.metrics:
                lines[level.variant][names[players.index(level.player)]] = level.metrics[metric]
        measure = results.measure(metric)
        panels.append(Panel(label_of(measure), Markup(charts.against_skill(measure, axis, list(lines.values())))))
    short = short_names(results)
    key = [(colour(n), short[variant]) for n, variant in enumerate(variants)] if variants[1:] else []
    return Gallery(
        _("At each level of skill"), _("With 95% intervals. The lower levels played fewer games."), panels, key
    )


def _options(results: Balance) -> Gallery:
    """Of many options, all that are not fair, and then the most valuable."""
    kept = sorted(results.options, key=lambda option: option.rating == "fair")[:_MOST_OPTIONS]
    options = [option for option in results.options if option in kept]
    worth = worth_of(results)
    panels = []
    for measure, figures, marks in (
        (worth, [it.worth for it in options], [0.0] * len(options)),
        (PICKED, [it.picked for it in options], [it.by_lot for it in options]),
    ):
        bars = [Bar(it.option, figure, RATINGS[it.rating]) for it, figure in zip(options, figures, strict=True)]
        panels.append(Panel(label_of(measure), Markup(charts.ranking(measure, bars, marks)), _(measure.sentence)))
    caption = _("With 95% intervals. A tick marks a worth of 0, or how often a random player would pick the option.")
    if hidden := len(results.options) - len(options):
        caption += _(" The table has {count:,} more.").format(count=hidden)
    return Gallery(
        _("The options, ranked"), caption, panels, [(shade, _(tables.RATINGS[name])) for name, shade in RATINGS.items()]
    )


def _standings(results: Tournament) -> Gallery:
    panels = []
    for title, standings in (("", results.standings), *((it.variant, it.standings) for it in results.by_variant)):
        bars = [Bar(it.agent, it.score, colour(1)) for it in standings]
        level = [math.fsum(bar.figure.value for bar in bars) / len(bars)] * len(bars)
        panels.append(Panel(_("Score"), Markup(charts.ranking(FIRST_SEAT, bars, level)), title))
        if not title:
            bars = [Bar(it.agent, it.rating, colour(1)) for it in standings]
            panels.append(Panel(_("Elo rating"), Markup(charts.ranking(RATING, bars, [0.0] * len(bars)))))
    return Gallery(_("The standings"), _("With 95% intervals. The ticks mark the mean."), panels[:MOST_PANELS])


def length_gallery(results: Results, summaries: Sequence[Summary]) -> Gallery:
    names = short_names(results)
    panels = [
        Panel(
            names[summary.name],
            Markup(svg),
            _("mean {moves}").format(moves=wording.amount(MOVES, summary.metrics[MOVES.name])),
        )
        for summary, svg in zip(summaries, charts.lengths(summaries), strict=True)
    ]
    return Gallery(
        _("How long games last"), _("The share of games of each length. Every decision counts as a move."), panels
    )


def board_galleries(results: Results, summaries: Sequence[Summary]) -> Iterator[Gallery]:
    names = short_names(results)
    for action in list(dict.fromkeys(action for summary in summaries for action in summary.cell_uses))[:_MOST_ACTIONS]:
        panels = []
        for summary in summaries:
            if (uses := summary.cell_uses.get(action)) and (board := results.game(summary.name).program.board):
                total = sum(uses.values())
                svg = heat_map_svg(board, {cell: count / total for cell, count in uses.items()})
                panels.append(Panel(names[summary.name], Markup(svg)))
        yield Gallery(
            _("Where `{action}` is played").format(action=action),
            _("Each cell's share of the uses."),
            panels,
            is_compact=True,
        )
