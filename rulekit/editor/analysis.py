"""All that is known of one text: its tree, the files that it stands on, and what the checker made of it.

Each is worked out when it is first needed, so the same texts must still be `unsaved` then.
"""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from attrs import evolve

from rulekit import limits
from rulekit.compiler.checker import Compilation
from rulekit.compiler.checker.references import References
from rulekit.editor.index import Index
from rulekit.editor.neighbours import variant_of
from rulekit.editor.text import block_end
from rulekit.errors import LoadError, RulekitError
from rulekit.files import shown_path
from rulekit.i18n import _
from rulekit.language import Rules, Variant, load_rules
from rulekit.language import syntax as s
from rulekit.language.syntax.parser import parse_draft, standing_in
from rulekit.language.syntax.written import File, Item
from rulekit.play import Game
from rulekit.source import Diagnostic, Source


class _Merged(NamedTuple):
    variant: Variant | None = None
    rules: Rules | None = None  # if need be, without what is at fault in the file
    errors: tuple[Diagnostic, ...] = ()


class Analysis:
    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = text
        self.file, self.syntax_errors = parse_draft(Source(shown_path(path), text[: limits.FILE_BYTES]), path)
        if len(text) > limits.FILE_BYTES:
            self.syntax_errors = (Diagnostic(f"This file is too large: the limit is {limits.FILE_BYTES / 1e6:g} MB."),)
        self._stamps: dict[Path, int | None] = {}

    @property
    def is_current(self) -> bool:
        """Whether the files and folders that were read are still as they were."""
        return all(_stamp(path) == stamp for path, stamp in self._stamps.items())

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """What `rulekit check` says before it plays."""
        if errors := self.syntax_errors or self._merged.errors:
            return errors
        return self._checked[1]

    @property
    def rules(self) -> Rules | None:
        return self._merged.rules

    @property
    def variant(self) -> Variant | None:
        return self._merged.variant

    @cached_property
    def files(self) -> list[File]:
        """In the order in which they apply."""
        files = list(self.rules.written) if self.rules else []
        if self._merged.errors:
            files = [self.file if file.location == self.path else file for file in files]
        return files if any(file.location == self.path for file in files) else [*files, self.file]

    @property
    def own(self) -> File:
        """This file as the merge had it, with its sheets read and other names for things resolved."""
        return next(file for file in self.files if file.location == self.path)

    @cached_property
    def game(self) -> Game:
        """To play or to draw. Raises `RulekitError` if the text has an error, or no game takes it."""
        if errors := [it for it in self.diagnostics if it.severity == "error"]:
            raise RulekitError(_("Mend this error first: {fault}").format(fault=errors[0].message))
        if not (self.variant and self.rules):
            raise RulekitError(_("No game takes this file yet."))
        return Game(self.variant, self.rules, "interpreter")

    @cached_property
    def index(self) -> Index:
        return Index(self.files, self.rules.removals if self.rules else (), lambda: self._checked[0])

    def path_of(self, source: Source) -> Path:
        for file in self.files:
            if file.source is source:
                return file.location
        return Path(os.path.abspath(source.path))

    @cached_property
    def _merged(self) -> _Merged:
        file = (
            evolve(self.file, items=tuple(filter(_can_be_checked, self.file.items)))
            if self.syntax_errors
            else self.file
        )
        errors: tuple[Diagnostic, ...] = ()
        merged = None
        while not merged:
            try:
                with standing_in(file):
                    variant = variant_of(self.file)
                    merged = _Merged(variant, load_rules(variant) if variant else None, errors)
            except LoadError as error:
                errors = errors or error.diagnostics
                if smaller := _without_faults(file, error.diagnostics):
                    file = smaller
                else:
                    merged = _Merged(errors=errors)
        read = [self.path.parent, *(merged.rules.locations if merged.rules else ())]
        read += [Path(error.span.source.path).absolute() for error in errors if error.span]
        self._stamps = {path: _stamp(path) for path in read}
        return merged

    @cached_property
    def _checked(self) -> tuple[References, tuple[Diagnostic, ...]]:
        references = References()
        variant, rules, _errors = self._merged
        if not (variant and rules):
            return references, ()
        try:
            warnings = Compilation(rules, variant.params, references=references).warnings
        except LoadError as error:
            return references, error.diagnostics
        return references, rules.warnings + warnings


def _can_be_checked(item: Item) -> bool:
    """The checker counts on the parser to have refused a declaration that has no value."""
    return not isinstance(item, s.Param | s.Var) or item.value is not None


def _without_faults(file: File, errors: tuple[Diagnostic, ...]) -> File | None:
    """A file that is likelier to merge: first the faulty items go, then all of them, and last the `use` lines."""
    spans = [span for error in errors for span in (error.span, *(span for _label, span in error.related)) if span]
    places = [span.start for span in spans if span.source is file.source]
    uses = tuple(name for name in file.uses if name.span.start not in places)
    items = tuple(
        item for item in file.items if not any(item.span.start <= place <= block_end(item.span) for place in places)
    )
    if (uses, items) != (file.uses, file.items):
        return evolve(file, uses=uses, items=items)
    if file.items or file.uses:
        return evolve(file, items=(), uses=file.uses if file.items else ())
    return None


def _stamp(path: Path) -> int | None:
    with suppress(OSError, ValueError):
        return path.stat().st_mtime_ns
    return None
