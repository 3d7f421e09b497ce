"""The `rulekit` command. Each command imports what it needs when it runs, so that `--help` and `list` start at once."""

import _thread
import argparse
import atexit
import gc
import io
import os
import sys
import threading
from collections.abc import Sequence
from typing import Annotated

import typer

from rulekit import i18n
from rulekit.cli import agents, asking, authoring, editing, lab, printing, solve, train, translating, workbench
from rulekit.errors import RulekitError
from rulekit.source import printable

_HELP = """Tabletop games as rule files: write a house rule, and measure what it changes.

A VARIANT is a game, any house rules, and any params. A path may stand for any name.

\b
  kaisen+torpedo-limit:torpedoes=12
  kaisen+./my-rule.rk
  friday-night.toml

Any command takes --lang ja, for Japanese. The default is RULEKIT_LANG, or else the language of your locale.
"""


def build_app() -> typer.Typer:
    # Rich's markup is off, since messages quote users' text, in which [brackets] are just brackets.
    app = typer.Typer(
        name="rulekit",
        help=_HELP,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_options)
    for commands in (authoring, editing, lab, train, solve, agents, workbench, asking, printing, translating):
        commands.register(app)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"rulekit {version('rulekit-games')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit with 0 for success, 1 for a fault in the rules or the input, or 2 for a wrong call."""
    if arguments is None:  # the process is ours
        atexit.register(gc.freeze)  # or Python would trace every object as it exits
        sys.unraisablehook = _repeat_lost_interrupt
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write a redirected page in its ANSI code page. A terminal may lack some characters.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        try:
            language, rest = _without_language(sys.argv[1:] if arguments is None else arguments)
            with i18n.speaking(language or i18n.usual_language()):
                build_app()(args=rest, prog_name="rulekit")
        finally:
            sys.stdout.flush()
    except RulekitError as error:
        _fail(str(error))
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        _fail(f"error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
    except KeyboardInterrupt:
        sys.exit(130)


def _repeat_lost_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python ignores what a finalizer raises, Ctrl-C included. A timer raises it again, once the finalizer is over."""
    if isinstance(unraisable.exc_value, KeyboardInterrupt):
        threading.Timer(0.05, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(unraisable)


def _without_language(arguments: Sequence[str]) -> tuple[str | None, list[str]]:
    """`--lang` may stand before the command or after it, and is in force while the other options are read."""
    parser = argparse.ArgumentParser("rulekit", add_help=False, allow_abbrev=False)
    parser.add_argument("--lang")
    known, rest = parser.parse_known_args(arguments)
    return known.lang, rest


def _fail(message: str) -> None:
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)
    sys.exit(1)
