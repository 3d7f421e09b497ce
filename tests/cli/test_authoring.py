"""list, new, show, check and test, as a user calls them."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from rulekit.cli import main
from rulekit.language import bundled_files, load_rules, parse_variant
from tests.games.shelf import sampled

BASE = Path(__file__).parents[1] / "language" / "cases" / "base.rk"
GAMES = [entry.name for entry in bundled_files() if entry.kind == "game"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("base.rk").write_bytes(BASE.read_bytes())

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(arguments)
        return stopped.value.code, *capsys.readouterr()

    return run


def rule(text):
    Path("mine.rk").write_text(f'rule mine amends base "Mine."\n{text}\n')
    return "./mine.rk"


def test_list(run):
    status, out, _ = run("list")
    assert status == 0 and all(f"  {game} " in out for game in GAMES)
    facts = json.loads(run("list", "battle-line", "--json")[1])
    assert {param["name"]: param["default"] for param in facts["params"]}["top_value"] == "10"
    assert "expert-claims" in (offered := [rule["name"] for rule in facts["rules"]]) and "tactics" not in offered
    rule('param extra "[bold]Extra[/bold] \x1b[2J": 1..2 = 1')
    assert "[bold]Extra[/bold] \\x1b[2J (1..2)" in run("list", "./base.rk")[1]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["list", "kaisn"], 1),
        (["show", "kaisen:width=99"], 1),
        (["test", "./absent.rk"], 1),
        (["check"], 2),
        (["nope"], 2),
    ],
)
def test_a_failure_goes_to_standard_error_with_its_status(run, arguments, status):
    got, out, err = run(*arguments)
    assert (got, out) == (status, "") and "rror" in err


@pytest.mark.parametrize("game", sampled([None, *GAMES], [None, "kaisen", "hearts", "pig", "goofspiel", "blackjack"]))
def test_a_new_file_passes_its_scenario(run, game):
    assert run("new", "my idea", *(["--amends", game] if game else []))[0] == 0
    status, out, err = run("test", "./my idea.rk", "--only", "counted" if game else "neighbours")
    assert (status, err) == (0, "") and "my-idea" in out


@pytest.mark.parametrize("game", sampled(GAMES, ["battle-line", "tubstap", "deck-builder", "ur"]))
def test_a_copy_is_the_same_game_under_a_new_name(run, game):
    Path("ideas").mkdir()
    assert run("new", "ideas/my idea", "--from", game)[0] == 0
    copy, original = (load_rules(parse_variant(name)) for name in ("ideas/my idea.rk", game))
    assert Path("ideas/my idea.rk").read_text("utf-8").startswith('game my-idea "') and not copy.warnings
    assert [clause.path for clause in copy.clauses] == [clause.path for clause in original.clauses]
    assert [scenario.span.text for scenario in copy.scenarios] == [it.span.text for it in original.scenarios]
    read = [part.location for file in copy.written for part in file.sheets] + [it.location for it in copy.maps.values()]
    assert all(path.parent.name == "ideas" for path in read)


def test_a_copy_is_refused_with_the_cause(run):
    Path("mine-river.rk").write_text("Notes.")
    Path("parts.rk").write_text('library parts "Parts."\n')
    Path("whole.rk").write_text('game whole "Whole."\nuse pig, parts\n')
    Path("elsewhere").mkdir()
    for arguments, cause in [
        ("mine --from tubstap", "`mine-river.rk` is there already"),
        ("mine --from kaisen+mines", "takes just a game"),
        ("mine --from kaisn", "kaisen"),
        ("mine --from pig --amends pig", "just one of them"),
        ("mine --map pig", "has no map"),
        ("sight --from ridge", "a file that `ridge` uses"),
        ("elsewhere/mine --from ./whole.rk", "another folder"),
    ]:
        status, _, err = run("new", *arguments.split())
        assert status == 1 and cause in err
    assert not Path("mine.rk").exists() and Path("mine-river.rk").read_text() == "Notes."


def test_a_new_game_may_take_a_bundled_name(run):
    status, out, _ = run("new", "pig")
    assert status == 0 and "--from pig" in out and Path("pig.rk").exists()


def test_new_overwrites_nothing(run):
    assert run("new", "base")[0] == 1
    assert Path("base.rk").read_bytes() == BASE.read_bytes()


def test_a_new_game_has_no_idle_clause(run):
    run("new")
    status, out, err = run("check", "./my-game.rk")
    assert (status, err, out.count("\n")) == (0, "", 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('require take.odd "Leave an odd number.": left % 2 == 1', "no legal move"),
        ("step take.split: trail = 10 / (heap - random(3..4))", "zero"),
        ("step take.spill: me.taken += 20 if heap < 5 else 0", "0..20"),
        ("step take.spin:\n  repeat while heap < 5: trail = (trail + 1) % 99999", "loop"),
    ],
    ids=["stuck", "division", "range", "loop"],
)
def test_check_finds_a_fault_and_its_recipe_reproduces_it(run, text, cause):
    status, out, err = run("check", rule(text), "--seconds", "0.1")
    assert status == 1 and "1 error" in out and cause in err
    recipe = err.partition("in a scenario:\n")[2]
    status, _, err = run(
        "test", rule(f'{text}\nscenario again "Again.":\n{recipe}    play "take 1"'), "--engine", "native"
    )
    assert status == 1 and (cause in err or "not legal" in err)


def test_check_finds_a_game_that_never_ends(run):
    status, out, _ = run("check", rule("remove take.lift, take.keep"), "--json")
    (found,) = json.loads(out)["variants"][0]["diagnostics"]
    assert status == 1 and "has not ended after 100,000 moves" in found["message"] and len(found["moves"]) == 100_000


def test_check_names_the_clauses_that_never_matter(run):
    text = """param unread "Nothing reads this.": 1..9 = 1
