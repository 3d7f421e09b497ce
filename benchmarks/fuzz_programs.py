"""Play generated games on both engines, beside a plain Python model of each.

python -m benchmarks.fuzz_programs --games 1000 --seed 0
"""

import argparse
import gc
import os
import tempfile
import time
import traceback
from collections import Counter

from tests.fuzzing.programs import Trial

TALLY_EVERY = 100


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--optimised", type=int, default=10, metavar="N", help="LLVM optimises one game in N")
    parser.add_argument("--keep", metavar="FOLDER", help="leave the last game's rule files in this folder")
    options, tally = parser.parse_args(), Counter()
    gc.freeze()  # the collector need not look through the modules again after each game
    with tempfile.TemporaryDirectory() as folder:
        os.environ["RULEKIT_CACHE"] = folder  # or these games would crowd the user's own out of the cache
        for done, seed in enumerate(range(options.seed, options.seed + options.games), 1):
            optimised = seed % options.optimised == 0
            try:
                found = Trial(seed, options.keep or folder, optimised=optimised).run()
                tally += found + Counter(optimised=int(optimised))
                if found["fault skipped"]:
                    print(f"seed {seed}: only the model met a fault, which is right if no rule needed the value")
            except Exception:
                tally["FAILED"] += 1
                print(f"seed {seed}: {traceback.format_exc(limit=-2)[-900:]}", flush=True)
            if done % TALLY_EVERY == 0 or done == options.games:
                counts = dict(sorted(tally.items()))
                print(f"seeds {options.seed} to {seed}, {time.process_time():.0f} s of CPU: {counts}", flush=True)
    return tally["FAILED"] > 0


if __name__ == "__main__":
    raise SystemExit(main())
