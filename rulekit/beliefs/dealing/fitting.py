"""Taking the witness through a step of the log, with its cards moved so that it shows what the seat saw."""

from typing import Final

from rulekit.beliefs.belief import random_below, random_word
from rulekit.beliefs.dealing.looks import Draw, lie_together, rename_draws, swap_places
from rulekit.beliefs.dealing.plan import Zone
from rulekit.beliefs.dealing.shuffling import shuffle_witness
from rulekit.beliefs.dealing.slots import NO_CARD, Dealer, allowed_in, give, next_unknown
from rulekit.beliefs.log import ALL_SEEN, LogStep, events_at, is_seen, observation_at
from rulekit.kernels.bitsets import are_equal, has, next_member, size_of
from rulekit.kernels.engine import run
from rulekit.kernels.intrinsics import clear, copy, lowest_bit, without_lowest_bit
from rulekit.kernels.jit import compiled
from rulekit.kernels.memory import Words
from rulekit.kernels.rules import CHANCE_OUTCOME, CHANCE_TOTAL, EVENT_INDEX, NOT_CHANCE
from rulekit.program import abi
from rulekit.program.abi import Entry

MOST_DRAWS: Final = 4096  # in one step

_ATTEMPTS: Final = 400
_CORRECTIONS: Final = 4  # in a row, before an attempt starts afresh


@compiled
def is_hidden(dealer: Dealer, zone: Zone, observation: Words) -> bool:
    return zone.hidden_flag != 0 and observation[zone.hidden_flag] != 0


@compiled
def code_choosing(dealer: Dealer, card: int) -> int:
    """The step's move, with a card for its hidden argument if it has one."""
    for n in range(dealer.step_plan.argument_count):
        argument = dealer.step_plan.arguments[n].argument
        if not is_seen(argument, dealer.step):
            return dealer.step.code | (dealer.plan.kinds[card] - argument.low) << argument.shift
    return dealer.step.code


@compiled
def play_with(dealer: Dealer, state: Words, code: int, draws: Draw, draw_count: int) -> bool:
    """Play a move or the set-up with some outcomes, as far as they are possible. False if it cannot be played."""
    engine = dealer.belief.engine
    work = engine.work
    if code != abi.SET_UP and run(engine, Entry.LEGAL, state, code, 0) < 0:
        return False
    for n in range(draw_count):
        work[abi.TAPE + n] = draws[n].outcome
    work[abi.TAPE_AT] = work[abi.TAPE_STRICT] = work[abi.CHANCE_COUNT] = 0
    work[abi.TAPE_END] = draw_count
    work[abi.CHANCE_KEY] = random_word(dealer.belief)
    work[abi.RECORDING] = 1
    run(engine, Entry.APPLY if code != abi.SET_UP else Entry.START, state, code, 0)
    return work[abi.ERROR] == 0


@compiled
def play(dealer: Dealer, state: Words, code: int) -> bool:
    """The step in hand."""
    return play_with(dealer, state, code if dealer.steps else abi.SET_UP, dealer.draws, dealer.draw_count)


@compiled
def sounds_like(dealer: Dealer, step: LogStep, state: Words) -> bool:
    """Whether the step that was just played gave the events that the seat heard."""
    engine = dealer.belief.engine
    log = dealer.belief.log
    heard_words = run(engine, Entry.HEARD, state, log.seat, 0) if engine.work[abi.EVENT_END] else 0
    logged = events_at(log, step)
    return heard_words == step.heard_words and are_equal(engine.work + abi.HEARD, logged, heard_words)


@compiled
def shows(dealer: Dealer, step: LogStep, state: Words) -> bool:
    """Whether a state gives the observation that the seat had after a step."""
    engine = dealer.belief.engine
    log = dealer.belief.log
    logged = observation_at(log, step)
    for n in range(dealer.plan.open_word_count):  # far quicker than an observation
        if state[dealer.plan.open_words[n]] != logged[dealer.plan.open_words[n]]:
            return False
    run(engine, Entry.OBSERVE, state, log.seat, 0)
    return engine.work[abi.ERROR] == 0 and are_equal(engine.work + abi.OBSERVATION, logged, log.observation_words)


