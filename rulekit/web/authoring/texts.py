"""What the editor pane asks as the author types."""

from pathlib import Path

from attrs import asdict

from rulekit.editor.painting import can_be_painted
from rulekit.editor.service import Problem
from rulekit.editor.text import Edit, Lines
from rulekit.errors import RulekitError
from rulekit.i18n import _
from rulekit.language import syntax as s
from rulekit.language.syntax.roles import stretches
from rulekit.web.authoring.drafts import Drafts, characters, is_sheet, units
from rulekit.web.protocol import Json


class TextCommands:
    def __init__(self, drafts: Drafts) -> None:
        self._drafts = drafts

    def colours(self, text: str) -> Json:
        """Each stretch as the gap before it, its length and its role. It need not wait for a check."""
        lines = Lines(text)
        found = []
        done = 0
        for start, end, role in stretches(text):
            if role not in ("name", "sign"):
                found.append((lines.units(done, start), lines.units(start, end), role))
                done = end
        return {"colours": found}

    def check(self, path: str, text: str) -> Json:
        location = self._drafts.opened(path, text)
        problems = self._drafts.service.problems(location)
        if is_sheet(path):
            problems = [_in_sheet(problem, self._drafts.location(path)) for problem in problems]
        with self._drafts.service.analysing(location) as analysis:
            rules = analysis.rules
            return {
                "problems": [_problem(problem, text) for problem in problems],
                "kind": "sheet" if is_sheet(path) else analysis.file.header.kind,
                "name": analysis.file.header.name,
                "game": rules.game.name if rules else None,
                "is_blank": not (analysis.file.items or analysis.file.uses),
                "has_tables": is_sheet(path) or bool(rules and any(it.columns for it in rules.of(s.Table))),
                "has_map": bool(rules and rules.maps),
                "can_be_painted": not is_sheet(path) and can_be_painted(analysis.file),
            }

    def complete(self, path: str, text: str, offset: int, eagerly: bool) -> Json:
        location = self._drafts.opened(path, text)
        if is_sheet(path):
            return {"start": offset, "choices": []}
        found = self._drafts.service.completion(location, characters(text, offset), eagerly=eagerly)
        choices = [{**asdict(choice), "also": choice.also and _edit(choice.also, text)} for choice in found.choices]
        return {"start": units(text, found.start), "choices": choices}

    def hover(self, path: str, text: str, offset: int) -> Json | None:
        location = self._drafts.opened(path, text)
        found = None if is_sheet(path) else self._drafts.service.hover(location, characters(text, offset))
        if found is None:
            return None
        return {**asdict(found), "start": units(text, found.start), "end": units(text, found.end)}

    def tidy(self, path: str, text: str) -> Json:
        with self._drafts.analysing(path, text) as analysis:
            if analysis.syntax_errors:
                raise RulekitError(_("Mend this error first: {fault}").format(fault=analysis.syntax_errors[0].message))
        edits = [] if is_sheet(path) else self._drafts.service.formatting(analysis.path)
        return {"edits": [_edit(edit, text) for edit in edits]}


def _in_sheet(problem: Problem, sheet: Path) -> Problem:
    """It was placed in the rule file that reads the sheet."""
    span = next((place.span for _label, place in problem.related if place.path == sheet), None)
    start, end = (span.start, span.end) if span else (0, 0)
    return Problem(start, end, problem.severity, problem.message, problem.hint, (), ())


def _edit(edit: Edit, text: str) -> Json:
    return {"from": units(text, edit.start), "to": units(text, edit.end), "insert": edit.text}


def _problem(problem: Problem, text: str) -> Json:
    return {
        "from": units(text, problem.start),
        "to": units(text, problem.end),
        "line": text.count("\n", 0, problem.start) + 1,
        "severity": problem.severity,
        "message": problem.message,
        "hint": problem.hint,
        "fixes": [{"title": fix.title, "edit": _edit(fix.edit, text)} for fix in problem.fixes],
    }
