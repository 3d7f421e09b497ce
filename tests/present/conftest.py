import io
from functools import cache

import pytest

import rulekit


@cache
def _game(variant):
    return rulekit.load(variant, engine="interpreter")


@pytest.fixture
def start():
    """A state of a bundled variant, after some moves."""

    def started(variant, *moves, chance=()):
        state = _game(variant).start(1, chance)
        for move in moves:
            state.play(move)
        return state

    return started


@pytest.fixture
def written(tmp_path):
    """The opening state of a game that the test writes."""

    def loaded(text):
        (tmp_path / "own.rk").write_text(text, encoding="utf-8")
        return rulekit.load(tmp_path / "own.rk", engine="interpreter").start(1)

    return loaded


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run the command in an empty folder, typing these lines. Gives its exit status and all that it printed."""
    from rulekit.cli import main

    monkeypatch.chdir(tmp_path)

    def ran(*arguments, typing=()):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in typing)))
        with pytest.raises(SystemExit) as ended:
            main(arguments)
        return ended.value.code, "".join(capsys.readouterr())

    return ran
