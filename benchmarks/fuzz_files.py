"""Mutate a kind of file, read each mutant, and use it. Only a `RulekitError` may come out.

    python -m benchmarks.fuzz_files rules --inputs 100000

Input number N is the same on every run over the same files, so `--start N --inputs 1 --keep DIR` gets one back.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.fuzzing import notes, sheets, translations, weights
from tests.fuzzing.mutations import MEMORY, fuzz, rule_file

TRIALS = {
    "rules": rule_file,  # with variant files and maps
    "tables": sheets.trial,
    "translations": translations.trial,
    "notes": notes.trial,
    "weights": weights.trial,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", nargs="?", choices=TRIALS, default="rules")
    parser.add_argument("--inputs", type=int, default=10_000)
    parser.add_argument("--start", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="the folder for inputs that fail")
    options = parser.parse_args()
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    folder = options.keep or Path(tempfile.mkdtemp(prefix="rulekit-fuzz-"))
    folder.mkdir(parents=True, exist_ok=True)
    tally, began = Counter[str](), time.process_time()
    numbers = range(options.start, options.start + options.inputs)
    for number, outcome, story in fuzz(TRIALS[options.kind], numbers, folder):
        tally[outcome] += 1
        if story and tally[outcome] <= (5 if outcome == "Hang" else 1):
            print(f"Input {number}: {story}", flush=True)
    print(f"{options.inputs:,} inputs in {time.process_time() - began:.0f} s:", dict(tally.most_common()))
    return int(bool(tally.keys() - {"played", "refused"}))


if __name__ == "__main__":
    sys.exit(main())
