"""The clauses of one file, each with its members."""

from attrs import frozen

from rulekit.editor.symbols import is_asking_step, last_word
from rulekit.editor.text import block_end
from rulekit.language import syntax as s
from rulekit.language.syntax.queries import Lesson, Query, Saying, Why
from rulekit.language.syntax.trees import keyword, members
from rulekit.language.syntax.wellformed import row_name
from rulekit.language.syntax.written import File, Remove, Replace, ReplaceLet
from rulekit.source import Span


@frozen
class Heading:
    name: str
    kind: str
    detail: str
    name_span: Span
    span: Span  # of all its lines
    inner: tuple["Heading", ...] = ()


def outline(file: File) -> list[Heading]:
    headings = [heading for item in (*file.items, *file.scenarios, *file.explanations) for heading in _of_item(item)]
    return sorted(headings, key=lambda heading: heading.span.start)


def _of_item(item: s.Node) -> list[Heading]:
    match item:
        case Remove():
            return [Heading(path.text, "remove", "remove", path.span, path.span) for path in item.paths]
        case ReplaceLet():
            return [Heading(item.path.text, "let", "replace let", item.path.span, _whole(item))]
        case Query():
            return [
                Heading(item.name.text, "question", f"question  {item.sentence or ''}", item.name.span, _whole(item))
            ]
        case Why():
            return [Heading(item.path.text, "why", "why", item.path.span, _whole(item))]
        case Lesson():
            return [Heading(item.place.text, "teach", "teach", item.place.span, _whole(item))]
        case Saying():
            return [Heading(item.table.text, "say", "say", item.table.span, _whole(item))]
        case Replace():
            return [_of_clause(item.clause, "replace ")]
    return [_of_clause(item)] if isinstance(item, s.Clause) else []


def _of_clause(clause: s.Clause, verb: str = "") -> Heading:
    inner = list[Heading]()
    for member in members(clause):
        if isinstance(member, s.Let):
            inner.append(Heading(member.name.text, "let", "let", member.name.span, member.span))
        elif not is_asking_step(member):  # its action has a heading
            inner.append(_of_clause(member))
    for row in clause.rows if isinstance(clause, s.Table) else ():
        inner.append(Heading(row_name(row), "row", "", row.name.span, row.span))
    kind = keyword(clause)
    detail = f"{verb}{kind}  {clause.sentence or ''}".strip()
    return Heading(clause.path, kind, detail, last_word(clause.span), _whole(clause), tuple(inner))


def _whole(node: s.Node) -> Span:
    return Span(node.span.source, node.span.start, block_end(node.span))
