"""A refusal is in words, whatever refused the move."""

import re

import pytest

import rulekit
from rulekit.i18n import speaking
from rulekit.play.wording.reasons import rule_for_argument
from tests.games.shelf import GAMES, sampled, stacks

CODE = re.compile(r"`|[a-z]_[a-z]|[a-z]\.[a-z]|[a-z]\(|[{}]|\w = \w+\.$|\.\.")


def refusals(state):
    """Of the moves that differ from a legal one in one argument."""
    actions = {action.name: action for action in state.game.program.actions}
    for move in {move.action: move for move in state.legal_moves()}.values():
        for n, argument in enumerate(actions[move.action].arguments):
            for value in argument.type.values[:: max(1, argument.type.size // 3)]:
                words = [*move.arguments[:n], argument.type.show(value), *move.arguments[n + 1 :]]
                if refusal := state.view(state.player).why_not(" ".join([move.action, *words])):
                    yield refusal


@pytest.mark.parametrize("name", sampled(GAMES, ["kaisen", "battle-line", "tubstap"]))
def test_no_refusal_in_a_bundled_game_is_code(name):
    for rules in [], *stacks(name):
        game = rulekit.load(name, rules, engine="interpreter")
        for action in game.program.actions:
            for n in range(len(action.arguments)):
                rule = rule_for_argument(game, action.name, n)
                assert rule and not CODE.search(rule), (rules, action.name, n)
        state = game.start(seed=0)
        for seed in range(4):
            assert not [refusal.reason for refusal in refusals(state) if CODE.search(refusal.reason)]
            if not state.is_over:
                state.play(state.random_move(seed))


@pytest.mark.parametrize(
    ("name", "moves", "refused", "reason"),
    [
        ("tic-tac-toe", ["place B2"], "place B2", "B2 is not a choice here. It must be one of the empty cells."),
        (
            "kaisen",
            [],
            "place destroyer A1",
            "Destroyer is not a choice here. Ships go down in the order of the table.",
        ),
        ("hearts", [], "give ace_of_spades", "Ace of spades is not a choice here. It must be a card in your hand."),
        (
            "schotten-totten",
            [],
            "pass",
            "You may pass only when you can play no clan card. It fails because of red3 and stone 1.",
        ),
    ],
)
def test_the_commonest_refusals(name, moves, refused, reason):
    state = rulekit.load(name, engine="interpreter").start(seed=0)
    for move in moves:
        state.play(move)
    assert state.why_not(refused).reason == reason


def test_a_set_that_has_no_wording_is_listed(tmp_path):
    (tmp_path / "odd.rk").write_text(
        'game odd "Odd."\nseats 1\nvar total: 0..9 = 1\nstep main: ask\n'
        'action pick(n in {2 * k - total for k in 1..3}) during main "Pick.": total += n\n'
        'ending done "Done.": me wins when over\n'
    )
    state = rulekit.load(tmp_path / "odd.rk", engine="interpreter").start(seed=0)
    assert state.why_not("pick 2").message == "2 is not a choice here. It must be 1, 3 or 5."


def test_a_refusal_in_japanese():
    with speaking("ja"):
        state = rulekit.load("kaisen", engine="interpreter").start(seed=0)
        assert state.why_not("攻撃 A1").message == "今は「攻撃」を行えません。選べるのは配置です。"
