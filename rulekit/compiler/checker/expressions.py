"""Checking an expression, and turning it into a node."""

from collections.abc import Callable

from attrs import evolve

from rulekit.compiler.checker.definitions import one_of
from rulekit.compiler.checker.names import resolve_call, resolve_field, resolve_name, vagueness
from rulekit.compiler.checker.scope import Scope
from rulekit.compiler.checker.series import Series, is_range, range_as_set
from rulekit.compiler.checker.texts import never_equal
from rulekit.compiler.checker.values import (
    EMPTY,
    Value,
    as_set,
    common_member,
    in_layout,
    integer,
    mismatch,
    number,
    present,
    quoted,
    unified,
)
from rulekit.compiler.lowering.loops import contains
from rulekit.errors import LoadError, fault
from rulekit.language import syntax
from rulekit.program import build as b
from rulekit.program.ir import Node
from rulekit.program.types import BOOL, INT, INT_HIGH, INT_LOW, NOTHING, Type

_ARITHMETIC: dict[str, Callable[[Node, Node], Node]] = {"+": b.add, "-": b.sub, "*": b.mul, "/": b.div, "%": b.mod}
_SET_OPERATORS: dict[str, Callable[[Node, Node], Node]] = {"+": b.either, "-": b.without, "&": b.both}


def elaborate(expr: syntax.Expr, scope: Scope, expected: Type | None) -> Value:
    env = scope.env
    span = expr.span
    match expr:
        case syntax.Name():
            return resolve_name(expr, scope, expected)
        case syntax.Unary(operator="-", operand=syntax.Number(value=size)):
            return elaborate(syntax.Number(span, -size), scope, expected)
        case syntax.Number():
            if not INT_LOW <= expr.value <= INT_HIGH:
                raise fault(f"This number is outside the range of `int`, {INT_LOW}..{INT_HIGH}.", span)
            if (cell := env.kinds.numbered_cell(expr, expected)) is not None:
                return Value(env.kinds.cell(span), b.const(cell), span)
            return Value(INT, b.const(expr.value), span)
        case syntax.Text():
            if expr.value not in env.texts:
                env.texts.append(expr.value)
            return Value(env.text, b.const(env.texts.index(expr.value)), span)
        case syntax.Field():
            return resolve_field(expr, (), scope, span)
        case syntax.Call():
            return resolve_call(expr, scope, expected)
        case syntax.SetOf():
            return _listed(expr, scope, expected)
        case syntax.SetBuilder():
            return Series.generated(expr.generator, scope, expected).as_set(span)
        case syntax.Unary(operator="not"):
            return Value(BOOL, b.negate(scope.condition(expr.operand)), span)
        case syntax.Unary():
            return integer(b.sub(0, scope.number(expr.operand)), span, env)
        case syntax.Binary(operator="and" | "or"):
            left = scope.condition(expr.left)
            aside = scope.aside()
            right = aside.enclose(aside.condition(expr.right))
            return Value(BOOL, scope.settle((b.all_of if expr.operator == "and" else b.any_of)(left, right)), span)
        case syntax.Binary(operator=".."):
            return range_as_set(scope.number(expr.left), scope.number(expr.right), span)
        case syntax.Binary():
            _ask_for_brackets(expr, scope)
            return combined(expr.operator, *_operands(expr.left, expr.right, scope, expected), expr, scope)
        case syntax.Comparison():
            return _chain(expr, scope)
        case syntax.Conditional():
            return _conditional(expr, scope, expected)
        case syntax.Can():
            return Value(BOOL, env.actions.can(expr, scope), span)
        case syntax.Formula():
            for let in expr.lets:
                scope = scope.let(let)
            return scope.value(expr.result, expected)
        case syntax.Former():
            for given, value in zip(expr.inputs, scope.former_inputs(expr).values(), strict=True):
                scope = scope.bind(given.name.text, value, given.name.span.source)
            return evolve(scope.value(expr.body, expected), span=span)
        case syntax.Picture():
            return _picture(expr, scope)
    raise fault("`for` belongs in a set, or in a built-in such as `sum(… for x in s)`.", span)


