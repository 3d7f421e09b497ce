"""Rule files and a variant file from the first release. Neither they nor the figures here may ever be changed."""

from pathlib import Path

import pytest

import rulekit
from rulekit.play.scenarios import run_scenarios

SAMPLES = Path(__file__).parent / "language-1"


@pytest.mark.parametrize(
    ("name", "fingerprint", "moves", "winners"),
    [("caravan.rk", "9ba395c75592383a", 24, (0,)), ("long-drought.toml", "d79ad22995e23e76", 32, (0,))],
)
@pytest.mark.parametrize("engine", ["interpreter", "native"])
def test_a_sample_keeps_its_meaning(name, fingerprint, moves, winners, engine):
    game = rulekit.load(SAMPLES / name, engine=engine)
    assert [verdict.failures for verdict in run_scenarios(game)] == [()] * len(game.rules.scenarios)
    state, played = game.start(seed=1), 0
    while not state.is_over:
        state.play(min(state.legal_moves(), key=str))
        played += 1
    assert (game.fingerprint, played, state.winners) == (fingerprint, moves, winners)
