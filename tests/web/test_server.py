"""What the server sends, and what it refuses."""

import json
import os
import time

import pytest

from rulekit.errors import RulekitError
from rulekit.web import app
from rulekit.web.comparison import baseline

FLEETS = ["place warship D4", "place warship {}", "place destroyer D1", "place destroyer {}"]
SPOILER = 'rule {} amends pig "OUTSIDE-TEXT"\n{}\n'


def placed(api, *berths):
    workbench = api("kaisen")
    workbench.play(*"|".join(FLEETS).format(*berths).split("|"))
    workbench.do("sit", seat=0)
    return workbench


def test_a_page_is_the_same_whatever_the_other_seat_hides(api):
    pages = [placed(api, *berths).page for berths in (("A1", "A2"), ("E5", "B3"))]
    for page in pages:
        del page["table"]["turn"]
    assert pages[0] == pages[1]


def test_only_the_designers_view_shows_secrets_and_traces(api):
    workbench = placed(api, "E5", "B3")
    assert "secrets" in workbench.do("trace", number=2)["error"]
    assert "error" in workbench.do("sit", seat=1)
    workbench.do("designer", on=True)
    assert "place warship E5" in json.dumps(workbench.page)
    assert any("E5" in line["text"] for line in workbench.do("trace", number=2)["lines"])
    workbench.do("designer", on=False)
    assert "place warship E5" not in json.dumps(workbench.page)


def test_a_replay_that_stops_does_not_tell_the_hidden_move(api):
    workbench = placed(api, "E5", "B3")
    workbench.do("open", game="kaisen", rules=[], params={"width": "4"})
    [problem] = workbench.page["problems"]
    assert problem["text"] == "Move 2, by another seat, is no longer legal."
    workbench.do("open", game="kaisen", rules=[], params={})
    assert len(workbench.page["table"]["log"]) == 5


def test_a_replay_keeps_the_luck(api):
    workbench = api("pig")
    workbench.play(*["roll"] * 8)
    before = [step.chance for step in workbench.workbench.match.state.history]
    workbench.do("open", game="pig", rules=["loaded-die"], params={"load": "50"})
    assert [step.chance for step in workbench.workbench.match.state.history] == before


def test_unticking_a_rule_drops_its_params(api):
    workbench = api("kaisen+torpedo-limit:torpedoes@1=3,width=6")
    [torpedoes] = [param for param in workbench.page["setup"]["params"] if param["name"] == "torpedoes"]
    assert (torpedoes["value"], torpedoes["handicaps"]) == ("20", ["", "3"])
    workbench.do("open", game="kaisen", rules=[], params={"torpedoes@1": "3", "width": "6"})
    assert (workbench.page["setup"]["variant"], workbench.page["problems"]) == ("kaisen:width=6", [])


@pytest.mark.parametrize(
    ("variant", "base"),
    [("kaisen+torpedo-limit:torpedoes=3,width=6", "kaisen:width=6"), ("kaisen:width=6", "kaisen")],
)
def test_the_baseline_differs_only_in_what_is_on_trial(open_bench, variant, base):
    assert str(baseline(open_bench(variant).match.game)) == base


def test_the_base_game_has_nothing_to_be_compared_with(api):
    assert "Tick a house rule" in api("pig").do("compare", agent="random", games=10)["error"]


def test_a_file_that_is_broken_at_the_start_loads_once_it_is_mended(api, folder):
    (folder / "mine.rk").write_text('game mine "Mine."\nuse pig\nreplace param goal = \n')
    workbench = api("./mine.rk")
    assert workbench.page["table"] is None
    assert "mine.rk:3:" in workbench.page["problems"][0]["text"]
    (folder / "mine.rk").write_text('game mine "Mine."\nuse pig\nreplace param goal = 10\n')
    assert workbench.page["table"]["status"] == "Seat 0 to move."


def test_a_rule_error_in_an_agents_move_is_shown_with_its_line(api, folder):
    (folder / "bad.rk").write_text('rule bad amends connect-four "Bad."\nvar x: 0..1 = 0\nstep drop.count: x += 1\n')
    workbench = api("connect-four+./bad.rk", ["random"])
    workbench.play("drop 1")
    deadline = time.monotonic() + 30
    while not workbench.page["problems"] and time.monotonic() < deadline:
        time.sleep(0.02)
    assert "bad.rk:3:" in workbench.page["problems"][0]["text"]
    workbench.do("undo")
    assert workbench.page["problems"] == []


def test_saving_never_overwrites(api, folder):
    (folder / "pig-1.toml").write_text("# mine")
    workbench = api("pig")
    assert workbench.do("save") == {"path": "./pig-2.toml"}
    assert (folder / "pig-1.toml").read_text() == "# mine"
    assert workbench.page["setup"]["records"] == ["./pig-2.toml"]


