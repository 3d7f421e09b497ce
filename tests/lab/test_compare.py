import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import rulekit
from rulekit.agents.batch import play_games


def kinds(result):
    return {caution.kind: caution for caution in result.cautions}


def test_a_difference_is_paired_and_put_in_words(dash):
    result = rulekit.compare([dash, "./dash.rk+stride"], "random", 1000, 2)
    before, after = (play_games(result.game(n), "random", 2, 0, 1000).moves for n in (0, 1))
    found = result.difference("moves")
    assert (found.low, found.high) == pytest.approx(stats.ttest_rel(after, before).confidence_interval(), abs=1e-3)
    assert found.significant
    shorter = 1 - after.mean() / before.mean()
    assert f"Games are {shorter:.0%} shorter: {after.mean():.2f} moves, down from {before.mean():.2f}" in str(result)
    assert "draws (within ±0.28 points)" in str(result)
    assert not result.cautions


def test_a_new_ending_is_compared_with_none(dash):
    result = rulekit.compare({"plain": dash, "limited": "./dash.rk+limit"}, "random", 500)
    assert result.difference("ending.slow").value == result["limited"].draws / 500
    assert "The new ending `slow` ends" in str(result)


def test_a_rule_that_never_bit(dash):
    result = rulekit.compare([dash, "./dash.rk+idle"], "random", 300)
    assert kinds(result)["never-bit"].variants == ("./dash.rk+idle",)
    assert not any(difference.significant or difference.value for difference in result.differences)


def test_an_idle_rule_is_found_under_one_that_bites(dash):
    result = rulekit.compare([dash, "./dash.rk+stride+idle:extra=3"], "random", 300)
    assert [caution.text.partition(" never bit")[0] for caution in result.cautions] == ["The house rule `idle`"]


def test_an_unused_action(dash):
    assert (
        "`fly` was never used" in kinds(rulekit.compare([dash, "./dash.rk+ghost"], "random", 200))["unused-action"].text
    )


def test_a_variant_against_itself(dash):
    result = rulekit.compare([dash, dash], "random", 100)
    assert [summary.name for summary in result] == [dash, f"{dash} (2)"]
    assert "same-rules" in kinds(result)


def test_false_findings_are_rare(dash):
    """`ghost` changes nothing but the way that random moves are drawn, so the games differ by luck alone."""
    games = [rulekit.load(dash), rulekit.load("./dash.rk+ghost")]
    runs = [rulekit.compare(games, "random", 200, seed, 1) for seed in range(100)]
    assert any(run.difference("moves").value for run in runs)
    assert sum(any(difference.significant for difference in run.differences) for run in runs) <= 8


def test_near_copies(dash):
    result = rulekit.compare([dash, "./dash.rk+stride:extra=9"], "greedy", 100, skill=False)
    assert "./dash.rk+stride:extra=9" in kinds(result)["near-copies"].variants


def test_skill_takes_each_seat(dash):
    result = rulekit.compare([dash, "./dash.rk+stride"], games=600)
    summary, scores = result[1], []
    assert (summary.skill_agents, summary.skill_games) == (("greedy:score=ahead", "random"), 60)
    for seat, agents in enumerate(("greedy,random", "random,greedy")):
        scores.append(play_games(result.game(1), agents, 1, 0, 30).winners >> seat & 1)
    assert summary.metrics["skill"].value == pytest.approx(np.mean(scores))


def test_precision_plans_the_games(dash):
    variants = [dash, "./dash.rk+limit"]
    result = rulekit.compare(variants, "random", precision="1%")
    widest = max((f.high - f.low) / 2 for f in (result.difference("first_seat_score"), result[1].metrics["draw_rate"]))
    assert 0.007 < widest <= 0.01
    assert result.variants == rulekit.compare(variants, "random", result[0].games).variants
    assert "precision" in kinds(rulekit.compare(variants, "random", 300, precision=0.01))


def test_findings_that_flip(dash):
    """Only players that walk feel a longer stride, and those that hang back stop walking."""
    variants = ["./dash.rk:faces=6", "./dash.rk+stride:faces=6,extra=5"]
    result = rulekit.compare(variants, "greedy", 300, second_style="greedy:score=behind", skill=False)
    assert {flip.change.metric: flip.kind for flip in result.second_style.flips}["action.walk"] == "reverses"
    assert "greedy:score=behind" in str(result)
    with pytest.raises(rulekit.LoadError, match="same as the first"):
        rulekit.compare(variants, second_style="greedy")


def test_three_seats():
    result = rulekit.compare(["pig:goal=10", "pig:goal=10,players=3"], "random", 300)
    assert sum(result[1].wins) == 300 and "score@2" in result[1].metrics
    assert [d.metric for d in result.differences if "score" in d.metric] == ["first_seat_score", "score@1"]


def test_the_command_and_its_json(command, dash):
    arguments = ("compare", dash, "./dash.rk+./stride.rk:extra=3", "--games", 300, "--agents", "random")
    status, out, _ = command(*arguments)
    assert status == 0 and out.index("shorter") < out.index("95% interval")
    found = json.loads(command(*arguments, "--json")[1])
    assert [v["name"] for v in found["variants"]] == list(arguments[1:3])
    assert set(found["variants"][0]["metrics"]["draw_rate"]) == {"value", "low", "high"}
    assert {"variant", "metric", "value", "low", "high", "significant"} <= set(found["differences"][0])


def test_wrong_calls_and_bad_input(command, dash):
    assert command("compare", dash)[0] == command("simulate", dash, "--games", 0)[0] == 2
    assert command("sweep", dash, "--vary", "faces")[0] == 2
    status, out, errors = command("compare", dash, "./dash.rk+strid")
    assert (status, out) == (1, "") and "Did you mean `stride`?" in errors


def test_names_cannot_steer_the_terminal(command):
    Path("e.toml").write_text('variants = ["./dash.rk", {game = "./dash.rk", name = "[red]\\u001b[2J"}]\ngames = 5')
    out = command("compare", "e.toml", "--agents", "random")[1]
    assert "[red]\\x1b[2J" in out and "\x1b" not in out
