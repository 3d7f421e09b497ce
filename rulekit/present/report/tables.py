"""The numbers as tables of text, for both the page and the terminal."""

from collections.abc import Iterable, Iterator, Sequence

from attrs import frozen

from rulekit.i18n import N_, _
from rulekit.lab.results import (
    Balance,
    CrossTable,
    Difference,
    Effect,
    Figure,
    Results,
    Summary,
    Sweep,
    Tournament,
    Tuning,
)
from rulekit.lab.statistics import wording
from rulekit.lab.statistics.measures import FIRST_SEAT, Measure, label_of, seat_payoff
from rulekit.lab.verdicts.balance import PICKED, worth_of
from rulekit.lab.verdicts.tuning import choice_of

RATING = Measure("rating", N_("Rating"), "mean")
RATINGS = {"strong": N_("strong"), "weak": N_("weak"), "fair": N_("fair")}


@frozen
class Cell:
    value: str = ""
    interval: str = ""
    significant: bool = False


@frozen
class Row:
    label: str
    cells: tuple[Cell, ...]
    note: str = ""


@frozen
class Table:
    headings: tuple[str, ...]
    rows: tuple[Row, ...]

    @property
    def has_marks(self) -> bool:
        return any(cell.significant for row in self.rows for cell in row.cells)


def short_names(results: Results) -> dict[str, str]:
    """Each variant by what it adds to the first: `+mines` for `kaisen+mines`."""
    names = [summary.name for summary in results.variants]
    if isinstance(results, Sweep):
        rules = {axis.name for axis in results.axes if axis.kind == "rule"}
        short = {}
        for name, point in results.points.items():
            added = "".join(f"+{axis}" for axis, value in point.items() if axis in rules and value)
            params = wording.settings({axis: value for axis, value in point.items() if axis not in rules})
            short[name] = f"{added} {params}".strip() or name
        return short
    starts = (f"{names[0]}+", f"{names[0]}:")
    return {name: name[len(names[0]) :].lstrip(":") if name.startswith(starts) else name for name in names}


def figure_cell(measure: Measure, figure: Figure | None) -> Cell:
    return Cell(wording.amount(measure, figure), wording.interval(measure, figure)) if figure else Cell("–")


def change_cell(measure: Measure, change: Difference | Effect | None) -> Cell:
    if change is None:
        return Cell("–")
    value = wording.number(measure, change.value, change, signed=True)
    return Cell(value, wording.interval(measure, change, signed=True), change.significant)


def by_measure(results: Results, summaries: Sequence[Summary], differences: Iterable[Difference] = ()) -> Table:
    """A row for each measure. Each variant has a column, and one more for its difference if it has any."""
    names = short_names(results)
    changes = {(d.variant, d.metric): d for d in differences}
    compared = {variant for variant, _ in changes}
    headings = []
    for summary in summaries:
        headings.append(names[summary.name])
        if summary.name in compared:
            headings.append(_("Difference"))
    rows = []
    for measure in results.measures:
        cells = []
        for summary in summaries:
            cells.append(figure_cell(measure, summary.metrics.get(measure.name)))
            if summary.name in compared:
                cells.append(change_cell(measure, changes.get((summary.name, measure.name))))
        if any(cell.interval for cell in cells):
            rows.append(Row(label_of(measure), tuple(cells), measure.sentence and _(measure.sentence)))
    return Table(tuple(headings), tuple(rows))


def by_variant(results: Results, measures: Sequence[Measure]) -> Table:
    names = short_names(results)
    rows = (Row(names[s.name], tuple(figure_cell(m, s.metrics.get(m.name)) for m in measures)) for s in results)
    return Table(tuple(map(label_of, measures)), tuple(rows))


def of_quantiles(results: Results, summaries: Sequence[Summary]) -> Table:
    def cell(figure: Figure) -> Cell:
        return Cell(
            f"{figure.value:,.0f}", wording.span(f"{figure.low:,.0f}", f"{figure.high:,.0f}").replace("inf", "∞")
        )

    names = short_names(results)
    rows = (Row(names[s.name], tuple(map(cell, s.length_quantiles.values()))) for s in summaries)
    return Table(
        tuple(_("{share} take at most").format(share=level) for level in summaries[0].length_quantiles), tuple(rows)
    )


