import gzip
import json
from functools import cache
from pathlib import Path

import pytest

import rulekit

CONFORMANCE = Path(__file__).parents[3] / "shared" / "conformance"


@pytest.fixture(scope="session")
def load():
    """Each variant is compiled once."""
    return cache(rulekit.load)


@pytest.fixture(scope="session")
def vectors():
    def vectors(name):
        path = CONFORMANCE / f"{name}.jsonl.gz"
        if not path.exists():
            pytest.skip(f"The test vectors are not part of the repository, and {path} is absent.")
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    return vectors
