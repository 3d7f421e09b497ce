"""An editor's questions about the files that it has open. Paths are absolute, and offsets count characters."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from attrs import evolve, frozen

from rulekit.editor.analysis import Analysis
from rulekit.editor.completion import Completion, complete
from rulekit.editor.fixes import Fix, fixes
from rulekit.editor.formatter import formatted
from rulekit.editor.hover import Hover, hover
from rulekit.editor.neighbours import relatives
from rulekit.editor.outline import Heading, outline
from rulekit.editor.symbols import Symbol
from rulekit.editor.text import Edit, Place, edits_between, with_lf
from rulekit.errors import LoadError
from rulekit.files import read_source, unsaved
from rulekit.language.syntax.trees import deep_recursion
from rulekit.source import Diagnostic, Span

_MOST_ANALYSES = 32


@frozen
class Problem:
    """A diagnostic, placed in the file that was asked about."""

    start: int
    end: int
    severity: str
    message: str
    hint: str | None
    related: tuple[tuple[str, Place], ...]
    fixes: tuple[Fix, ...]


class Service:
    """Not for several threads at once."""

    def __init__(self) -> None:
        self.texts: dict[Path, str] = {}  # of the open files, which count in place of what is saved
        self._analyses: dict[tuple[Path, str], Analysis] = {}

    def open(self, path: Path, text: str) -> None:
        """Also for each new text of a file that is open."""
        text = with_lf(text)
        if self.texts.get(path) != text:
            self.texts[path] = text
            self._forget_others(path)

    def close(self, path: Path) -> None:
        self.texts.pop(path, None)
        self._forget_others(path)

    def _forget_others(self, path: Path) -> None:
        self._analyses = {key: analysis for key, analysis in self._analyses.items() if key[0] == path}

    @contextmanager
    def analysing(self, path: Path) -> Iterator[Analysis]:
        with unsaved(self.texts), deep_recursion():
            yield self._analysis(path, self.texts[path] if path in self.texts else read_source(path).text)

    def _analysis(self, path: Path, text: str) -> Analysis:
        analysis = self._analyses.pop((path, text), None)
        if analysis is None or not analysis.is_current:
            analysis = Analysis(path, text)
        self._analyses[path, text] = analysis
        if len(self._analyses) > _MOST_ANALYSES:
            del self._analyses[next(iter(self._analyses))]
        return analysis

    def problems(self, path: Path) -> list[Problem]:
        with self.analysing(path) as analysis:
            placed = (_placed(diagnostic, analysis) for diagnostic in dict.fromkeys(analysis.diagnostics))
            return list(filter(None, placed))

    def completion(self, path: Path, offset: int, *, eagerly: bool = True) -> Completion:
        """Unless `eagerly`, only where a clause or a file is about to be named, for a list that opens unasked."""
        with self.analysing(path) as analysis:
            return complete(analysis.text, offset, lambda text: self._analysis(path, text), eagerly=eagerly)

    def hover(self, path: Path, offset: int) -> Hover | None:
        with self.analysing(path) as analysis:
            return hover(analysis, offset)

    def definition(self, path: Path, offset: int) -> Place | None:
        with self.analysing(path) as analysis:
            symbol = _symbol_at(analysis, offset)
            return symbol.place if symbol else None

    def references(self, path: Path, offset: int, *, with_declaration: bool = True) -> list[Place]:
        """In the file's variant, and in the game's other house rules that lie beside it or beside an open file."""
        with self.analysing(path) as analysis:
            symbol = _symbol_at(analysis, offset)
            if symbol is None:
                return []
            found = [place for file in analysis.files for place in _uses(analysis, file.location, symbol)]
            is_shared = symbol.kind == "file" or symbol in analysis.index.symbols.by_path.get(symbol.path, ())
            for entry in relatives(analysis.files, (other.parent for other in self.texts)) if is_shared else ():
                with suppress(LoadError), self.analysing(entry.path) as other:
                    if symbol.own_name in other.text or not other.text.isascii():  # it may use a translated name
                        found += _uses(other, entry.path, symbol)
        uses = [place for place in found if _key(place) != _key(symbol.place)]
        return [symbol.place, *uses] if with_declaration else uses

    def outline(self, path: Path) -> list[Heading]:
        with self.analysing(path) as analysis:
            return outline(analysis.file)

    def formatting(self, path: Path) -> list[Edit]:
        """None if the file has a mistake of syntax."""
        with self.analysing(path) as analysis:
            return [] if analysis.syntax_errors else edits_between(analysis.text, formatted(analysis.file.source))


def _symbol_at(analysis: Analysis, offset: int) -> Symbol | None:
    mention = analysis.index.at(analysis.own, offset)
    return mention.symbol if mention else None


def _key(place: Place) -> tuple[Path, int]:
    """Each analysis has symbols of its own, but they are declared at the same places."""
    return place.path, place.span.start


def _uses(analysis: Analysis, path: Path, symbol: Symbol) -> list[Place]:
    file = next(file for file in analysis.files if file.location == path)
    mentions = (mention for mention in analysis.index.mentions(file) if mention.span.text != "old")
    return [Place(path, span) for span, meant, _ in mentions if meant and _key(meant.place) == _key(symbol.place)]


def _placed(diagnostic: Diagnostic, analysis: Analysis) -> Problem | None:
    """An error elsewhere stops this file too, so it is shown where this file is involved, or else on the header."""
    own = analysis.file.source
    header = analysis.file.header
    related = list(diagnostic.related)
    span = diagnostic.span
    message = diagnostic.message
    if span and span.source is not own:
        message = f"{message} ({Path(span.source.path).name}, line {span.line})"
        involved: list[Span] = [other for _, other in related if other.source is own]
        if not involved and diagnostic.severity == "warning":
            return None
        related.insert(0, (diagnostic.message, span))
        span = involved[0] if involved else header.span
    elif span is None:
        span = (header.amends or header).span
        diagnostic = evolve(diagnostic, span=span)
    places = tuple((label, Place(analysis.path_of(other.source), other)) for label, other in related if other != span)
    cures = tuple(fixes(diagnostic, analysis.file))
    return Problem(span.start, span.end, diagnostic.severity, message, diagnostic.hint, places, cures)
