"""What goes wrong in play is an error with a line, the same on both engines, and the state is not harmed."""

import pytest

import rulekit

FRAME = """
seats 2
board square(3, 3)
type metal: {{copper}}
piece coin: metal
zone purse: coin
var n: 0..9 = 0
var big: int = 2147483647
var spot: cell? = none
var tags: set of 1..3 = {{}}
step main:
  repeat: ask
action go during main "Go.":
  {}
ending never "No end.": nobody wins when n == 9
action touch during main "Keep every var in the state.":
  n = 0
  big = 0
  spot = A1
  tags = {{}}
report noise(k: int) "Noise."
"""


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("n = 1 / n", "Division by zero: `n` is 0"),
        ("n = 1 % n", "Division by zero"),
        ("n -= 1", "-1 cannot be `n`, which is declared as `0..9`"),
        ("big += 1", "overflows: 2147483648"),
        ("big = sum(big for c in cell)", "overflows"),
        ("big = -(-big - 1)", "overflows"),
        ("n = spot.row", "`spot` is none here"),
        ("if spot < B1: n = 1", "`spot` is none here"),
        ("n = first(tags)", "none cannot be `n`"),
        ("tags += n", "0 cannot be a member of `tags`"),
        ("n = random(tags)", "nothing to choose from"),
        ("n = weighted(n for k in 1..3)", "every weight is 0"),
        ("n = weighted(n - k for k in 1..3)", "cannot be negative"),
        ("put top(purse) in purse", "`purse` is empty"),
        ("n = size(reach(A1, 3, cell, n - 1 for c in cell))", "cannot be negative"),
        ("repeat while n < 5: n = (n + 1) % 3", "does not reach a decision"),
        ("big = size(k for k in 1..big)", "does not reach a decision"),
        ("for k in 1..big: report noise(k)", "more than the limit"),
    ],
)
def test_a_fault_names_its_cause_and_line(game_of, statement, message):
    state = game_of(FRAME.format(statement)).start(seed=0)
    before = state.words
    with pytest.raises(rulekit.RuleError) as raised:
        state.play("go")
    (diagnostic,) = raised.value.diagnostics
    assert message in diagnostic.message and diagnostic.span.line == 14
    assert state.words == before and state.play("touch") == []


def test_a_long_loop_that_ends_is_no_error(game_of):
    state = game_of(FRAME.format("repeat while big > 2147483647 - 20000: big -= 1")).start(seed=0)
    state.play("go")
    assert state.evaluate("big").python == 2147483647 - 20000


@pytest.mark.parametrize("engine", ["native"])
def test_a_counter_that_never_stops_runs_out_of_fuel(game_of):
    state = game_of(FRAME.format("repeat while n == 0: big -= 1")).start(seed=0)
    with pytest.raises(rulekit.RuleError, match="100,000,000 rounds"):
        state.play("go")


DECISION = """
seats 2
board square(2, 2)
table class:
  | name | count |
  | pawn | 2     |
piece man: {piece}
var man.at: cell? = A1 if it == first(man) else B1
zone bag: man = man
secret dark "The bag is dark.": bag seen by {seen}
step main:
  repeat: ask
action go({arguments}) during main "Go.":
  for x in man: x.at = none
ending never "No end.": nobody wins when false
"""


@pytest.mark.parametrize(
    ("piece", "seen", "arguments", "message"),
    [
        ("class", "seat", "m in man - bag", "Seat 0 has no legal move in `main`"),
        ("class", "seat", "k in 1..70000", "more than the limit of 65,536 legal moves"),
        ("class", "seat", "m in man", "differ in a var or a zone"),
        ("numbered class per seat", "seat", "m in man", "both print as `go pawn1`"),
        ("numbered class", "nobody", "m in bag", "would name a secret"),
    ],
)
def test_a_decision_that_cannot_be_offered(game_of, piece, seen, arguments, message):
    state = game_of(DECISION.format(piece=piece, seen=seen, arguments=arguments)).start(seed=0)
    with pytest.raises(rulekit.RuleError, match=message):
        state.legal_moves()


def test_main_must_not_run_out(game_of):
    game = game_of('\nseats 1\nstep main: ask\naction go during main "Go."\nending e "No.": me wins when false\n')
    with pytest.raises(rulekit.RuleError, match="no ending holds"):
        game.start().play("go")


TAIL = '\nseats 1\nvar n: int = 0\nstep main: ask\nending e "The end.": me wins when n == 1\n'


@pytest.mark.parametrize("engine", ["native"])
def test_steps_that_double_at_each_level_are_too_big(game_of):
    steps = "".join(f"step s{k}:\n  do s{k + 1}\n  do s{k + 1}\n" for k in range(40))
    with pytest.raises(rulekit.LoadError, match="200,000"):
        game_of(f'{TAIL}{steps}step s40: n += 1\naction go during main "Go.": do s0\n')


@pytest.mark.parametrize("engine", ["native"])
def test_defs_that_double_at_each_level_run_out_of_fuel(game_of):
    defs = "".join(f"def d{k}(x: int): max(d{k + 1}((x + n) % 99), d{k + 1}(x / 2))\n" for k in range(60))
    state = game_of(f'{TAIL}{defs}def d60(x: int): x\naction go during main "Go.": n = d0(n)\n').start()
    with pytest.raises(rulekit.RuleError, match="limit"):
        state.play("go")


def test_a_chain_of_defs_has_a_limit(game_of):
    defs = "".join(f"def d{k}: d{k + 1} + 1\n" for k in range(150))
    with pytest.raises(rulekit.LoadError, match="100 levels"):
        game_of(f'{TAIL}{defs}def d150: 1\naction go during main "Go.": n = d0\n')


def test_a_fault_in_a_def_shows_the_step_that_used_it(game_of):
    clauses = 'def share: 6 / n\naction go during main "Go.":\n  step deal: n = share\n'
    with pytest.raises(rulekit.RuleError) as raised:
        game_of(TAIL + clauses).start().play("go")
    assert [label for label, _ in raised.value.diagnostics[0].related] == ["while `go.deal` ran", "while `go` ran"]
