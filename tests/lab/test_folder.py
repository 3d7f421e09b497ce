import csv
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import rulekit
from rulekit.lab import Cancelled, read_results

VARIANTS = ["./dash.rk", "./dash.rk+./limit.rk"]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def plain_report(monkeypatch):
    """Drawing the report takes most of a small run's time, and has tests of its own."""
    monkeypatch.setattr("rulekit.present.report.result_html", lambda results, page: str(results))


def stop_after(played, **options):
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        rulekit.compare(VARIANTS, progress=lambda done, _: done >= played and cancel.set(), cancel=cancel, **options)


@pytest.mark.usefixtures("plain_report")
class TestInProcess:
    def test_what_a_folder_holds(self):
        result = rulekit.compare(VARIANTS, games=200, out="out")
        names = {"report.html", "results.toml", "experiment.toml", "games.csv", "skill.csv"}
        assert set(map(str, contents("out"))) == names | {"rules/dash.rk", "rules/limit.rk"}
        stored = read_results("out")
        assert stored == result
        with open("out/games.csv", newline="") as file:
            rows = list(csv.DictReader(file))
        assert [(row["variant"], int(row["game"])) for row in rows] == [(v, n) for v in VARIANTS for n in range(200)]
        assert sum(row["result"] == "draw" for row in rows) == result[1].draws
        for row in rows[::57]:
            state = stored.replay(int(row["game"]), row["variant"])
            assert (row["moves"], row["ending"]) == (str(state.last.number), state.ending.name)
            assert row["winners"].split() == list(map(str, state.winners))

    def test_the_experiment_repeats_the_run_elsewhere(self):
        rulekit.compare(VARIANTS, "random", 100, 9, out="out")
        shutil.move("out", "sent away")
        Path("limit.rk").unlink()
        rulekit.compare("sent away/experiment.toml", out="again")
        assert contents("again") == contents("sent away")

    @pytest.mark.parametrize("options", [{"games": 3000}, {"precision": 0.02}])
    def test_resuming_gives_the_same_files(self, options):
        options |= {"agents": "random", "jobs": 1}
        rulekit.compare(VARIANTS, out="whole", **options | {"jobs": 2})
        stop_after(500, out="cut", **options)
        seen = []
        rulekit.compare(VARIANTS, out="cut", progress=lambda done, _: seen.append(done), **options)
        assert seen[0] >= 400
        assert contents("cut") == contents("whole")

    def test_what_a_kill_left_behind_is_cleared_away(self, monkeypatch):
        with monkeypatch.context() as patch:
            patch.setattr("rulekit.lab.storage.folder.Folder.discard_journal", lambda self: None)
            rulekit.compare(VARIANTS, "random", 20, out="out")
        whole = contents("out").keys() - {Path("progress.sqlite")}
        for name in ("progress.sqlite-journal", ".0123456789abcdef.tmp", "rules/.0123456789abcdef.tmp", ".mine.tmp"):
            Path("out", name).write_bytes(bytes(512))
        rulekit.compare(VARIANTS, "random", 20, out="out")
        assert contents("out").keys() == whole | {Path(".mine.tmp")}

    def test_a_finished_run_is_not_played_again(self):
        first = rulekit.compare(VARIANTS, "random", 50, out="out")
        assert rulekit.compare(VARIANTS, "random", 50, out="out", progress=lambda *_: pytest.fail("played")) == first

    @pytest.mark.parametrize("finished", [True, False])
    def test_another_experiment_is_refused(self, finished):
        options = {"agents": "random", "games": 1000, "jobs": 1, "out": "out"}
        rulekit.compare(VARIANTS, **options) if finished else stop_after(10, **options)
        before = contents("out")
        with pytest.raises(rulekit.LoadError, match=r"different experiment\. It differs in its seed: `1` there"):
            rulekit.compare(VARIANTS, seed=2, **options)
        Path("limit.rk").write_text(Path("limit.rk").read_text().replace("18", "19"))
        with pytest.raises(rulekit.LoadError, match="rule files have changed"):
            rulekit.compare(VARIANTS, **options)
        assert contents("out") == before

    @pytest.mark.parametrize("name", ["report.html", "results.toml", "progress.sqlite"])
    def test_a_strangers_file_is_left_alone(self, name):
        Path("out").mkdir()
        Path("out", name).write_text("My own notes, which are long enough to be taken for a file's header." * 9)
        before = contents("out")
        with pytest.raises(rulekit.LoadError, match=name):
            rulekit.compare(VARIANTS, "random", 10, out="out")
        assert contents("out") == before

    def test_two_runs_cannot_share_a_folder(self):
        def intrude(*_):
            rulekit.compare(VARIANTS, "random", 10, out="out")

        with pytest.raises(rulekit.LoadError, match="Another run"):
            rulekit.compare(VARIANTS, "random", 10, out="out", progress=intrude)

    def test_a_rule_error_frees_the_folder(self):
        with pytest.raises(rulekit.RuleError):
            rulekit.compare(["./dash.rk", "./dash.rk+broken"], "random", 500, out="out")
        assert not contents("out")

    def test_a_run_that_never_began_frees_the_folder(self):
        with pytest.raises(rulekit.LoadError, match="no agent `gredy`"):
            rulekit.compare(VARIANTS, "random", 5, second_style="gredy", out="out")
        assert rulekit.compare(VARIANTS, "random", 5, out="out") == read_results("out")

    def test_a_name_is_no_formula(self):
        rulekit.compare({"=1+1": VARIANTS[0], 'a,"b"\n': VARIANTS[1]}, "random", 1, out="out")
        with open("out/games.csv", newline="") as file:
            assert [row["variant"] for row in csv.DictReader(file)] == ["'=1+1", 'a,"b"\n']

    def test_recall(self, command):
        result = rulekit.compare(VARIANTS, "random", 20, 3, out="out")
        status, out, _ = command("recall", "out", 17, "--variant", VARIANTS[1], "--save", "game.toml")
        last = result.replay(17, 1).last
        assert status == 0 and f"{last.number}. Seat {last.seat}: {last.move}\n\n" in out
        assert command("recall", VARIANTS[1], 17, "--agents", "random", "--seed", 3)[1] == out
        assert command("replay", "game.toml")[0] == 0
        assert "are 0 to 19" in command("recall", "out", 20)[2]


