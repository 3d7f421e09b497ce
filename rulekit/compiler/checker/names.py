"""What a name, a field or a call refers to."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from rulekit.compiler.checker.builtins import BUILTINS
from rulekit.compiler.checker.definitions import Definition
from rulekit.compiler.checker.entities import Place, Slot, Store
from rulekit.compiler.checker.kinds import BUILT_IN_TYPES, TYPE_CLAUSES
from rulekit.compiler.checker.scope import Scope
from rulekit.compiler.checker.state import key_slot
from rulekit.compiler.checker.texts import how_to_declare
from rulekit.compiler.checker.values import Value, converted, describe, present, quoted, sets_of
from rulekit.compiler.lowering.decisions import OVER
from rulekit.compiler.lowering.moves import STUCK
from rulekit.compiler.lowering.space import ORTHOGONAL
from rulekit.compiler.lowering.zones import Order
from rulekit.errors import LoadError, fault
from rulekit.language import syntax
from rulekit.program import abi
from rulekit.program import build as b
from rulekit.program.ir import Node, bits
from rulekit.program.types import BOOL, INT, NOTHING, Scalar, SetType, Type, set_of
from rulekit.source import Span, suggest

READABLE = (syntax.Param, syntax.Var, syntax.Zone, syntax.Def)
WORDS = ("me", "true", "false", "none", "nobody", "winners", "stuck", "orthogonal")
_ELSEWHERE = {"len": "size(s)", "count": "size(s)", "abs": "max(x, -x)", "range": "1..n", "choice": "random(s)"}
_ONLY = {"it": "in a field, such as `def seat.fleet`", "old": "after `replace`", "over": "in an ending"}
_RIVALS = ("opponent", "enemy", "rival", "foe")
Arguments = Sequence[syntax.Expr]


def built_in_names() -> list[str]:
    return [*BUILTINS, *BUILT_IN_TYPES, *WORDS, *_ONLY]


def vagueness(expr: syntax.Expr, scope: Scope) -> int:
    """How many rows a name could be. The clearer side of an operator says which type the vaguer one is of."""
    if isinstance(expr, syntax.SetOf):
        return min((vagueness(member, scope) for member in expr.members), default=0)
    if isinstance(expr, syntax.Name) and expr.text not in scope.names:
        return len(scope.env.symbols.rows.get(expr.text, ()))
    return 0


def resolve_name(name: syntax.Name, scope: Scope, expected: Type | None) -> Value:
    env = scope.env
    span = name.span
    if local := scope.local(name):
        return evolve(local, span=span)
    wanted = expected.member if isinstance(expected, SetType) else expected
    rows = [
        Value(env.kinds.declared(table), b.const(index), span)
        for table, index in env.symbols.rows.get(name.text, ())
        if env.rules.visible(table.rows[index].name.span.source, span)
    ]
    fitting = [row for row in rows if wanted and (row.type is wanted or env.pieces.is_kind_of(row.member, wanted))]
    clause = env.symbols.find(name.text, span, READABLE + TYPE_CLAUSES)
    if fitting and (clause is None or clause in env.resolver.resolving or isinstance(clause, TYPE_CLAUSES)):
        return _row(fitting[0], name, scope)
    if clause:
        value = _read(clause, None, (), scope, span)
        return _row(fitting[0], name, scope) if fitting and value.member is not wanted else value
    if wanted and wanted.name in ("cell", "direction") and name.text in (wanted.labels or ()):
        return Value(wanted, b.const(wanted.read(name.text)[0]), span)
    if len(rows) > 1:
        choices = " or ".join(f"`{row.member.name}.{name.text}`" for row in rows)
        raise fault(f"More than one type has a `{name.text}`.", span, f"Write {choices}.")
    if found := (_row(rows[0], name, scope) if rows else None) or _word(name, scope) or _on_board(name, scope):
        return found
    if name.text in BUILT_IN_TYPES:  # ahead of the pieces, whose count may rest on the board
        return _everything(env.kinds.named(name.text, span), span)
    if piece := env.pieces.named(name):
        return piece
    if name.text == "it" and scope.place == "a secret":
        hint = "A secret on a move or a report reads `me` and the arguments. Give it a clause of its own."
        raise fault("`it` has a meaning only in a secret that covers nothing but fields.", span, hint)
    if name.text in _ONLY and not (name.text == "over" and env.symbols.is_mentioned("over", span)):
        raise fault(f"`{name.text}` has a meaning only {_ONLY[name.text]}.", span)
    if name.text in BUILTINS:
        raise fault(f"`{name.text}` needs arguments.", span, f"Write `{BUILTINS[name.text].usage}`.")
    fields = [path for path in env.symbols.visible(span, READABLE) if path.endswith(f".{name.text}")]
    if fields:
        subject = fields[0].partition(".")[0]
        example = "me" if subject == "seat" else "it" if "it" in scope.names else "x"
        raise fault(f"`{name.text}` is a field of `{subject}`.", span, f"Say whose, as in `{example}.{name.text}`.")
    raise _unknown(name, wanted, scope)


def _unknown(name: syntax.Name, wanted: Scalar | None, scope: Scope) -> LoadError:
    env = scope.env
    is_text = wanted is env.text  # whose labels are texts, and no names
    error = env.symbols.unknown(name.text, name.span, "value", _known(scope, name.span, None if is_text else wanted))
    found = error.diagnostics[0]
    if not found.related and name.text not in env.symbols.rows and name.text not in env.symbols.clauses:
        hint = how_to_declare(env.rules, name.text) or found.hint
        if not hint and name.text in _RIVALS:
            hint = f"The next seat is `next(me)`. To call it this, add `def {name.text}: next(me)`."
        if not hint and is_text:
            hint = f'A text stands in quotes: `"{name.text}"`.'
        error = LoadError(evolve(found, hint=hint))
    return error if error.diagnostics[0].hint else _with_choices(error, wanted, scope)


def _with_choices(error: LoadError, wanted: Scalar | None, scope: Scope) -> LoadError:
    """A name that is like no other may be in another script. The names that would fit here then help most."""
    pieces = scope.env.pieces.by_type.get(wanted) if wanted else None
    kind = pieces.kinds if pieces else wanted
    if kind is None or kind is BOOL or not kind.labels or error.diagnostics[0].related:
        return error
    return LoadError(evolve(error.diagnostics[0], hint=suggest("", kind.labels, "The names that fit here are")))


def _row(row: Value, name: syntax.Name, scope: Scope) -> Value:
    scope.env.refer(row.span, f"{row.member.name}.{name.text}")
    return row


def _known(scope: Scope, span: Span, wanted: Scalar | None) -> Iterator[str]:
    yield from scope.names
    yield from (path for path in scope.env.symbols.visible(span, READABLE + TYPE_CLAUSES) if "." not in path)
    yield from (*scope.env.symbols.rows, *WORDS, *BUILT_IN_TYPES, *((wanted and wanted.labels) or ()))


def _word(name: syntax.Name, scope: Scope) -> Value | None:
    env = scope.env
    span = name.span
    match name.text:
        case "true" | "false":
            return Value(BOOL, b.const(int(name.text == "true")), span)
        case "none":
            return Value(NOTHING, b.NOTHING, span)
        case "me":
            return Value(env.seat, scope.mover(span), span)
        case "nobody":
            return Value(set_of(env.seat), b.const_set(0, env.seat.size), span)
        case "winners":
            return Value(set_of(env.seat), b.load(abi.WINNERS, bits(env.seat.size), abi.WINNERS), span)
        case "stuck":
            if not scope.in_guard:
                raise fault("`stuck` has a meaning only in a `require` of an action.", span)
            return Value(BOOL, b.ref(STUCK), span)
        case "over" if scope.place == "an ending" and not env.symbols.is_mentioned("over", span):
            return Value(BOOL, b.ref(OVER), span)
        case "orthogonal":
            if env.kinds.space(span).board.shape != "square":
                raise fault("Only a square board has `orthogonal` directions.", span)
            return Value(set_of(env.kinds.direction(span)), b.const_set(ORTHOGONAL, 8), span)
    return None


def _on_board(name: syntax.Name, scope: Scope) -> Value | None:
    kinds = scope.env.kinds
    if not kinds.has_board or "board" in scope.env.resolver.resolving:
        return None
    board = kinds.space(name.span).board
    if name.text in board.directions:
        return Value(kinds.direction(name.span), b.const(board.directions.index(name.text)), name.span)
    if name.text in board.names:
        return Value(kinds.cell(name.span), b.const(board.names.index(name.text)), name.span)
    if name.text[0].isupper() and name.text[1:].isdigit() and not scope.env.pieces.named(name):
        raise fault(
            f"The board has no cell {name.text}.", name.span, f"It runs from {board.names[0]} to {board.names[-1]}."
        )
    return None


def _everything(kind: Scalar, span: Span) -> Value:
    return Value(sets_of(kind, span), b.const_set(-1, kind.size), span)


def resolve_field(field: syntax.Field, arguments: Arguments, scope: Scope, span: Span) -> Value:
    env = scope.env
    name = field.name.text
    if isinstance(field.subject, syntax.Name) and not scope.local(field.subject):
        table = env.symbols.find(field.subject.text, span, syntax.Table)
        if table and any(table is other for other, _ in env.symbols.rows.get(name, ())):
            kind = env.kinds.declared(table)
            return _row(Value(kind, b.const(kind.read(name)[0]), span), field.name, scope)
    subject = scope.value(field.subject)
    if subject.type is INT:
        subject = _as_named_number(subject, name, scope)
    if subject.is_set or subject.type is NOTHING:
        message = f"{quoted(subject.span)} is {describe(subject.type)}, which has no fields."
        hint = f"Go through its members, as in `x.{name} for x in {field.subject.span.text[:30]}`."
        raise fault(message, field.name.span, hint if subject.is_set else None)
    kind = subject.member
    it = present(subject, env)
    if clause := env.symbols.find(f"{kind.name}.{name}", field.name.span, READABLE):
        return _read(clause, it, arguments, scope, span)
    table = env.kinds.clause_of.get(kind)
    columns = table.columns if isinstance(table, syntax.Table) else ()
    for column in columns:
        if column.name.text == name and env.rules.visible(column.name.span.source, field.name.span):
            assert isinstance(table, syntax.Table)
            env.refer(span, f"{table.path}.{name}")
            return _invoke(env.definitions.column(table, column), it, arguments, scope, span)
    built_in = _built_in_fields(kind, it, scope, span)
    if name in built_in:
        scope.arguments(name, (), arguments, span)
        return built_in[name]
    for pieces in env.pieces.by_type:
        piece = env.pieces.singled_out(subject, pieces)
        if piece.type is pieces and (clause := env.symbols.find(f"{pieces.name}.{name}", field.name.span, READABLE)):
            return _read(clause, present(piece, env), arguments, scope, span)
    raise _no_such_field(field, kind, [*built_in, *(column.name.text for column in columns)], scope)


def _no_such_field(field: syntax.Field, kind: Scalar, others: list[str], scope: Scope) -> LoadError:
    env = scope.env
    name = field.name.text
    span = field.name.span
    subject = field.subject.span.text
    for pieces in env.pieces.by_type.values():
        piece = pieces.type.name
        table = env.kinds.clause_of.get(pieces.kinds)
        if kind is pieces.type and isinstance(table, syntax.Table) and any(c.name.text == name for c in table.columns):
            return fault(f"`{name}` belongs to the piece's kind.", span, f"Write `{subject}.kind.{name}`.")
        if kind is pieces.kinds and env.symbols.find(f"{piece}.{name}", span, READABLE):
            hint = f"Go through the pieces, as in `x.{name} for x in {piece} if x in {subject}`."
            return fault(f"`{name}` belongs to each {piece}, not to its kind.", span, hint)
    paths = (path.partition(".") for path in env.symbols.visible(span, READABLE))
    known = [own for owner, _, own in paths if owner == kind.name and own]
    return env.symbols.unknown(f"{kind.name}.{name}", span, "field", known + others, "Its fields are")


def _as_named_number(subject: Value, field: str, scope: Scope) -> Value:
    """`(s + 1).owner`: a plain number is taken for the one type of numbers that has such a field."""
    env = scope.env
    names = ["seat", *(clause.path for clause in env.rules.of(syntax.NumberType))]
    owners = [name for name in names if env.symbols.find(f"{name}.{field}", subject.span, READABLE)]
    if len(owners) != 1 or env.symbols.find(f"int.{field}", subject.span, READABLE):
        return subject
    kind = env.kinds.named(owners[0], subject.span)
    return Value(kind, converted(subject, Slot.of(kind), env, describe(kind)), subject.span)


def _built_in_fields(kind: Scalar, it: Node, scope: Scope, span: Span) -> dict[str, Value]:
    env = scope.env
    fields = {}
    if kind.name == "cell" and kind not in env.kinds.clause_of and (board := env.kinds.space(span).board).places:
        fields["column"] = Value(INT, b.table([board.legend.columns[x] for x, _ in board.places], it), span)
        fields["row"] = Value(INT, b.table([board.legend.rows[y] for _, y in board.places], it), span)
    for pieces in env.pieces.by_type.values():
        if kind is pieces.type:
            for store in filter(None, (pieces.kind, pieces.owner)):
                fields[store.name.partition(".")[2]] = Value(
                    store.slot.type, store.read([it]), span, Place(store, (it,))
                )
            if pieces.clause.numbered:
                fields["number"] = Value(INT, b.table(pieces.numbers, it), span)
        if kind in (pieces.type, pieces.kinds):
            own = it if kind is pieces.kinds else pieces.kind.read([it])
            fields |= {part.name: Value(part, b.table(rows, own), span) for part, rows in pieces.parts.items()}
    return fields


def resolve_call(call: syntax.Call, scope: Scope, expected: Type | None) -> Value:
    callee = call.callee
    env = scope.env
    if isinstance(callee, syntax.Field):
        return resolve_field(callee, call.arguments, scope, call.span)
    if not isinstance(callee, syntax.Name):
        raise fault("Only a def or a built-in takes arguments.", callee.span, "Is an operator or a comma missing here?")
    clause = env.symbols.find(callee.text, callee.span, (*READABLE, syntax.Table))
    takes_inputs = isinstance(clause, syntax.Var | syntax.Zone | syntax.Def | syntax.Table) and bool(clause.inputs)
    if clause and (takes_inputs or callee.text not in BUILTINS):
        return _read(clause, None, call.arguments, scope, call.span)
    if callee.text in BUILTINS:
        return BUILTINS[callee.text].apply(call, scope, expected)
    if callee.text in _ELSEWHERE and not clause:
        raise fault(f"There is no def `{callee.text}`.", callee.span, f"Write `{_ELSEWHERE[callee.text]}`.")
    known = [*BUILTINS, *env.symbols.visible(callee.span, (syntax.Def, syntax.Var, syntax.Zone, syntax.Table))]
    raise env.symbols.unknown(callee.text, callee.span, "def", known)


def _read(clause: syntax.Clause, it: Node | None, arguments: Arguments, scope: Scope, span: Span) -> Value:
    env = scope.env
    env.refer(span, clause.path)
    if isinstance(clause, syntax.Var | syntax.Zone):
        return _stored(env.layout.declared(clause), it, arguments, scope, span)
    if isinstance(clause, syntax.Def) or (isinstance(clause, syntax.Table) and clause.inputs):
        return _invoke(env.definitions.declared(clause), it, arguments, scope, span)
    scope.arguments(clause.path, (), arguments, span)
    if isinstance(clause, syntax.Param):
        return Value((bound := env.params.bound(clause)).slot.type, bound.read(it), span)
    return _everything(env.kinds.declared(clause), span)


def _stored(store: Store, it: Node | None, arguments: Arguments, scope: Scope, span: Span) -> Value:
    inputs = [(name, key_slot(kind)) for name, kind in store.keys[it is not None :]]
    keys = (*filter(None, [it]), *scope.arguments(store.name, inputs, arguments, span))
    order = Order(store.zones) if store.ordered and store.zones else None
    return Value(store.slot.type, store.read(keys), span, Place(store, keys), order)


def _invoke(definition: Definition, it: Node | None, arguments: Arguments, scope: Scope, span: Span) -> Value:
    nodes = scope.arguments(definition.name, definition.inputs[it is not None :], arguments, span)
    return definition.call([*filter(None, [it]), *nodes], scope, span)
