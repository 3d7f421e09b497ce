"""The built-ins that use chance."""

from attrs import evolve

from rulekit import limits
from rulekit.compiler.checker.builtins.registry import Use, builtin
from rulekit.compiler.checker.scope import Scope
from rulekit.compiler.checker.series import Series, range_as_set
from rulekit.compiler.checker.values import Value, mismatch, number, quoted
from rulekit.compiler.lowering.loops import over_set, repeated, those
from rulekit.compiler.lowering.zones import Order
from rulekit.errors import fault
from rulekit.language import syntax
from rulekit.program import build as b
from rulekit.program.abi import NONE
from rulekit.program.ir import Node, Op, Sort, in_order
from rulekit.program.procedure import Procedure
from rulekit.program.types import INT, INT_HIGH, NOTHING
from rulekit.source import Span


def _allowed(scope: Scope, what: str, span: Span) -> None:
    if scope.rolls is None:
        hint = "Draw it in a step, and keep the result in a var or a `let`."
        raise fault(f"{what} uses chance, which is not allowed in {scope.place}.", span, hint)


def _something(members: Node, message: str, scope: Scope, span: Span) -> Node:
    return b.choose(b.is_empty(members), b.fail(scope.env.resources.fault(message, span), members.sort), members)


@builtin("random(s)")
def _random(use: Use) -> Value:
    _allowed(use.scope, "`random`", use.span)
    match use.arguments[0]:
        case syntax.Binary(operator="..") as numbers:
            low = use.scope.number(numbers.left)
            high = use.scope.number(numbers.right)
            if high.sort.high - low.sort.low >= limits.RANGE_AS_SET:
                return _random_number(low, high, use)
            pool = range_as_set(low, high, numbers.span)
        case given:
            pool = use.scope.value(given, use.expected)
    if not pool.is_set or pool.member is NOTHING:
        raise mismatch(pool, "a set to choose from", "For a die, write `random(1..6)`.")
    members = _something(
        pool.node, f"Chance has nothing to choose from: {quoted(pool.span)} is empty.", use.scope, use.span
    )
    bit = use.scope.settle(use.scope.env.chance.uniform(evolve(pool, node=members), use.span))
    return Value(pool.member, b.add(bit, pool.set_type.low), use.span)


def _random_number(low: Node, high: Node, use: Use) -> Value:
    env = use.scope.env
    message = f"Chance has nothing to choose from: {quoted(use.arguments[0].span)} is empty."
    most = high.sort.high - low.sort.low + 1
    count = b.check(b.add(b.sub(high, low), 1), env.resources.fault(message, use.span), 1, most)
    offset = use.scope.settle(env.chance.number(low, count, use.span))
    return Value(INT, b.clamp(b.add(low, offset), low.sort.low, high.sort.high), use.span)


@builtin("weighted(e for x in s)")
def _weighted(use: Use) -> Value:
    _allowed(use.scope, "`weighted`", use.span)
    env = use.scope.env
    series = Series.generated(use.generator(), use.scope.without_chance("a weight"))
    level = series.levels[0]
    pool = series.levels[0].source.as_set()
    if level.source.members and level.source.op is not Op.OVER_SET:
        raise mismatch(pool, "a set with no order of its own")
    negative = env.resources.fault("A weight is {value} here, and cannot be negative.", series.element.span)
    given = series.element
    weight = number(given.with_node(b.choose(b.equal(given.node, NONE), 0, b.present(given.node))), env)
    weight = b.choose(level.condition, b.check(weight, negative, 0, INT_HIGH), 0)

    def weight_of(bit: Node) -> Node:
        item = bit if level.source.members else b.add(bit, pool.set_type.low)
        return b.substitute(weight, {level.source.item: b.clamp(item, *level.source.item.sort[:2])})

    total = over_set(
        pool.node, Sort(0, weight.sort.high * pool.node.sort.most), b.FALSE, lambda s, n: b.add(s, weight_of(n))
    )
    total = b.check(
        total, env.resources.fault("Chance has nothing to choose from: every weight is 0.", use.span), 1, 2**62
    )
    bit = use.scope.settle(env.chance.weighted(pool, weight_of, total, use.span))
    return Value(pool.member, b.add(bit, pool.set_type.low), use.span)


