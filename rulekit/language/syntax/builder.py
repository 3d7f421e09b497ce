"""From Lark's parse tree to the syntax tree. There is one method for each rule of the grammar, with the same name."""

from typing import Any

from attrs import evolve
from lark import Token, Tree

from rulekit.errors import fault
from rulekit.language import syntax as s
from rulekit.language.syntax.mistakes import example
from rulekit.language.syntax.queries import Answer, Lesson, Passage, Query, Saying, Why, Wording
from rulekit.language.syntax.written import LANGUAGE, FileKind, Header, Question, Remove, Replace, ReplaceLet, Use
from rulekit.source import Source, Span, is_identifier

Named = s.Name | s.Path
Inputs = tuple[s.Input, ...] | None
Choices = tuple[s.Choice, ...] | None
Entries = tuple[s.Name | s.Number | None, ...]

_NEED_NO_BODY = ("action", "report", "option")


def build(tree: Tree[Token], source: Source, language: int) -> Any:
    return _Builder(source, tree, language).visit(tree)


class _Builder:
    def __init__(self, source: Source, root: Tree[Token], language: int) -> None:
        self.source = source
        self.language = language
        self.replaced = root.children[0] if root.data == "replace" else None
        self.has_body = True

    def visit(self, tree: Any) -> Any:
        if not isinstance(tree, Tree):
            return tree
        span = Span(self.source, tree.meta.start_pos, tree.meta.end_pos)
        parts = [self.visit(child) for child in tree.children]
        last = tree.children[-1] if tree.children else None
        if isinstance(last, Tree) and last.data == "absent":
            if tree is self.replaced:
                self.has_body = False
            elif tree.data not in _NEED_NO_BODY and not self._is_for_rows(tree):
                word = "on" if tree.data == "case" else tree.data
                raise fault(f"This `{word}` needs a colon and a body.", span, example(word))
        return getattr(self, f"_{tree.data}")(span, *parts)

    def _is_for_rows(self, tree: Tree[Token]) -> bool:
        """A step with inputs may leave all its work to `on` clauses, and one of those may only give a card its text."""
        if tree.data == "case":
            return tree.children[2] is not None
        return self.language >= 2 and tree.data == "step" and tree.children[1] is not None

    def _clause(self, span: Span, name: Named, sentence: Token | None = None) -> dict[str, Any]:
        """What every clause has."""
        head = Span(self.source, span.start, name.span.end)
        return {"span": head, "path": name.text, "home": self.source, "sentence": str(sentence) if sentence else None}

    def _needs_language_2(self, form: str, span: Span) -> None:
        if self.language < 2:
            hint = "Write `language 2` at the end of this file's header."
            raise fault(f"{form} needs language 2, and this file is in language 1.", span, hint)

    def _slug(self, token: Token) -> s.Name:
        return s.Name(Span(self.source, token.start_pos or 0, token.end_pos or 0), str(token))

    # Files

    def _header(self, span: Span, kind: FileKind, name: Token, amends: Token | None, *rest: Any) -> Header:
        sentence, language = rest
        if sentence is None:
            raise fault("The header needs a sentence that says what this file is.", span, example(kind))
        head = Span(self.source, span.start, self._slug(name).span.end)
        return Header(head, kind, str(name), self._slug(amends) if amends else None, str(sentence), language or 1)

    def _game(self, span: Span, name: Token, *rest: Any) -> Header:
        return self._header(span, "game", name, None, *rest)

    def _rule(self, span: Span, name: Token, amends: Token, *rest: Any) -> Header:
        return self._header(span, "rule", name, amends, *rest)

    def _library(self, span: Span, name: Token, *rest: Any) -> Header:
        return self._header(span, "library", name, None, *rest)

    def _map(self, span: Span, name: Token, *rest: Any) -> Header:
        return self._header(span, "map", name, None, *rest)

    def _version(self, span: Span, number: Token) -> int:
        if int(number) > LANGUAGE:
            message = f"This file needs language {number}, and this rulekit knows language {LANGUAGE}."
            raise fault(message, span, "Upgrade rulekit to open it.")
        if int(number) == 0:
            raise fault("The first version is `language 1`.", span)
        return int(number)

    def _use(self, span: Span, *names: Token) -> Use:
        return Use(span, tuple(map(self._slug, names)))

    def _replace(self, span: Span, clause: s.Clause) -> Replace:
        head = Span(self.source, span.start, clause.span.end)
        return Replace(head, evolve(clause, span=head), self.has_body)

    def _replace_let(self, span: Span, path: s.Path, value: s.Expr) -> ReplaceLet:
        return ReplaceLet(Span(self.source, span.start, path.span.end), path, value)

    def _remove(self, span: Span, *paths: s.Path) -> Remove:
        return Remove(span, paths)

    # Clauses

    def _setting(self, span: Span, keyword: str) -> dict[str, Any]:
        return self._clause(span, s.Name(Span(self.source, span.start, span.start + len(keyword)), keyword))

    def _seats(self, span: Span, value: s.Expr) -> s.Setting:
        return s.Setting(**self._setting(span, "seats"), value=value)

    def _board(self, span: Span, value: s.Expr) -> s.Setting:
        return s.Setting(**self._setting(span, "board"), value=value)

    def _payoff(self, span: Span, value: s.Expr) -> s.Setting:
        return s.Setting(**self._setting(span, "payoff"), value=value)

    def _player(self, span: Span, name: Token) -> s.Setting:
        return s.Setting(**self._setting(span, "player"), value=s.Text(self._slug(name).span, str(name)))

    def _graph_board(self, span: Span, shape: s.Name, *rows: tuple[Span, Entries]) -> s.GraphBoard:
        if shape.text != "graph":
            raise fault("Only a `board graph:` lists its lines.", shape.span, example("board"))
        lines = [tuple(entry for entry in entries if isinstance(entry, s.Name)) for _, entries in rows]
        for line, (place, entries) in zip(lines, rows, strict=True):
            if len(line) != len(entries):
                raise fault("A line of a graph board lists the names of cells.", place, "For example: A1 D1 G1")
        return s.GraphBoard(**self._setting(span, "board"), lines=tuple(lines))

    def _param(self, span: Span, path: s.Path, sentence: Token, kind: s.Kind | None, value: s.Expr | None) -> s.Param:
        return s.Param(**self._clause(span, path, sentence), kind=kind, value=value)

    def _type(self, span: Span, name: s.Name, sentence: Token, values: s.Expr) -> s.Clause:
        if isinstance(values, s.Binary) and values.operator == "..":
            return s.NumberType(**self._clause(span, name, sentence), bounds=values)
        words = values.members if isinstance(values, s.SetOf) else ()
        rows = tuple(s.Row(word.span, word, ()) for word in words if isinstance(word, s.Name))
        if not rows or len(rows) < len(words):
            hint = "For example: `type stone: 1..9`, or `type gait: {flying, walking}`."
            raise fault("A type is a range of numbers, or a set of new words.", values.span, hint)
        return s.Table(**self._clause(span, name, sentence), columns=(), rows=rows)

    def _table(self, span: Span, name: s.Name, inputs: Inputs, file: s.Text | None, *rest: Any) -> s.Table:
        sentence, *body = rest
        table = s.Table(**self._clause(span, name, sentence), inputs=inputs or (), columns=(), rows=(), file=file)
        if body:
            return self._filled(table, *body)
        if file is None:
            raise fault("This `table` needs a colon and its rows.", span, example("table"))
        return table

    def _origin(self, span: Span, file: s.Text) -> s.Text:
        self._needs_language_2("A table from a file", span)
        return file

    def _filled(self, table: s.Table, headings: Any, *lines: Any) -> s.Table:
        key, *columns = headings
        if key.inputs or key.kind or key.default:
            raise fault("The first column names the rows, so its heading is just a word.", key.span, example("table"))
        allows_numbers = bool(table.inputs or self.replaced)
        for column in columns:
            if not allows_numbers and not is_identifier(column.name.text):
                raise fault("Only a table with inputs can have a number as a heading.", column.name.span)
        rows = []
        for place, (first, *cells) in lines:
            if len(cells) != len(columns):
                message = f"This row has {len(cells) + 1} cells, and the headings have {len(headings)}."
                raise fault(message, place, "An empty cell still needs its `|`.", ("The headings are here.", key.span))
            first = _literal(first)
            if not isinstance(first, s.Name | s.Number if allows_numbers else s.Name):
                raise fault("A row starts with its name.", first.span if first else place, example("table"))
            rows.append(s.Row(place, first, tuple(cells)))
        return evolve(table, columns=tuple(columns), rows=tuple(rows))

    def _label(self, span: Span, *parts: Token) -> s.Name:
        """In a table with inputs, a heading may be a number."""
        text = "".join(parts)
        return s.Name(span, str(int(text)) if parts[-1].type == "INT" else text)

    def _heading(self, span: Span, name: s.Name, inputs: Inputs, kind: s.Kind, default: s.Expr) -> s.Column:
        return s.Column(span, name, inputs or (), kind, default)

    def _grid(self, span: Span, path: s.Path, sentence: Token, *rows: tuple[Span, Entries]) -> s.Def:
        top, first = rows[0]
        for place, entries in rows:
            if len(entries) != len(first):
                message = f"This row has {len(entries)} entries, and the first has {len(first)}."
                raise fault(message, place, "Write `.` for a cell with no value.", ("The first row is here.", top))
        picture = s.Picture(Span(self.source, top.start, span.end), tuple(entries for _, entries in rows))
        return s.Def(**self._clause(span, path, sentence), inputs=(), value=picture)

    def _row(self, span: Span, *cells: s.Expr | None) -> tuple[Span, tuple[s.Expr | None, ...]]:
        return span, cells

    _grid_row = _row

    def _negative_entry(self, span: Span, number: s.Number) -> s.Number:
        return s.Number(span, -number.value)

    def _piece(self, span: Span, name: s.Name, sentence: Token, numbered: bool | None, *names: Any) -> s.Piece:
        table, of, suitless, per = names
        if suitless and not of:
            hint = "Write `piece card: rank of suit and joker`, or just add a row to the table."
            raise fault("`and` names ranks that have no suit, so it needs an `of`.", suitless[0].span, hint)
        if per and per.text != "seat":
            raise fault("Pieces can only be `per seat`.", per.span, example("piece"))
        clause = self._clause(span, name, sentence)
        return s.Piece(
            **clause, table=table, of=of, numbered=bool(numbered), per_seat=bool(per), suitless=suitless or ()
        )

    def _suitless(self, span: Span, *ranks: s.Name) -> tuple[s.Name, ...]:
        self._needs_language_2("A rank with no suit", span)
        return ranks

    def _var(self, span: Span, path: s.Path, inputs: Inputs, across: s.Path, sentence: Token, *rest: Any) -> s.Var:
        kind, value, seen = rest
        clause = self._store(span, path, sentence, seen)
        return s.Var(**clause, inputs=inputs or (), across=across, kind=kind, value=value)

    def _store(self, span: Span, path: s.Path, sentence: Token, seen: s.Audience | None) -> dict[str, Any]:
        if seen:
            self._needs_language_2("`seen by` on a declaration", seen.span)
        return {**self._clause(span, path, sentence), "seen": seen}

    def _zone(self, span: Span, path: s.Path, inputs: Inputs, across: s.Path, sentence: Token, *rest: Any) -> s.Zone:
        ordered, piece, value, seen = rest
        clause = self._store(span, path, sentence, seen)
        return s.Zone(**clause, inputs=inputs or (), across=across, ordered=bool(ordered), piece=piece, value=value)

    def _def(self, span: Span, path: s.Path, inputs: Inputs, depth: s.Expr | None, *rest: Any) -> s.Def:
        sentence, value = rest
        return s.Def(**self._clause(span, path, sentence), inputs=inputs or (), depth=depth, value=value or _old(span))

    def _depth(self, span: Span, levels: s.Expr) -> s.Expr:
        self._needs_language_2("`depth`", span)
        return levels

    def _step(self, span: Span, path: s.Path, inputs: Inputs, depth: s.Expr | None, *rest: Any) -> s.Step:
        afresh, position, sentence, body = rest
        clause = {**self._clause(span, path, sentence), "body": body or ()}
        return s.Step(**clause, inputs=inputs or (), depth=depth, afresh=bool(afresh), position=position)

    def _case(self, span: Span, step: s.Name, row: s.Name, sentence: Token, body: s.Block | None) -> s.Step:
        clause = self._clause(span, s.Path(row.span, f"{step.text}.{row.text}"), sentence)
        self._needs_language_2("`on`", clause["span"])
        return s.Step(**clause, row=row, body=body or ())

    def _ensure(self, span: Span, path: s.Path, position: s.Position, sentence: Token, value: Any) -> s.Ensure:
        clause = self._clause(span, path, sentence)
        self._needs_language_2("`ensure`", clause["span"])
        return s.Ensure(**clause, position=position, condition=value or _old(span))

    def _action(self, span: Span, name: s.Name, choices: Choices, during: Any, sentence: Token, body: Any) -> s.Action:
        clause = self._clause(span, name, sentence)
        return s.Action(**clause, choices=choices or (), during=during or (), body=body or ())

    def _require(self, span: Span, path: s.Path, position: s.Position, sentence: Token, value: Any) -> s.Require:
        return s.Require(**self._clause(span, path, sentence), position=position, condition=value or _old(span))

    def _report(self, span: Span, name: s.Name, inputs: Inputs, sentence: Token, body: s.Block | None) -> s.Report:
        return s.Report(**self._clause(span, name, sentence), inputs=inputs or (), body=body or ())

    def _ending(self, span: Span, name: s.Name, across: s.Path, position: s.Position, *rest: Any) -> s.Ending:
        sentence, outcome = rest
        return s.Ending(**self._clause(span, name, sentence), across=across, position=position, outcome=outcome)

    def _secret(self, span: Span, name: s.Name, sentence: Token, body: tuple[Any, ...] | None) -> s.Secret:
        *covers, seen = body or (s.Audience(span, _old(span), None),)
        clause = self._clause(span, name, sentence)
        return s.Secret(**clause, covers=tuple(covers), audience=seen.seats, condition=seen.condition)

    def _score(self, span: Span, name: s.Name, position: s.Position, sentence: Token, value: Any) -> s.Score:
        return s.Score(**self._clause(span, name, sentence), position=position, value=value or _old(span))

    def _metric(self, span: Span, path: s.Path, sentence: Token, value: s.Expr | None) -> s.Metric:
        return s.Metric(**self._clause(span, path, sentence), value=value or _old(span))

    def _look(self, span: Span, name: s.Name, choices: Choices, position: s.Position, *rest: Any) -> s.Look:
        sentence, hints = rest
        return s.Look(**self._clause(span, name, sentence), choices=choices or (), position=position, hints=hints or ())

    def _strategy(self, span: Span, name: s.Name, sentence: Token, value: s.Expr | None) -> s.Strategy:
        clause = self._clause(span, name, sentence)
        self._needs_language_2("`strategy`", clause["span"])
        return s.Strategy(**clause, value=value or _old(span))

    def _preferences(self, span: Span, *lines: s.Let | s.Preference) -> s.Expr:
        lets = (line for line in lines if isinstance(line, s.Let))
        moves = s.Preferences(span, tuple(line for line in lines if isinstance(line, s.Preference)))
        return self._formula(span, *lets, moves)

    def _scenario(self, span: Span, name: s.Name, sentence: Token, *lines: s.Node) -> s.Scenario:
        settings = [line for line in lines if isinstance(line, Use | s.Param)]
        body = tuple(line for line in lines if isinstance(line, s.Statement) and not isinstance(line, s.Param))
        begun = next((line.span.start for line in body if not isinstance(line, s.Chance)), span.end)
        for line in settings:
            if line.span.start > begun:
                raise fault(
                    "`use` and `param` apply before the set-up.", line.span, "Move it to the top of the scenario."
                )
        uses = tuple(used for line in settings if isinstance(line, Use) for used in line.names)
        params = tuple(line for line in settings if isinstance(line, s.Param))
        return s.Scenario(**self._clause(span, name, sentence), uses=uses, params=params, body=body)

    def _handicap(self, span: Span, path: s.Path, seat: s.Number, value: s.Expr) -> s.Param:
        return s.Param(**self._clause(span, s.Path(seat.span, f"{path.text}@{seat.value}")), kind=None, value=value)

    def _position(self, span: Span, relation: Token, anchor: s.Name | None = None) -> s.Position:
        return s.Position(span, relation.value, anchor)

    def _optional_kind(self, span: Span, base: s.Name | s.Binary) -> s.Kind:
        return s.Kind(span, base, optional=True)

    def _set_kind(self, span: Span, base: s.Name | s.Binary) -> s.Kind:
        return s.Kind(span, base, is_set=True)

    def _formula(self, span: Span, *lines: Any) -> s.Expr:
        result: s.Expr = lines[-1]
        return s.Formula(Span(self.source, lines[0].span.start, span.end), lines[:-1], result) if lines[1:] else result

    # Questions

    def _why(self, span: Span, path: s.Path, *lines: s.Let | Wording) -> Why:
        return Why(Span(self.source, span.start, path.span.end), path, lines)

    def _saying(self, span: Span, table: s.Name, *lines: Wording) -> Saying:
        return Saying(Span(self.source, span.start, table.span.end), table, lines)

    def _wording(self, span: Span, name: s.Name, sentence: Token, condition: s.Expr | None = None) -> Wording:
        return Wording(span, name, str(sentence), condition)

    _word = _wording

    def _answer(self, span: Span, sentence: Token | None, condition: s.Expr) -> Answer:
        return Answer(span, str(sentence) if sentence else None, condition)

    def _query(self, span: Span, name: s.Name, inputs: Inputs, sentence: Token | None, *lines: s.Node) -> Query:
        shared: list[s.Look] = []
        answers: list[Answer] = []
        for line in lines:
            if isinstance(line, Answer):
                answers.append(line)
            elif isinstance(line, s.Look) and answers:
                answers[-1] = evolve(answers[-1], looks=(*answers[-1].looks, line))
            elif isinstance(line, s.Look):
                shared.append(line)
        return Query(
            Span(self.source, span.start, name.span.end),
            name,
            inputs or (),
            str(sentence) if sentence else None,
            set_up=tuple(
                line for line in lines if isinstance(line, s.Statement) and type(line) not in (s.Look, s.Require)
            ),
            conditions=tuple(line for line in lines if isinstance(line, s.Require)),
            looks=tuple(shared),
            answers=tuple(answers),
        )

    # Teaching text

    def _lesson(self, span: Span, place: s.Path, topics: tuple[s.Path, ...] | None, *lines: Passage) -> Lesson:
        return Lesson(Span(self.source, span.start, place.span.end), place, topics or (), lines)

    def _topics(self, span: Span, *paths: s.Path) -> tuple[s.Path, ...]:
        return paths

    def _passage(self, span: Span, sentence: Token, condition: s.Expr | None) -> Passage:
        return Passage(span, str(sentence), condition)

    # Statements

    def _do(self, span: Span, name: s.Name, arguments: tuple[s.Expr, ...] | None) -> s.Do:
        return s.Do(span, name, arguments or ())

    def _announce(self, span: Span, name: s.Name, arguments: tuple[s.Expr, ...] | None) -> s.Announce:
        return s.Announce(span, name, arguments or ())

    def _if(self, span: Span, *parts: Any) -> s.If:
        return s.If(span, tuple(zip(parts[:-1:2], parts[1::2], strict=True)), parts[-1] or ())

    def _for(self, span: Span, loop: s.Loop, together: bool | None, body: s.Block) -> s.For:
        if together and loop.name.text != "me":
            raise fault(
                "Only seats choose together, and `me` is the seat that chooses.", loop.span, example("together")
            )
        return s.For(span, loop, body, bool(together))

    def _together(self, span: Span) -> bool:
        self._needs_language_2("`together`", span)
        return True

    def _question(self, span: Span, *options: s.Action | s.Name) -> Question:
        self._needs_language_2("An `ask` that names its actions", options[0].span)
        return Question(span, options)

    def _option(self, span: Span, name: s.Name, choices: Choices, sentence: Token, body: Any) -> s.Action | s.Name:
        if not (choices or sentence or body):
            return name
        clause = self._clause(span, name, sentence)
        return s.Action(**clause, choices=choices or (), during=(), inline=True, body=body or ())

    def _chance(self, span: Span, *outcomes: s.Text) -> s.Chance:
        return s.Chance(span, outcomes)

    def _play(self, span: Span, *moves: s.Text) -> s.Play:
        return s.Play(span, moves)

    # Expressions

    def _conditional(self, span: Span, then: s.Expr, condition: s.Expr, otherwise: s.Expr) -> s.Conditional:
        return s.Conditional(span, condition, then, otherwise)

    def _binary(self, span: Span, left: s.Expr, operator: str, right: s.Expr) -> s.Binary:
        return s.Binary(span, operator, left, right)

    def _comparison(self, span: Span, *parts: Any) -> s.Comparison:
        return s.Comparison(span, parts[::2], parts[1::2])

    def _not(self, span: Span, operand: s.Expr) -> s.Unary:
        return s.Unary(span, "not", operand)

    def _negate(self, span: Span, operand: s.Expr) -> s.Unary:
        return s.Unary(span, "-", operand)

    def _set(self, span: Span, *members: s.Expr | None) -> s.SetOf:
        return s.SetOf(span, tuple(member for member in members if member))

    def _set_builder(self, span: Span, element: s.Expr, *loops: s.Loop) -> s.SetBuilder:
        return s.SetBuilder(span, self._generator(element, loops))

    def _arguments(self, span: Span, *parts: s.Node | None) -> tuple[s.Expr, ...]:
        values = tuple(part for part in parts if isinstance(part, s.Expr))
        loops = tuple(part for part in parts if isinstance(part, s.Loop))
        return (*values[:-1], self._generator(values[-1], loops)) if loops else values

    def _generator(self, element: s.Expr, loops: tuple[s.Loop, ...]) -> s.Generator:
        return s.Generator(Span(self.source, element.span.start, loops[-1].span.end), element, loops)

    def _operator(self, span: Span, *words: Token) -> str:
        return " ".join(map(str, words))

    def _name(self, span: Span, word: Token) -> s.Name:
        return s.Name(span, str(word))

    def _number(self, span: Span, digits: Token) -> s.Number:
        return s.Number(span, int(digits))

    def _text(self, span: Span, text: Token) -> s.Text:
        return s.Text(span, str(text))

    def _path(self, span: Span, *words: Token) -> s.Path:
        return s.Path(span, ".".join(words))

    # Rules whose parts are a node's fields, in order

    _input = s.Input
    _choice = s.Choice
    _kind = s.Kind
    _outcome = s.Outcome
    _seen = s.Audience
    _hint = s.Hint
    _preference = s.Preference
    _let = s.Let
    _assign = s.Assign
    _put = s.Put
    _reveal = s.Reveal
    _ask = s.Ask
    _finish = s.Finish
    _repeat = s.Repeat
    _expect = s.Expect
    _loop = s.Loop
    _can = s.Can
    _field = s.Field
    _call = s.Call

    # Rules that only gather, pass on or mark

    def _gather(self, span: Span, *parts: Any) -> tuple[Any, ...]:
        return parts

    def _pass_on(self, span: Span, part: Any = None) -> Any:
        return part

    def _mark(self, span: Span) -> bool:
        return True

    _inputs = _choices = _during = _audience = _hints = _headings = _block = _statements = _gather
    _across = _expression = _absent = _blank_entry = _pass_on
    _afresh = _numbered = _ordered = _mark


def _old(span: Span) -> s.Name:
    """The stand-in for the body that a `replace` leaves out."""
    return s.Name(span, "old")


def _literal(value: s.Expr | None) -> s.Expr | None:
    if isinstance(value, s.Unary) and value.operator == "-" and isinstance(value.operand, s.Number):
        return s.Number(value.span, -value.operand.value)
    return value
