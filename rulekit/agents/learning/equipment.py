"""Laying out the structs that both training and play use."""

from collections.abc import Iterable

from rulekit import limits
from rulekit.agents import scratch
from rulekit.agents.learning.actor import MOST_KEPT, Actor, Cover
from rulekit.agents.learning.critic import Critic
from rulekit.agents.learning.native import new_work
from rulekit.agents.learning.network import Network
from rulekit.agents.learning.successors import Mover
from rulekit.agents.learning.syllabus import Syllabus
from rulekit.agents.learning.vectors import WIDTH
from rulekit.agents.learning.work import Meter
from rulekit.kernels.engine import Engine
from rulekit.kernels.memory import Floats, Ints, Reals, Words
from rulekit.program.abi import Entry


def entries_for(syllabus: Syllabus, most_outcomes: int) -> Iterable[Entry]:
    """Those that trying moves needs. OUTCOME is a second copy of the game to compile, so it is seldom included."""
    yield from (Entry.APPLY, Entry.LIST, Entry.LEGAL, Entry.DRAW, Entry.PAYOFF)
    if any(1 < outcomes <= most_outcomes for outcomes in syllabus.outcomes):
        yield Entry.OUTCOME


def new_mover(syllabus: Syllabus, engine: Engine, meter: Meter, most_outcomes: int, samples: int = 1) -> Mover:
    return Mover(
        engine=engine,
        meter=meter,
        list_price=syllabus.survey.list_price,
        apply_price=syllabus.survey.apply_price,
        outcomes=Ints.of(syllabus.outcomes),
        most_outcomes=most_outcomes,
        samples=samples,
        sealed_asks=Ints.of([False, *syllabus.sealed_asks]),
    )


def new_critic(syllabus: Syllabus, network: Network, engine: Engine, meter: Meter) -> Critic:
    centre, scale = syllabus.payoff_scale
    return Critic(
        engine=engine,
        network=network,
        cursors=syllabus.critic.cursors(meter, scratch.area(syllabus, new_work)),
        is_bounded=syllabus.is_bounded,
        payoff_centre=centre,
        payoff_scale=scale,
        hidden=Floats.zeros(syllabus.program.seats * WIDTH),
        nearby=Floats.zeros(WIDTH),
    )


def new_actor(syllabus: Syllabus, network: Network, meter: Meter) -> Actor:
    return Actor(
        network=network,
        cursors=syllabus.actor.cursors(meter, scratch.area(syllabus, new_work)),
        covers=Cover.of(syllabus.covers),
        cover_count=len(syllabus.covers),
        stand_ins=Words.of(syllabus.stand_ins),
        observation_words=syllabus.program.observation_words,
        position=Words.zeros(syllabus.position_words),
        hidden=Floats.zeros(syllabus.program.seats * WIDTH),
        with_move=Floats.zeros(WIDTH),
        kept=Floats.zeros((MOST_KEPT + 1) * WIDTH),
        kept_lists=Ints.zeros(MOST_KEPT + 1),
        slots=Ints.zeros(syllabus.actor.most_lists),
        ratings=Reals.zeros(limits.LEGAL_MOVES),
        odds=Reals.zeros(limits.LEGAL_MOVES),
    )