@builtin("top(zone, n)", 1, 2)
def _top(use: Use) -> Value:
    zone = use.scope.value(use.arguments[0])
    if count := use.optional(1):
        return uppermost(zone, how_many(zone, count, use.scope), use.scope, use.span)
    return top_of(zone, use.scope, use.span)


def how_many(zone: Value, count: syntax.Expr, scope: Scope) -> Node:
    """How many pieces `top(zone, count)` gives: as many as there are, if that is fewer."""
    if not zone.place or not zone.place.store.zones:
        raise mismatch(zone, "a zone")
    negative = scope.env.resources.fault("A number of pieces is {value} here, and cannot be negative.", count.span)
    return b.least(b.check(scope.number(count), negative, 0, INT_HIGH), b.count(zone.node))


def uppermost(zone: Value, count: Node, scope: Scope, span: Span) -> Value:
    assert zone.place and zone.place.store.zones
    zones = zone.place.store.zones
    address = zone.place.address
    if zone.place.store.ordered:
        beneath = b.sub(b.count(zone.node), count)
        return Value(
            zone.type, those(zone.node, lambda it: b.less(beneath, zones.height(it))), span, order=Order(zones)
        )
    _allowed(scope, "`top` of a zone that is not ordered", span)
    if zones.heights is None:
        raise fault("No rule orders pieces, so a position has no room for their order.", span)
    # Each draw changes the zone. A value that has been through `settle` is read once, in its turn.
    shuffled = b.without(zone.node, zones.ordered_part(zone.node))
    wanted = scope.settle(_now(count))
    draws = scope.settle(_now(b.least(b.sub(wanted, b.count(zones.top_part(zone.node))), b.count(shuffled))))
    drawn = scope.env.chance.uniform(Value(zone.type, zones.shuffled_part(address), span), span)
    lifting = b.bind(drawn, lambda piece: zones.lift(piece, address))
    scope.settle(repeated(draws, b.FALSE, b.FALSE.sort, lambda _: lifting))
    # The top part has the heights from 1 up, and the bottom part those from -1 down.
    beneath = b.sub(b.count(zones.top_part(zone.node)), wanted)
    lowest = b.choose(b.less(beneath, 0), beneath, b.add(beneath, 1))
    members = those(zones.ordered_part(zone.node), lambda it: b.at_most(lowest, zones.height(it)))
    return Value(zone.type, scope.settle(_now(members)), span, order=Order(zones, -zones.size))


def _now(value: Node) -> Node:
    """The same value, which the optimiser may neither share nor move."""
    p = Procedure("now", *in_order(value.free))
    return b.call(p.finish(value), *map(b.ref, p.params))


def top_of(zone: Value, scope: Scope, span: Span, destination: Node | None = None) -> Value:
    """A piece that is about to go to a `destination` need not be lifted to the top first."""
    if not zone.place or not (zones := zone.place.store.zones):
        raise mismatch(zone, "a zone", "For the first member of a set, use `first(…)`.")
    members = _something(zone.node, f"There is no top piece: {quoted(zone.span)} is empty.", scope, span)
    if zone.place.store.ordered:
        return Value(zone.member, b.present(zones.at_height(members, b.count(members))), span)
    _allowed(scope, "`top` of a zone that is not ordered", span)
    shuffled = Value(zone.type, b.without(members, zones.ordered_part(members)), span)
    lifted = scope.env.chance.uniform(shuffled, span, destination or b.FALSE)
    address = zone.place.address
    if destination is None:
        lifted = b.bind(lifted, lambda piece: b.bind(zones.put(piece, address, "on", ordered=False), lambda _: piece))

    def chosen(known: Node) -> Node:
        return lifted if known.is_const else b.choose(b.equal(known, NONE), lifted, b.present(known))

    return Value(zone.member, scope.settle(b.bind(zones.known_top(address), chosen)), span)
