"""Small charts as inline SVG. Each is about as wide as a phone, and the page sets them side by side where it can."""

import io
import math
import re
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import matplotlib
import numpy as np
from attrs import frozen
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import FuncFormatter, MaxNLocator
from rich.cells import cell_len

from rulekit.i18n import _
from rulekit.lab.results import Axis, Figure, Setting, Summary
from rulekit.lab.statistics import wording
from rulekit.lab.statistics.measures import Measure
from rulekit.present.table.colours import FAINT, INK, heat_colour, ink_on
from rulekit.source import printable

WIDTH = 3.9  # inches
_COLOURS = ("#5b6470", "#2563b8", "#d1620a", "#1d8660", "#9a46b0", "#b8344f", "#0e8a9c", "#8a6d1c")
ALARM = "#b3261e"
_RULE = "#dcdfe3"
_STYLE = {
    "svg.fonttype": "none",  # text stays text, so the browser finds a font for any script
    "svg.hashsalt": "rulekit",
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 10.5,
    "text.color": INK,
    "axes.edgecolor": _RULE,
    "axes.labelcolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#eef0f2",
    "xtick.color": _RULE,
    "ytick.color": _RULE,
    "xtick.labelcolor": FAINT,
    "ytick.labelcolor": FAINT,
}
_LOCK = threading.Lock()  # matplotlib's settings are global


def colour(variant: int) -> str:
    """The baseline is grey."""
    return _COLOURS[0] if variant == 0 else _COLOURS[1 + (variant - 1) % (len(_COLOURS) - 1)]


@frozen
class Bar:
    """An interval to draw. Bars with no label of their own go under the one before, with a diamond for a marker."""

    label: str
    figure: Figure
    colour: str
    solid: bool = True
    note: str = ""


@contextmanager
def _canvas(height: float) -> Iterator[Canvas]:
    with _LOCK, matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield Canvas((WIDTH, height))


def _axes(canvas: Canvas, left: float, bottom: float, top: float = 0.08) -> Axes:
    """Margins are in inches. To fix them is several times quicker than to have matplotlib find them."""
    height = canvas.get_figheight()
    return canvas.add_axes((left / WIDTH, bottom / height, 1 - (left + 0.2) / WIDTH, 1 - (bottom + top) / height))


