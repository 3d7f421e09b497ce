"""The report: words first, then pictures, then numbers."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from jinja2 import Environment
from markupsafe import Markup, escape

from rulekit.i18n import _
from rulekit.lab.results import Balance, Comparison, Paragraph, Results, Summary, Sweep, Tournament, Tuning
from rulekit.lab.statistics import wording
from rulekit.lab.statistics.wording import counted
from rulekit.lab.verdicts.phrases import among, capitalised
from rulekit.present.highlighting import as_html
from rulekit.present.report import pictures, tables
from rulekit.present.report.changes import RuleChanges, rule_changes
from rulekit.present.report.charts import ALARM, colour
from rulekit.present.report.stepper import playbacks
from rulekit.present.templating import html_environment
from rulekit.source import printable

_MOST_SHOWN = 12  # variants whose lengths and boards are drawn
_MOST_REPLAYED = 6


def render(results: Results, *, page: bool) -> str:
    shown = _shown(results)
    parts: dict[str, Any] = {
        "results": results,
        "quiet_openings": (_("No difference"), _("No finding")),
        "paragraphs": list(_paragraphs(results)),
        "findings": list(pictures.findings(results)),
        "tables": list(_tables(results)),
        "table_note": tables.fair_share_note(results) if isinstance(results, Comparison) else "",
    }
    if page:
        names = tables.short_names(results)
        parts |= {
            "title": _title(results),
            "subtitle": _subtitle(results),
            "numbers_first": isinstance(results, Balance | Tournament),
            "changes": list(_changes(results)),
            "lengths": pictures.length_gallery(results, shown),
            "quantiles": tables.of_quantiles(results, shown),
            "boards": list(pictures.board_galleries(results, shown)),
            "replays": [(names[s.name], list(playbacks(results, s))) for s in shown[:_MOST_REPLAYED]],
        }
    return _templates().get_template("page.html" if page else "notebook.html").render(parts)


def _paragraphs(results: Results) -> Iterator[tuple[Paragraph, str, str]]:
    """Each with its colour and its class. One about a variant has that variant's colour."""
    for n, paragraph in enumerate(results.verdict, -1 if results.kills else 0):
        if n < 0:
            yield paragraph, ALARM, "wide"
        elif isinstance(results, Balance):
            titles = {"strong": _("Too strong"), "weak": _("Too weak")}
            shades = (pictures.RATINGS[name] for name, title in titles.items() if paragraph.title.startswith(title))
            yield paragraph, next(shades, colour(0)), "wide"
        elif n == 0:
            yield paragraph, colour(n), "wide brief" if isinstance(results, Comparison | Sweep) else "wide"
        else:
            yield paragraph, colour(n), ""


def _shown(results: Results) -> Sequence[Summary]:
    """Of a sweep, just the first variant and the last."""
    return (results.variants[0], results.variants[-1]) if isinstance(results, Sweep) else results.variants[:_MOST_SHOWN]


def _title(results: Results) -> str:
    first, *others = (summary.name for summary in results.variants)
    base = results.settings.get("variants", first)
    if isinstance(results, Sweep):
        return _("{variant}: a sweep of {axes}").format(
            variant=base, axes=wording.listed((axis.name for axis in results.axes), most=4)
        )
    if isinstance(results, Tuning):
        return _("{variant}: tuning {params}").format(
            variant=base, params=wording.listed(results.candidates[0].params, most=4)
        )
    if isinstance(results, Balance):
        return _("{variant}: what each option is worth").format(variant=first)
    if isinstance(results, Tournament):
        return _("{variants}: a tournament of {agents}").format(
            variants=wording.listed((first, *others), most=3), agents=counted(len(results.standings), "agent")
        )
    if not others:
        return first
    return _("{first} against {others}").format(
        first=first, others=others[0] if len(others) == 1 else counted(len(others), "variant")
    )


def _subtitle(results: Results) -> str:
    first, *others = results.variants
    if isinstance(results, Tournament):
        return _("Each pair played {games}, on seed {seed}.").format(
            games=counted(results.pairings[0].games, "game"), seed=first.seed
        )
    if isinstance(results, Balance):
        return _("Computer players played the same deals with and without each option, on seed {seed}.").format(
            seed=first.seed
        )
    if others:
        return _("Computer players played {games} of each variant, on seed {seed}.").format(
            games=counted(first.games, "game"), seed=first.seed
        )
    return _("Computer players played {games}, on seed {seed}.").format(
        games=counted(first.games, "game"), seed=first.seed
    )


def _changes(results: Results) -> Iterator[tuple[str, str, RuleChanges]]:
    for n, summary in enumerate(_shown(results)[1:], 1):
        yield summary.name, colour(n), rule_changes(results.game(0), results.game(summary.name))


def _tables(results: Results) -> Iterator[tuple[str, tables.Table]]:
    if isinstance(results, Sweep):
        general = [measure for measure in results.measures if not measure.clause]
        tested = [measure for measure in general if any(effect.metric == measure.name for effect in results.effects)]
        yield _("Effects, from the first value to the last"), tables.of_effects(results, tested, ("alone", "average"))
        if len(results.axes) > 1:
            yield (
                _("How far pairs differ from the sum of their effects"),
                tables.of_effects(results, tested, ["interaction"]),
            )
        yield _("Each variant"), tables.by_variant(results, general)
    elif isinstance(results, Comparison):
        yield "", tables.by_measure(results, results.variants, results.differences)
        if second := results.second_style:
            title = capitalised(among(second.variants[0].agents))
            yield title, tables.by_measure(results, second.variants, second.differences)
    elif isinstance(results, Tournament):
        yield from tables.of_tournament(results, by_variant=True)
    elif isinstance(results, Balance):
        yield "", tables.of_options(results)
        yield _("With no ban"), tables.by_measure(results, results.variants)
    else:
        yield "", tables.by_measure(results, results.variants)
        if isinstance(results, Tuning):
            yield _("Every candidate"), tables.of_candidates(results)


def _prose(text: str) -> Markup:
    """Names between backticks become code, and the claim before a colon stands out. All else stays text."""
    html = re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(printable(text))))
    return Markup(re.sub(r"^((?:[^:.：。<]|<code>[^<]*</code>)+(?::(?= )|：))", r"<strong>\1</strong>", html))


@cache
def _templates() -> Environment:
    environment = html_environment("rulekit.present.report")
    environment.filters["prose"] = _prose
    environment.filters["coloured"] = as_html
    environment.globals["colour"] = colour
    return environment
