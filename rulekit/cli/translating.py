"""`translate`: start a translation file, or bring one up to date."""

import json
from pathlib import Path
from typing import Annotated

import typer

from rulekit.source import counted, printable


def register(app: typer.Typer) -> None:
    app.command()(translate)


def translate(
    variant: Annotated[str, typer.Argument(metavar="VARIANT", help="A game, a house rule file or a variant.")],
    language: Annotated[str, typer.Argument(metavar="LANGUAGE", help="Its code, such as ja or fr.")],
    out: Annotated[Path | None, typer.Option("--out", "-o", help="The file to write.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and exit 1 if anything is missing.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for a program to read.")] = False,
) -> None:
    """List the sentences and names that lack a translation, in a file to fill in."""
    from rulekit import i18n
    from rulekit.files import shown_path
    from rulekit.present.translating import add_entries, untranslated, usual_path

    code = i18n.code_of(language)
    missing = untranslated(variant, code)
    path = out or usual_path(variant, code)
    if missing and not check:
        add_entries(path, code, missing)
    if as_json:
        facts = [{"kind": "name" if entry.is_name else "sentence", "text": entry.text} for entry in missing]
        print(json.dumps({"file": str(path), "missing": facts}, indent=2))
    elif not missing:
        print("Every sentence and name has a translation.")
    elif check:
        print(*(printable(f"{entry.place}: {entry.text}") for entry in missing), sep="\n")
    else:
        names = sum(entry.is_name for entry in missing)
        counts = f"{counted(len(missing) - names, 'sentence')} and {counted(names, 'name')}"
        print(printable(f"{shown_path(path.absolute())} has {counts} to translate. Fill in each empty msgstr."))
    raise typer.Exit(1 if check and missing else 0)
