"""Whatever state the cache of machine code is in, it can cost time but never change a result."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import rulekit
from rulekit.program.abi import Entry


@pytest.fixture
def objects(tmp_path, monkeypatch):
    monkeypatch.setenv("RULEKIT_CACHE", str(tmp_path))
    return tmp_path / "objects"


def counted(width=3):
    return rulekit.perft(rulekit.load("connect-four", params={"width": width}), 3)


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:99] + data[:98:-1]])
def test_damaged_objects_are_compiled_again(objects, damage):
    assert counted() == 27
    sound = {path: path.read_bytes() for path in objects.iterdir()}
    for path, data in sound.items():
        path.write_bytes(damage(data))
    assert counted() == 27 and sound == {path: path.read_bytes() for path in objects.iterdir()}


def test_an_object_of_other_rules_is_not_taken(objects):
    counted(2)
    stale = next(objects.iterdir()).read_bytes()
    counted(3)
    for path in objects.iterdir():
        path.write_bytes(stale)
    assert counted(3) == 27


def test_a_second_load_compiles_nothing(objects, monkeypatch):
    counted()
    monkeypatch.delattr("rulekit.engine.llvm.compiler._compiled")
    assert counted() == 27


def test_a_cache_that_cannot_be_written_is_no_error(objects):
    objects.write_text("a file, where the folder should be")
    assert counted() == 27


def test_writers_at_once(objects):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(counted, [2, 3, 2, 3, 4, 4])) == [8, 27, 8, 27, 64, 64]


def test_a_long_compilation_is_announced_unless_it_is_cached(objects, monkeypatch):
    notices = []
    monkeypatch.setattr("rulekit.engine.native._SLOW_LINES", 10)
    monkeypatch.setattr("rulekit.engine.native.give_notice", notices.append)
    for _ in range(2):
        rulekit.load("tic-tac-toe").new_machine().address(Entry.LIST)
    assert notices == ["rulekit: compiling the rules. This takes some seconds, and is cached."]
