"""Small games whose truth is plain, and which once got a false verdict."""

import importlib
import json
import sys
import threading
from pathlib import Path

import pytest

import rulekit
from rulekit.lab import Cancelled, read_results
from rulekit.lab.statistics.measures import Measure
from rulekit.lab.verdicts.phrases import phrases
from rulekit.present.report import pictures

LOT = """game lot "A lot picks the winner, unless the game is drawn."
param players "Seats.": 1..4 = 3
param draws "Per cent of games drawn.": 0..100 = 0
seats players
var lucky: seat? = none
var done = false
step main: ask
action go during main "Draw lots.":
  if random(1..100) > draws: lucky = random(seat)
  done = true
ending over "The lot wins.": lucky wins when done
"""
# Both seats name a number. The higher wins, so good players always draw.
HIGHER = """game higher "The higher number wins."
param best "The number that counts the most.": 1..6 = 6
seats 2
var seat.said: 0..9 = 0
step main:
  for me in seat: ask
action say(n in 1..6) during main "Say a number.": me.said = 9 if n == best else n
ending over "The higher wins.": {p for p in seat if p.said > next(p).said} wins when all(p.said > 0 for p in seat)
player greedy
score high "Aim high.": me.said
score low "Aim low.": -me.said
"""
TEAM = """game team "Add up as much as you can, together."
param top "The most that a seat can add.": 1..9 = 3
seats 2
var total: int = 0
step main:
  for me in seat: ask
action add(n in 1..top) during main "Add a number.": total += n
ending counted "The total is scored.": nobody wins when over
payoff total
score sum "Add much.": total
"""
DILEMMA = """game dilemma "The prisoner's dilemma." language 2
seats 2
var seat.cheats: bool? = none
step main:
  for me in seat together: ask
action trust during main "Trust.": me.cheats = false
action cheat during main "Cheat.": me.cheats = true
def gain(p: seat): (1 if p.cheats == true else 0) if next(p).cheats == true else (5 if p.cheats == true else 3)
ending over "The most wins.": best(gain(p) for p in seat) wins when all(p.cheats != none for p in seat)
payoff gain(me)
strategy saint "Trust.": trust
strategy monk "Trust too.": trust
strategy crook "Cheat.": cheat
"""


def write(name, text):
    Path(f"{name}.rk").write_text(text)
    return f"./{name}.rk"


def changed(result):
    return {difference.metric for difference in result.differences if difference.significant}


def kinds(result):
    return {caution.kind: caution.text for caution in result.cautions}


def test_a_draw_is_a_fair_share_of_a_win():
    lot = write("lot", LOT)
    result = rulekit.compare([lot, f"{lot}:draws=100"], "random", 300)
    assert result[1].metrics["score@2"].value == pytest.approx(1 / 3)
    assert changed(result) == {"draw_rate"} and "does better" not in str(result)


def test_scores_at_tables_of_different_sizes_are_set_against_a_fair_share():
    lot = write("lot", LOT)
    assert not changed(rulekit.compare([lot, f"{lot}:players=2"], "random", 1000, seed=4))
    swept = rulekit.sweep(lot, {"players": "2..3"}, agents="random", games=1000, seed=4)
    assert not any(effect.significant for effect in swept.effects)


def test_a_game_that_was_cut_off_is_no_gain():
    drag = write(
        "drag",
        'game drag "Lose, or go on for ever."\nparam sure "Lose at once." = true\nseats 1\nstep main:\n  repeat: ask\n'
        'action wait during main "Wait."\nending lost "Lost.": me loses when sure\npayoff -5\n',
    )
    result = rulekit.compare([drag, f"{drag}:sure=false"], "random", 20)
    assert result.difference("first_seat_score").value == result.difference("payoff@0").value == 0
    assert "rarer" not in str(result) and [solved.variant for solved in result.solved] == [drag]


def test_comebacks_are_a_share_of_the_games_with_one_winner():
    text = LOT.replace("1..4 = 3", "1..4 = 2").replace("step main: ask", "step main:\n  ask\n  ask")
    text = text.replace("  done = true", "  done = begun\n  begun = true").replace(
        "var done", "var begun = false\nvar done"
    )
    back = write("back", text + 'score behind "The loser leads.": 0 if me == lucky else 1\n')
    result = rulekit.compare([back, f"{back}:draws=50"], "random", 200)
    assert [summary.metrics["comeback_rate"].value for summary in result] == [1, 1]


@pytest.mark.parametrize(("odds", "reason"), [(1000, "never varied"), (50, "rests on a few extreme games")])
def test_a_jackpot_gets_a_caution(odds, reason):
    text = LOT.replace("var done", "var cash: int = 0\nvar done") + 'metric cash_won "Cash.": cash\n'
    text = text.replace("  done = true", f"  done = true\n  if random(1..{odds}) == 1: cash = 10000")
    assert f"`cash_won` {reason}" in kinds(rulekit.simulate(write("pot", text), "random", 200))["rare-values"]


