"""A comparison that runs while the designer goes on playing."""

import threading
from contextvars import copy_context
from typing import TYPE_CHECKING, Any

from attrs import evolve

from rulekit.errors import RulekitError
from rulekit.i18n import _
from rulekit.language import Variant
from rulekit.play import Game, load
from rulekit.web.params import with_known_params

if TYPE_CHECKING:
    from rulekit.lab import Comparison
    from rulekit.lab.results import Paragraph


def baseline(game: Game) -> Variant:
    """The game without its house rules. If it has none, it is the params that are on trial, though never the map."""
    variant = game.variant
    if variant.rules:
        return with_known_params(evolve(variant, rules=()))
    base = evolve(variant, params={name: value for name, value in variant.params.items() if name in game.rules.maps})
    if base.params == variant.params:
        raise RulekitError(_("This is the base game. Tick a house rule or change a param, and then compare."))
    return base


def _findings_first(result: "Comparison") -> list["Paragraph"]:
    kills = int(bool(result.kills))  # they share one paragraph
    baseline, *others = result.verdict[kills:]
    return [*result.verdict[:kills], *others, baseline]


class ComparisonRun:
    def __init__(self, game: Game, agent: str, games: int | None) -> None:
        self.games = [load(baseline(game), engine=game.engine), game]
        self.result: Comparison | None = None
        self.cancel = threading.Event()
        self._progress = (0, 0)
        self._training: float | None = None  # the share done, while the players are in training
        self._error = ""
        self.thread = threading.Thread(target=copy_context().run, args=(self._run, agent, games), daemon=True)
        self.thread.start()

    def _run(self, agent: str, games: int | None) -> None:
        from rulekit.lab import Cancelled, compare  # the page need not wait for SciPy

        def note(done: int, planned: int) -> None:
            self._progress = done, planned
            self._training = None

        def note_training(done: float, planned: int) -> None:
            self._training = done / planned

        try:
            self.result = compare(
                self.games, agents=[agent], games=games, progress=note, on_training=note_training, cancel=self.cancel
            )
        except Cancelled:
            self._error = _("Stopped.")
        except RulekitError as error:
            self._error = str(error)

    def state(self, game: Game | None = None) -> dict[str, Any]:
        """`game` has the rules as they are now, unless they do not load."""
        running = self.thread.is_alive()
        result = self.result
        failed = _("The comparison failed. See the server's terminal.")
        return {
            "title": _("{variant} against {base}").format(variant=self.games[1].name, base=self.games[0].name),
            "stale": game is None or game.fingerprint != self.games[1].fingerprint,
            "running": running,
            "training": self._training,
            "done": self._progress[0],
            "planned": self._progress[1],
            "verdict": [[part.title, *part.sentences] for part in _findings_first(result)] if result else None,
            "cautions": [caution.text for caution in result.cautions] if result else [],
            "error": self._error or ("" if running or result else failed),
        }
