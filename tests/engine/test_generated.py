import pytest

from tests.fuzzing.programs import Trial
from tests.games.shelf import sampled


@pytest.mark.parametrize("first", sampled([0, 16, 32], [0]))
def test_generated_games_match_their_models_on_both_engines(first, tmp_path):
    tallies = [Trial(seed, tmp_path, optimised=seed % 8 == 0).run() for seed in range(first, first + 16)]
    assert sum(tally["positions"] for tally in tallies) > 100
