"""The game's clauses, each with a way to change it, and the recipes that fit the game."""

from collections.abc import Iterator
from contextlib import contextmanager

from attrs import asdict

from rulekit.editor.amending import Start, amendable, can_be_removed, removal, replacement
from rulekit.editor.analysis import Analysis
from rulekit.editor.fixes import in_newest_language
from rulekit.editor.recipes import Question, recipes_for, tried
from rulekit.editor.symbols import Symbol
from rulekit.editor.text import Edit, applied, block_end
from rulekit.errors import RulekitError
from rulekit.files import is_bundled
from rulekit.i18n import N_, _
from rulekit.language import syntax as s
from rulekit.language.syntax.phrases import Phrases, quoted
from rulekit.language.syntax.written import LANGUAGE, Remove, Replace, ReplaceLet
from rulekit.program.model import PLACEHOLDER
from rulekit.web.authoring.drafts import Drafts, units
from rulekit.web.authoring.files import fresh_name
from rulekit.web.protocol import Json

_SECTIONS = {
    N_("Numbers to change"): ("param",),
    N_("Moves and their conditions"): ("action",),
    N_("How it ends"): ("ending", "payoff"),
    N_("The order of play"): ("step",),
    N_("Pieces, tables and the board"): ("table", "type", "piece", "var", "zone", "grid", "board", "seats"),
    N_("Terms and formulas"): ("def", "require"),
    N_("Reports and secrets"): ("report", "secret"),
    N_("Computer players and looks"): (),  # and all the rest
}


class IdeaCommands:
    def __init__(self, drafts: Drafts) -> None:
        self._drafts = drafts

    @contextmanager
    def _blank_rule(self, path: str, text: str) -> Iterator[Analysis]:
        """A house rule with nothing in it, for the file's game and whatever the file uses."""
        with self._drafts.analysing(path, text) as file:
            if file.rules is None:
                raise RulekitError(_("No game takes this file yet."))
            uses = [name.text for name in file.file.uses if file.file.header.kind == "rule"]
            uses = [name for name in uses if any(origin.name == name for origin in file.rules.files)]
            game = file.rules.game.name
        lines = [f'rule blank-0 amends {game} "Blank." language {LANGUAGE}', *(f"use {name}" for name in uses)]
        home = next(it.location for it in file.files if it.header.name == game)
        blank = (file.path if file.file.header.kind == "rule" or is_bundled(home) else home).with_name("blank-0.rk")
        self._drafts.service.open(blank, "\n".join(lines))
        with self._drafts.service.analysing(blank) as analysis:
            yield analysis

    def offer(self, path: str, text: str) -> Json:
        with self._blank_rule(path, text) as game:
            symbols = list(amendable(game))
            recipes = [
                {"name": name, "title": recipe.title, "questions": [_question(it) for it in recipe.questions()]}
                for name, recipe in recipes_for(game).items()
            ]
            return {"recipes": recipes, "sections": _sections(symbols, game)}

    def change(self, path: str, text: str, clause: str, kind: str, remove: bool, is_blank: bool) -> Json:
        """With `is_blank`, the header is still the page's own, and is given a fitting name and sentence."""
        with self._blank_rule(path, text) as game:
            symbol = next((it for it in amendable(game) if (it.path, it.kind) == (clause, kind)), None)
            if symbol is None:
                raise RulekitError(_("The game no longer has that rule."))
            start = removal(symbol) if remove else replacement(symbol, game)
            word = _called(symbol, game)
        with self._drafts.analysing(path, text) as rule:
            if there := next((item for item in rule.file.items if clause in _amended_by(item)), None):
                return {"text": text, "selected": [units(text, there.span.start), units(text, block_end(there.span))]}
            sentence = (_("Without “{rule}”.") if remove else _("A change to “{rule}”.")).format(rule=word)
            stem = f"{'no' if remove else 'new'}-{symbol.own_name}"
            return _with(rule, start, (stem, sentence) if is_blank else None)

    def cook(self, path: str, text: str, recipe: str, answers: dict[str, str], is_blank: bool) -> Json:
        with self._drafts.analysing(path, text) as rule:
            text = _in_language_2(rule)
        with self._drafts.analysing(path, text) as rule:
            recipes = recipes_for(rule)
            if recipe not in recipes:
                raise RulekitError(_("Choose one of the answers that are offered."))
            written = tried(recipes[recipe], answers)
            return _with(rule, Start(written.text, (0, 0)), (written.name, written.sentence) if is_blank else None)


def _question(question: Question) -> Json:
    parts = asdict(question)
    numbers = parts.pop("numbers")
    return parts | ({"low": numbers[0], "high": numbers[-1]} if numbers else {})


def _in_language_2(rule: Analysis) -> str:
    header = rule.file.header
    if header.kind != "rule":
        raise RulekitError(_("That goes in a house rule, and this file is not one."))
    return rule.text if header.language >= LANGUAGE else applied(rule.text, [in_newest_language(rule.file.source)])


def _amended_by(item: s.Node) -> list[str]:
    if isinstance(item, Remove):
        return [path.text for path in item.paths]
    return [item.clause.path] if isinstance(item, Replace) else [item.path.text] if isinstance(item, ReplaceLet) else []


def _with(rule: Analysis, start: Start, title: tuple[str, str] | None) -> Json:
    """The file with some lines at its end."""
    header = rule.file.header
    text = _in_language_2(rule)
    name = None
    if title and header.amends:
        name = fresh_name(title[0], rule.path.parent)
        line = f"rule {name} amends {header.amends.text} {quoted(title[1])} language {LANGUAGE}"
        text = applied(text, [Edit(header.span.start, block_end(header.span), line)])
    before = f"{text.rstrip()}\n\n"
    text = f"{before}{start.text}\n"
    return {"text": text, "selected": [units(text, len(before) + edge) for edge in start.selected], "name": name}


def _called(symbol: Symbol, game: Analysis) -> str:
    return (game.rules.called(symbol.own_name) if game.rules else symbol.own_name).replace("_", " ")


def _sections(symbols: list[Symbol], game: Analysis) -> list[Json]:
    """Each clause, with all its members one after another."""
    params = game.rules.of(s.Param) if game.rules else []
    values = {it.path.rpartition(".")[2]: Phrases().of(it.value) for it in params if it.value}
    routines = {symbol.path for symbol in symbols if symbol.kind in ("step", "action", "report", "def")}

    def is_member(symbol: Symbol) -> bool:
        return symbol.kind in ("step", "require", "ensure", "let", "argument") and "." in symbol.path

    def shown(symbol: Symbol) -> Json:
        return {
            "path": symbol.path,
            "kind": symbol.kind,
            "name": _called(symbol, game),
            "sentence": PLACEHOLDER.sub(lambda blank: values.get(blank[1], blank[0]), symbol.sentence or ""),
            "code": values.get(symbol.own_name, "") if symbol.kind == "param" else symbol.head,
            "can_be_removed": can_be_removed(symbol),
        }

    def with_members(clause: Symbol) -> Json:
        members = (it for it in symbols if clause.path in routines and it.path.startswith(f"{clause.path}."))
        return shown(clause) | {"members": [shown(it) for it in members if is_member(it)]}

    sections: dict[str, list[Json]] = {title: [] for title in _SECTIONS}
    for clause in (symbol for symbol in symbols if not is_member(symbol)):
        title = next(title for title, kinds in _SECTIONS.items() if clause.kind in kinds or not kinds)
        sections[title].append(with_members(clause))
    return [{"title": _(title), "clauses": clauses} for title, clauses in sections.items() if clauses]
