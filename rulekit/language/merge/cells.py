"""A table's cell as a param: `forge.cost=5`."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from attrs import evolve

from rulekit.errors import fault
from rulekit.language import syntax as s
from rulekit.language.merge.catalogue import fold
from rulekit.language.merge.sheet_values import as_name
from rulekit.language.rules import Rules
from rulekit.language.syntax.parser import parse_expression
from rulekit.language.syntax.trees import same
from rulekit.language.syntax.wellformed import row_name
from rulekit.source import Source, Span, is_identifier, suggest


class _Cell(NamedTuple):
    table: s.Table
    row: int
    column: int

    @property
    def name(self) -> str:
        return f"{row_name(self.table.rows[self.row])}.{self.table.columns[self.column].name.text}"

    @property
    def path(self) -> str:
        return f"{self.table.path}.{self.name}"


def cells(rules: Rules) -> list[str]:
    """The name by which each cell can be set. It begins with its table's only where that is needed."""
    found = list(_cells(rules))
    alike = _by_name(found)
    return [cell.name if len(alike[fold(cell.name)]) == 1 else cell.path for cell in found]


def with_cells(rules: Rules, params: Mapping[str, tuple[str, Span | None]]) -> Rules:
    """The rules with the cells that `params` name. Each value is its text, and where that is written, if anywhere."""
    declared = {fold(param.path) for param in rules.of(s.Param)}
    wanted = [key for key in params if "." in key and fold(key.partition("@")[0]) not in declared]
    known = _by_name(list(_cells(rules))) if wanted else {}
    tables: dict[s.Clause, s.Table] = {}
    chosen: dict[str, str] = {}
    for key in wanted:
        text, span = params[key]
        if (cell := _find(key, span, known, rules)) is None:
            continue  # the checker says that there is no such param
        if cell.path in chosen.values():
            raise fault(f"The cell `{cell.name}` is set twice.", span)
        chosen[key] = cell.path
        table = tables.get(cell.table, cell.table)
        row = table.rows[cell.row]
        before = row.cells[cell.column] or table.columns[cell.column].default
        value = _value(key, text, before, rules)
        if not same(value, before):
            row = evolve(row, cells=(*row.cells[: cell.column], value, *row.cells[cell.column + 1 :]))
            tables[cell.table] = evolve(table, rows=(*table.rows[: cell.row], row, *table.rows[cell.row + 1 :]))
    if tables:
        rules = evolve(rules, clauses=tuple(tables.get(clause, clause) for clause in rules.clauses))
    return evolve(rules, cells=chosen)


def _cells(rules: Rules) -> Iterator[_Cell]:
    for table in rules.of(s.Table):
        yield from (_Cell(table, row, column) for row in range(len(table.rows)) for column in range(len(table.columns)))


def _by_name(found: list[_Cell]) -> dict[str, list[_Cell]]:
    known: dict[str, list[_Cell]] = {}
    for cell in found:
        known.setdefault(fold(cell.name), []).append(cell)
        known.setdefault(fold(cell.path), []).append(cell)
    return known


def _find(key: str, span: Span | None, known: Mapping[str, list[_Cell]], rules: Rules) -> _Cell | None:
    name, at, _ = key.partition("@")
    found = known.get(fold(name), [])
    found = [cell for cell in found if name in (cell.name, cell.path)] or found
    if len(found) > 1:
        hint = f"Write {' or '.join(f'`{cell.path}`' for cell in found[:4])}."
        raise fault(f"More than one table has a cell `{name}`.", span, hint)
    if found and at:
        raise fault(f"A cell is the same for all seats, so `{key}` cannot be set.", span)
    if found:
        return found[0]
    row, _, column = name.rpartition(".")
    beside = [alike[0] for other, alike in known.items() if other.rpartition(".")[0] == fold(row)]
    if beside:
        columns = [cell.name.partition(".")[2] for cell in beside]
        raise fault(f"The row `{row}` has no column `{column}`.", span, suggest(column, columns, "Its columns are"))
    if known and not any(fold(param.path).endswith(f".{fold(column)}") for param in rules.of(s.Param)):
        raise fault(f"There is no param or cell `{name}`.", span, suggest(name, cells(rules), "The cells are"))
    return None


def _value(key: str, text: str, before: s.Expr | None, rules: Rules) -> s.Expr:
    label = f"<the value of {key}>"
    if isinstance(before, s.Text):
        return s.Text(Span(Source(label, text), 0, len(text)), text)
    rows = {fold(row_name(row)): row_name(row) for table in rules.of(s.Table) for row in table.rows}
    is_row = text not in rows.values() and is_identifier(text.replace(" ", ""))
    return parse_expression(rows.get(as_name(text), text) if is_row else text, label)
