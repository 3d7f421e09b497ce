"""What the checker finds out about each expression, for an editor to show. It is kept only if one asks."""

from attrs import define, field

from rulekit.compiler.checker.values import Value
from rulekit.program.types import Scalar
from rulekit.source import Span


@define
class References:
    """By the span of the expression. It fills as checking goes, so a fault loses only what comes after it."""

    # The clause, column or row that a name, a field or a call stands for: `seat.fleet`, `class.speed`, `class.warship`.
    paths: dict[Span, str] = field(factory=dict)
    values: dict[Span, Value] = field(factory=dict)

    def type_at(self, span: Span) -> str | None:
        """As a rule file would write it."""
        if (value := self.values.get(span)) is None:
            return None
        may_be_none = isinstance(value.type, Scalar) and value.type.size > 0 and value.node.sort.optional
        return f"{value.type!r}{'?' * may_be_none}"
