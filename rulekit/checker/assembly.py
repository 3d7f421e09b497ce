"""Checking every clause of a variant, and putting its program together."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from attrs import evolve

from rulekit.checker import figures
from rulekit.checker.course import Course, course_of
from rulekit.checker.entries import Entries
from rulekit.checker.kinds import TYPE_CLAUSES
from rulekit.checker.scope import Reported
from rulekit.checker.state import Store
from rulekit.checker.values import Value
from rulekit.checker.world import World
from rulekit.language import syntax
from rulekit.program import build as b
from rulekit.program.abi import Entry
from rulekit.program.ir import Function, Local, Sort
from rulekit.program.model import Action, Event, Named, Param, Pieces, Program, Track, Variable
from rulekit.program.types import Scalar

A, B = TypeVar("A"), TypeVar("B")


def assemble(world: World, finish: Callable[[Callable[[], Function]], Function]) -> Program:
    """Raises `Reported` if anything is at fault. `finish` makes and optimises an entry point, once."""

    def each(items: Iterable[A], check: Callable[[A], B]) -> list[B]:
        results = []
        for item in items:
            with world.recovering():
                results.append(check(item))
        return results

    rules = world.rules
    params = each(rules.of(syntax.Param), world.params.model)
    _declare(world, each)
    me = Local("me", Sort(0, world.seat.high))
    world.events[:0] = each(rules.of(syntax.Report), lambda clause: _report(world, clause))
    courses = each([world], course_of)
    scores = each(rules.of(syntax.Score), lambda c: (world.named(c), world.scope("a score", b.ref(me)).number(c.value)))
    payoffs = each([b.ref(me)], lambda seat: figures.payoff(world, seat))
    metrics = [m for found in each(rules.of(syntax.Metric), lambda c: list(figures.metrics(world, c))) for m in found]
    looks = each(rules.of(syntax.Look), lambda clause: figures.look(world, clause))
    if not world.errors:
        each(rules.of(syntax.Require), world.params.check)
    each((s for s in world.secrets.covering if isinstance(s, Store)), world.secrets.check)
    if world.errors:
        raise Reported

    variables, sight_words = _variables(world)
    pieces = {p.type: _pieces(world, p.type, variables) for p in world.pieces.by_type.values()}
    tracked = [
        look
        for look in looks
        if len(look.choices) == 1 and look.choices[0][1] in pieces and {"at", "owner"} <= set(look.hints)
    ]
    entries = Entries(world, courses[0])
    entries.add_figures(me, [node for _, node in scores], payoffs[0], [node for _, node in metrics])
    entries.add_tracks(tracked)
    entries.add_sight(variables, list(pieces.values()), sight_words)
    entries.add_secret_moves()
    return _program(
        world,
        courses[0],
        entries,
        finish,
        params,
        variables,
        pieces,
        sight_words,
        {
            "scores": tuple(named for named, _ in scores),
            "metrics": tuple(named for named, _ in metrics),
            "looks": tuple(looks),
            "tracks": tuple(Track(look.name, look.sentence, look.span, pieces[look.choices[0][1]]) for look in tracked),
        },
    )


def _declare(world: World, each: Callable[..., object]) -> None:
    rules = world.rules
    each([rules.game.span] * world.kinds.has_board, world.kinds.space)
    each(_types(world), world.kinds.declared)
    stores = [clause for clause in rules.clauses if isinstance(clause, syntax.Var | syntax.Zone)]
    each(stores, world.layout.declared)
    each(stores, lambda clause: world.rounds.level(clause.across))
    each(rules.of(syntax.Def), world.definitions.declared)
    for table in rules.of(syntax.Table):
        if table.inputs:
            each([table], world.definitions.declared)
        else:
            each(table.columns, lambda column, table=table: world.definitions.column(table, column))


def _types(world: World) -> list[syntax.Clause]:
    return [c for c in world.rules.clauses if isinstance(c, TYPE_CLAUSES) and not getattr(c, "inputs", ())]


def _report(world: World, clause: syntax.Report) -> Event:
    named, inputs = world.named(clause), world.definitions.inputs(clause.inputs)
    values = (Value(slot.type, b.ref(Local(name, slot.sort)), clause.span) for name, slot in inputs)
    types = tuple(world.pieces.announced(value).type for value in values)
    return Event(named.name, named.sentence, named.span, "report", types, clause in world.secrets.covering)


def _variables(world: World) -> tuple[dict[Store, Variable], int]:
    """Also the size of a sight: the words of the vars and zones, and then the veils."""
    variables, words = {}, len(world.layout.image)
    order = {clause: n for n, clause in enumerate(world.rules.clauses)}
    for store in sorted(world.layout.stores, key=lambda store: order[store.clause]):
        secret = store in world.secrets.covering and store.address is not None
        sentence = None if isinstance(store.clause, syntax.Piece) else world.named(store.clause).sentence
        zone = "ordered" if store.ordered else "plain" if store.zones else None
        keys = tuple(kind for _, kind in store.keys)
        variables[store] = Variable(
            store.name,
            sentence,
            store.clause.span,
            keys,
            store.slot.type,
            store.initial,
            store.address,
            zone,
            words if secret else None,  # type: ignore[arg-type]
        )
        words += len(store.initial) * secret
    return variables, words


def _pieces(world: World, kind: Scalar, variables: dict[Store, Variable]) -> Pieces:
    pieces, zones = world.pieces.by_type[kind], world.layout.zones.get(kind)
    named, owner = world.named(pieces.clause), pieces.owner and variables[pieces.owner]
    traits = pieces.clause.numbered, pieces.has_copies, variables[pieces.kind], owner, zones and zones.heights
    return Pieces(named.name, named.sentence, named.span, kind, pieces.kinds, *traits)


def _action(world: World, clause: syntax.Action, pieces: dict[Scalar, Pieces]) -> Action:
    named, guarded = world.named(clause), world.actions.offered(clause)
    given = zip(guarded.guard.choices, guarded.arguments, strict=True) if guarded else ()
    arguments = tuple(evolve(choice.argument, pieces=pieces.get(value.member)) for choice, value in given)
    return Action(named.name, named.sentence, named.span, arguments, clause in world.secrets.covering)


def _program(
    world: World,
    course: Course,
    entries: Entries,
    finish: Callable[[Callable[[], Function]], Function],
    params: list[Param],
    variables: dict[Store, Variable],
    pieces: dict[Scalar, Pieces],
    sight_words: int,
    watchers: dict[str, tuple[object, ...]],
) -> Program:
    header, types = world.rules.game.span, {"seat": world.seat}
    board = world.kinds.space(header).board if world.kinds.has_board else None
    if board:
        types["cell"] = world.kinds.cell(header)
    if board and board.directions:
        types["direction"] = world.kinds.direction(header)
    player = Named("mcts", None, header)
    if isinstance(setting := world.symbols.settings.get("player"), syntax.Setting) and isinstance(
        setting.value, syntax.Text
    ):
        player = Named(setting.value.value, None, setting.value.span)

    def entry(name: Entry) -> Function:
        return finish(entries.makers[name])

    return Program(
        seats=world.seat.size,
        board=board,
        types=types | {clause.path: world.kinds.declared(clause) for clause in _types(world)},
        params=tuple(params),
        pieces=tuple(pieces.values()),
        variables=tuple(variables.values()),
        actions=tuple(_action(world, clause, pieces) for clause in world.actions.clauses),
        asks=tuple(map(entries.ask, range(len(course.sites)))),
        events=tuple(world.events),
        endings=tuple(ending.named for ending in world.rounds.endings),
        player=player,
        chance_types=tuple(world.chance.types.values()),
        has_secrets=bool(world.secrets.covering) or any(event.secret for event in world.events),
        state_words=len(world.layout.image) + course.frame_words,
        sight_words=sight_words,
        faults=world.faults,
        entry=entry,
        **watchers,  # type: ignore[arg-type]
    )
