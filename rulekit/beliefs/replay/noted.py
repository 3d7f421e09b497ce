"""How far a replayed step is from a player's note of it. The costs and the hints are as in `mismatch`."""

from rulekit.beliefs.log import LogStep, observation_at
from rulekit.beliefs.notes import Note, Place, Sight
from rulekit.beliefs.replay.mismatch import WRONG, unordered_events_cost
from rulekit.beliefs.replay.structs import FREE, Checkpoint, Filter, one_in
from rulekit.kernels.engine import run
from rulekit.kernels.jit import compiled
from rulekit.kernels.memory import Words
from rulekit.kernels.rules import EVENT_AUDIENCE, EVENT_INDEX
from rulekit.program import abi
from rulekit.program.abi import Entry


@compiled
def _as_written(sampler: Filter, note: Note, heard_words: int) -> None:
    """Make the events that were heard say no more than their words would."""
    at = 0
    while at < heard_words:
        event = sampler.heard + at
        index = event[EVENT_INDEX]
        at += sampler.engine.rules.events[index].words
        event[EVENT_AUDIENCE] = note.audible[index]
        for n in range(note.alias_count):
            alias = note.aliases[n]
            if alias.event == index and 0 <= event[alias.position] < alias.count:
                event[alias.position] = alias.values[event[alias.position]]


@compiled
def _is_shown(place: Place, observation: Words, instance: int) -> bool:
    return not place.hidden_flag or not observation[place.hidden_flag + instance]


@compiled
def _name_in_view(sight: Sight, observation: Words, member: int) -> int:
    """FREE unless the observation shows this member in one of the sight's places."""
    is_inside = False
    for n in range(sight.place_count):
        is_inside |= observation[sight.places[n].offset + member // 64] >> (member % 64) & 1 == 1
    if is_inside == sight.is_outside:
        return FREE
    if not sight.kinds.offset:
        return sight.names[member]
    return observation[sight.kinds.offset + member] if _is_shown(sight.kinds, observation, member) else FREE


@compiled
def _members_cost(sampler: Filter, step: int, sight: Sight, observation: Words) -> int:
    hint = sampler.checkpoints[step]
    before = observation_at(sampler.log, sampler.log.steps[max(step - 1, 0)])
    for n in range(sight.wanted_count):
        sight.balance[sight.wanted[n]] += 1
    spare = FREE
    spares = 0
    shown = 0
    for member in range(sight.size):
        name = _name_in_view(sight, observation, member)
        if name == FREE:
            continue
        shown += 1
        if sight.balance[name]:
            sight.balance[name] -= 1
        elif sight.kinds.offset or name != _name_in_view(sight, before, member):  # what was there before is right
            spares += 1
            spare = name if one_in(sampler, spares) else spare
    missing = 0
    for n in range(sight.wanted_count):
        name = sight.wanted[n]
        if sight.balance[name]:
            sight.balance[name] -= 1
            missing += 1
            if one_in(sampler, missing):
                hint.actual = spare
                hint.expected = name
    if sight.is_whole:
        missing += max(0, shown - sight.wanted_count)
    if sight.heights and shown == sight.wanted_count:
        return WRONG * missing + _order_cost(sampler, hint, sight, observation, missing == 0)
    return WRONG * missing


@compiled
def _order_cost(sampler: Filter, hint: Checkpoint, sight: Sight, observation: Words, gives_hint: bool) -> int:
    heights = observation + sight.heights
    misplaced = 0
    for member in range(sight.size):
        name = _name_in_view(sight, observation, member)
        if name == FREE:
            continue
        depth = 0
        for other in range(sight.size):
            depth += heights[other] > heights[member] and _name_in_view(sight, observation, other) != FREE
        if name != sight.wanted[depth]:
            misplaced += 1
            if gives_hint and one_in(sampler, misplaced):
                hint.actual = name
                hint.expected = sight.wanted[depth]
    return WRONG * misplaced


@compiled
def _value_cost(hint: Checkpoint, sight: Sight, observation: Words) -> int:
    if not _is_shown(sight.places, observation, 0):
        return WRONG
    if observation[sight.places.offset] == sight.wanted[0]:
        return 0
    hint.actual = observation[sight.places.offset]
    hint.expected = sight.wanted[0]
    return WRONG


@compiled
def note_cost(sampler: Filter, step: int, logged: LogStep, state: Words) -> int:
    engine = sampler.engine
    note = logged.note
    hint = sampler.checkpoints[step]
    heard_words = run(engine, Entry.HEARD, state, sampler.log.seat, 0)
    _as_written(sampler, note, heard_words)
    cost = unordered_events_cost(sampler, logged, hint, heard_words)
    if note.is_contrary:
        cost = 0 if cost else WRONG
    if not note.sight_count:
        return cost
    run(engine, Entry.OBSERVE, state, sampler.log.seat, 0)
    observation = engine.work + abi.OBSERVATION
    for n in range(note.sight_count):
        sight = note.sights[n]
        if sight.is_set:
            cost += _members_cost(sampler, step, sight, observation)
        else:
            cost += _value_cost(hint, sight, observation)
    return cost
