import textwrap

import pytest

import rulekit


@pytest.fixture(params=["native", "interpreter"])
def engine(request):
    return request.param


@pytest.fixture
def game_of(tmp_path, engine):
    """Load a game from its clauses. Line 1 of the file is its header, so the first clause is on line 2."""

    def load(text, **options):
        (path := tmp_path / "trial.rk").write_text(f'game trial "A test."{textwrap.dedent(text)}', "utf-8")
        return rulekit.load(path, **{"engine": engine, **options})

    return load
