"""The verdict and the main figures, in the terminal. Users' text is never read as markup."""

from collections.abc import Iterator, Sequence

from attrs import evolve
from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from rulekit.i18n import _
from rulekit.lab.results import Balance, Comparison, Difference, Results, Summary, Sweep, Tournament, Tuning
from rulekit.lab.statistics.measures import HEADLINES, Measure, label_of, seat_payoff
from rulekit.lab.verdicts.phrases import among, capitalised
from rulekit.present.report import tables
from rulekit.source import printable

_MOST_ROWS = 32
_MOST_COLUMNS = 4  # that have room for intervals


def results_in_colour(results: Results, *, full: bool = False) -> Group:
    """With `full`, it has every finding, measure and row."""
    return Group(*_verdict(results, full), *_tables(results, full))


def _verdict(results: Results, full: bool) -> Iterator[RenderableType]:
    for paragraph in results.verdict:
        yield Text(printable(paragraph.title), "bold")
        sentences = (*paragraph.sentences, *paragraph.more) if full else paragraph.sentences
        yield _hanging([(" •", sentence) for sentence in sentences], "dim")
        if paragraph.more and not full:
            yield Text("   " + _("--full shows {count} more.").format(count=len(paragraph.more)), "dim")
        yield Text()
    if results.cautions:
        yield _hanging([(_("Caution:"), caution.text) for caution in results.cautions], "bold yellow")
        yield Text()


def _hanging(lines: Sequence[tuple[str, str]], style: str) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(style=style, no_wrap=True)
    grid.add_column(overflow="fold")
    for mark, sentence in lines:
        text = Text(printable(sentence))
        text.highlight_regex("`[^`]+`", "cyan")
        grid.add_row(mark, text)
    return grid


def _tables(results: Results, full: bool) -> Iterator[RenderableType]:
    if isinstance(results, Comparison):
        measures = results.measures if full else [m for m in results.measures if m in (*HEADLINES, seat_payoff(0))]
        yield _comparison(results, results.variants, results.differences, measures)
        if second := results.second_style:
            yield Text(f"\n{printable(capitalised(among(second.variants[0].agents)))}", "bold")
            yield _comparison(results, second.variants, second.differences, measures)
        more = "" if full else _(" --full shows all {count} measures.").format(count=len(results.measures))
        yield Text(_("* A real difference, allowing for the number of comparisons.{more}").format(more=more), "dim")
        if note := tables.fair_share_note(results):
            yield Text(note, "dim")
    elif isinstance(results, Sweep):
        general = [measure for measure in results.measures if not measure.clause] if full else HEADLINES
        for start in range(0, len(general), len(HEADLINES)):
            yield from _plain(tables.by_variant(results, general[start : start + len(HEADLINES)]), full)
    elif isinstance(results, Tuning):
        yield from _plain(tables.of_candidates(results), full, most=8)
    elif isinstance(results, Balance):
        yield from _plain(tables.of_options(results), full)
    elif isinstance(results, Tournament):
        for title, table in tables.of_tournament(results, by_variant=full):
            yield Text(printable(title), "bold")
            yield from _plain(
                _without_intervals(table) if table.headings[_MOST_COLUMNS:] else table, True, has_note=False
            )
            yield Text()
        yield Text(_("95% intervals are in brackets. * The row really beats the column."), "dim")
    else:
        yield from _plain(tables.by_measure(results, results.variants), True)


def _without_intervals(table: tables.Table) -> tables.Table:
    rows = (evolve(row, cells=tuple(evolve(cell, interval="") for cell in row.cells)) for row in table.rows)
    return evolve(table, rows=tuple(rows))


def _frame(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column(overflow="fold")
    for heading in headings:
        table.add_column(Text(printable(heading)), justify="right", overflow="fold")
    return table


def _comparison(
    results: Results, summaries: Sequence[Summary], differences: Sequence[Difference], measures: Sequence[Measure]
) -> Table:
    table = _frame("", _("95% interval"), _("Change") + "\xa0", _("95% interval"))
    names = tables.short_names(results)
    for column in table.columns[1:]:
        column.no_wrap = True
    changes = {(difference.variant, difference.metric): difference for difference in differences}
    for measure in measures:
        table.add_row(Text(printable(label_of(measure)), "bold"))
        for summary in summaries:
            figure = tables.figure_cell(measure, summary.metrics.get(measure.name))
            change = tables.Cell()
            if (summary.name, measure.name) in changes:
                change = tables.change_cell(measure, changes[summary.name, measure.name])
            table.add_row(
                Text(f"  {printable(names[summary.name])}"),
                Text(figure.value),
                Text(figure.interval, "dim"),
                Text(f"{change.value}*", "bold") if change.significant else Text(f"{change.value}\xa0"),
                Text(change.interval, "dim"),
            )
    return table


def _plain(
    source: tables.Table, full: bool, most: int = _MOST_ROWS, *, has_note: bool = True
) -> Iterator[RenderableType]:
    table = _frame(*source.headings)
    rows = source.rows if full else source.rows[:most]
    for row in rows:
        cells = (
            Text.assemble(
                c.value + "*" * c.significant,
                (f" ({c.interval})".replace(" to ", "\xa0to\xa0") if c.interval else "", "dim"),
            )
            for c in row.cells
        )
        table.add_row(Text(printable(row.label)), *cells)
    yield table
    hidden = len(source.rows) - len(rows)
    note = _("95% intervals are in brackets.")
    if hidden:
        note += _(" --full shows {count:,} more rows.").format(count=hidden)
    if has_note:
        yield Text(note, "dim")
