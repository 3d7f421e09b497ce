"""The Language Server Protocol, as a thin skin over `Service`."""

import asyncio
import os
import re
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from rulekit.editor.completion import Choice
from rulekit.editor.outline import Heading
from rulekit.editor.service import Problem, Service
from rulekit.editor.text import Edit, Lines, Place
from rulekit.language.syntax.roles import Role, stretches

_PAUSE = 0.03  # seconds after a keystroke. Those that came during a check are all read before the next begins
_TOKEN_TYPES: dict[Role, str] = {
    "comment": "comment",
    "text": "string",
    "number": "number",
    "keyword": "keyword",
    "constant": "enumMember",
    "declared": "function",
    "call": "method",
}
_KINDS = {  # the protocol's nearest, for an outline and for a completion
    **dict.fromkeys(("param", "seats", "board", "payoff", "player"), "Constant"),
    **dict.fromkeys(("var", "zone", "let", "argument", "input", "loop"), "Variable"),
    **dict.fromkeys(("def", "grid", "score", "metric", "built-in"), "Function"),
    **dict.fromkeys(("step", "action", "strategy", "scenario"), "Method"),
    **dict.fromkeys(("report", "ending"), "Event"),
    **dict.fromkeys(("table", "type", "piece"), "Enum"),
    "row": "EnumMember",
    "column": "Field",
    "file": "Module",
    "keyword": "Keyword",
}

Handler = TypeVar("Handler", bound=Callable[..., Any])
_FEATURES: list[tuple[str, Any, Callable[..., Any]]] = []


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts are small, and pygls would split them at characters that the protocol does not call line ends.
        super().__init__("rulekit", version("rulekit-games"), lsp.TextDocumentSyncKind.Full)
        self.service = Service()
        self.uris: dict[Path, str] = {}  # of the open files, as the editor spells them
        self._unchecked: list[Path] = []
        self._timer: asyncio.TimerHandle | None = None
        for method, options, handler in _FEATURES:
            self.feature(method, options)(handler)

    def path(self, uri: str) -> Path:
        """A text that has never been saved is taken to lie in the workspace."""
        if uri.startswith("file:") and (path := to_fs_path(uri)):
            return Path(os.path.abspath(path))
        return Path(self.workspace.root_path or ".").absolute() / f"{quote(uri, safe='')}.rk"

    def lines(self, text: str) -> Lines:
        encoding = self.workspace.position_encoding
        return Lines(text, getattr(encoding, "value", encoding) or "utf-16")

    def document(self, params: Any) -> tuple[Path, Lines]:
        path = self.path(params.text_document.uri)
        with self.service.analysing(path) as analysis:
            return path, self.lines(analysis.text)

    def spot(self, params: Any) -> tuple[Path, int]:
        path, lines = self.document(params)
        return path, lines.offset(params.position.line, params.position.character)

    def location(self, place: Place) -> lsp.Location:
        uri = self.uris.get(place.path) or place.path.as_uri()
        return lsp.Location(uri, _range(self.lines(place.span.source.text), place.span.start, place.span.end))

    def changed(self, path: Path | None = None) -> None:
        """Check that file soon, and then the other open ones, which may stand on it."""
        self._unchecked = sorted(self.uris, key=lambda other: other != path)
        self._check_soon()

    def _check_soon(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._unchecked:
            self._timer = asyncio.get_running_loop().call_later(_PAUSE, self._check)

    def _check(self) -> None:
        path = self._unchecked.pop(0)
        try:
            lines = self.lines(self.service.texts[path])
            found = [self.diagnostic(problem, lines) for problem in self.service.problems(path)]
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(self.uris[path], found))
        finally:
            self._check_soon()

    def diagnostic(self, problem: Problem, lines: Lines) -> lsp.Diagnostic:
        return lsp.Diagnostic(
            _range(lines, problem.start, problem.end),
            "\n".join(filter(None, (problem.message, problem.hint))),
            lsp.DiagnosticSeverity.Error if problem.severity == "error" else lsp.DiagnosticSeverity.Warning,
            source="rulekit",
            related_information=[
                lsp.DiagnosticRelatedInformation(self.location(place), label) for label, place in problem.related
            ],
        )


def serve() -> None:
    """On standard input and output, until the editor leaves."""
    channel = sys.stdout.buffer
    sys.stdout = sys.stderr  # a stray line would break the protocol
    Server().start_io(stdout=channel)


def _feature(method: str, options: Any = None) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _FEATURES.append((method, options, handler))
        return handler

    return register


def _range(lines: Lines, start: int, end: int) -> lsp.Range:
    return lsp.Range(lsp.Position(*lines.position(start)), lsp.Position(*lines.position(end)))


def _edit(lines: Lines, edit: Edit) -> lsp.TextEdit:
    return lsp.TextEdit(_range(lines, edit.start, edit.end), edit.text)


def _take(server: Server, uri: str, text: str) -> None:
    path = server.path(uri)
    server.uris[path] = uri
    server.service.open(path, text)
    server.changed(path)