def _ask_for_brackets(expr: syntax.Binary, scope: Scope) -> None:
    """`&` is looser than `+` and `-`, as in Python. Many read it as tighter, as in algebra."""
    if expr.operator != "&":
        return
    between = expr.span.source.text[expr.left.span.end : expr.right.span.start]
    for side, bracket, signs in ((expr.left, ")", "+-"), (expr.right, "(", "+")):  # `a & b - c` is the same either way
        if bracket not in between and _is_a_bare_sum(side, signs):
            text = " ".join(side.span.text.split())
            message = f"{quoted(side.span)} is worked out first, before the `&`. Use brackets to say what you mean."
            scope.env.diagnostics.warn(message, expr.span, f"To keep this meaning, write `({text[:60]})`.")


def _is_a_bare_sum(expr: syntax.Expr, signs: str) -> bool:
    if not isinstance(expr, syntax.Binary) or expr.operator not in ("+", "-"):
        return False
    is_bracketed = ")" in expr.span.source.text[expr.left.span.end : expr.right.span.start]
    return expr.operator in signs or (not is_bracketed and _is_a_bare_sum(expr.left, signs))


def _operands(left: syntax.Expr, right: syntax.Expr, scope: Scope, expected: Type | None) -> tuple[Value, Value]:
    if vagueness(left, scope) > vagueness(right, scope):
        second = scope.value(right, expected)
        return scope.value(left, second.type), second
    first = scope.value(left, expected)
    return first, scope.value(right, expected if first.member is NOTHING else first.type)


def _listed(expr: syntax.SetOf, scope: Scope, expected: Type | None) -> Value:
    whole = Value(EMPTY, b.const_set(0, 1), expr.span)
    for member in expr.members:
        value = scope.value(member, expected if whole.member is NOTHING else whole.type)
        if value.is_set:
            raise mismatch(value, "one value", "A set cannot hold sets. Join them with `+`.")
        whole, value = unified(whole, value, scope.env, sets=True)
        whole = Value(whole.type, b.either(whole.node, value.node), member.span)
    return evolve(whole, span=expr.span)


def combined(operator: str, left: Value, right: Value, whole: syntax.Node, scope: Scope) -> Value:
    """Arithmetic, or its like on sets."""
    env = scope.env
    span = whole.span
    if (left.is_number or (left.type is NOTHING and right.is_number)) and operator in _ARITHMETIC:
        if right.is_set and right.member.labels is None:
            raise mismatch(right, "a number", f"For a set of one number, write `{{{left.span.text[:30]}}}`.")
        a = number(left, env)
        c = number(right, env)
        node = _ARITHMETIC[operator](a, c)
        if operator in "/%":
            zero = env.resources.fault(
                f"Division by zero: {quoted(right.span).replace('This', 'the divisor')} is 0 here.", span
            )
            node = b.choose(b.equal(c, 0), b.fail(zero, node.sort), node)
        return integer(node, span, env)
    if operator not in _SET_OPERATORS or left.type is BOOL:
        raise mismatch(left, "a number", "Join conditions with `and` or `or`." if left.type is BOOL else None)
    if left.is_number:
        raise mismatch(left, "a set", f"For a set of one number, write `{{{left.span.text[:30]}}}`.")
    if span in env.rules.set_clashes:
        raise LoadError(env.rules.set_clashes[span])
    if operator != "+" and left.is_set and common_member(left, right) is INT:
        # What cannot be on the left does not matter, so the result keeps the left's type.
        return Value(left.type, _SET_OPERATORS[operator](left.node, in_layout(right, left.set_type)), span)
    # What is left of some ordered pieces is still in order.
    order = {"&": left.order or right.order, "-": left.order}.get(operator)
    left, right = unified(left, right, env, sets=True)
    if operator == "+":
        return Value(left.type, b.either(left.node, right.node), span)
    return Value(
        left.type, env.pieces.among(left.member, left.node, right.node, keep=operator == "&"), span, order=order
    )


