"""Provides the `hooks`. This runs at `import rulekit`, so each provider is imported only when it is first called."""

from typing import TYPE_CHECKING, Any

from rulekit import hooks

if TYPE_CHECKING:
    from rulekit.play import Game, Position, State, View
    from rulekit.play.records import Record


def _built_in_names() -> list[str]:
    from rulekit.compiler.checker.names import built_in_names

    return built_in_names()


def _position_text(position: "Position") -> str:
    from rulekit.present.table.text import position_text

    return position_text(position)


def _position_html(position: "Position") -> str:
    from rulekit.present.table.scene import position_html

    return position_html(position)


def _sample_worlds(view: "View", count: int, seed: int) -> list["State"]:
    from rulekit.beliefs.worlds import sample_worlds

    return sample_worlds(view, count, seed)


def _paper_view(record: "Record", game: "Game") -> "View":
    from rulekit.beliefs.paper.notebook import notebook_of

    return notebook_of(record, game).view


def _results_html(results: Any, *, page: bool = False) -> str:
    from rulekit.present.report import result_html

    return result_html(results, page=page)


hooks.built_in_names.provide(_built_in_names)
hooks.position_text.provide(_position_text)
hooks.position_html.provide(_position_html)
hooks.sample_worlds.provide(_sample_worlds)
hooks.paper_view.provide(_paper_view)
hooks.results_html.provide(_results_html)
