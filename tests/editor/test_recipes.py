"""Each recipe does what it says, in random games of the bundled games and of one that no recipe was written for."""

from collections import Counter

import pytest

from rulekit.editor.recipes import recipes_for, tried
from rulekit.errors import IllegalMove, RulekitError
from rulekit.language import bundled_files

GAMES = [entry.name for entry in bundled_files() if entry.kind == "game"]
# Three seats, an `ask` with no step of its own for a turn, and names that the recipes would like to have.
RELAY = """game relay "Walk to the end of the path." language 2
seats 3
var seat.steps: 0..20 = 0
var stranded = false
def walk_limit: 2
step main:
  repeat:
    for me in seat: ask
action walk(n in 1..walk_limit) during main "Walk.":
  me.steps += n
  if me.steps % 3 == 0: report tripped
report tripped "The walker trips."
ending home "The first home wins.": me wins when me.steps >= 10
"""
STRICT = RELAY.replace("for me in seat: ask", "due = 3\n    for me in seat: do turn").replace(
    "during main", "during turn"
)
STRICT += "var due: 0..3 = 3\nstep turn:\n  due -= 1\n  ask\n"
some_games = pytest.mark.parametrize("name", ["relay", *GAMES])
sampled = pytest.mark.one_in(20)


@pytest.fixture
def cook(draft, tmp_path, name):
    (tmp_path / "relay.rk").write_text(RELAY)

    def game_of(text):
        with draft.service.analysing(draft.type(text, header=f'rule mine amends {name} "A." language 2\n')[0]) as rule:
            return rule.game, rule

    base, blank = game_of("")
    offered = recipes_for(blank)

    def cooked(recipe, *answers, option=None):
        """The game, and the game with the recipe on an option, by default its first. Also that option."""
        if recipe not in offered:
            pytest.skip(f"{name} has nothing for this recipe")
        first, *others = offered[recipe].questions()
        option = option or first.options[0].value
        given = {first.name: option} | {q.name: a for q, a in zip(others, answers, strict=True)}
        return base, game_of(offered[recipe].write(given).text)[0], option

    return cooked


def played(game, seed, most=150):
    state = game.start(seed)
    for number in range(most):
        if not state.is_over:
            state.play(state.random_move(seed * most + number))
    return state


def moves_of(state):
    return [str(step.move) for step in state.history[1:]]


def replayed(game, seed, moves):
    state = game.start(seed)
    for move in moves:
        state.play(move)
    return state


@sampled
@some_games
def test_an_action_is_limited(cook):
    base, game, action = cook("limit", "1")
    state = game.start(0)
    uses = Counter()
    for number in range(80):
        if state.is_over:
            break
        legal = state.legal_moves()
        move = next((move for move in legal if move.action == action), legal[number % len(legal)])
        uses[state.player] += move.action == action
        state.play(move)
        counts = [it.value.raw for it in state.readings() if it.variable.name == f"seat.{action}_count"]
        if "afresh" in "".join(file.source.text for file in base.rules.written) and not any(counts):
            uses.clear()  # a new round
        assert max(uses.values(), default=0) <= 1
    assert any(step.move.action == action for step in state.history[1:])


@sampled
@some_games
def test_a_turn_is_repeated(cook, name):
    """The games agree until the cause has come. They then part, and the seat that caused it is to move."""
    base, game, cause = cook("again", "1", option="bid" if name == "liars-dice" else None)
    for seed in range(12):
        theirs, ours = base.start(seed), game.start(seed)
        causers = set()
        for number in range(120):
            if theirs.is_over or theirs.player != ours.player:
                break
            mover, move = theirs.player, theirs.random_move(seed * 120 + number)
            theirs.play(move)
            try:
                ours.play(str(move))
            except IllegalMove:  # the same seat went on in both, but at another point of its turn
                break
            if cause in (move.action, *(report.name for report in theirs.last.reports)):
                causers.add(mover)
        if theirs.player != ours.player and not ours.is_over:
            assert ours.player in causers
            return
    pytest.fail(f"`{cause}` never gave an extra turn")


@sampled
@some_games
def test_a_report_is_hidden(cook):
    base, game, report = cook("hide", "nobody")

    def heard(state):
        return {it.name for seat in range(base.seats) for entry in state.view(seat).log for it in entry.reports}

    seed, state = next((seed, state) for seed in range(40) if report in heard(state := played(base, seed)))
    assert heard(replayed(game, seed, moves_of(state))) == heard(state) - {report}


@sampled
@some_games
def test_the_winners_are_reversed(cook):
    base, game, _ = cook("win", "reversed")
    for seed in range(2):
        before = played(base, seed, most=3000)
        after = replayed(game, seed, moves_of(before))
        assert before.is_over and after.is_over
        assert after.is_draw or not before.is_draw
        if not before.is_draw:
            assert set(after.winners) == set(range(base.seats)) - set(before.winners)
        if base.program.has_payoff:
            assert all(ours * theirs <= 0 for ours, theirs in zip(after.payoffs, before.payoffs, strict=True))


@pytest.mark.parametrize("name", ["relay"])
def test_the_least_of_something_can_win(cook):
    base, game, _ = cook("win", "least steps")
    moves = ["walk 2", "walk 1", "walk 2"] * 4 + ["walk 2"]
    assert (replayed(base, 0, moves).winners, replayed(game, 0, moves).winners) == ((0,), (1,))


@pytest.mark.parametrize("name", ["relay"])
def test_a_seat_that_the_limit_leaves_with_no_move_loses(cook):
    _, game, _ = cook("limit", "1")
    state = replayed(game, 0, ["walk 1"] * 3)
    assert list(map(str, state.legal_moves())) == ["give_up"]
    assert replayed(game, 0, [*moves_of(state), "give_up"]).winners == (1, 2)


def test_a_recipe_is_refused_if_its_answers_or_its_trial_are_at_fault(draft, tmp_path):
    (tmp_path / "relay.rk").write_text(STRICT)
    with draft.service.analysing(draft.type("", header='rule mine amends relay "A." language 2\n')[0]) as rule:
        again = recipes_for(rule)["again"]
        with pytest.raises(RulekitError, match="from 1 to 99"):
            tried(again, {"cause": "walk", "most": "0"})
        with pytest.raises(RulekitError, match=r"does not fit the game.*`due`"):
            tried(again, {"cause": "walk", "most": "1"})


def test_a_cause_after_which_no_turn_can_come_is_refused(draft):
    path, _ = draft.type("", header='rule mine amends liars-dice "A." language 2\n')
    with draft.service.analysing(path) as rule, pytest.raises(RulekitError, match="No extra turn ever followed"):
        tried(recipes_for(rule)["again"], {"cause": "found", "most": "1"})
