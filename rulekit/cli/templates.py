"""The files that `rulekit new` writes. Each loads, plays and passes its scenario as it stands."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

from rulekit.cli.copying import copy_of, map_of
from rulekit.errors import fault
from rulekit.files import write_atomically
from rulekit.language import syntax as s
from rulekit.language.syntax.phrases import quoted
from rulekit.play import Game, Move, State, load
from rulekit.program.model import Ask
from rulekit.source import is_identifier

_GAME = """game NAME "Take turns to claim a cell. The seat with the most neighbouring pairs wins." language 2

# A param can be set from outside: rulekit simulate ./NAME.rk:width=5
param width "Columns and rows of the board.": 2..12 = 4

seats 2
board square(width, width)

# Vars are the whole position. `seat.` gives each seat its own.
var seat.stones "The cells that you have claimed.": set of cell = {}

def empty: cell - union(p.stones for p in seat)
def seat.pairs "Pairs of your stones that share a side.":
  sum(size(it.stones & shift(it.stones, d)) for d in {east, south})

# Play runs `main`. Each `ask` waits for `me` to choose one of the actions for that step.
step main:
  repeat:
    for me in seat: do turn

step turn: ask

# Name each condition and step, and a house rule can remove, replace or wrap it.
action claim(c in cell) during turn "Put a stone on a cell.":
  require vacant "The cell must be empty.": c in empty
  step place: me.stones += c

ending full "When the board is full, the most pairs win.":
  only(best(p.pairs for p in seat)) wins when no(empty)

metric seat.final_pairs "Pairs at the end.": it.pairs
look discs(p in seat, c in p.stones): at = c, owner = p

scenario neighbours "Two stones side by side make a pair.":
  play "claim A1", "claim C3", "claim B1"
  expect refused("claim A1", claim.vacant)
  expect me == 1 and next(me).pairs == 1
"""

_RULE = """rule {name} amends {game} "A long game is cut short." language 2

# This rule works as it stands. Make it your own: `rulekit show {game}` prints all that it can amend.
#   Add a condition     require {action}.NAME "Why not.": CONDITION
#   Add an effect       step {action}.NAME: STATEMENT
#   Change something    replace def NAME: old + 1
#   Take it away        remove {removable}

param {stem}_limit "How many `{action}` moves end the game.": 1..9999 = {limit}
var {stem}_count{across}: int = 0

step {action}.{stem}_tally first: {stem}_count += 1
ending {stem}_cut{across} "After {{{stem}_limit}} `{action}` moves the game is a draw.":
  nobody wins when {stem}_count >= {stem}_limit

scenario counted "Each `{action}` is counted.":
{plays}
  expect {stem}_count == {count}
"""
_SAMPLE_MOVES = 120


def write_template(
    given: Path, amends: str | None, original: str | None = None, map_for: str | None = None
) -> list[str]:
    """Write a new rule file and any that it reads. Give their paths as a variant would, the rule file's first."""
    stem = given.name.removesuffix(".rk")
    name = "-".join(re.findall(r"\w[\w・]*", unicodedata.normalize("NFKC", stem)))
    if not name or not is_identifier(f"_{name}".replace("-", "_")):
        raise fault(f"`{given}` makes no name for a file.", hint="Use letters, digits and hyphens, as in my-rule.")
    path = given.with_name(f"{stem}.rk")
    files: dict[Path, str | bytes]
    if sum(map(bool, (amends, original, map_for))) > 1:
        raise fault("`--amends` starts a house rule, `--from` a game and `--map` a map. Give just one of them.")
    elif map_for:
        files = {path: map_of(map_for, name)}
    elif amends:
        files = {path: _house_rule(name, load(amends, engine="interpreter"))}
    elif original:
        files = copy_of(original, name, path)
    else:
        files = {path: _GAME.replace("NAME", name)}
    for file in files:
        if file.exists() or file.is_symlink():
            raise fault(f"`{file}` is there already, and is left as it is.", hint="Choose another name.")
    for file, contents in files.items():
        write_atomically(file, contents)
    return [str(file) if file.is_absolute() or file.parts[0] == ".." else f"./{file}" for file in files]


def _opening(state: State, count: int) -> list[Move]:
    """At least so many moves. Those that are chosen `together` take effect only with the last, which is revealed."""
    steps = state.history[1:]
    ask = State(state.history[count - 1]).asking
    while isinstance(ask, Ask) and ask.together and count < len(steps):
        if any(report.event.is_move for report in steps[count - 1].reports):
            break
        count += 1
    return [step.move for step in steps[:count] if step.move]


def _house_rule(name: str, game: Game) -> str:
    """A rule about the commonest move of a sample game, with the moves up to its first as the scenario."""
    if game.variant.rules or game.variant.params:
        raise fault(
            f"`--amends` takes just a game, not `{game.name}`.", hint="To build on a house rule, add a `use` line."
        )
    if any(file.name == name for file in game.rules.files):
        raise fault(f"`{name}` is the name of a file of `{game.name}` itself.", hint="Choose another name.")
    state = game.start(seed=0)
    moves = list[Move]()
    while not state.is_over and len(moves) < _SAMPLE_MOVES:
        moves.append(state.random_move(len(moves)))
        state.play(moves[-1])
    if not moves:
        raise fault(f"`{game.name}` ends before its first move, so there is nothing to amend yet.")
    action, count = Counter(move.action for move in moves).most_common(1)[0]
    played = _opening(state, [move.action for move in moves].index(action) + 1)
    opening = [quoted(str(move)) for move in played]
    nodes = [node for clause in game.rules.clauses for node in s.walk(clause)]
    rounds = [node.path for node in nodes if isinstance(node, s.Step) and node.afresh]
    members = [
        node.path for node in nodes if isinstance(node, s.Require | s.Step) and node.path.startswith(f"{action}.")
    ]
    stem = name.replace("-", "_")
    return _RULE.format(
        name=name,
        game=game.rules.game.name,
        stem=stem if is_identifier(stem) else f"rule_{stem}",
        action=action,
        count=sum(move.action == action for move in played),
        limit=max(2, count // 2),
        across=f" across {rounds[0]}" if rounds else "",
        removable=members[0] if members else action,
        plays="\n".join(f"  play {', '.join(opening[at : at + 4])}" for at in range(0, len(opening), 4)),
    )
