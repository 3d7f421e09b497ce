"""What every part of a rulebook draws on: who changed a thing, what is said of it, and what still lacks words."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from attrs import evolve

from rulekit.i18n import _
from rulekit.language import syntax as s
from rulekit.language.rules import Change, Origin
from rulekit.language.syntax.written import Replace
from rulekit.play import Game
from rulekit.play.wording import grammar
from rulekit.play.wording.lessons import Lessons, Teaching
from rulekit.play.wording.vocabulary import Unworded, Vocabulary
from rulekit.present.rulebook.document import Item, Line, Paragraph, Styled
from rulekit.present.rulebook.relevance import Relevance
from rulekit.source import Diagnostic, Span


class Book:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.program = game.program
        self.words = Vocabulary.of(game)
        self.rules = self.words.rules
        self.lessons = Lessons.of(game)
        self.relevance = Relevance(self.words)
        self.gaps: dict[str, Diagnostic] = {}  # by path
        self.quoted: set[str] = set()  # the sentences of defs that have been told under a move
        own = self.rules.sees.get(self.rules.game.source, frozenset())
        self.house_rules = [file for file in self.rules.files if file.kind == "rule" and file.source not in own]
        self._changes: dict[str, list[Change]] = defaultdict(list)
        for change in self.rules.changes:
            self._changes[change.path].append(change)
        self._reworded = {
            (item.clause.path, file.header.name)
            for file in self.rules.written
            for item in file.items
            if isinstance(item, Replace) and item.clause.sentence
        }

    def name_of(self, file: Origin) -> str:
        return self.rules.title(file.name)

    def title(self, path: str) -> str:
        return grammar.capitalised(self.words.word(path))

    def label(self, word: str, *, keep_case: bool = False) -> Styled:
        return Styled("strong", _("{label}:").format(label=word if keep_case else grammar.capitalised(word)))

    def lacks(self, path: str, span: Span, problem: str) -> None:
        hint = f'For example:  teach {path}: "…"'
        self.gaps.setdefault(path, Diagnostic(problem, span, hint, severity="warning"))

    # Who changed what

    def marks(self, path: str) -> list[Styled]:
        """Which house rules touched a thing. What came with its parent is not marked again."""
        verbs = {file: "changed" for file in self.house_rules if self.is_reworded(path, file)}
        for change in self._changes.get(path, ()):
            is_marked = change.verb not in ("removed", "widened") and not self._came_with_its_parent(change)
            if change.file in self.house_rules and is_marked:
                verbs[change.file] = change.verb
        marks = (self.mark(verb, file) for file, verb in verbs.items())
        wordless = [change.file.name for change in self.unexplained(path)]
        return [evolve(mark, extent="whole") if mark.rule in wordless else mark for mark in marks]

    def mark(self, verb: str, file: Origin) -> Styled:
        template = {"added": _("added by {rule}"), "moved": _("moved by {rule}")}.get(verb) or _("changed by {rule}")
        text = template.format(rule=self.name_of(file))
        return Styled("mark", text, file.name, "whole" if verb == "added" else "place" if verb == "moved" else "line")

    def _came_with_its_parent(self, change: Change) -> bool:
        above = self._changes.get(change.path.rpartition(".")[0], ())
        return change.verb == "added" and any(it.verb == "added" and it.file == change.file for it in above)

    def is_reworded(self, path: str, file: Origin) -> bool:
        return (path, file.name) in self._reworded

    def is_redefined(self, path: str) -> bool:
        """By a house rule."""
        return any(c.verb != "added" and c.file in self.house_rules for c in self._changes.get(path, ()))

    def unexplained(self, path: str) -> list[Change]:
        """The replacements and wraps of a thing that their authors gave no words, and that no later one outdid."""
        found: list[Change] = []
        for change in self._changes.get(path, ()):
            if change.verb == "replaced":
                found = []
            is_told = self.is_reworded(path, change.file) or self.lessons.covers(path, change.file)
            if change.verb in ("replaced", "wrapped") and not is_told:
                found.append(change)
        return found

    def author(self, path: str) -> Origin | None:
        """The house rule that last added or changed a thing, or else the thing that it is part of."""
        while path:
            if files := [change.file for change in self._changes.get(path, ()) if change.verb != "moved"]:
                return files[-1] if files[-1] in self.house_rules else None
            path = path.rpartition(".")[0]
        return None

    def stand_in(self, file: Origin | None) -> str:
        """For something that has no words: what its house rule says of itself."""
        if file in self.house_rules and file:
            return self.program.fill_in(file.sentence)
        return _("The rules do more here than this book can put into words.")

    # What is said of a thing

    def is_told(self, clause: s.Clause) -> bool:
        """Whether an author's words describe it as it now is."""
        return bool(clause.sentence or self.lessons.covers(clause.path)) and not self.unexplained(clause.path)

    def taught(self, place: str, marked: Sequence[Styled] = ()) -> list[Line]:
        """Each passage of teaching text. One by a house rule is credited to it, unless `marked` does that already."""
        return [line for teaching in self.lessons.at(place) for line in self.passages(teaching, marked)]

    def passages(self, teaching: Teaching, marked: Sequence[Styled] = ()) -> Iterator[Line]:
        place = teaching.lesson.place.text
        # A file that is part of the game itself, and teaches the same place, has had this text in view.
        later = dict.fromkeys(change.file for change in teaching.amended_by)
        later = {file: None for file in later if file in self.house_rules or not self.lessons.covers(place, file)}
        notes = [self.note_before(file) for file in later]
        is_credited = any(mark.rule == teaching.file.name for mark in marked) or self._declares(teaching.file, place)
        if teaching.file in self.house_rules and not is_credited:
            notes.append(self.mark("added", teaching.file))
        return ([text, *notes] for text in teaching.texts)

    def _declares(self, file: Origin, path: str) -> bool:
        return any(change.verb == "added" and change.file == file for change in self._changes.get(path, ()))

    def note_before(self, file: Origin) -> Styled:
        """For words that tell how things were until a house rule changed them."""
        return Styled("mark", _("before {rule}").format(rule=self.name_of(file)))

    def paragraphs(self, place: str) -> list[Paragraph]:
        return [Paragraph(line) for line in self.taught(place, self.marks(place))]

    def entry(self, clause: s.Clause, wording: Callable[[], str] | None = None, *, label: Line = ()) -> Item:
        """Its sentence and its teaching text. Where those are missing or outdated, `wording` is tried."""
        path = clause.path
        marks = self.marks(path)
        said: list[str | Styled] = [self.words.sentence(clause)]
        if not self.is_told(clause):
            changes = self.unexplained(path)
            automatic = None
            with suppress(Unworded):
                automatic = wording() if wording else None
            if said[0] and not isinstance(clause, s.Def | s.Var | s.Zone):  # those say what a thing is, not its value
                said = [] if automatic else [*said, *(self.note_before(change.file) for change in changes)]
            said += [automatic] if automatic else self.stand_ins(path, clause.span)
        return self.item([*label, *said], self.taught(path, marks), marks)

    def stand_ins(self, path: str, span: Span) -> list[str]:
        """For a thing that lacks words, which is noted."""
        changes = self.unexplained(path)
        if changes:
            self.lacks(path, changes[-1].span, f"This change to `{path}` needs a sentence of its own.")
        else:
            self.lacks(path, span, f"The rulebook cannot put `{path}` into words.")
        return [self.stand_in(change.file) for change in changes] or [self.stand_in(self.author(path))]

    @staticmethod
    def item(line: Line, passages: Sequence[Line], marks: Sequence[Styled]) -> Item:
        """A lone passage runs on from the line. Several, or one with a mark of its own, go below it."""
        has_words = any(isinstance(part, str) and part for part in line)
        if passages and len(passages[0]) == 1 and (len(passages) == 1 or not has_words):
            line, passages = [*line, *passages[0]], passages[1:]
        elif passages and not any(line):
            line, passages = passages[0], passages[1:]
        return Item([*line, *marks], [Item(passage) for passage in passages])
