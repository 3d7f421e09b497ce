"""What a translation of a variant still lacks, and the file in which to supply it."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from babel.messages import Catalog
from babel.messages.pofile import write_po

from rulekit import i18n
from rulekit.files import is_bundled, read_source, write_atomically
from rulekit.formats.po import read_catalogue
from rulekit.language import load_rules, parse_variant
from rulekit.language import syntax as s
from rulekit.language.merge import names
from rulekit.language.syntax.queries import Query
from rulekit.language.syntax.written import File
from rulekit.language.translation.glossary import NAME
from rulekit.play import Game, load
from rulekit.present.rulebook.examples import chosen

_HEADER = """\
# Leave what stands in {braces} as it is. For a name, give the word to show, then any others that may be typed,
# with commas between them. An entry that you leave empty stays in the original."""
_SHOWN = (s.Param, s.NumberType, s.Table, s.Piece, s.Var, s.Zone, s.Action, s.Report, s.Ending, s.Metric, s.Strategy)


class Entry(NamedTuple):
    text: str
    is_name: bool
    place: str  # the name of its file


def untranslated(variant: str, language: str) -> list[Entry]:
    with i18n.speaking(language):
        game = load(variant, engine="interpreter")
    spoken = game.rules.glossary.spoken
    done = {*spoken.sentences, *spoken.sentences.values()}
    entries = {(entry.text, entry.is_name): entry for entry in _entries(game)}.values()
    return [entry for entry in entries if not (spoken.called(entry.text) if entry.is_name else entry.text in done)]


def _entries(game: Game) -> Iterator[Entry]:
    examples = chosen(game)  # the other scenarios are tests, which no player sees
    for file in game.rules.written:
        place = file.header.name
        sentences = [*_sentences(file), *(it.sentence or "" for it, origin in examples if origin.name == place)]
        yield from (Entry(name, True, place) for name in _names(file))
        yield from (Entry(sentence, False, place) for sentence in sentences)
    # The rules may have been merged from a former edition of a bundled file.
    merged = (node for clause in game.rules.clauses for node in s.walk(clause) if isinstance(node, s.Clause))
    yield from (Entry(node.sentence, False, game.rules.game.name) for node in merged if node.sentence)
    if board := game.program.board:
        yield from (Entry(direction, True, game.rules.game.name) for direction in board.directions)


def _names(file: File) -> Iterator[str]:
    """Those that a player can meet. Any other may be given an entry too, for use in house rules."""
    yield file.header.name
    for node in names.nodes(file, scenarios=False):
        is_term = isinstance(node, s.Def) and node.sentence
        is_procedure = isinstance(node, s.Step) and node.inputs and node.sentence
        if isinstance(node, s.Clause) and (isinstance(node, _SHOWN) or is_term or is_procedure):
            yield names.last_name(node.path)
        elif isinstance(node, s.Row | s.Column) and isinstance(node.name, s.Name) and not node.name.text.isdigit():
            yield node.name.text
        if isinstance(node, s.Action):
            yield from (choice.name.text for choice in node.choices if len(choice.name.text) > 1)
            yield from (choice.source.name.text for choice in node.choices if isinstance(choice.source, s.Field))
        elif isinstance(node, Query):
            yield from (node.name.text, *(given.name.text for given in node.inputs))
        elif isinstance(node, s.Table) and node.inputs:
            yield node.inputs[0].name.text


def _sentences(file: File) -> Iterator[str]:
    """With the texts in tables and looks, but for glyphs and colours."""
    yield file.header.sentence
    for node in names.nodes(file, scenarios=False):
        if sentence := getattr(node, "sentence", None):
            yield sentence
        elif isinstance(node, s.Hint) and node.name.text in ("name", "label", "text"):
            yield from (part.value for part in s.walk(node) if isinstance(part, s.Text) and _is_words(part))
        elif isinstance(node, s.Row):
            yield from (cell.value for cell in node.cells if isinstance(cell, s.Text) and " " in cell.value)


def _is_words(text: s.Text) -> bool:
    return sum(map(str.isalpha, text.value)) > 1


def usual_path(variant: str, language: str) -> Path:
    """Beside the last of the user's own files, and named after it. For a bundled game, in the working directory."""
    rules = load_rules(parse_variant(variant))
    own = [file for file in rules.written if not is_bundled(file.location)]
    if own:
        return own[-1].location.with_name(f"{own[-1].header.name}.{language}.po")
    return Path(f"{rules.game.name}.{language}.po")


def add_entries(path: Path, language: str, entries: Sequence[Entry]) -> None:
    """All that the file has already is kept."""
    catalogue = read_catalogue(read_source(path)) if path.exists() else Catalog(fuzzy=False)
    comment = _HEADER if catalogue.header_comment == Catalog().header_comment else catalogue.header_comment
    for entry in entries:
        context = NAME if entry.is_name else None
        if catalogue.get(entry.text, context) is None:
            catalogue.add(entry.text, "", auto_comments=[entry.place], context=context)
    catalogue.charset = "utf-8"
    body = io.BytesIO()
    write_po(body, catalogue, width=0, omit_header=True)
    header = f'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=UTF-8\\n"\n"Language: {language}\\n"\n'
    write_atomically(path, f"{comment}\n{header}\n{body.getvalue().decode().rstrip()}\n")