@pytest.mark.usefixtures("plain_report")
@pytest.mark.skipif(sys.platform == "win32", reason="it needs signals, and a limit on the size of files")
def test_a_full_disk_ctrl_c_and_a_kill_in_turn():
    """One run suffers all three, and ends with the very files of a run that suffered none."""
    options = ["--agents", "random", "--games", "20000", "--jobs", "1", "--out"]
    small_batches = (
        "from rulekit.lab.running import dispatcher; dispatcher.BATCH_WORDS = 2000\n"
        "from rulekit.cli import main; main()"
    )
    line = [sys.executable, "-c", small_batches, "compare", *VARIANTS, *options, "cut"]
    rulekit.compare(VARIANTS, "random", 20_000, out="whole")
    journal = Path("cut/progress.sqlite")

    # Not by `preexec_fn`, which can deadlock in a process that has had threads.
    small_disk = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))\n{small_batches}"
    full = subprocess.run([*line[:2], small_disk, *line[3:]], capture_output=True, text=True)
    assert full.returncode == 1 and "Cannot write" in full.stderr and "Traceback" not in full.stderr
    for stop, status in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
        size = journal.stat().st_size
        with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process:
            while process.poll() is None and journal.stat().st_size < size + 10_000:
                time.sleep(0.002)
            process.send_signal(stop)
            assert process.wait() == status and "Traceback" not in process.stderr.read()
    seen = []
    rulekit.compare(VARIANTS, "random", 20_000, out="cut", progress=lambda done, _: seen.append(done))
    assert seen[0] > 0
    assert contents("cut") == contents("whole")
