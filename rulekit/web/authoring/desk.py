"""Hands each command of the page to its group. The page keeps the text, and sends it with every command."""

import threading

from rulekit.editor.service import Service
from rulekit.errors import RulekitError
from rulekit.files import confined
from rulekit.web.authoring.drafts import Drafts
from rulekit.web.authoring.files import FileCommands
from rulekit.web.authoring.grids import GridCommands
from rulekit.web.authoring.ideas import IdeaCommands
from rulekit.web.authoring.maps import MapCommands
from rulekit.web.authoring.studies import StudyCommands
from rulekit.web.authoring.texts import TextCommands
from rulekit.web.protocol import BadRequest, Json, command_of
from rulekit.web.workbench import Workbench


class WritingDesk:
    def __init__(self, workbench: Workbench) -> None:
        self._folder = workbench.files.folder
        drafts = Drafts(Service(), self._folder)
        self._studies = StudyCommands(drafts, workbench)
        self._groups = {
            "file": FileCommands(drafts, workbench),
            "text": TextCommands(drafts),
            "idea": IdeaCommands(drafts),
            "grid": GridCommands(drafts),
            "map": MapCommands(drafts),
            "study": self._studies,
        }
        self._lock = threading.Lock()  # not the workbench's, so that a game goes on while rules are checked

    def run(self, name: str, details: object) -> Json:
        """`name` is such as `file.save`."""
        group, _, verb = name.partition(".")
        if group not in self._groups:
            raise BadRequest(f"There is no command `{name[:40]}`.")
        command = command_of(self._groups[group], verb, details)
        try:
            with self._lock, confined(self._folder):
                return command() or {}
        except RulekitError as error:
            return {"error": str(error)}

    def report(self) -> str | None:
        with confined(self._folder):
            return self._studies.study.report() if self._studies.study else None
