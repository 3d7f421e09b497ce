"""The commands for editors: fmt and lsp."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from rulekit.cli.authoring import AsJson, diagnostic_as_dict
from rulekit.cli.warnings import print_diagnostics
from rulekit.errors import LoadError, fault
from rulekit.files import decode, read_bytes, read_source, write_atomically
from rulekit.source import counted, printable

_STANDARD_INPUT = "-"


def register(app: typer.Typer) -> None:
    app.command()(fmt)
    app.command()(lsp)


def fmt(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Rule files, folders of them, or - for standard input.")
    ],
    check: Annotated[
        bool, typer.Option("--check", help="Change nothing, and exit with 1 if a file would change.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Lay rule files out in the one standard way. A file with a mistake of syntax is left alone."""
    if _STANDARD_INPUT in files and (len(files) > 1 or (as_json and not check)):
        raise typer.BadParameter("`-` writes the text to standard output, so it goes with no other file and no --json.")
    results: list[dict[str, Any]] = []
    for path in dict.fromkeys(_rule_files(files)):
        try:
            results.append({"file": path, "changed": _format(path, write=not check), "diagnostics": []})
        except LoadError as error:
            results.append(
                {"file": path, "changed": False, "diagnostics": list(map(diagnostic_as_dict, error.diagnostics))}
            )
            if not as_json:
                print_diagnostics(error.diagnostics)
    changed = [result["file"] for result in results if result["changed"]]
    broken = sum(bool(result["diagnostics"]) for result in results)
    if as_json:
        print(json.dumps({"files": results}, indent=2))
    elif check or files != [_STANDARD_INPUT]:
        for path in changed:
            print(f"{'Would format' if check else 'Formatted'} {printable(path)}")
        parts = [f"{len(changed)} {'would change' if check else 'changed'}"]
        parts += [f"{broken} left alone for errors"] if broken else []
        print(f"{counted(len(results), 'file')}: {', '.join(parts)}.")
    raise typer.Exit(1 if broken or (check and changed) else 0)


def _rule_files(given: list[str]) -> Iterator[str]:
    for path in given:
        if path != _STANDARD_INPUT and Path(path).is_dir():
            found = (file for file in Path(path).rglob("*") if file.suffix.lower() == ".rk")
            # Hidden folders hold such things as a virtual environment, and with it the bundled games.
            yield from sorted(str(it) for it in found if not any(p.startswith(".") for p in it.relative_to(path).parts))
        else:
            yield path


def _format(path: str, *, write: bool) -> bool:
    """Whether the file was not in the standard layout."""
    from rulekit.editor.formatter import formatted
    from rulekit.editor.saving import encoded_like

    is_piped = path == _STANDARD_INPUT
    if Path(path).suffix.lower() in (".toml", ".csv", ".tbsmap", ".po"):
        raise fault(f"`{path}` is not a rule file.", hint="Only .rk files have a standard layout.")
    before = sys.stdin.buffer.read() if is_piped else read_bytes(path)
    source = decode(before, "<stdin>") if is_piped else read_source(path)
    after = encoded_like(formatted(source), before, source)
    if write and is_piped:
        sys.stdout.buffer.write(after)
    elif write and after != before:
        write_atomically(path, after)
    return after != before


def lsp(
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True,  # many editors pass it to any server
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = True,  # the protocol is JSON anyway
) -> None:
    """The language server, for an editor to start. It speaks on standard input and output."""
    from rulekit.editor.server import serve

    serve()