@compiled
def fits_log(dealer: Dealer, state: Words) -> bool:
    return sounds_like(dealer, dealer.step, state) and shows(dealer, dealer.step, state)


@compiled
def _note_draws(dealer: Dealer) -> bool:
    """Keep the outcomes of the step that was just played. False if they are too many."""
    engine = dealer.belief.engine
    dealer.draw_count = at = 0
    while at < engine.work[abi.EVENT_END]:
        words = engine.work + (abi.EVENTS + at)
        event = engine.rules.events[words[EVENT_INDEX]]
        at += event.words
        if event.chance == NOT_CHANCE:
            continue
        if dealer.draw_count == MOST_DRAWS:
            return False
        draw = dealer.draws[dealer.draw_count]
        draw.event = words[EVENT_INDEX]
        draw.outcome = words[CHANCE_OUTCOME]
        draw.total = words[CHANCE_TOTAL]
        dealer.draw_count += 1
    return True


@compiled
def rename_in_step(dealer: Dealer, a: int, b: int) -> None:
    """Have two cards change places in the step's draws and in its hidden argument."""
    rename_draws(dealer.plan, dealer.draws, dealer.draw_count, a, b)
    if dealer.chosen == a or dealer.chosen == b:
        dealer.chosen = a + b - dealer.chosen
        dealer.code = code_choosing(dealer, dealer.chosen)


@compiled
def _could_be_another(dealer: Dealer, card: int) -> bool:
    if has(dealer.unknown, card) or card == dealer.chosen:
        return True
    for n in range(dealer.draw_count):  # noqa: SIM110, as kernels have no generators
        if dealer.draws[n].outcome == card:
            return True
    return False


@compiled
def _missing_copy(dealer: Dealer, zone: Zone, slot: int) -> int:
    """A card that a slot allows, of any kind that `dealer.after` lacks in a zone. Each is as likely."""
    found = NO_CARD
    count = 0
    card = next_unknown(dealer, allowed_in(dealer, slot), -1)
    while card != NO_CARD:
        if dealer.balance[dealer.plan.groups[card]] < 0 and not has(dealer.after + zone.offset, card):
            count += 1
            found = found if random_below(dealer.belief, count) else card
        card = next_unknown(dealer, allowed_in(dealer, slot), card)
    return found


@compiled
def _is_within_reach(dealer: Dealer, card: int, other: int) -> bool:
    """Whether a card may take another's place: that slot allows it, the step has moved it, or the two lay together."""
    plan = dealer.plan
    if has(dealer.unknown, card) and has(dealer.unknown, other) and has(allowed_in(dealer, other), card):
        return True
    has_moved = dealer.after[plan.homes + card] != dealer.witness[plan.homes + card]
    return has_moved or lie_together(plan, dealer.witness, card, other)


@compiled
def _missing_card(dealer: Dealer, zone: Zone, logged: Words, surplus: int) -> int:
    """A card that the log shows in a zone, and that `dealer.after` lacks there. Of copies, any one."""
    plan = dealer.plan
    wanted = next_member(logged, plan.set_words, -1)
    while wanted != NO_CARD and dealer.balance[plan.groups[wanted]] >= 0:
        wanted = next_member(logged, plan.set_words, wanted)
    if wanted == NO_CARD or not plan.has_copies:
        return wanted
    best = NO_CARD
    best_rank = -1
    for card in range(plan.cards):
        if plan.groups[card] == plan.groups[wanted] and not has(dealer.after + zone.offset, card):
            rank = random_below(dealer.belief, 1024) + (1024 if _is_within_reach(dealer, card, surplus) else 0)
            if rank > best_rank:
                best = card
                best_rank = rank
    return best


@compiled
def _tally(dealer: Dealer, members: Words, others: Words, sign: int) -> None:
    for n in range(dealer.plan.set_words):
        bits = members[n] & ~others[n]
        while bits:
            dealer.balance[dealer.plan.groups[64 * n + lowest_bit(bits)]] += sign
            bits = without_lowest_bit(bits)