def test_a_peak_in_any_measure_is_told():
    peak = write("peak", LOT + 'metric loot "Loot.": 100 if draws == 1 and players == 3 else 0\n')
    result = rulekit.sweep(peak, {"draws": "0..2", "players": "2..3"}, agents="random", games=100)
    assert [(turn.kind, turn.metric, turn.value) for turn in result.turns] == [("peak", "metric.loot", 100)]
    assert "At 1, with players=3, there is a peak in `loot`" in str(result)


def test_too_many_moves_to_count_is_an_error():
    wide = write("wide", LOT.replace("action go", "action go(a in 1..300, b in 1..300)"))
    with pytest.raises(rulekit.RuleError, match="limit of 65,536 legal moves"):
        rulekit.simulate(wide, "random", 2, detail=True)


def test_it_says_how_seldom_a_new_action_came_up(dash):
    write(
        "rare",
        'rule rare amends dash "A rare leap."\naction leap during main "Leap.":\n'
        '  require far "Only from far behind.": next(me).at - me.at > 5\n  me.at += 1\n',
    )
    result = rulekit.compare([dash, f"{dash}+rare"], "random", 1000)
    uses = round(1000 * result[1].metrics["action.leap"].value)
    assert 0 < uses < 100 and f"The new action `leap` came up only {uses} times in 1,000 games" in str(result)


def test_a_verdict_opens_with_its_largest_findings(command, dash):
    arguments = ("compare", dash, f"{dash}+stride+limit", "--agents", "random")
    result = json.loads(command(*arguments, "--json")[1])
    sentences, more = (result["verdict"][1][key] for key in ("sentences", "more"))
    assert len(findings := [text for text in sentences if " from " in text]) == 3 and findings[0].startswith(
        "Games are"
    )
    assert sum(difference["significant"] for difference in result["differences"]) > 6
    assert more[0][:20] not in command(*arguments)[1] and more[0][:20] in command(*arguments, "--full")[1]


def test_a_player_that_does_not_beat_random_gives_no_findings():
    higher = write("higher", HIGHER)
    result = rulekit.compare([higher, f"{higher}:best=3"], "greedy:score=low,worlds=1", 60)
    assert "does not beat `random`" in kinds(result)["weak-player"]
    assert result.verdict[-2].sentences[0].startswith("No finding is drawn")
    assert "weak-player" in kinds(rulekit.simulate(higher, "greedy:score=low", 60))
    assert "weak-player" not in kinds(rulekit.simulate(higher, "greedy", 60))


def test_a_game_that_strong_play_kills():
    higher = write("higher", HIGHER)
    result = rulekit.compare([higher, f"{higher}:best=3"], games=100)
    assert result.verdict[0].title.startswith(f"Strong play kills {higher}")
    kill = result.kills[0]
    assert (kill.how, kill.share, kill.lives_under) == ("drawn", 1, "random") and result.replay(kill.game).is_draw
    assert result.second_style.variants[0].metrics["draw_rate"].high < 0.3
    assert "Comebacks" not in [panel.title for panel in next(pictures.findings(result)).panels]  # nobody ever won


def test_the_rut_of_a_weak_player_is_no_kill():
    result = rulekit.compare([higher := write("higher", HIGHER), f"{higher}:best=5"], "greedy:score=low", 60)
    assert result[0].wins == (0, 60) and result[0].weak_players and not result.kills
    assert "Every game took 2 moves." in str(result)


def test_rivals_who_always_tie_are_no_team():
    """Greed beats trust, though a table of the trusting gets more than a table of the greedy."""
    dilemma = write("dilemma", DILEMMA)
    result = rulekit.tournament(dilemma, "saint,monk,crook,random", 80)
    assert result.dominant == "crook" and result.pairing("crook", "saint").payoff.value == 5
    assert kinds(result)["weak-player"].startswith("saint and monk were not found to beat `random`")
    alone = rulekit.simulate(dilemma, "crook", 40)
    assert "weak-player" not in kinds(alone) and "The players score" not in str(alone)
    assert "A shared win counts in full" in str(alone) and ">marked<" not in alone._repr_html_()
    assert ">marked<" in result._repr_html_()


def test_a_team_that_plays_for_points_is_told_of_by_its_payoff():
    team = write("team", TEAM)
    verdict = rulekit.compare([team, f"{team}:top=9"], "greedy", 100).verdict
    text = " ".join(sentence for paragraph in verdict for sentence in paragraph.sentences)
    assert "The mean payoff is 6" in text and "0.0% were won outright" in text and "The payoff is higher" in text
    assert not [word for word in ("raw", "first seat", "players score", "Against") if word in text]


