"""What a comparison costs at the defaults, with no school and no game's machine code in the cache.

    python benchmarks/lab_costs.py              # about five minutes on two cores
    python benchmarks/lab_costs.py demo hearts  # some rows

Costs are CPU time, in millions of the moves that OpenSpiel makes at Connect Four in the same run. Each starts with
an empty cache, so it includes compiling the players.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.speed import peer_rate

MY_RULE = Path(__file__).parents[1] / "docs" / "my-rule.rk"
ROWS = {  # the variants, and the target
    "demo": (["kaisen", "kaisen+torpedo-limit:torpedoes=12", f"kaisen+{MY_RULE}"], 240),
    "connect-four": (["connect-four", "connect-four+逆四目"], 400),
    "hearts": (["hearts", "hearts:limit=50"], 400),
    "schotten-totten": (["schotten-totten", "schotten-totten+expert-claims"], 400),
}


def cpu_seconds(variants):
    before = os.times()
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "rulekit", "compare", *variants]
        subprocess.run(command, env=os.environ | {"RULEKIT_CACHE": cache}, capture_output=True, check=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="ROW", help=", ".join(ROWS))
    print("| Comparison | CPU seconds | Cost | Target |\n|---|--:|--:|---|")
    for name in parser.parse_args().names or ROWS:
        variants, target = ROWS[name]
        seconds = cpu_seconds(variants)
        cost = seconds * peer_rate("connect-four") / 1e6
        print(f"| {name} | {seconds:.0f} | {cost:.0f} | {target} {'met' if cost <= target else 'MISSED'} |", flush=True)


if __name__ == "__main__":
    main()
