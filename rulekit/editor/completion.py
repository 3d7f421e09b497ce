"""What can be written at a place. The grammar says what sort of thing, and the variant's files say which."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import dropwhile, takewhile

from attrs import evolve, frozen

from rulekit.compiler.checker.builtins import BUILTINS
from rulekit.compiler.checker.figures import HINTS
from rulekit.compiler.checker.kinds import BUILT_IN_TYPES
from rulekit.compiler.checker.names import WORDS
from rulekit.editor.analysis import Analysis
from rulekit.editor.index import item_at, path_of
from rulekit.editor.neighbours import relatives
from rulekit.editor.symbols import ROUTINES, TYPES, VALUES, Symbol
from rulekit.editor.text import Edit
from rulekit.language import Listing, bundled_files
from rulekit.language import syntax as s
from rulekit.language.merge import names
from rulekit.language.merge.catalogue import in_folder
from rulekit.language.syntax.grammar import literals
from rulekit.language.syntax.mistakes import EXAMPLES
from rulekit.language.syntax.reader import Reader, Word
from rulekit.language.syntax.scanner import DEDENT, INDENT, NEWLINE, Scanner
from rulekit.language.syntax.trees import is_name
from rulekit.language.syntax.written import Replace, ReplaceLet
from rulekit.source import Source

# Stands for the word being typed. So the line parses, and one analysis serves for every letter of the word.
_PROBE = "__here__"
_NAMED_AFTER = {  # a keyword, and the kinds of clause whose paths follow it
    "during": ROUTINES,
    "finish": ROUTINES,
    "across": ("step",),
    "secret": ("var", "zone", "action", "argument", "report"),
}
_BEFORE_A_NAME = ("replace", "remove", "use", "amends", "do", "during", "finish", "can", "before", "after")
_ADDS_TO = {"step": ROUTINES, "ensure": ROUTINES, "require": ("action",)} | dict.fromkeys(("table", "say"), TYPES[:2])
_CALLED_BY = {"do": "step", "report": "report", "can": "action", "ask": "action", "or": "action", "strategy": "action"}


@frozen
class Choice:
    label: str  # and the text to put in place of the word
    kind: str  # a symbol's, or `keyword` or `built-in`
    detail: str = ""
    sentence: str = ""
    also: Edit | None = None  # earlier in the line


@frozen
class Completion:
    start: int  # of the word so far
    choices: tuple[Choice, ...] = ()  # the likeliest first


def complete(text: str, offset: int, analyse: Callable[[str], Analysis], *, eagerly: bool = True) -> Completion:
    start = offset
    while start and re.match(r"[\w・]", text[start - 1]):
        start -= 1
    rest = re.sub(r"^[\w・]+", "", text[offset:])
    place = _Place.of(text[:start] + _PROBE)
    if place is None or not (eagerly or place.wants_a_name):
        return Completion(start)
    choices = _Chooser(place, analyse(text[:start] + _PROBE + rest), start).choices()
    distinct: dict[str, Choice] = {}
    for choice in choices:
        if _PROBE not in choice.label:
            distinct.setdefault(choice.label, choice)
    return Completion(place.start, tuple(distinct.values()))


@frozen
class _Place:
    """Where the parser stands when it comes to the word."""

    start: int
    reader: Reader
    clause: list[Word]  # all that comes before the word, or before the path that the word ends
    line: list[Word]  # the part of that in this line
    path: list[str]  # the names before the word, if it follows a dot
    is_field: bool

    @property
    def wants_a_name(self) -> bool:
        said = [word.value if word.is_keyword else "" for word in self.line]
        return said[-2:-1] == ["replace"] or any(word in _BEFORE_A_NAME for word in said[-1:])

    @classmethod
    def of(cls, text: str) -> "_Place | None":
        """`None` in a comment or a text."""
        scanner = Scanner(Source("", text))
        count = sum(1 for _ in scanner.clauses())
        probe = next((token for token in scanner.tokens if token.end == len(text) > token.start), None)
        if probe is None or probe.value != _PROBE:
            return None
        reader = Reader(scanner.tokens, "item" if count > 1 else "header")
        start = probe.start
        words = list[Word]()
        begin_values = list[bool]()
        for word in reader.words():
            if word.token.end == len(text):
                start = word.token.start  # a file's name may have begun before a hyphen
                break
            words.append(word)
            begin_values.append(reader.parse.takes("INT"))
        path = list[str]()
        is_field = _ends_with(words, ".")
        while _ends_with(words, ".") and words[-2].terminal == "NAME":
            path.insert(0, words[-2].value)
            del words[-2:]
        is_field = is_field and (not path or _ends_with(words, ".") or begin_values[len(words)])
        breaks = [n + 1 for n, word in enumerate(words) if word.terminal in (NEWLINE, INDENT, DEDENT)]
        return cls(start, reader, words, words[max(breaks, default=0) :], path, is_field)


def _ends_with(words: list[Word], sign: str) -> bool:
    return bool(words) and words[-1].token[:2] == ("SIGN", sign)


class _Chooser:
    def __init__(self, place: _Place, analysis: Analysis, offset: int) -> None:
        self.place = place
        self.analysis = analysis
        self.offset = offset
        self.parse = place.reader.parse

    def choices(self) -> Iterator[Choice]:
        if self.place.is_field:
            yield from self._fields()
            return
        if self.parse.takes("SLUG"):
            yield from self._files()
        elif self.parse.takes(literals()["set"]) or [word.value for word in self.place.line[-2:]] == ["set", "of"]:
            yield from self._types()
        elif self.parse.takes("INT"):
            yield from self._values()
        else:
            yield from self._names()
        for word in self.parse.keywords():
            yield Choice(word, "keyword", EXAMPLES.get(word, "").partition("\n")[0])

    def _symbols(self, *kinds: str) -> list[Symbol]:
        return [symbol for symbol in self.analysis.index.present() if not kinds or symbol.kind in kinds]

    def _paths(self, symbols: Iterable[Symbol], parent: str | None = None) -> Iterator[Choice]:
        """The rest of each path that begins as the one being typed."""
        prefix = f"{parent or '.'.join(self.place.path)}.".lstrip(".")
        for symbol in symbols:
            if symbol.path.startswith(prefix):
                yield _choice(symbol.path.removeprefix(prefix), symbol)

    # Clauses and members

    def _names(self) -> Iterator[Choice]:
        place = self.place
        said = [word.value for word in place.clause]
        keywords = [word.value for word in place.clause if word.is_keyword and word.value != "replace"]
        if said == ["replace"]:
            yield from (_choice(symbol.head, symbol) for symbol in self._replaceable())
        elif not self.parse.takes("NAME"):
            return
        elif said[:1] == ["replace"] and len(said) == 2:
            prefix = ".".join([*place.path, ""]) if place.path else ""
            heads = ((symbol, *symbol.head.partition(" ")) for symbol in self._replaceable())
            yield from (
                _choice(rest.removeprefix(prefix), symbol)
                for symbol, word, _, rest in heads
                if word == said[1] and rest.startswith(prefix)
            )
        elif keywords[:1] in (["remove"], ["teach"]):
            yield from self._paths(it for it in self._symbols() if it.kind not in ("argument", "input"))
        elif said == ["why"]:
            yield from self._paths(self._symbols("def", "require", "ensure", "let"))
        elif len(said) == 1:
            yield from self._to_add_to(place.clause[0])
        elif keywords == ["on"] and said[-1] == "(":
            yield from self._rows_for(said[-2])
        elif keywords:
            yield from self._after(keywords[0], [word.value for word in place.line if word.is_keyword])

    def _replaceable(self) -> list[Symbol]:
        theirs = (symbol for symbol in self._symbols() if symbol.file.location != self.analysis.path)
        return [symbol for symbol in theirs if symbol.can_be_replaced]

    def _to_add_to(self, keyword: Word) -> Iterator[Choice]:
        """After `step fire.` come the members of `fire`. To choose one is to replace it, so the line then says so."""
        if self.place.path:
            for symbol in self._replaceable():
                word, _, rest = symbol.head.partition(" ")
                if rest.startswith(prefix := ".".join([*self.place.path, ""])):
                    also = Edit(keyword.token.start, keyword.token.end, f"replace {word}")
                    yield evolve(_choice(rest.removeprefix(prefix), symbol), also=also)
        elif keyword.value == "on":
            routines = self._symbols(*ROUTINES)
            yield from self._paths(it for it in routines if getattr(it.node, "inputs", getattr(it.node, "choices", ())))
        elif keyword.value in _ADDS_TO:
            yield from self._paths(self._symbols(*_ADDS_TO[keyword.value]))

    def _rows_for(self, routine: str) -> Iterator[Choice]:
        symbol = self.analysis.index.symbols.find(routine)
        tables = [part.kind.base.span.text for part in getattr(symbol and symbol.node, "inputs", ())[:1]]
        rows = self._symbols("row")
        fitting = [row for row in rows if row.path.rpartition(".")[0] in tables]
        return (_choice(row.own_name, row) for row in fitting or rows)

    def _after(self, clause: str, keywords: list[str]) -> Iterator[Choice]:
        """A name that a statement or the head of a clause wants."""
        line = self.place.line
        last = keywords[-1] if keywords else clause
        follows_keyword = bool(line) and line[-1].is_keyword
        begins_part = not line or line[-1].value in (":", ",")
        if last in _NAMED_AFTER and (follows_keyword or begins_part):
            yield from self._paths(self._symbols(*_NAMED_AFTER[last]))
        elif last in _CALLED_BY and (follows_keyword or (last == "strategy" and begins_part)):
            yield from self._paths(it for it in self._symbols(_CALLED_BY[last]) if "." not in it.path)
            if last == "do" and self.place.clause[0].value == "replace":
                yield Choice("old", "built-in")
        elif last in ("before", "after") and follows_keyword:
            named = takewhile(lambda word: not word.is_keyword, dropwhile(lambda word: word.is_keyword, line))
            parent = "".join(word.value for word in named).rpartition(".")[0]
            kinds = ("step", "require", "ensure", "let") if parent else (clause,)
            siblings = (it for it in self._symbols(*kinds) if it.path.rpartition(".")[0] == parent)
            yield from (_choice(symbol.own_name, symbol) for symbol in siblings)
        elif clause == "look" and begins_part:
            yield from (Choice(hint, "built-in") for hint in HINTS)
        elif clause in ("zone", "piece") and (follows_keyword or begins_part):
            yield from self._types()
        elif last == "param" and follows_keyword:
            yield from (_choice(symbol.own_name, symbol) for symbol in self._symbols("param"))

    def _files(self) -> Iterator[Choice]:
        said = [word.value for word in self.place.line]
        nearby = [*in_folder(self.analysis.path.parent), *bundled_files()]
        entries: list[Listing] = []
        if said[-1:] == ["amends"]:
            entries = [entry for entry in nearby if entry.kind == "game"]
        elif said[:1] == ["use"]:
            kinds = ("library", "game") if self.analysis.file.header.kind == "game" else ("library",)
            entries = relatives(self.analysis.files) + [entry for entry in nearby if entry.kind in kinds]
        for entry in entries:
            if entry.path != self.analysis.path:
                yield Choice(entry.name, "file", entry.kind, entry.sentence)

    # Expressions

    def _types(self) -> Iterator[Choice]:
        yield from self._paths(it for it in self._symbols(*TYPES) if not getattr(it.node, "inputs", ()))
        yield from (Choice(name, "built-in") for name in BUILT_IN_TYPES)

    def _values(self) -> Iterator[Choice]:
        analysis = self.analysis
        local = analysis.index.locals_at(analysis.own, self.offset)
        yield from (_choice(name, symbol) for name, symbol in reversed(local.items()))
        item = item_at(analysis.file, self.offset)
        clause = item.clause if isinstance(item, Replace) else item
        if isinstance(item, Replace | ReplaceLet):
            yield Choice("old", "built-in")
        is_a_field = "." in path_of(item) and isinstance(clause, s.Def | s.Var | s.Zone | s.Param | s.Metric)
        if is_a_field or isinstance(clause, s.Table | s.Secret):
            yield Choice("it", "built-in")
        if isinstance(clause, s.Ending):
            yield Choice("over", "built-in")
        yield from self._paths(symbol for symbol in self._symbols(*VALUES, *TYPES) if "." not in symbol.path)
        yield from (_choice(row.own_name, row) for row in self._symbols("row"))
        yield from (Choice(word, "built-in") for word in (*WORDS, "seat", "cell", "direction"))
        yield from (Choice(name, "built-in", built_in.usage) for name, built_in in BUILTINS.items())

    def _fields(self) -> Iterator[Choice]:
        analysis = self.analysis
        nodes = names.nodes(analysis.own)
        field = next((node for node in nodes if isinstance(node, s.Field) and node.name.text == _PROBE), None)
        subject = analysis.index.checked().values.get(field.subject.span) if field else None
        fields = [symbol for symbol in self._symbols(*VALUES, "column") if "." in symbol.path]
        written = ".".join(self.place.path)
        if named := analysis.index.symbols.find(written, kinds=("table", "type", "action")):
            inner = self._symbols("row" if named.kind != "action" else "require", "argument")
            yield from self._paths(inner, written)
        if subject and not subject.is_set:
            yield from self._paths(fields, subject.member.name)
            yield from (Choice(name, "built-in") for name in self._built_in_fields(subject.member.name))
        elif field and is_name(field.subject, "me"):
            yield from self._paths(fields, "seat")
        elif not subject and not named:  # the checker did not get here, so it may be of any type
            yield from (_choice(symbol.own_name, symbol) for symbol in fields)

    def _built_in_fields(self, kind: str) -> list[str]:
        symbol = self.analysis.index.symbols.find(kind, kinds=["piece"])
        if symbol is None or not isinstance(piece := symbol.versions[-1], s.Piece):
            return ["column", "row"] if kind == "cell" else []
        parts = [piece.table.text, piece.of.text] if piece.of else []
        return ["kind", *["owner"] * piece.per_seat, *["number"] * piece.numbered, *parts]


def _choice(label: str, symbol: Symbol) -> Choice:
    detail = symbol.head if symbol.kind != "argument" else f"argument {symbol.path}"
    return Choice(label, symbol.kind, detail, symbol.sentence or "")
