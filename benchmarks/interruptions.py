"""Stop a `compare` of learning players at several moments, and check that it ends with an undisturbed run's very files.

    python -m benchmarks.interruptions

The run is killed, or sent Ctrl-C, or loses workers of a Dask cluster on loopback. Each starts with an empty cache.
It needs POSIX signals, and takes a few minutes.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

Moment = Callable[[Path, int], object]  # whether a run has come to it, by its folder and the former size of its journal
PATIENCE = 600  # seconds


def schools(out: Path) -> int:
    return len(list(out.glob("schools/*.npz")))


def journal_bytes(out: Path) -> int:
    return sum(file.stat().st_size for file in out.glob("progress.sqlite"))


MOMENTS: dict[str, Moment] = {
    "starting": lambda out, before: journal_bytes(out),
    "training": lambda out, before: schools(out) >= 1,
    "late in training": lambda out, before: schools(out) >= 5,
    "playing": lambda out, before: journal_bytes(out) > max(before, 40_000),
    "late in play": lambda out, before: journal_bytes(out) > before + 30_000,
    "writing": lambda out, before: (out / "games.csv").exists(),
}


@contextmanager
def started(arguments: list[object], cache: Path) -> Iterator[subprocess.Popen[bytes]]:
    """In a process group of its own, which must be empty once it has ended."""
    line = [sys.executable, "-m", *map(str, arguments)]
    environment = os.environ | {"RULEKIT_CACHE": str(cache)}
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(line, env=environment, stdout=log, stderr=log, start_new_session=True)
        try:
            yield process
        finally:
            process.kill()
            process.wait()
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
                raise AssertionError(f"{arguments} left a process behind.")
        log.seek(0)
        said = log.read().decode()
    assert arguments[0] == "dask" or (process.returncode in (0, 130, -9) and "Traceback" not in said), said


def reach(moment: str, out: Path, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + PATIENCE
    before = journal_bytes(out)
    while not MOMENTS[moment](out, before):
        assert process.poll() is None and time.monotonic() < deadline, f"The run never came to `{moment}`."
        time.sleep(0.01)


def undisturbed(run: list[object], out: Path, cache: Path) -> None:
    with started(run, cache) as process:
        assert process.wait(PATIENCE) == 0


def stopped(run: list[object], out: Path, cache: Path, stop: signal.Signals) -> None:
    for moment in MOMENTS:
        with started(run, cache) as process:
            reach(moment, out, process)
            process.send_signal(stop)
            began = time.monotonic()
            status = process.wait(PATIENCE)
            assert status == (130 if stop == signal.SIGINT else -stop), f"It ended with status {status}."
            print(f"  {moment}: gone in {time.monotonic() - began:.1f} s", flush=True)
        shutil.rmtree(cache / "schools", ignore_errors=True)
    undisturbed(run, out, cache)


def on_a_cluster(run: list[object], out: Path, cache: Path) -> None:
    """It loses its only worker in training and again in play, and is then killed itself."""
    card = out.with_suffix(".json")
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", card]
    worker = ["dask", "worker", *local, "--nthreads", 1, "--no-nanny"]
    with ExitStack() as stack:
        scheduler = stack.enter_context(started(["dask", "scheduler", *local, "--port", 0], cache))
        while scheduler.poll() is None and not (card.exists() and card.read_text().rstrip().endswith("}")):
            time.sleep(0.05)
        run = [*run, "--scheduler", json.loads(card.read_text())["address"]]
        with started(run, cache / "client") as process:
            for moment in ("training", "playing"):
                with started(worker, cache / moment):
                    reach(moment, out, process)
                print(f"  {moment}: a worker is killed", flush=True)
            stack.enter_context(started(worker, cache / "last"))
            reach("late in play", out, process)
        undisturbed(run, out, cache / "resumed")


def contents(out: Path) -> dict[str, bytes]:
    return {str(file.relative_to(out)): file.read_bytes() for file in out.rglob("*") if file.is_file()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("variants", nargs="*", default=["liars-dice:dice=2", "liars-dice:dice=3"], help="two of them")
    parser.add_argument("--agents", default="expert:training=5")
    parser.add_argument("--games", type=int, default=3000, help="enough for some seconds of play")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # in the background, the runs would inherit its being off
    ways: dict[str, Callable[[list[object], Path, Path], None]] = {
        "undisturbed": undisturbed,
        "killed": lambda *given: stopped(*given, signal.SIGKILL),
        "interrupted": lambda *given: stopped(*given, signal.SIGINT),
        "cluster": on_a_cluster,
    }
    failures = 0
    with tempfile.TemporaryDirectory(prefix="rulekit-interruptions-") as scratch:
        for name, way in ways.items():
            out = Path(scratch, name)
            run = ["rulekit", "compare", *options.variants, "--agents", options.agents, "--games", options.games]
            run += ["--out", out, *([] if way is on_a_cluster else ["--jobs", options.jobs])]
            way(run, out, Path(scratch, f"{name}-cache"))
            found, wanted = contents(out), contents(Path(scratch, "undisturbed"))
            different = sorted(file for file in found | wanted if found.get(file) != wanted.get(file))
            print(f"{name}: {len(found)} files, of which these differ: {different or 'none'}", flush=True)
            failures += bool(different)
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
