"""No tick, key, save or load loses a game or changes it."""

import threading

import pytest

from rulekit.play.records import Record
from rulekit.web.file_index import FileIndex
from tests.web.test_curtain import FLEETS

SHOTS = ["fire A1", "fire B1", "fire C1", "fire D1"]
PICKY = 'rule picky amends connect-four "Picky."\nrequire drop.picky "Not there.": n != {}\n'


def history(workbench):
    return [(step.seat, str(step.move), step.chance, step.stream) for step in workbench.match.state.history]


def test_ticking_and_unticking_gives_the_same_game_back(screen):
    table = screen("kaisen", seed=5)
    table.play(*FLEETS, *SHOTS)
    table.choose("#player-1", "random")
    before = history(table.workbench)
    table.tick("triple-shot")
    assert "Move 8 would now fall to another seat." in table.text("#problems")
    table.tick("triple-shot")
    assert history(table.workbench) == before and table.text("#problems") == ""


@pytest.mark.parametrize(("rules", "params"), [(["loaded-die"], {"load": "0"}), ([], {"die_sides": "2"})])
def test_other_luck_lasts_only_while_its_rules_do(api, rules, params):
    bench = api("pig", seed=5)
    bench.play(*["roll"] * 10)
    before = history(bench.workbench)
    bench.do("open", game="pig", rules=rules, params=params)
    assert history(bench.workbench)[1] != before[1]
    bench.do("open", game="pig", rules=[], params={})
    assert history(bench.workbench) == before


def test_an_agent_waits_in_a_position_that_play_never_reached(api):
    bench = api("pig", seed=5)
    bench.play("roll")
    bench.do("assign", seat=1, player="random")
    bench.do("open", game="pig", rules=[], params={"die_sides": "2"})
    table = bench.page["table"]
    assert (table["number"], table["thinking"]) == (1, False)


def test_load_seats_the_saved_players(screen, folder):
    (folder / "mine.toml").write_text(f'game = "kaisen"\nplayers = ["random", "human"]\nmoves = {FLEETS[:1]}')
    table = screen("kaisen", ["random"])
    table.choose("#load", "./mine.toml")
    assert table.workbench.match.players == ["random", "human"]
    assert table.moves == FLEETS[:1] and "place warship ?" in table.text("#log")


def test_a_record_cannot_name_code_to_run(api, folder):
    (folder / "mine.toml").write_text('game = "pig"\nplayers = ["my_module.MyAgent", "mcts:budget=9"]\nmoves = []')
    bench = api("pig")
    bench.do("load", path="./mine.toml")
    assert bench.workbench.match.players == ["default", "mcts"] and bench.page["table"]["paused"]


def test_a_game_whose_rules_have_changed_opens_as_far_as_it_goes(screen, expect, folder):
    rule = folder / "picky.rk"
    rule.write_text(PICKY.format(7))
    table = screen("connect-four+./picky.rk")
    problems = table.page.locator("#problems")
    table.play("drop 1", "drop 2", "drop 3")
    table.press("Save")
    rule.write_text(PICKY.format("2 + 0"))
    expect(problems).to_contain_text("2 moves are set aside")
    table.press("Save")
    assert len(Record.read(folder / "connect-four-2.toml").moves) == 3

    table.press("New game")
    table.choose("#load", "./connect-four-1.toml")
    assert table.moves == ["drop 1"] and "Move 2, `drop 2`, cannot be replayed" in table.text("#problems")
    rule.write_text(PICKY.format(6))
    table.wait_for_turn(3)
    table.choose("#load", "./connect-four-1.toml")
    expect(problems).to_contain_text("The rules have changed since this game was saved")


def test_a_game_that_is_left_can_be_had_back(screen):
    table = screen("pig+loaded-die:load=7")
    table.play("roll", "roll", "hold")
    before = history(table.workbench)
    for key in ("ArrowUp", "ArrowDown"):
        table.page.press("#game", key)
        table.settle()
    assert history(table.workbench) == before and table.text("#variant") == "pig+loaded-die:load=7"
    table.press("New game")
    table.page.select_option("#load", label="pig+loaded-die:load=7, 3 moves")
    table.settle()
    assert history(table.workbench) == before


def test_a_rule_keeps_its_params_and_the_focus(screen):
    table = screen("kaisen+torpedo-limit:torpedoes=3,warship.armour=5")
    table.page.focus('#rules input[value="torpedo-limit"]')
    table.page.keyboard.press("Space")
    table.settle()
    assert table.text("#variant") == "kaisen:warship.armour=5"
    table.page.keyboard.press("Space")
    table.settle()
    assert table.text("#variant") == "kaisen+torpedo-limit:torpedoes=3,warship.armour=5"


def test_the_copies_in_a_folder_of_results_are_not_offered(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out" / "rules").mkdir(parents=True)
    for path in "mine.rk", "out/rules/mine.rk":
        (tmp_path / path).write_text('rule mine amends pig "Mine."\n')
    for name in "results.toml", "experiment.toml":
        (tmp_path / "out" / name).touch()
    for folder, offered in (tmp_path, "./mine.rk"), (tmp_path / "out", "./out/rules/mine.rk"):
        index = FileIndex(folder)
        index.rescan()
        assert list(index.own) == [offered]


class Failing:
    """A user's agent that thinks until it is let go, and then fails."""

    thinking = threading.Event()
    let_go = threading.Event()

    def __init__(self, **options):
        pass

    def choose(self, view):
        self.thinking.set()
        self.let_go.wait(30)
        raise ValueError("no idea")


@pytest.mark.parametrize("is_abandoned", [False, True])
def test_an_agent_that_fails_pauses_only_the_game_that_it_was_asked_about(open_bench, is_abandoned):
    Failing.thinking.clear()
    Failing.let_go.clear()
    workbench = open_bench("tic-tac-toe", players=[f"{__name__}.Failing", "human"])
    assert Failing.thinking.wait(30)
    mover = workbench._agents
    if is_abandoned:
        with workbench.working():
            workbench.assign(0, "human")
    Failing.let_go.set()
    mover.join(30)
    assert not mover.is_alive()
    assert (workbench.paused, "no idea" in str(workbench.stop)) == (not is_abandoned, not is_abandoned)
