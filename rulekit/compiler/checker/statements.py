"""The statements that change a position, and the control flow inside one step."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from attrs import evolve

from rulekit.compiler.checker.builtins.chance import how_many, top_of, uppermost
from rulekit.compiler.checker.entities import Place, Slot
from rulekit.compiler.checker.environment import Environment
from rulekit.compiler.checker.expressions import combined
from rulekit.compiler.checker.findings import StartAgain
from rulekit.compiler.checker.scope import Scope
from rulekit.compiler.checker.series import Source, size_by_size
from rulekit.compiler.checker.state import key_slot
from rulekit.compiler.checker.values import Value, as_set, converted, describe, mismatch, quoted
from rulekit.compiler.lowering import events
from rulekit.compiler.lowering.zones import Order
from rulekit.errors import fault
from rulekit.language import syntax
from rulekit.program import build as b
from rulekit.program.ir import Assign, Block, Local, Loop, Node, Op, Sort, most_rounds
from rulekit.program.model import Event
from rulekit.program.procedure import Procedure
from rulekit.program.types import ones, set_of

T = TypeVar("T")
_UNROLLED = 8
_NOT_UNROLLED = (syntax.Ask, syntax.Do, syntax.Announce, syntax.For, syntax.Repeat)


class Statements:
    def __init__(self, env: Environment, procedure: Procedure, *, editing: bool) -> None:
        self.env = env
        self.p = procedure
        self.editing = editing
        self.ways_out = 0  # asks, finishes and tests of endings so far: a loop with none of them cannot end
        self.repeats: list[int] = []  # the faults of the `repeat` loops that are open

    def changed(self, region: int) -> None:
        """Called after each change to a var or a zone."""

    def other(self, statement: syntax.Statement, scope: Scope) -> None:
        raise NotImplementedError

    def rolled(self, scope: Scope, work: Callable[[Scope], T]) -> T:
        """Check some expressions of a statement, and draw any chance that is in them."""
        result = work(scope := evolve(scope, rolls=[]))
        for local, roll in scope.rolls or ():
            self.p.emit(Assign(local, roll))
        return result

    def held(self, value: Value) -> Value:
        """A value as it is now, whatever changes later."""
        node = value.node if value.node.op is Op.LOCAL else self.p.let(value.node)
        return Value(value.type, node, value.span, order=value.order and value.order.held(self.p, node))

    def _worked_out(self, scope: Scope, expr: syntax.Expr) -> Value:
        return self.held(self.rolled(scope, lambda scope: scope.value(expr)))

    def in_turn(self, statements: syntax.Block) -> Iterator[syntax.Statement]:
        """Those of some statements that are to be written."""
        return iter(statements)

    def block(self, statements: syntax.Block, scope: Scope) -> Scope:
        for statement in self.in_turn(statements):
            self.env.diagnostics.grow(10, statement.span)
            if isinstance(statement, syntax.Let):
                scope = scope.let(statement, partial(self._worked_out, scope))
                continue
            with self.env.diagnostics.recovering():
                self.statement(statement, scope)
        return scope

    def statement(self, statement: syntax.Statement, scope: Scope) -> None:
        match statement:
            case syntax.Assign():
                self._assign(statement, scope)
            case syntax.Put():
                self._put(statement, scope)
            case syntax.Reveal():
                self._reveal(statement, scope)
            case syntax.If():
                self._if(statement, scope)
            case syntax.For(together=False):
                self._for(statement, scope)
            case syntax.Repeat():
                self._repeat(statement, scope)
            case _:
                self.other(statement, scope)

    def _assign(self, statement: syntax.Assign, scope: Scope) -> None:
        place, value = self.rolled(scope, lambda scope: self._assignment(statement, scope))
        if zones := place.store.zones:
            with self.p.each(value) as piece:
                self.p.run(zones.put(piece, b.const(zones.nowhere), "in", ordered=False))
        else:
            self.p.store(place.address, value)
        self.changed(place.store.region)

    def _assignment(self, statement: syntax.Assign, scope: Scope) -> tuple[Place, Node]:
        """What is changed, and its new value or, for a zone, the pieces that leave it."""
        target = scope.value(statement.target)
        if not (place := target.place):
            hint = "Only a var can: a param, a def, a `let` or a table stays as it is."
            if target.is_set and target.member in self.env.layout.zones:
                hint += f"\n{self._how_to_move(target)}"
            if target.span.text == "me":
                hint = "To hand the go to another seat for the rest of this block, write `let me = …`."
                hint += "\nOnly the last line of a `repeat` can be `me = …`, which names the seat for its next round."
            raise fault(f"{quoted(target.span)} cannot be changed.", target.span, hint)
        if place.store.zones and statement.operator == "-=":
            return place, b.both(target.node, scope.fitted(statement.value, place.store.slot, "a piece"))
        if place.store.zones:
            hint = f"Write `put … in {target.span.text}`, or `{target.span.text} -= …` to take some out."
            raise fault("A zone is changed by moving pieces.", target.span, hint)
        if place.store.address is None:
            if isinstance(place.store.clause, syntax.Piece) and not self.editing:
                self.env.findings.changing.add(place.store.name)
                raise StartAgain
            hint = "Load the game with `editable=True` to change it all the same."
            raise fault(f"No rule changes `{place.store.name}`, so a position has no room for it.", target.span, hint)
        value = scope.value(statement.value, target.type)
        if statement.operator != "=":
            if not target.is_set and not target.is_number:
                raise mismatch(target, "a number or a set")
            value = combined(statement.operator[0], target, value, statement, scope)
        return place, converted(value, place.store.slot, self.env, f"`{place.store.name}`")

    def _how_to_move(self, target: Value) -> str:
        """For something that is neither a zone nor a var."""
        zones = [store.name for store in self.env.layout.stores if store.zones]
        fitting = [s.name for s in self.env.layout.stores if s.zones and s.slot.type == target.type] or zones
        if not fitting:
            return "Declare one, as in `zone discards: card`."
        listed = ", ".join(f"`{name}`" for name in fitting[:8])
        return f"`put` moves pieces to a zone, and `ZONE -= …` takes them out of one. The zones are: {listed}."

    def _put(self, statement: syntax.Put, scope: Scope) -> None:
        zone = self.rolled(scope, lambda scope: scope.value(statement.zone))
        given = statement.pieces
        if not zone.place or not (zones := zone.place.store.zones):
            hint = "To add to a set, use `+=`." if zone.is_set and zone.place else self._how_to_move(zone)
            raise mismatch(zone, "a zone", hint)
        if statement.place != "in" and zones.heights is None:
            hint = "Load the game with `editable=True` to order them all the same."
            raise fault("No rule orders pieces, so a position has no room for their order.", statement.span, hint)
        address = self.p.let(zone.place.address)
        place = partial(self._place, statement, zone, address)
        match given:
            case syntax.Call(callee=syntax.Name(text="top") as top, arguments=(pile,)) if scope.is_built_in(top):
                place(self.rolled(scope, lambda scope: top_of(scope.value(pile), scope, given.span, address)))
            case syntax.Call(callee=syntax.Name(text="top") as top, arguments=(pile, n)) if scope.is_built_in(top):
                source = self._pinned(self.rolled(scope, lambda scope: scope.value(pile)))
                count = self.p.let(self.rolled(scope, lambda scope: how_many(source, n, scope)))
                assert source.place
                # One by one, so that no piece has to be lifted to the top first. But one that went back into its own
                # zone could be taken again.
                may_return = source.place.store is zone.place.store and zones.heights is not None
                returns = b.equal(source.place.address, address) if may_return else b.FALSE
                if may_return:
                    with self.p.when(returns):
                        place(self.rolled(scope, lambda scope: uppermost(source, count, scope, given.span)))
                with self.p.counting(1, b.choose(returns, 0, count)):
                    place(self.rolled(scope, lambda scope: top_of(source, scope, given.span, address)))
            case _:
                pieces = self.rolled(scope, lambda scope: scope.value(given, zone.type))
                place(self.env.pieces.widened(pieces, zone.member))

    def _pinned(self, zone: Value) -> Value:
        """The same zone, even if its expression would later name another. Its pieces are read afresh each time."""
        if not zone.place or not (zones := zone.place.store.zones):
            raise mismatch(zone, "a zone")
        place = Place(zone.place.store, tuple(map(self.p.let, zone.place.keys)))
        return evolve(zone, place=place, node=zones.members(place.address))

    def _place(self, statement: syntax.Put, zone: Value, address: Node, moved: Value) -> None:
        assert zone.place and zone.place.store.zones
        zones = zone.place.store.zones
        ordered = zone.place.store.ordered
        converted(moved, Slot.of(zone.type), self.env, "a piece")
        if moved.type is zone.member and not moved.node.sort.optional:
            self.p.run(zones.put(moved.node, address, statement.place, ordered=ordered))
        elif moved.member is zone.member:
            with self._through(Source.of_set(as_set(moved))) as piece:
                self.p.run(zones.put(piece.node, address, statement.place, ordered=ordered))
        self.changed(zones.homes)

    def _reveal(self, statement: syntax.Reveal, scope: Scope) -> None:
        env = self.env
        seats = Slot.of(set_of(self.env.seat))
        shown = self.rolled(scope, lambda scope: scope.value(statement.target))
        audience = env.secrets.everyone()
        if not shown.place:
            raise mismatch(shown, "a var or a zone", "To tell anything else, declare a `report`.")
        if to := statement.audience:
            audience = self.rolled(scope, lambda scope: scope.fitted(to, seats, "a seat"))
        store = shown.place.store
        values = []
        for (_, kind), key in zip(store.keys, shown.place.keys, strict=True):
            if not (pieces := env.pieces.by_type.get(kind)):
                values.append(Value(key_slot(kind).type, key, shown.span))
                continue
            # A copy has no name, so all that tells one from another is whose it is.
            if pieces.owner and pieces.owner not in env.secrets.covering:
                values.append(Value(env.seat, pieces.owner.read([key]), shown.span))
            if not pieces.has_copies and pieces.kind not in env.secrets.covering:
                values.append(Value(kind, key, shown.span))
        values = [env.pieces.announced(value) for value in (*values, shown)]
        event = Event(store.name, None, statement.span, "reveal", tuple(value.type for value in values), to is not None)
        self.record(env.resources.event(event), audience, values, statement)

    def record(self, index: int, audience: Node, values: list[Value], statement: syntax.Statement) -> None:
        with self.p.when(events.RECORDING):
            words = [audience, *(value.node for value in values)]
            events.record(self.p, index, words, self.env.chance.overflow(statement.span))

    def fork(self, condition: syntax.Expr, scope: Scope, otherwise: Block) -> None:
        """Both ways count as reachable even if the params decide it, so that they never make a rule file wrong."""
        node = b.TRUE
        with self.env.diagnostics.recovering():
            node = self.rolled(scope, lambda scope: scope.condition(condition))
        self.p.jump_if(b.negate(b.ref(self.p.variable(Sort(0, 1), node)) if node.is_const else node), otherwise)

    def _if(self, statement: syntax.If, scope: Scope) -> None:
        after = Block()
        for condition, body in statement.branches:
            self.fork(condition, scope, otherwise := Block())
            self.block(body, scope)
            self.p.jump(after)
            self.p.block = otherwise
        self.block(statement.otherwise, scope)
        self.p.enter(after)

    def _repeat(self, statement: syntax.Repeat, scope: Scope) -> None:
        self.repeats.append(self.env.resources.loop_fault(statement.span))
        ways_out = self.ways_out
        errors = len(self.env.diagnostics.errors)
        seats = Slot.of(self.env.seat)
        body, successor = _handing_on(statement.body)
        mover = self.p.variable(seats.sort, scope.mover(successor.span), "me") if successor else None
        with self.p.loop() as after:
            if mover:
                scope = scope.bind("me", Value(seats.type, self.p.let(b.ref(mover)), statement.span))
            if statement.condition:
                self.fork(statement.condition, scope, after)
            self.p.run(b.spend(1, b.FALSE, self.repeats[-1]))
            scope = self.block(body, scope)
            if mover and successor:
                with self.env.diagnostics.recovering():
                    self.p.assign(mover, self.rolled(scope, lambda scope: scope.fitted(successor, seats, "`me`")))
        self.repeats.pop()
        if not statement.condition and ways_out == self.ways_out and errors == len(self.env.diagnostics.errors) == 0:
            hint = "Give it an `ask`, a `finish`, or a condition with `repeat while`."
            raise fault("This loop never reaches a decision, and never ends.", statement.span, hint)

    def _for(self, statement: syntax.For, scope: Scope) -> None:
        loop, *within = size_by_size(statement.loop, scope)
        if within:
            statement = evolve(statement, loop=loop, body=(evolve(statement, loop=within[0]),))
        name = statement.loop.name.text
        source = self.rolled(scope, lambda scope: Source.of(loop.source, name, scope))

        def body(element: Value) -> None:
            inner = scope.bind(name, element, loop.name.span.source)
            skip = Block()
            if loop.condition:
                self.fork(loop.condition, inner, skip)
            self.block(statement.body, inner)
            self.p.enter(skip)

        members = source.op is Op.OVER_SET and name != "me" and self.env.optimiser.folded(source.parts[0])
        small = not any(isinstance(node, _NOT_UNROLLED) for part in statement.body for node in syntax.walk(part))
        if members and members.is_const and 0 < members.sort.most <= _UNROLLED and small:
            for bit in ones(members.data):
                body(source.at(b.const(bit)))
            return
        with self._round_the_table(source, scope) if name == "me" else self._through(source) as element:
            self.p.run(
                b.spend(1, b.FALSE, self.repeats[-1] if self.repeats else self.env.resources.loop_fault(loop.span))
            )
            body(self.held(element))

    def seats_in(self, source: Source) -> Node:
        if not source.element.is_number:
            raise fault(f"`me` is a seat, and cannot be {describe(source.element.type)}.", source.element.span)
        return converted(source.as_set(), Slot.of(set_of(self.env.seat)), self.env, "`me`")

    @contextmanager
    def _round_the_table(self, source: Source, scope: Scope) -> Iterator[Value]:
        seat = self.env.seat
        span = source.element.span
        seats = self.seats_in(source)
        start = scope.mover(span)
        if not start.is_const or start.data:
            seats = b.either(b.shift_down(seats, start), b.shift_up(seats, b.sub(seat.size, start)))
        with self.p.each(seats) as offset:
            yield Value(seat, b.mod(b.add(offset, start), seat.size), span)

    @contextmanager
    def _through(self, source: Source) -> Iterator[Value]:
        """A loop over a source as it is now."""
        p = self.p
        members = source.members
        if members and (order := _order_of(members)):
            with order.from_the_top(p, members.node) as piece:
                yield source.element.with_node(piece)
        elif source.op is Op.OVER_SUBSETS:
            with self._subsets(source) as subset:
                yield source.at(subset)
        else:
            with p.each(source.parts[0]) if members else p.counting(source.parts[0], source.parts[1]) as item:
                yield source.at(item)

    @contextmanager
    def _subsets(self, source: Source) -> Iterator[Node]:
        p = self.p
        item = b.ref(source.item)
        fault_ = self.env.resources.loop_fault(source.element.span)
        parts = [p.let(part) for part in source.parts]
        nothing = b.const_set(0, item.sort.size)
        count = Local("count", Sort(0, most_rounds(source.op, parts)))
        total = b.fold(source.op, Loop(source.item, count, fault_), b.FALSE, b.add(b.ref(count), 1), b.FALSE, *parts)
        last = p.variable(item.sort, nothing)
        found = Local("found", item.sort)
        with p.counting(1, total) as n:
            later = b.any_of(b.equal(n, 1), b.has(b.without(b.ref(last), item), b.highest(b.toggle(item, b.ref(last)))))
            step = b.choose(later, item, b.ref(found))
            done = b.not_empty(b.ref(found))
            p.assign(last, b.fold(source.op, Loop(source.item, found, fault_), nothing, step, done, *parts))
            yield p.let(b.ref(last))


def _handing_on(body: syntax.Block) -> tuple[syntax.Block, syntax.Expr | None]:
    """The body of a `repeat`, apart from a closing `me = …`, and the seat that this names."""
    match body:
        case (*_, syntax.Assign(target=syntax.Name(text="me"), operator="=", value=seat)):
            return body[:-1], seat
    return body, None


def _order_of(members: Value) -> Order | None:
    store = members.place and members.place.store
    return Order(store.zones) if store and store.ordered and store.zones else members.order