def _chain(expr: syntax.Comparison, scope: Scope) -> Value:
    tests = []
    left = None
    for operator, before, after in zip(expr.operators, expr.operands, expr.operands[1:], strict=False):
        if operator.endswith("in") and is_range(after) and (left := left or scope.value(before)).is_number:
            assert isinstance(after, syntax.Binary)
            test = b.within(left.node, scope.number(after.left), scope.number(after.right))
            left = None
        else:
            left, right = (left, scope.value(after, left.type)) if left else _operands(before, after, scope, None)
            test = compared(operator, left, right, scope)
            if warning := never_equal(scope.env.rules, before, after):
                scope.env.diagnostics.warnings[warning] = None
            left = right
        tests.append(b.negate(test) if operator in ("not in", "!=") else test)
    return Value(BOOL, b.all_of(*tests), expr.span)


def compared(operator: str, left: Value, right: Value, scope: Scope) -> Node:
    env = scope.env
    if operator.endswith("in"):
        if left.is_set:
            raise mismatch(left, "one value", "To test for a subset, use `<=`.")
        if env.pieces.is_kind_of(left.member, right.member):  # `ace_of_hearts in hand`: some piece of that kind is
            return b.not_empty(
                env.pieces.among(right.member, env.pieces.widened(left, right.member).node, as_set(right).node)
            )
        right = env.pieces.widened(right, left.member)
        if common_member(left, right) is None:
            raise mismatch(right, f"a set of {left.member.name}")
        members = as_set(right)
        if env.pieces.has_secret_kinds(left.member) and not left.node.sort.optional:
            return contains(members.node, left.node)  # which reads the kind of this piece alone
        return b.has(members.node, b.sub(left.node, members.set_type.low))
    if operator in ("==", "!="):
        if left.is_set != right.is_set:
            single = right if left.is_set else left
            hint = (
                "To test for an empty set, use `no(…)`." if single.type is NOTHING else "Use `in`, or put it in braces."
            )
            raise mismatch(single, "a set, like the other side,", hint)
        return b.equal(*(value.node for value in unified(left, right, env)))
    if left.is_number and right.is_set:
        raise mismatch(right, "a number", "`size(…)` counts the members of a set.")
    left, right = unified(left, right, env)
    if left.type in (BOOL, NOTHING, env.text):
        raise mismatch(left, "a value with an order")
    low, high = (left, right) if operator[0] == "<" else (right, left)
    if left.is_set:
        subset = b.is_empty(b.without(low.node, high.node))
        return subset if operator.endswith("=") else b.all_of(subset, b.differ(low.node, high.node))
    return (b.at_most if operator.endswith("=") else b.less)(present(low, env), present(high, env))


def _conditional(expr: syntax.Conditional, scope: Scope, expected: Type | None) -> Value:
    condition = scope.condition(expr.condition)
    sides = (scope.aside(), scope.aside())
    if vagueness(expr.then, scope) > vagueness(expr.otherwise, scope):
        otherwise = sides[1].value(expr.otherwise, expected)
        then = sides[0].value(expr.then, expected or otherwise.type)
    else:
        then = sides[0].value(expr.then, expected)
        otherwise = sides[1].value(expr.otherwise, expected or then.type)
    then, otherwise = unified(then, otherwise, scope.env)
    node = b.choose(condition, sides[0].enclose(then.node), sides[1].enclose(otherwise.node))
    return Value(then.type, scope.settle(node), expr.span, order=then.order if then.order == otherwise.order else None)


def _picture(picture: syntax.Picture, scope: Scope) -> Value:
    env = scope.env
    it = scope.names.get("it")
    board = env.kinds.space(picture.span).board
    if not it or not it.value or it.value.type is not env.kinds.cell(picture.span) or board.places is None:
        raise fault(
            "A grid is a field of `cell`, such as `grid cell.level`, on a board with rows and columns.", picture.span
        )
    if len(picture.rows) != board.height or any(len(row) != board.width for row in picture.rows):
        drawn = f"{max(map(len, picture.rows))} by {len(picture.rows)}"
        raise fault(f"This grid is {drawn}, but the board is {board.width} by {board.height}.", picture.span)
    return one_of(it.value, [(picture.rows[y][x], scope) for x, y in board.places], None, "grid", picture.span)