def _svg(canvas: Canvas) -> str:
    file = io.StringIO()
    canvas.savefig(file, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = file.getvalue()
    svg = re.sub(r"<defs>\s*<style.*?</defs>|(?<=<g) id=\"[^\"]*\"", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub(r"; font-family: [^;\"]*", "", svg)  # the page's own font is inherited
    return re.sub(r"\s*\n\s*", " ", svg)


def _brief(text: str, most: int) -> str:
    text = printable(text)
    if cell_len(text) <= most:
        return text
    while cell_len(text) >= most:
        text = text[: len(text) // 2] + text[len(text) // 2 + 1 :]
    return f"{text[: len(text) // 2]}…{text[len(text) // 2 :]}"


def _locator(most: int, *, whole: bool = False) -> MaxNLocator:
    return MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1 if whole else 2)


def _ticks(measure: Measure, *, signed: bool = False) -> FuncFormatter:
    scale, unit = (1, "") if measure.kind == "mean" else (100, "" if signed else "%")

    def tick(value: float, _: int) -> str:
        value = round(scale * value, 9)
        return f"{value:{'+' if signed and value else ''}z,g}{unit}".replace("-", "−")

    return FuncFormatter(tick)


def _ends(figure: Figure) -> tuple[float, float]:
    return (figure.low, figure.high) if math.isfinite(figure.high - figure.low) else (figure.value, figure.value)


def intervals(measure: Measure, bars: Sequence[Bar], band: tuple[float, float] | None = None) -> str:
    """Differences against a line at 0, or else figures against the band of a target."""
    depths = np.cumsum([0.43 if bar.label else 0.2 for bar in bars])
    with _canvas(depths[-1] + 0.65) as canvas:
        axes = _axes(canvas, 0.2, 0.5, 0.0)
        marks = [end for bar in bars for end in _ends(bar.figure)] + [e for e in band or (0,) if math.isfinite(e)]
        room = 0.06 * (max(marks) - min(marks)) or 1
        low, high = min(marks) - room, max(marks) + room
        if band:
            axes.axvspan(max(band[0], low), min(band[1], high), color="#dff1e5", lw=0)
        else:
            axes.axvline(0, color=FAINT, lw=1, zorder=1)
        backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0 if band else 0.9, "pad": 1}
        for bar, depth in zip(bars, depths, strict=True):
            axes.plot(_ends(bar.figure), (depth, depth), color=bar.colour, lw=2.2, alpha=1 if bar.solid else 0.55)
            face = bar.colour if bar.solid else "white"
            axes.plot(
                bar.figure.value,
                depth,
                "o" if bar.label else "D",
                color=bar.colour,
                mfc=face,
                ms=7 if bar.label else 5.5,
            )
            if bar.label:
                place = axes.get_yaxis_transform()
                name = _brief(bar.label, 41 - len(bar.note))
                axes.text(0, depth - 0.13, name, transform=place, color=bar.colour, size=10, bbox=backing)
                weight = "bold" if bar.solid else "normal"
                axes.text(1, depth - 0.13, bar.note, transform=place, ha="right", size=10, weight=weight, bbox=backing)
        axes.set(xlim=(low, high), ylim=(depths[-1] + 0.15, 0), yticks=[])
        axes.set_xlabel(
            "" if band else _("difference") if measure.kind == "mean" else _("difference, in points"), size=9.5
        )
        axes.spines["left"].set_visible(False)
        axes.xaxis.set_major_locator(_locator(5))
        axes.xaxis.set_major_formatter(_ticks(measure, signed=not band))
        return _svg(canvas)


def ranking(measure: Measure, bars: Sequence[Bar], marks: Sequence[float]) -> str:
    """A slim row for each bar, with a tick at the value that it is to be held against."""
    labels = [_brief(bar.label, 20) for bar in bars]
    with _canvas(0.22 * len(bars) + 0.5) as canvas:
        axes = _axes(canvas, 0.2 + 0.078 * max(map(cell_len, labels)), 0.35)
        rows = range(len(bars))
        shades = [bar.colour for bar in bars]
        lows, highs = zip(*(_ends(bar.figure) for bar in bars), strict=True)
        axes.scatter(marks, rows, 150, INK, marker="|", linewidths=0.8)
        axes.hlines(rows, lows, highs, shades, lw=2, alpha=0.6)
        axes.scatter([bar.figure.value for bar in bars], rows, 24, shades, zorder=3)
        axes.set_yticks(rows, labels, size=9.5)
        for label, shade in zip(axes.get_yticklabels(), shades, strict=True):
            label.set_color(shade)
        axes.set_ylim(len(bars) - 0.4, -0.6)
        axes.grid()
        axes.xaxis.set_major_locator(_locator(4))
        axes.xaxis.set_major_formatter(_ticks(measure))
        return _svg(canvas)


def against_skill(measure: Measure, axis: Axis, lines: Sequence[Mapping[Setting, Figure]]) -> str:
    """A line for each variant, the baseline first. They stand a little apart, so that no interval hides another."""
    with _canvas(2.5) as canvas:
        axes = _axes(canvas, 0.7, 0.35)
        for n, line in enumerate(lines):
            xs = [axis.values.index(level) + 0.07 * (n - (len(lines) - 1) / 2) for level in line]
            ends = np.array([_ends(figure) for figure in line.values()]).reshape(-1, 2)
            axes.vlines(xs, ends[:, 0], ends[:, 1], color=colour(n), alpha=0.5, lw=2)
            axes.plot(xs, [figure.value for figure in line.values()], "o-", color=colour(n), ms=4, lw=1.4)
        axes.set_xticks(range(len(axis.values)), [_brief(str(level), 44 // len(axis.values)) for level in axis.values])
        axes.set_xlim(-0.45, len(axis.values) - 0.55)
        axes.yaxis.set_major_locator(_locator(6))
        axes.yaxis.set_major_formatter(_ticks(measure))
        axes.grid(axis="y")
        return _svg(canvas)


def lengths(summaries: Sequence[Summary]) -> Iterator[str]:
    """A histogram for each variant, all on one scale. The last bar takes in the rare games that are longer still."""
    tables = [np.array([(int(moves), count) for moves, count in s.lengths.items()]).T for s in summaries]
    least = min(int(moves[0]) for moves, _ in tables)
    most = max(int(moves[np.searchsorted(counts.cumsum(), 0.99 * counts.sum())]) for moves, counts in tables)
    step = math.ceil((most - least + 1) / 48)
    step += step % 2 if step > 1 else 0  # an odd width would show who moves last as a ripple
    edges = np.arange(least, most + step + 1, step) - 0.5
    shares = [np.histogram(np.minimum(m, most), edges, weights=counts / counts.sum())[0] for m, counts in tables]
    for n, (summary, share) in enumerate(zip(summaries, shares, strict=True)):
        with _canvas(2.0) as canvas:
            axes = _axes(canvas, 0.55, 0.5, 0.25)
            axes.stairs(share, edges, fill=True, color=colour(n), alpha=0.8)
            if summary.mean_moves < edges[-1]:
                axes.axvline(summary.mean_moves, color=INK, lw=1, ls=(0, (3, 2)))
                axes.text(
                    summary.mean_moves, 1.03, _("mean"), transform=axes.get_xaxis_transform(), ha="center", size=9
                )
            axes.set_xlabel(
                _("moves (the last bar includes longer games)")
                if max(map(int, summary.lengths)) > int(edges[-1])
                else _("moves"),
                size=9.5,
            )
            axes.xaxis.set_major_locator(_locator(7, whole=True))
            axes.yaxis.set_major_locator(_locator(4))
            axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:g}%"))
            axes.set(xlim=(edges[0] - step, edges[-1] + step), ylim=(0, 1.05 * np.max(shares)))
            axes.grid(axis="y")
            svg = _svg(canvas)
        yield svg


def curves(measure: Measure, axis: Axis, lines: Sequence[Mapping[Setting, Figure]]) -> str:
    """A measure against a param, each line within the band of its intervals."""
    is_numeric = all(type(value) is int for value in axis.values)
    places = {value: int(value) if is_numeric else n for n, value in enumerate(axis.values)}
    with _canvas(2.7) as canvas:
        axes = _axes(canvas, 0.7, 0.55)
        for n, line in enumerate(lines, 1):
            order = sorted(line, key=places.__getitem__)
            xs = [places[v] for v in order]
            ends = np.array([_ends(line[v]) for v in order]).reshape(-1, 2)
            if is_numeric:
                axes.fill_between(xs, ends[:, 0], ends[:, 1], color=colour(n), alpha=0.16, lw=0)
            else:
                axes.vlines(xs, ends[:, 0], ends[:, 1], color=colour(n), alpha=0.6, lw=2)
            axes.plot(xs, [line[v].value for v in order], "o-" if is_numeric else "o", color=colour(n), ms=4, lw=1.6)
        if is_numeric and len(places) > 9:
            axes.xaxis.set_major_locator(_locator(7, whole=True))
        else:
            axes.set_xticks(
                list(places.values()), [_brief(wording.setting(v), max(5, 38 // len(places))) for v in places]
            )
        axes.set_xlabel(printable(axis.name), size=9.5)
        axes.yaxis.set_major_locator(_locator(6))
        axes.yaxis.set_major_formatter(_ticks(measure))
        axes.grid(axis="y")
        return _svg(canvas)


def heat(measure: Measure, across: Axis, down: Axis, figures: Mapping[tuple[Setting, Setting], Figure]) -> str:
    """A measure against two params. The colours span at least a few intervals, so that noise looks flat."""
    values = [figure.value for figure in figures.values()]
    noise = max(high - low for low, high in map(_ends, figures.values()))
    span = max(max(values) - min(values), 4 * noise, 1e-9)
    with _canvas(min(4.3, 0.7 + 0.42 * len(down.values))) as canvas:
        axes = _axes(canvas, 0.75, 0.55)
        for (x, y), figure in figures.items():
            fill = heat_colour((figure.value - min(values)) / span)
            column = across.values.index(x)
            row = down.values.index(y)
            axes.fill(
                column + np.array([-0.5, 0.5, 0.5, -0.5]), row + np.array([-0.5, -0.5, 0.5, 0.5]), fill, ec="white"
            )
            if len(across.values) <= 9 and len(down.values) <= 16:
                size = min(10, 60 / len(across.values))
                axes.text(
                    column,
                    row,
                    wording.amount(measure, figure),
                    ha="center",
                    va="center",
                    color=ink_on(fill),
                    size=size,
                )
        for side, axis in ((axes.xaxis, across), (axes.yaxis, down)):
            shown = range(0, len(axis.values), math.ceil(len(axis.values) / 10))
            side.set_ticks(shown, [_brief(wording.setting(axis.values[n]), 6) for n in shown])
            side.set_label_text(printable(axis.name), size=9.5)
        axes.set(xlim=(-0.5, len(across.values) - 0.5), ylim=(-0.5, len(down.values) - 0.5))
        return _svg(canvas)
