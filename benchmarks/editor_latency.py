"""How soon the language server's diagnostics follow an edit, beside the time that `rulekit check` takes.

    python benchmarks/editor_latency.py                          # a Kaisen rule, in about half a minute
    python benchmarks/editor_latency.py variants/chess/chess.rk

The times are medians by the clock, as an author feels them. An edit's runs from sending the new text to a real server
until its diagnostics arrive. Each edit is a new text with no mistake of syntax, so it is merged and checked in full.
"""

import argparse
import asyncio
import statistics
import subprocess
import sys
import time
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

RULEKIT = [sys.executable, "-m", "rulekit"]
USUAL = Path(__file__).parents[1] / "variants" / "kaisen" / "torpedo-limit.rk"
TARGET = 1 / 3
ROUNDS = 7


def check_seconds(path, *options):
    began = time.perf_counter()
    subprocess.run([*RULEKIT, "check", str(path), *options], check=True, capture_output=True)
    return time.perf_counter() - began


async def measure(path):
    client = LanguageClient("benchmark", "1")
    published = asyncio.Queue()
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params.diagnostics))
    await client.start_io(*RULEKIT, "lsp")
    await client.initialize_async(lsp.InitializeParams(capabilities=lsp.ClientCapabilities()))
    text = path.read_text("utf-8")
    client.text_document_did_open(
        lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(path.as_uri(), "rulekit", 0, text))
    )
    await published.get()

    times = {"edit": [], "check": [], "check --seconds 0": []}
    for version in range(1, ROUNDS + 1):  # in turns, so that a busy machine slows all three alike
        change = lsp.TextDocumentContentChangeWholeDocument(f"{text}def probe: unknown_{version}\n")
        document = lsp.VersionedTextDocumentIdentifier(version, path.as_uri())
        began = time.perf_counter()
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        (diagnostic,) = await published.get()
        times["edit"].append(time.perf_counter() - began)
        assert f"unknown_{version}" in diagnostic.message

        change = lsp.TextDocumentContentChangeWholeDocument(f"{text}def probe: {version}\n")
        began = time.perf_counter()
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        assert not await published.get()
        times["edit"].append(time.perf_counter() - began)

        times["check"].append(check_seconds(path))
        times["check --seconds 0"].append(check_seconds(path, "--seconds", "0"))
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", nargs="?", type=Path, default=USUAL)
    medians = asyncio.run(measure(parser.parse_args().file.resolve()))
    edit = medians.pop("edit")
    print(f"diagnostics after an edit  {edit:.2f} s")
    for name, seconds in medians.items():
        print(f"rulekit {name:18} {seconds:.2f} s   ratio {edit / seconds:.2f}")
    is_met = edit / medians["check"] < TARGET
    print(f"The target, under {TARGET:.2f} of `rulekit check`, is {'met' if is_met else 'missed'}.")
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
