"""`ask`: put one of a game's questions, and get the answer with its reasons."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulekit.cli.positions import At, Moves, Recorded, check_svg_name, position_of
from rulekit.cli.warnings import load_and_warn
from rulekit.errors import RulekitError
from rulekit.source import normalised, printable

if TYPE_CHECKING:
    from rulekit.play.explaining.questions import Question, Reply


def register(app: typer.Typer) -> None:
    app.command()(ask)


def ask(
    variant: Annotated[str, typer.Argument(metavar="VARIANT", help="A game or a bare map, with any house rules.")],
    question: Annotated[str | None, typer.Argument(metavar="[QUESTION]", help="Leave it out to list them.")] = None,
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="[INPUT...]", help="In order, or as NAME=VALUE. A list has commas.")
    ] = None,
    moves: Moves = None,
    record: Recorded = None,
    at: At = None,
    svg: Annotated[Path | None, typer.Option(help="Also save the answer as a picture.")] = None,
    working: Annotated[bool, typer.Option("--working", help="Show each step, in the rules' own terms.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for a program to read.")] = False,
) -> None:
    """Ask whether one hex sees another, whether a stone can be claimed, or whatever else the rules can be asked."""
    from rulekit.files import write_atomically
    from rulekit.play.explaining import questions
    from rulekit.present.answers import reply_svg

    check_svg_name(svg)
    game = load_and_warn(variant, engine="interpreter", editable=True)
    if question is None:
        _list(list(questions.questions_of(game).values()), as_json)
        return
    if (moves or record) and questions.question_named(game, question).lays_out:
        raise RulekitError(f"`{question}` lays out a position from its inputs, so it takes no moves.")
    words = [re.fullmatch(r"(?:(\w+)=)?(.*)", normalised(word), re.DOTALL) for word in inputs or ()]
    named = [(word[1], word[2]) for word in words if word and word[1]]
    if len(dict(named)) < len(named):
        raise RulekitError("An input is given twice.")
    given = [word[2] for word in words if word and not word[1]]
    reply = questions.ask(position_of(game, moves, record, at, seed=0), question, *given, **dict(named))
    if svg:
        write_atomically(svg, reply_svg(reply))
    if as_json:
        print(json.dumps(_facts(reply), indent=2))
    else:
        print(*map(printable, _lines(reply, working)), sep="\n")


def _list(questions: list["Question"], as_json: bool) -> None:
    if as_json:
        facts = [
            {"name": each.name, "sentence": each.sentence, "inputs": {it.name: str(it.slot) for it in each.inputs}}
            for each in questions
        ]
        print(json.dumps({"questions": facts}, indent=2))
        return
    for each in questions:
        print(printable(f"{each.name}: {each.sentence}"))
        for given in each.inputs:
            print(printable(f"  {given.name}: {given.slot}{'' if given.usual is None else ' (may be left out)'}"))
    if not questions:
        print("This game has no questions. `rulekit eval --why` explains any condition.")


def _lines(reply: "Reply", with_working: bool) -> Iterator[str]:
    from rulekit.present.answers import verdict

    yield reply.sentence
    for answer in reply.answers:
        yield verdict(answer)
        yield from (f"  {line}" for line in (answer.working.lines() if with_working else answer.sentences))


def _facts(reply: "Reply") -> dict[str, object]:
    answers = [
        {
            "heading": answer.heading,
            "holds": answer.holds,
            "sentences": answer.sentences,
            "cells": answer.cells,
            "working": list(answer.working.lines()),
        }
        for answer in reply.answers
    ]
    return {"question": reply.sentence, "answers": answers}