def test_a_click_from_an_earlier_turn_is_dropped(api):
    workbench = api("connect-four")
    turn = workbench.page["table"]["turn"]
    for _ in range(2):
        workbench.do("click", picks=[], spot="cell:A1", turn=turn)
    assert len(workbench.page["table"]["log"]) == 2


@pytest.mark.parametrize(
    ("game", "rules", "params"),
    [
        ("pig", ["../spoiler.rk"], {}),
        ("pig", ["./link.rk"], {}),
        ("pig", ["./user.rk"], {}),
        ("../spoiler.rk", [], {}),
        ("tubstap", [], {"map": "../spoiler.rk"}),
        ("tubstap", [], {"map": "../spoiler.tbsmap"}),
        ("./mapper.rk", [], {}),
    ],
)
@pytest.mark.skipif(os.name != "posix", reason="on Windows, a link needs a privilege")
def test_files_outside_the_folder_are_not_read(api, folder, game, rules, params):
    (folder.parent / "spoiler.rk").write_text(SPOILER.format("spoiler", "OUTSIDE-TEXT"))
    (folder.parent / "spoiler.tbsmap").write_text("OUTSIDE-TEXT")
    (folder / "link.rk").symlink_to(folder.parent / "spoiler.rk")
    (folder / "user.rk").write_text('rule user amends pig "Mine."\nuse spoiler\n')
    (folder / "mapper.rk").write_text('game mapper "Mine."\nuse tubstap\nreplace param map = "../spoiler.rk"\n')
    workbench = api("pig")
    workbench.do("open", game=game, rules=rules, params=params)
    page = workbench.page
    assert "outside the folder" in page["problems"][0]["text"] or rules == ["./user.rk"]
    assert page["problems"][0]["kind"] == "bad"
    assert "OUTSIDE-TEXT" not in json.dumps(page)


def test_records_are_confined_and_so_are_the_rules_that_they_name(api, folder):
    (folder.parent / "spoiler.rk").write_text(SPOILER.format("spoiler", ""))
    (folder.parent / "game.toml").write_text('game = "pig"\nmoves = []\n')
    (folder / "game.toml").write_text('game = "pig"\nrules = ["../spoiler.rk"]\nmoves = []\n')
    workbench = api("pig")
    for path in ("../game.toml", str(folder.parent / "game.toml"), "./game.toml"):
        assert "outside the folder" in workbench.do("load", path=path)["error"]


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "other.example"},
        {"host": "127.0.0.1.other.example:8765"},
        {"origin": "http://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(api, headers):
    client = api("pig").client  # it calls the app directly, so these names are only ever header texts
    assert client.get("/api/state", headers=headers).status_code == 403
    assert client.post("/api/restart", json={}, headers=headers).status_code == 403


def test_bad_requests_get_a_plain_answer(api):
    workbench = api("pig")
    client, as_json = workbench.client, {"content-type": "application/json"}
    assert client.post("/api/restart", content="{}", headers={"content-type": "text/plain"}).status_code == 403
    assert client.post("/api/restart", content="{", headers=as_json).status_code == 400
    assert client.post("/api/restart", content=" " * 200_000, headers=as_json).status_code == 413
    for name, details in [("_agent", {"name": "x"}), ("sit", {}), ("sit", {"seat": "0"}), ("sit", []), ("nothing", {})]:
        assert client.post(f"/api/{name}", json=details).status_code == 400
    assert client.post("/api/open", json={"game": "pig", "rules": [1], "params": {}}).status_code == 400
    assert client.get("/static/%2e%2e/app.py").status_code == 404
    assert "no agent" in workbench.do("assign", seat=1, player="my_module.MyAgent")["error"]
    assert "no seat" in workbench.do("assign", seat=5, player="random")["error"]


def test_a_busy_port_is_a_plain_error():
    with app.listen(0) as taken:
        host, port = taken.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(RulekitError, match=f"Cannot listen on port {port}"):
            app.listen(port)


def test_a_move_that_is_hidden_altogether_is_told_as_such(api, folder):
    (folder / "shy.rk").write_text('rule shy amends pig "Shy."\nsecret unseen "Unseen.": hold seen by me\n')
    workbench = api("pig+./shy.rk")
    workbench.play("hold")
    workbench.do("sit", seat=1)
    assert workbench.page["table"]["log"][-1]["move"] == "moves unseen"


def test_with_no_variant_it_opens_a_game_of_the_folder_itself(api, folder):
    (folder / "drafts").mkdir()
    (folder / "drafts" / "old.rk").write_text('game old "Old."\nuse pig\n')
    assert api(None).page["setup"]["game"] == "kaisen"
    (folder / "own.rk").write_text('game own "Own."\nuse pig\n')
    assert api(None).page["setup"]["game"] == "./own.rk"


@pytest.mark.parametrize("game", ["deck-builder", "pig"])
def test_two_games_each_offer_their_rule_of_one_name(api, game):
    assert "equal-turns" in [rule["value"] for rule in api(game).page["setup"]["rules"]]
