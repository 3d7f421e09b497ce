"""What the forms of language 2 promise, beyond what a scenario can say."""

import random
from collections import Counter
from itertools import combinations, product
from pathlib import Path

import pytest

import rulekit
from rulekit.language import show
from rulekit.play.records import Record
from rulekit.present.rulebook import rulebook_markdown
from rulekit.program.subsets import NO_SUCH_SET, Subsets
from rulekit.program.types import Scalar

FAIR = Path(__file__).parent / "games" / "fair.rk"
DEAL = ["penny", "penny", "crown", "echo", "echo", "thief"]


@pytest.fixture(scope="module")
def fair():
    return rulekit.load(FAIR, engine="interpreter")


@pytest.fixture
def load(tmp_path):
    def load(text, *, amends=None, engine="interpreter"):
        header = 'rule t amends fair "T."' if amends else 'game t "T."'
        (path := tmp_path / "t.rk").write_text(f"{header} language 2\n{text}")
        return rulekit.load(amends or path, [path] if amends else [], engine=engine)

    return load


def heard(state, seat):
    entry = state.view(seat).log[-1]
    return [str(entry.move), *map(str, entry.reports)]


def test_nobody_sees_a_choice_until_all_are_in(fair):
    states = [fair.start(0, DEAL) for _ in range(3)]
    for n, state in enumerate(states):
        state.play(f"bid {n}")
    assert states[0].view(1) == states[1].view(1) == states[2].view(1)
    assert len({state.key for state in states}) == 3
    assert heard(states[2], 0) == ["bid 2"] and heard(states[2], 1) == ["bid ?"]
    states[2].play("bid 1")
    assert heard(states[2], 0) == ["bid ?", "reveal bid 0 2", "reveal bid 1 1"]


def test_a_secret_on_a_choice_outlasts_the_reveal(load):
    more = 'action fold during main.bid "Fold."\nsecret sealed "S.": bid.n seen by me'
    state = load(more, amends=FAIR).start(0, DEAL)
    state.play("bid 2")
    assert heard(state, 1) == ["?"]
    state.play("fold")
    assert heard(state, 1) == ["fold", "reveal bid 0", "reveal fold 1"]
    assert heard(state, 0) == ["?", "reveal bid 0 2", "reveal fold 1"]


def test_a_view_explains_an_ensure_and_counts_repeats(fair):
    state = fair.start(0, DEAL)
    state.edit("put deck & penny in me.bank")
    for move in ("bid 0", "bid 0"):
        state.play(move)
    view = state.view(0)
    assert view.why_not("save penny penny").clause == "save.modest" and view.why_not("save {crown}") is None
    assert view.evaluate("repeats(seat.bank)").raw == state.evaluate("repeats(seat.bank)").raw == 2
    assert "save.modest" in [line.text for line in state.outcomes("save {}")[0].state.last.trace()]


def test_a_record_with_sets_and_sealed_moves_replays(fair):
    state = fair.start(3)
    while not state.is_over:
        state.play(state.random_move(state.last.number))
    text = Record.of(state).to_toml()
    assert "save {" in text and Record.parse(text).replay(fair).key == state.key


@pytest.mark.parametrize("seed", range(5))
def test_sets_are_numbered_with_no_gaps(seed):
    rng = random.Random(seed)
    copies = [rng.randint(0, 3) for _ in range(5)]
    sets = Subsets.fitting(Scalar("int", 0, 9), 2, copies, most := rng.randint(0, 7), 52)
    every = [counts for counts in product(*(range(n + 1) for n in copies)) if sum(counts) <= most]
    members = [[kind for kind, n in enumerate(counts, 2) for _ in range(n)] for counts in every]
    assert sorted(map(sets.number, members)) == list(sets.values)
    assert all(sets.members(sets.number(some)) == some for some in members)
    assert sets.number([2] * (copies[0] + 1)) == NO_SUCH_SET