def of_effects(results: Sweep, measures: Sequence[Measure], kinds: Sequence[str]) -> Table:
    effects = {(effect.axes, effect.kind, effect.metric): effect for effect in results.effects}
    keys = dict.fromkeys((effect.axes, effect.kind) for effect in results.effects if effect.kind in kinds)
    notes = {
        "alone": _("alone") if len(results.axes) > 1 else "",
        "average": _("on average"),
        "interaction": _("together"),
    }
    rows = (
        Row(" × ".join(axes), tuple(change_cell(m, effects.get((axes, kind, m.name))) for m in measures), notes[kind])
        for axes, kind in keys
    )
    return Table(tuple(map(label_of, measures)), tuple(rows))


def of_candidates(results: Tuning) -> Table:
    measures = [
        results.measure(name)
        for name in dict.fromkeys(target.metric for target in (*results.targets, *results.implied))
    ]
    rows = (
        Row(
            choice_of(results, c),
            (Cell(f"{c.games:,}"), *(figure_cell(m, c.metrics.get(m.name)) for m in measures)),
        )
        for c in results.candidates
    )
    return Table((_("Games"), *map(label_of, measures)), tuple(rows))


def of_options(results: Balance) -> Table:
    """Those that are not fair come first, so that a short table has them."""
    worth = worth_of(results)
    rows = []
    for it in sorted(results.options, key=lambda option: ("strong", "weak", "fair").index(option.rating)):
        cells = (
            Cell(_(RATINGS[it.rating])),
            figure_cell(PICKED, it.picked),
            Cell(f"{it.by_lot:.1%}"),
            Cell(wording.number(worth, it.worth.value, it.worth), wording.interval(worth, it.worth)),
            Cell(f"{it.games:,}"),
            Cell(_("yes") if it.adapted else ""),
        )
        rows.append(Row(it.option, cells))
    worth_in = _("Worth, in points") if results.unit == "score" else _("Worth, in payoff")
    return Table((_("Rating"), _("Picked"), _("By chance"), worth_in, _("Games"), _("Adapted")), tuple(rows))


def of_tournament(results: Tournament, *, by_variant: bool) -> Iterator[tuple[str, Table]]:
    whole = CrossTable(variant="", standings=results.standings, pairings=results.pairings)
    for table in (whole, *(results.by_variant if by_variant else ())):
        where = _(" in {variants}").format(variants=table.variant) if table.variant else ""
        by_payoff = all(pairing.payoff for pairing in table.pairings)
        what = _("Payoff") if by_payoff else _("Score")
        yield _("Standings{where}").format(where=where), _standings(table)
        yield (
            _("{what} of each row against each column{where}").format(what=what, where=where),
            _crossed(table, by_payoff=by_payoff),
        )


def _standings(table: CrossTable) -> Table:
    has_payoff = all(standing.payoff for standing in table.standings)
    rows = []
    for it in table.standings:
        payoff = [figure_cell(seat_payoff(0), it.payoff)] if has_payoff else []
        rows.append(Row(it.agent, (*payoff, figure_cell(FIRST_SEAT, it.score), figure_cell(RATING, it.rating))))
    return Table((*[_("Payoff")] * has_payoff, _("Score"), _("Elo rating")), tuple(rows))


def _crossed(table: CrossTable, *, by_payoff: bool) -> Table:
    agents = [standing.agent for standing in table.standings]
    cells = {}
    for it in table.pairings:
        cell = figure_cell(seat_payoff(0), it.payoff) if by_payoff else figure_cell(FIRST_SEAT, it.score)
        cells[it.agent, it.opponent] = Cell(cell.value, cell.interval, it.beats)
    rows = (Row(one, tuple(cells.get((one, other), Cell()) for other in agents)) for one in agents)
    return Table(tuple(agents), tuple(rows))


def fair_share_note(results: Results) -> str:
    """Why a change in a score is not one figure less the other, if it is not."""
    if len({len(summary.wins) for summary in results}) == 1 or any(summary.cooperative for summary in results):
        return ""
    return _(
        "The number of seats differs, so a change in a score is in how far it lies from the mean of all the seats."
    )
