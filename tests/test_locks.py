"""Threads that take two locks in opposite orders hang only now and then. One thread shows the order every time."""

import json
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

# One game has secrets and one has none. Both are too large to solve, so their players are learned.
SIMULATIONS = """
import rulekit

for variant in ("liars-dice", "connect-four"):
    rulekit.simulate(variant, "expert:training=1", games=1, jobs=1)
"""


def test_locks_are_always_taken_in_one_order():
    command = [sys.executable, Path(__file__).with_name("lock_order.py"), SIMULATIONS]
    pairs = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=300).stdout)
    order = TopologicalSorter()
    for outer, inner in pairs:
        order.add(inner, outer)
    locks = list(order.static_order())  # a `CycleError` names the locks at fault
    assert any("learning.survey" in lock for lock in locks)
    assert any("engine.native" in lock for lock in locks)
