"""TUBSTAP's own maps give both sides the same ground and the same army."""

import pytest


@pytest.mark.parametrize("name", ["river", "pass", "strait"])
def test_each_half_is_the_other_turned_round(load, name):
    state = load(f"tubstap:map={name}", engine="interpreter").start(seed=0)
    opposite = "for a in cell for b in {nth(size(cell) + 1 - size({c for c in cell if c <= a}), cell)}"
    assert state.evaluate(f"all(a.ground == b.ground {opposite})").python
    assert state.evaluate(f"all((a in me.held) == (b in enemy.held) {opposite})").python
    assert state.evaluate(f"all(a.unit.class == b.unit.class {opposite} if a in me.held)").python


def test_the_default_map_has_every_kind_of_unit(load):
    assert load("tubstap", engine="interpreter").start(seed=0).evaluate("{u.class for u in me.army} == class").python