HAND = """seats 1
type rank: {{r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, r13}}
table suit:
  | name | count = {copies} |
{suits}
piece card: rank of suit
zone deck: card = card
zone hand: card
step main:
  put top(deck, {size}) in hand
  ask play(some in subsets(hand)) "Play any cards.": put some in deck
ending done "Done.": me wins when over
"""


def hand(size, suits, copies):
    return HAND.format(size=size, copies=copies, suits="\n".join(f"  | s{n} | |" for n in range(suits)))


@pytest.mark.parametrize(("suits", "copies"), [(4, 1), (5, 1), (4, 2), (1, 8)])
def test_a_hand_of_14_can_play_any_subset(load, suits, copies):
    state = load(hand(14, suits, copies), engine="native").start(1)
    cards = [card.text for card in state.evaluate("hand").members]
    every = {some for size in range(15) for some in combinations(cards, size)}
    codes = state.game.machine.legal_codes(state.words)
    assert len(set(codes)) == len(codes) == len(every)
    for some in [tuple(cards), *random.Random(0).sample(sorted(every), 20)]:
        (code,) = state.game.notation.codes(f"play {{{','.join(some)}}}")
        (after := state.copy()).play(state.game.notation.move(code))
        assert code in codes
        assert Counter(card.text for card in after.evaluate("hand").members) == Counter(cards) - Counter(some)


def test_a_set_that_is_too_large_to_number_is_a_rule_error(load):
    with pytest.raises(rulekit.RuleError, match="could have 14 members here, and a move has room for 12"):
        load(hand(14, 8, 1)).start(1).legal_moves()


@pytest.mark.parametrize("engine", ["interpreter", "native"])
@pytest.mark.parametrize("call", ["do down(n)", "left = low(n)"])
def test_going_past_a_depth_is_a_rule_error(load, engine, call):
    text = f"""seats 1
var left: int = 0
def low(n: int) depth 3: 0 if n == 1 else low(n - 1)
step down(n: int) depth 3:
  if n > 1: do down(n - 1)
step main:
  repeat:
    ask go(n in 1..4) "Go.": {call}
"""
    state = load(text, engine=engine).start(0)
    state.play("go 3")
    with pytest.raises(rulekit.RuleError, match="more than 3 deep"):
        state.play("go 4")


def test_repeats_counts_past_the_length_of_its_memory(load):
    text = 'seats 1\nvar x: 0..999 = 0\nstep main:\n  repeat:\n    ask go "Go.": x = (x + 1) % 1000\n'
    state = load(text + 'ending e "E.": me wins when repeats(x) == 4', engine="native").start(0)
    while not state.is_over:
        state.play("go")
    assert state.last.number == 3000


def test_the_printed_rules_are_the_same_game(fair, tmp_path):
    (path := tmp_path / "again.rk").write_text(show(fair.rules))
    assert rulekit.load(path, engine="interpreter").fingerprint == fair.fingerprint


def test_the_rulebook_teaches_each_form(fair):
    book = " ".join(rulebook_markdown(fair).split())
    assert "| echo | 2 | 0 | Play a card twice. |" in book and "in secret" in book
    assert "0 to 3 of the cards in your hand other than echo and thief." in book
    assert "You may bank five cards in all." in book
    assert "**Hand:** Each player sees only their own." in book and "miser" not in book


def test_the_solver_mixes_a_simultaneous_choice(load):
    text = """seats 2
var seat.coin = false
step main:
  for me in seat together:
    ask show(heads in bool) "Show a side.": me.coin = heads
ending matched "A match wins for seat 0.": (0 if me.coin == next(me).coin else 1) wins when over
"""
    game = load(text)
    solution = rulekit.solve(game)
    assert solution.values == pytest.approx((0, 0), abs=0.01)
    assert list(solution.odds(game.start(0).view(0)).values()) == pytest.approx([0.5, 0.5], abs=0.01)
