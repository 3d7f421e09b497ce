"""`rulekit lsp` as an editor meets it: one process, driven by pytest-lsp with the capabilities of VS Code."""

import sys

import pytest
import pytest_lsp
from lsprotocol import types as lsp

pytestmark = pytest.mark.asyncio(loop_scope="module")

HEADER = 'rule mine amends kaisen "私のルール。"\r\n'
LINE = 'require fire.x "🎲を振って撃つ。": '


@pytest_lsp.fixture(
    scope="module", config=pytest_lsp.ClientServerConfig(server_command=[sys.executable, "-m", "rulekit", "lsp"])
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(lsp.InitializeParams(capabilities=capabilities))
    yield
    await lsp_client.shutdown_session()


def after(text, line=1):
    return lsp.Position(line, len(text.encode("utf-16-le")) // 2)


async def checked(client, uri):
    while (await client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)).uri != uri:
        pass
    return list(client.diagnostics[uri])


async def opened(client, uri, text):
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "rulekit", 1, HEADER + text)))
    await checked(client, uri)
    return lsp.TextDocumentIdentifier(uri)


async def test_a_mistake_is_marked_fixed_and_cleared(client, tmp_path):
    document = await opened(client, (tmp_path / "私 の.rk").as_uri(), f"{LINE}shot < 2")
    (diagnostic,) = client.diagnostics[document.uri]
    assert diagnostic.range == lsp.Range(after(LINE), after(f"{LINE}shot"))

    asked = lsp.CodeActionParams(document, diagnostic.range, lsp.CodeActionContext([diagnostic]))
    (action,) = await client.text_document_code_action_async(asked)
    assert list(action.edit.changes[document.uri]) == [lsp.TextEdit(diagnostic.range, "shots")]

    change = lsp.TextDocumentContentChangePartial(diagnostic.range, "shots")
    versioned = lsp.VersionedTextDocumentIdentifier(2, document.uri)
    client.text_document_did_change(lsp.DidChangeTextDocumentParams(versioned, [change]))
    assert await checked(client, document.uri) == []


async def test_names_lead_to_other_files(client, tmp_path):
    document = await opened(client, (tmp_path / "mine.rk").as_uri(), f"{LINE}allowance > 1")
    position = after(f"{LINE}a")
    hover = await client.text_document_hover_async(lsp.HoverParams(document, position))
    assert "`int`" in hover.contents.value and "triple-shot" in hover.contents.value
    assert hover.range == lsp.Range(after(LINE), after(f"{LINE}allowance"))

    definition = await client.text_document_definition_async(lsp.DefinitionParams(document, position))
    assert definition.uri.endswith("/kaisen.rk") and definition.range.start.character == len("def ")

    asked = lsp.ReferenceParams(lsp.ReferenceContext(include_declaration=False), document, position)
    references = await client.text_document_references_async(asked)
    assert lsp.Location(document.uri, hover.range) in references and definition not in references


async def test_a_text_that_has_no_file_is_completed(client):
    document = await opened(client, "untitled:Untitled-1", "step fire.")
    found = await client.text_document_completion_async(lsp.CompletionParams(document, after("step fire.")))
    assert {"strike", "wash"} <= {item.label for item in found.items}


async def test_outline_colours_and_formatting(client, tmp_path):
    document = await opened(client, (tmp_path / "untidy.rk").as_uri(), 'step fire.a "🎲":\r\n\tstep b:shots=1\r\n')
    (symbol,) = await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(document))
    assert (symbol.name, [child.name for child in symbol.children]) == ("fire.a", ["b"])

    tokens = await client.text_document_semantic_tokens_full_async(lsp.SemanticTokensParams(document))
    assert list(tokens.data[2::5]) == [4, 4, 6, 6, 8, 4, 4, 1, 4, 4, 1, 1]

    asked = lsp.DocumentFormattingParams(document, lsp.FormattingOptions(tab_size=4, insert_spaces=True))
    (edit,) = await client.text_document_formatting_async(asked)
    assert edit == lsp.TextEdit(lsp.Range(lsp.Position(2, 0), lsp.Position(3, 0)), "  step b: shots = 1\r\n")