@compiled
def _correct_zone(dealer: Dealer, zone: Zone, logged: Words) -> bool:
    """Trade each card that came into view wrongly for one that should have. False if there was nothing to trade."""
    plan = dealer.plan
    members = dealer.after + zone.offset
    clear(dealer.balance, plan.cards)
    _tally(dealer, members, logged, 1)
    _tally(dealer, logged, members, -1)
    traded = False
    card = next_member(members, plan.set_words, -1)
    while card != NO_CARD:
        if dealer.balance[plan.groups[card]] > 0 and _could_be_another(dealer, card):
            wanted = _missing_copy(dealer, zone, card) if plan.has_copies and has(dealer.unknown, card) else NO_CARD
            if wanted == NO_CARD:
                wanted = _missing_card(dealer, zone, logged, card)
            if wanted == NO_CARD:
                break
            if has(dealer.unknown, card) and has(dealer.unknown, wanted):
                give(dealer, card, wanted)  # if it cannot, the step may yet shuffle the two together
            rename_in_step(dealer, card, wanted)
            swap_places(plan, dealer.after, card, wanted)
            dealer.balance[plan.groups[card]] -= 1
            dealer.balance[plan.groups[wanted]] += 1
            traded = True
        card = next_member(members, plan.set_words, card)
    return traded


@compiled
def _correct_cards(dealer: Dealer) -> bool:
    observation = observation_at(dealer.belief.log, dealer.step)
    traded = False
    for n in range(dealer.plan.zone_count):
        zone = dealer.plan.zones[n]
        logged = observation + zone.offset
        if is_hidden(dealer, zone, observation) or are_equal(dealer.after + zone.offset, logged, dealer.plan.set_words):
            continue
        traded |= _correct_zone(dealer, zone, logged)
    return traded


@compiled
def _supply_guard(dealer: Dealer) -> bool:
    """Give the mover a card that an illegal move's guard looks for. False if there is none to give."""
    step_plan = dealer.step_plan
    if not step_plan.zone.offset:
        return False
    card = next_unknown(dealer, step_plan.guard_watched, -1)
    members = dealer.witness + step_plan.zone.offset
    if card == NO_CARD or has(members, card):
        return False
    slot = next_unknown(dealer, members, -1)
    while slot != NO_CARD and not give(dealer, slot, card):
        slot = next_unknown(dealer, members, slot)
    return slot != NO_CARD


@compiled
def _start_afresh(dealer: Dealer) -> bool:
    """Leave all chance to be drawn, and pick a card for any hidden argument. False if there is none."""
    dealer.draw_count = 0
    dealer.chosen = NO_CARD
    dealer.code = dealer.step.code
    if dealer.step.seen == ALL_SEEN:
        return True
    members = dealer.witness + dealer.step_plan.zone.offset
    count = size_of(members, dealer.plan.set_words)
    if not count:
        return False
    for _ in range(1 + random_below(dealer.belief, count)):
        dealer.chosen = next_member(members, dealer.plan.set_words, dealer.chosen)
    dealer.code = code_choosing(dealer, dealer.chosen)
    return True


@compiled
def fit_step(dealer: Dealer) -> bool:
    """Find a deal for the witness, and choices for the step, that fit the log. The result is in `dealer.after`."""
    for attempt in range(_ATTEMPTS):
        if attempt:
            shuffle_witness(dealer, random_word(dealer.belief))
        if not _start_afresh(dealer):
            return False
        for _ in range(_CORRECTIONS):
            copy(dealer.after, dealer.witness, dealer.belief.engine.rules.state_words)
            if not play(dealer, dealer.after, dealer.code):
                if _supply_guard(dealer):
                    continue
                break
            if not _note_draws(dealer):
                return False
            if fits_log(dealer, dealer.after) and dealer.after[abi.ASK] != dealer.shunned_ask:
                return True
            if not _correct_cards(dealer):
                break
    return False
