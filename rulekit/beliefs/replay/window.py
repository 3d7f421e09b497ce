"""Replaying only the recent past, so that a decision does not cost time in proportion to the length of the game.

Once nothing before some step seems to matter, the filter moves its *base* there: all worlds share the first world's
history up to it, and start from the state that this gives. The signs below need not be proof. Every world still fits
the whole log, and if a later step cannot be fitted from the base, the window is widened again.
"""

from typing import Final

from rulekit.beliefs.log import observation_at
from rulekit.beliefs.replay.playing import replay
from rulekit.beliefs.replay.structs import MOVE, Choice, Filter, World, first_choice, forget_replay, state_before
from rulekit.kernels.bitsets import are_equal
from rulekit.kernels.engine import run
from rulekit.kernels.intrinsics import copy, wrapping_add
from rulekit.kernels.jit import compiled
from rulekit.kernels.memory import Words
from rulekit.kernels.rules import SET
from rulekit.program import abi
from rulekit.program.abi import Entry

_NARROWEST: Final = 4  # steps by which a window is widened


@compiled
def _poison(sampler: Filter, state: Words) -> None:
    """Give every word of every secret var another value in its range."""
    rules = sampler.engine.rules
    for n in range(rules.shared_words):
        slot = rules.slots[n]
        if slot.hidden_flag:
            if slot.kind == SET:
                state[n] ^= 1
            else:
                state[n] = slot.high if state[n] == slot.low else slot.low


@compiled
def _changes_a_secret(sampler: Filter, before: Words, after: Words) -> bool:
    rules = sampler.engine.rules
    for n in range(rules.shared_words):  # noqa: SIM110, as kernels have no generators
        if rules.slots[n].hidden_flag and after[n] != before[n]:
            return True
    return False


@compiled
def overwrites_secrets(sampler: Filter, world: World, before: Words, step: int) -> bool:
    """Whether the step that a world has just taken set all secret vars afresh, as when the dice are rolled again.

    The step is played again from a state whose secrets are all different. A var that it kept, or merely added to, is
    then still out by just as much.
    """
    engine = sampler.engine
    rules = engine.rules
    work = engine.work
    poisoned = sampler.draft.state
    result = sampler.nearest.state
    if not _changes_a_secret(sampler, before, world.state):
        return False
    copy(poisoned, before, rules.state_words)
    _poison(sampler, poisoned)
    copy(result, poisoned, rules.state_words)
    code = sampler.log.steps[step].code
    work[abi.TAPE_AT] = work[abi.TAPE_END] = work[abi.RECORDING] = 0
    for n in range(first_choice(world, step), world.count):
        if world.choices[n].kind == MOVE:
            code = world.choices[n].value
        elif work[abi.TAPE_END] < abi.TAPE_WORDS:
            work[abi.TAPE + work[abi.TAPE_END]] = world.choices[n].value
            work[abi.TAPE_END] += 1
    if run(engine, Entry.APPLY, result, code, 0) == abi.FAILED:
        return False
    for n in range(rules.shared_words):
        is_poisoned = poisoned[n] != before[n]
        if is_poisoned and wrapping_add(result[n], before[n]) == wrapping_add(world.state[n], poisoned[n]):
            return False
    return True


@compiled
def _is_drawn_again(world: World, index: int) -> bool:
    draw = world.choices[index]
    for n in range(index + 1, world.count):
        if world.choices[n].value == draw.value and world.choices[n].kind == draw.kind:
            return True
    return False


@compiled
def _hiding_place(sampler: Filter, draw: Choice) -> int:
    """The zone in which the first world now has the piece of a draw, if the seat cannot see into it. Otherwise 0."""
    rules = sampler.engine.rules
    if not draw.zone:
        return 0
    zone = sampler.worlds.state[rules.outcomes[draw.kind].homes + draw.value]
    flag = rules.slots[zone].hidden_flag
    return zone if flag and observation_at(sampler.log, sampler.log.steps[sampler.steps - 1])[flag] else 0


@compiled
def _step_to_keep(sampler: Filter, index: int) -> int:
    """The step of a draw, or that of the zone's last draws before it, if a piece of those went on unseen.

    When a hand is shuffled back unseen, what it held decides what was left in the deck to draw the next one from.
    """
    choices = sampler.worlds.choices
    draw = choices[index]
    previous = -1
    for n in range(index - 1, -1, -1):
        if choices[n].zone == draw.zone and choices[n].step != draw.step:
            if choices[n].step < previous:
                break
            previous = choices[n].step
            if _hiding_place(sampler, choices[n]):
                return previous
    return draw.step


@compiled
def _first_open_draw(sampler: Filter) -> int:
    """The step of the first hidden move, or of the first draw whose piece still lies unseen where it was put."""
    world = sampler.worlds
    first = sampler.steps
    for n in range(world.count):
        choice = world.choices[n]
        if choice.kind == MOVE:
            first = min(first, choice.step)
        elif choice.zone and _hiding_place(sampler, choice) == choice.zone and not _is_drawn_again(world, n):
            first = min(first, _step_to_keep(sampler, n))
    return first


@compiled
def _worlds_agree(sampler: Filter) -> bool:
    for n in range(1, sampler.alive):
        if not are_equal(sampler.worlds[n].state, sampler.worlds.state, sampler.engine.rules.state_words):
            return False
    return True


@compiled
def next_base(sampler: Filter) -> int:
    """The latest step before which nothing seems to matter."""
    rules = sampler.engine.rules
    if rules.has_secret_vars:
        return sampler.overwritten
    if rules.has_secret_zones:
        return max(sampler.horizon, _first_open_draw(sampler))
    is_open = not rules.hides_moves and sampler.alive == sampler.size and _worlds_agree(sampler)
    return sampler.steps if is_open else sampler.base


@compiled
def _set_base(sampler: Filter, base: int) -> None:
    sampler.base = base
    sampler.checkpoints[base].choices = sampler.checkpoints[base].cost = 0
    forget_replay(sampler)


@compiled
def move_base(sampler: Filter, base: int) -> bool:
    """Put away the first world's choices before a step. The other worlds are then of no use. False if it cannot."""
    world = sampler.worlds
    past = sampler.past
    settled = first_choice(world, base)
    forget_replay(sampler)
    if past.count + settled > sampler.most_past_choices or replay(sampler, world, base, 0, False):
        return False
    copy(past.choices[past.count], world.choices, settled)
    past.count += settled
    world.count -= settled
    copy(world.choices, world.choices[settled], world.count)
    _set_base(sampler, base)
    return True


@compiled
def rewind(sampler: Filter, world: World) -> None:
    """Take a world back to the base."""
    copy(world.state, state_before(sampler, sampler.base), sampler.engine.rules.state_words)
    world.count = world.cost = 0
    world.steps = sampler.base


@compiled
def widen(sampler: Filter) -> bool:
    """Double the window, and give the first world its choices there. False if it cannot."""
    world = sampler.worlds
    past = sampler.past
    base = max(0, sampler.base - max(_NARROWEST, sampler.steps - sampler.base))
    first = first_choice(past, base)
    restored = past.count - first
    if not sampler.base or world.count + restored > sampler.most_choices:
        return False
    copy(world.choices[restored], world.choices, world.count)
    copy(world.choices, past.choices[first], restored)
    world.count += restored
    past.count = first
    _set_base(sampler, base)
    return True
