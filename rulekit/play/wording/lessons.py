"""Teaching text: which of it holds for a variant, with its blanks filled in, and which a house rule has outdated."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from attrs import frozen

from rulekit.errors import LoadError
from rulekit.language import parse_expression
from rulekit.language import syntax as s
from rulekit.language.merge import names
from rulekit.language.rules import Change, Origin
from rulekit.language.syntax.queries import Lesson, Passage
from rulekit.language.syntax.trees import rewrite
from rulekit.language.syntax.wellformed import row_name
from rulekit.play.runtime import Runtime
from rulekit.play.wording.vocabulary import Fixed, Vocabulary
from rulekit.program.types import BOOL
from rulekit.source import Diagnostic, Source, Span, suggest

PARTS = ("aim", "components", "setup", "terms")  # of the book
NOTHING = "nothing"  # `teach nothing about …` leaves things out
EXAMPLES = "examples"  # `teach examples about …` picks scenarios
_BLANK = re.compile(r"(?<!\{)\{([^\W\d][\w・]*(?:\.[\w・]+)*)\}")


@frozen
class Teaching:
    """A lesson as it stands in one variant."""

    lesson: Lesson
    file: Origin
    texts: tuple[str, ...]
    amended_by: tuple[Change, ...]  # later wraps and changes of parts. It still tells what they start from
    outdated_by: tuple[Change, ...]  # later replacements and removals


class Lessons:
    def __init__(self, words: Vocabulary) -> None:
        self.words = words
        self.rules = words.rules
        self.written = [
            (lesson, origin)
            for file in self.rules.written
            if (origin := words.origin(file))
            for lesson in file.explanations
            if isinstance(lesson, Lesson)
        ]
        self.written.sort(key=lambda pair: self.rules.files.index(pair[1]))
        self._places: dict[str, list[tuple[Lesson, Origin]]] = defaultdict(list)
        for lesson, file in self.written:
            self._places[lesson.place.text].append((lesson, file))

    @classmethod
    def of(cls, game: Runtime) -> "Lessons":
        return game.kept.once("lessons", lambda: cls(Vocabulary.of(game)))

    def at(self, place: str) -> list[Teaching]:
        """What is taught at a place, and still holds."""
        found = (self._teaching(lesson, file) for lesson, file in self._places.get(place, ()))
        return [teaching for teaching in found if teaching.texts and not teaching.outdated_by]

    def outdated(self) -> list[Teaching]:
        found = (self._teaching(lesson, file) for lesson, file in self.written if lesson.passages)
        return [teaching for teaching in found if teaching.outdated_by]

    def covers(self, path: str, file: Origin | None = None) -> bool:
        """Whether some lesson that still holds describes a path, or leaves it out. With `file`, one of that file."""
        for lesson, origin in self._topics.get(path, ()):
            about = [path] if lesson.place.text == NOTHING else self._paths(lesson)
            changes = [change for topic in about for change in self._later_changes(topic, origin)]
            if file in (None, origin) and not any(_outdates(change, about) for change in changes):
                return True
        return False

    def leaves_out(self, path: str) -> bool:
        """That lapses once another file has changed the thing, or added to it."""
        hushed = (file for lesson, file in self._topics.get(path, ()) if lesson.place.text == NOTHING)
        touched = {change.file.source for change in self.rules.changes if f"{change.path}.".startswith(f"{path}.")}
        return any(touched <= self._seen(file) for file in hushed)

    def examples(self, file: Origin) -> list[str] | None:
        """The scenarios that a file picks, if it does."""
        chosen = [lesson for lesson, origin in self._places.get(EXAMPLES, ()) if origin == file]
        return [topic.text for lesson in chosen for topic in lesson.topics] if chosen else None

    def faults(self) -> Iterator[Diagnostic]:
        """Names that stand for nothing, and blanks and conditions that have no fixed value."""
        for lesson, _file in self.written:
            known = {scenario.path for scenario in self.rules.scenarios}
            if lesson.place.text != EXAMPLES:
                known = self._known
            is_special = lesson.place.text in (*PARTS, NOTHING, EXAMPLES)
            for path in lesson.topics if is_special else (lesson.place, *lesson.topics):
                if path.text not in known:
                    hint = suggest(path.text, sorted({*known, *PARTS}))
                    yield Diagnostic(f"There is no `{path.text}` to teach.", path.span, hint, severity="warning")
            if not self._teaching(lesson, _file).outdated_by:
                yield from (fault for passage in lesson.passages for fault in self._faults(passage))

    def _faults(self, passage: Passage) -> Iterator[Diagnostic]:
        hint = "Use a param, or a def or a table's cell that rests only on params."
        if passage.condition and self._applies(passage) is None:
            message = "This condition has no fixed answer, so its text is left out."
            yield Diagnostic(message, passage.condition.span, hint, severity="warning")
        for blank in _BLANK.finditer(passage.sentence):
            if self._filled(blank, passage.span) == blank[0]:
                message = f"The text shows `{blank[0]}`, which has no fixed value, so it is left out."
                yield Diagnostic(message, passage.span, hint, severity="warning")

    def _teaching(self, lesson: Lesson, file: Origin) -> Teaching:
        about = self._paths(lesson)
        changes = list(dict.fromkeys(change for path in about for change in self._later_changes(path, file)))
        outdating = tuple(change for change in changes if _outdates(change, about))
        passages = () if outdating else lesson.passages
        texts = (self._text(passage) for passage in passages if self._applies(passage))
        # A wrap tells only of what it adds, which another wrap leaves true.
        wrapped = {change.path for change in self._amendments if change.file == file and change.verb == "wrapped"}
        amending = tuple(change for change in changes if change not in outdating and change.path not in wrapped)
        return Teaching(lesson, file, tuple(text for text in texts if not _BLANK.search(text)), amending, outdating)

    def _applies(self, passage: Passage) -> bool | None:
        """To any seat. None if that depends on play."""
        values = self.words.by_seat(passage.condition) if passage.condition else [Fixed(BOOL, 1)]
        return any(value.raw for value in values) if values and values[0].type is BOOL else None

    def _text(self, passage: Passage) -> str:
        return _BLANK.sub(lambda blank: self._filled(blank, passage.span), passage.sentence)

    def _filled(self, blank: re.Match[str], place: Span) -> str:
        if (shown := self.words.program.fill_in(blank[0])) != blank[0]:
            return shown
        row, _dot, column = blank[1].partition(".")
        for _table, headings, rows in self.words.game.tables:
            cells = (line[headings.index(column)] for line in rows if line[0] == row and column in headings)
            if (cell := next(cells, "")).lstrip("-").isdigit():
                return cell
        try:
            expr = parse_expression(blank[1], "a blank")
        except LoadError:
            return blank[0]
        # Names are looked up from the file that they stand in.
        expr = rewrite(expr, lambda node: s.Name(place, node.text) if isinstance(node, s.Name) else None)
        return self.words.figure(expr) or blank[0]

    def _paths(self, lesson: Lesson) -> list[str]:
        return [path.text for path in (lesson.place, *lesson.topics)]

    def _seen(self, file: Origin) -> frozenset[Source]:
        return self.rules.sees.get(file.source, frozenset([file.source]))

    def _later_changes(self, path: str, file: Origin) -> list[Change]:
        """To a thing, its parts or what it is part of, by files that the lesson's author did not have in view."""
        seen = self._seen(file)
        return [
            change
            for change in self._amendments
            if change.file.source not in seen
            and (f"{change.path}.".startswith(f"{path}.") or (change.verb == "removed" and _is_within(path, change)))
        ]

    @cached_property
    def _amendments(self) -> list[Change]:
        """A param that gets another default is still what it was."""
        params = {param.path for param in self.rules.of(s.Param)}
        return [c for c in self.rules.changes if c.verb not in ("added", "widened") and c.path not in params]

    @cached_property
    def _topics(self) -> dict[str, list[tuple[Lesson, Origin]]]:
        found = defaultdict(list)
        for lesson, file in self.written:
            for path in self._paths(lesson) if lesson.place.text != EXAMPLES else ():
                found[path].append((lesson, file))
        return found

    @cached_property
    def _known(self) -> set[str]:
        paths = {change.path for change in self.rules.changes}
        tables = (node for file in self.rules.written for node in names.nodes(file) if isinstance(node, s.Table))
        for table in tables:
            parts = (*map(row_name, table.rows), *(column.name.text for column in table.columns))
            paths.update(f"{table.path}.{part}" for part in parts)
        return paths


def _is_within(path: str, change: Change) -> bool:
    return path.startswith(f"{change.path}.")


def _outdates(change: Change, about: list[str]) -> bool:
    is_whole = change.path in about or any(_is_within(path, change) for path in about)
    return is_whole and change.verb in ("replaced", "removed")