def test_a_table_says_when_scores_are_set_against_a_fair_share(command):
    lot = write("lot", LOT)
    for other, is_said in (("players=2", True), ("draws=100", False)):
        out = command("compare", lot, f"{lot}:{other}", "--agents", "random", "--games", 20)[1]
        assert ("The number of seats differs" in out) == is_said
    assert "The number of seats differs" in rulekit.compare([lot, f"{lot}:players=2"], "random", 20)._repr_html_()


def test_findings_are_checked_at_a_second_level_unless_agents_are_named(dash, monkeypatch):
    variants = [f"{dash}:faces=6", f"{dash}:faces=6,goal=24"]
    result = rulekit.compare(variants, games=200)
    assert result.second_style.variants[0].agents[0] == "random"
    assert "It holds among random players too" in result.verdict[1].sentences[0]
    assert rulekit.compare(variants, "greedy", 200).second_style is None
    assert rulekit.compare(variants, games=200, second_style=False).second_style is None


def test_luck_is_the_share_of_the_result_that_chance_explains():
    """Each seat's number is its own choice, or else one that the set-up draws for it."""
    text = HIGHER.replace("1..6 = 6", '1..6 = 6\nparam fated "Per cent of games left to fate.": 0..100 = 0')
    text = text.replace("step main:", "var is_fated = false\nstep main:\n  is_fated = random(1..100) <= fated")
    higher = write("higher", text.replace("9 if n == best else n", "random(1..6) if is_fated else n"))
    result = rulekit.compare([higher, f"{higher}:fated=50", f"{higher}:fated=100"], "random", 4000)
    none, half, whole = (summary.metrics["luck"] for summary in result)
    assert none.low == 0 and half.low < 0.5 < half.high < 0.7 and whole.value == 1


def test_a_better_player_is_not_a_seat_with_an_edge(dash):
    assert "edge" not in str(rulekit.simulate(dash, "greedy,random", 100))


def test_the_mean_payoff():
    """At random the cards even out, and the first seat gains 1/8 from the folds."""
    quick, watched = (rulekit.simulate("kuhn-poker", "random", 4000, detail=it).metrics for it in (False, True))
    assert quick["payoff@0"] == watched["payoff@0"] and quick["payoff@0"].low < 1 / 8 < quick["payoff@0"].high
    assert quick["payoff@1"].value == -quick["payoff@0"].value


@pytest.fixture
def bot(monkeypatch):
    """Writes the Python player `bot.play` anew."""
    monkeypatch.setattr("rulekit.present.report.result_html", lambda results, page: "")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(".")

    def rewrite(move):
        Path("bot.py").write_text(f"def play(view): return '{move}'\n")
        sys.modules.pop("bot", None)
        sys.path_importer_cache.clear()
        importlib.invalidate_caches()

    yield rewrite
    sys.modules.pop("bot", None)


def test_a_run_is_not_resumed_with_an_edited_player(bot, dash):
    bot("walk")
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        rulekit.simulate(
            dash, "bot.play", 50, jobs=1, out="out", cancel=cancel, progress=lambda n, _: n and cancel.set()
        )
    bot("run")
    with pytest.raises(rulekit.LoadError, match="code of a Python player has changed"):
        rulekit.simulate(dash, "bot.play", 50, out="out")


def test_recall_proves_that_it_shows_the_stored_game(bot, command, dash):
    bot("walk")
    rulekit.simulate(dash, "bot.play", 3, out="out")
    assert command("recall", "out", 2)[::2] == (0, "") and read_results("out").recall(2)[1] is None
    bot("run")
    status, out, errors = command("recall", "out", 2)
    assert (status, out) == (1, "") and "no longer goes as it did" in errors
    Path("out/games.csv").unlink()
    assert "cannot be proved to be the stored game" in command("recall", "out", 2)[2]


def test_a_small_change_in_the_payoff_leads_and_short_deals_are_no_copies():
    Path("bet.rk").write_text(
        'game bet "Bet." language 2\nparam fee "Fee.": 0..9 = 0\nseats 1\nvar won: int = 0\nstep main:\n'
        '  for n in 0..fee: ask\n  won = random(1..1000) - fee\naction wait during main "Wait."\n'
        'ending done "Done.": me wins when over and won > 500\nending lost "Lost.": me loses when over\npayoff won\n'
    )
    result = rulekit.compare(["./bet.rk", "./bet.rk:fee=1"], agents="random", games=300)
    assert result.verdict[1].sentences[0].startswith("The payoff is lower")
    assert "near-copies" not in {caution.kind for caution in result.cautions}


def test_a_finding_says_what_its_metric_measures():
    words = phrases(Measure("metric.hp_left", "hp_left", "mean", "Hit points afloat."))
    assert (words.rose, words.topic) == ("`hp_left` (hit points afloat) is higher", "`hp_left`")
