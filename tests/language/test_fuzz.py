from collections import Counter
from functools import partial

import pytest

from tests.fuzzing import notes, sheets, translations, weights
from tests.fuzzing.mutations import fuzz, rule_file

SAMPLES = {  # the trial, its inputs, and a number that those which are played must exceed
    "rules": (rule_file, 200, 10),
    "tables": (sheets.trial, 40, 1),
    "translations": (translations.trial, 40, 1),
    "notes": (partial(notes.trial, notes=notes.NOTES[-1:]), 60, 1),
    "weights": (partial(weights.trial, variants=weights.VARIANTS[:1]), 30, 0),
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_mutated_files_load_or_are_refused_with_a_message(kind, tmp_path):
    trial, inputs, played = SAMPLES[kind]
    results = list(fuzz(trial, range(inputs), tmp_path))
    assert not [story for _, _, story in results if story]
    outcomes = Counter(outcome for _, outcome, _ in results)
    assert outcomes.keys() == {"played", "refused"} and outcomes["played"] > played