@_feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def _opened(ls: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    _take(ls, params.text_document.uri, params.text_document.text)


@_feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def _edited(ls: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    text = ls.service.texts.get(ls.path(uri), "")
    for change in params.content_changes:
        if part := getattr(change, "range", None):  # some editors send parts, whatever they are asked for
            lines = ls.lines(text)
            start, end = (lines.offset(edge.line, edge.character) for edge in (part.start, part.end))
            text = text[:start] + change.text + text[end:]
        else:
            text = change.text
    _take(ls, uri, text)


@_feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def _closed(ls: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    path = ls.path(params.text_document.uri)
    ls.uris.pop(path, None)
    ls.service.close(path)
    ls.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))
    ls.changed()


@_feature(lsp.TEXT_DOCUMENT_DID_SAVE)
def _saved(ls: Server, params: lsp.DidSaveTextDocumentParams) -> None:
    ls.changed(ls.path(params.text_document.uri))


@_feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _changed_on_disk(ls: Server, params: lsp.DidChangeWatchedFilesParams) -> None:
    ls.changed()


@_feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=[".", " "]))
def _completion(ls: Server, params: lsp.CompletionParams) -> lsp.CompletionList:
    path, offset = ls.spot(params)
    _, lines = ls.document(params)
    trigger = params.context.trigger_character if params.context else None
    found = ls.service.completion(path, offset, eagerly=trigger != " ")

    def item(rank: int, choice: Choice) -> lsp.CompletionItem:
        return lsp.CompletionItem(
            choice.label,
            kind=lsp.CompletionItemKind[_KINDS.get(choice.kind, "Property")],
            detail=choice.detail or None,
            documentation=choice.sentence or None,
            sort_text=f"{rank:05}",
            text_edit=_edit(lines, Edit(found.start, offset, choice.label)),
            additional_text_edits=[_edit(lines, choice.also)] if choice.also else None,
        )

    return lsp.CompletionList(False, [item(rank, choice) for rank, choice in enumerate(found.choices)])


@_feature(lsp.TEXT_DOCUMENT_HOVER)
def _hover(ls: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    found = ls.service.hover(*ls.spot(params))
    if found is None:
        return None
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", found.code))])
    prose = (re.sub(r"[\\`*_\[\]<>#&~|]", r"\\\g<0>", paragraph) for paragraph in found.prose)
    text = "\n\n".join([f"{fence}rulekit\n{found.code}\n{fence}", *prose, *found.facts])
    return lsp.Hover(
        lsp.MarkupContent(lsp.MarkupKind.Markdown, text), _range(ls.document(params)[1], found.start, found.end)
    )


@_feature(lsp.TEXT_DOCUMENT_DEFINITION)
def _definition(ls: Server, params: lsp.DefinitionParams) -> lsp.Location | None:
    place = ls.service.definition(*ls.spot(params))
    return ls.location(place) if place else None


@_feature(lsp.TEXT_DOCUMENT_REFERENCES)
def _references(ls: Server, params: lsp.ReferenceParams) -> list[lsp.Location]:
    places = ls.service.references(*ls.spot(params), with_declaration=params.context.include_declaration)
    return [ls.location(place) for place in places]


@_feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(ls: Server, params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    path, lines = ls.document(params)

    def symbol(heading: Heading) -> lsp.DocumentSymbol:
        return lsp.DocumentSymbol(
            heading.name,
            lsp.SymbolKind[_KINDS.get(heading.kind, "Property")],
            _range(lines, heading.span.start, heading.span.end),
            _range(lines, heading.name_span.start, heading.name_span.end),
            heading.detail,
            children=[symbol(inner) for inner in heading.inner],
        )

    return [symbol(heading) for heading in ls.service.outline(path)]


@_feature(lsp.TEXT_DOCUMENT_FORMATTING)
def _formatting(ls: Server, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    path, lines = ls.document(params)
    ending = "\r\n" if "\r\n" in ls.workspace.get_text_document(params.text_document.uri).source else "\n"
    return [_edit(lines, Edit(it.start, it.end, it.text.replace("\n", ending))) for it in ls.service.formatting(path)]


@_feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix]))
def _quick_fixes(ls: Server, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    """Those of the lines in the range, so that the cursor need not be on the very word."""
    path, lines = ls.document(params)
    return [
        lsp.CodeAction(
            fix.title,
            lsp.CodeActionKind.QuickFix,
            [ls.diagnostic(problem, lines)],
            is_preferred=True,
            edit=lsp.WorkspaceEdit({params.text_document.uri: [_edit(lines, fix.edit)]}),
        )
        for problem in ls.service.problems(path)
        if params.range.start.line <= lines.position(problem.start)[0] <= params.range.end.line
        for fix in problem.fixes
    ]


@_feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, lsp.SemanticTokensLegend(list(_TOKEN_TYPES.values()), []))
def _colours(ls: Server, params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    """Five numbers for each token, which place it from the one before."""
    _, lines = ls.document(params)
    numbers = list[int]()
    last_line = last_column = 0
    for start, end, role in stretches(lines.text):
        if role in _TOKEN_TYPES:
            line, column = lines.position(start)
            step = column - last_column if line == last_line else column
            numbers += [line - last_line, step, lines.units(start, end), list(_TOKEN_TYPES).index(role), 0]
            last_line, last_column = line, column
    return lsp.SemanticTokens(numbers)