require take.sane "This always holds.": n > 0
require take.modest "This does not.": n < 3
step take.nothing: heap += 0
step uncalled: heap = 0
action dream during turn.choosing "Never legal.":
  require asleep "Never true.": heap > 10
  step snore: report snored
report snored "Never made."
"""
    status, out, _ = run("check", rule(text), "--json", "--seconds", "0.2")
    idle = {item["path"] for item in json.loads(out)["variants"][0]["idle"]}
    assert status == 0 and idle >= {"unread", "take.sane", "take.nothing", "uncalled", "dream", "snored", "hoarded"}
    assert not idle & {"take.modest", "take.enough", "take.lift", "dream.snore", "took", "emptied", "heap_size"}


def test_check_finds_rare_faults_and_clauses_in_the_games_that_it_does_not_watch(run, monkeypatch):
    monkeypatch.setattr("rulekit.lab.playtest._WATCHING", 0)
    rare = 'report wonder "Rare."\nstep take.marvel:\n  if random(1..300) == 1: {}'
    _, out, _ = run("check", rule(rare.format("do gasp\nstep gasp: report wonder")), "--json", "--seconds", "0.2")
    assert not {"wonder", "gasp"} & {item["path"] for item in json.loads(out)["variants"][0]["idle"]}

    text = rare.format("me.taken += 21")
    status, _, err = run("check", rule(text), "--seconds", "0.2")
    assert status == 1 and "0..20" in err
    recipe = err.partition("in a scenario:\n")[2]
    assert "0..20" in run("test", rule(f'{text}\nscenario again "Again.":\n{recipe}'))[2]


def test_check_goes_on_after_a_broken_variant(run):
    status, out, err = run("check", rule("def x: 1 +"), "./base.rk", "--seconds", "0")
    assert (status, out) == (1, "./mine.rk: 1 error\n./base.rk: ok\n") and "mine.rk:2:" in err


def test_test_shows_what_was_found(run):
    status, out, err = run("test", rule('scenario s "Wrong.":\n  play "take 2"\n  expect heap == 9'))
    assert status == 1 and "0 scenarios passed, 1 failed" in out and "`heap` is 8" in err


def started(*arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "rulekit", *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )


@pytest.mark.parametrize("command", ["rulebook", "print"])
def test_a_person_is_told_where_a_page_went(run, monkeypatch, command):
    assert run(command, "kuhn-poker", "--out", "page.html") == (0, "", "")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert run(command, "kuhn-poker", "--out", "page.html") == (0, "", "Saved as page.html.\n")


def test_a_closed_pipe_is_no_error_to_print():
    with started("list") as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send it to one process")
def test_ctrl_c_stops_quietly():
    with started("check", "./absent.rk", "pig", "--seconds", "600") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.stderr.read() and process.wait() == 130
