"""The page's left panel: what can be chosen, and what is."""

from functools import lru_cache
from pathlib import Path

from rulekit.errors import LoadError
from rulekit.i18n import language, ngettext
from rulekit.language import Listing
from rulekit.language.translation.glossary import Glossary
from rulekit.play import Game
from rulekit.program.model import Param
from rulekit.program.types import BOOL, Scalar
from rulekit.web.agents import agent_names
from rulekit.web.protocol import Json
from rulekit.web.workbench import Workbench


def setup_json(workbench: Workbench) -> Json:
    variant = workbench.variant
    game = workbench.match.game if workbench.match else None
    games = [_entry(workbench, word, entry) for word, entry in workbench.files.entries("game").items()]
    if variant.game not in workbench.files.entries("game"):
        games.append({"value": variant.game, "text": variant.game, "sentence": "", "own": True})
    params = [_param(workbench, game, param) for param in game.program.params] if game else []
    with_fields = {param["name"] for param in params}
    with_fields |= {f"{param['name']}@{seat}" for param in params for seat in range(len(param["handicaps"]))}
    return {
        "variant": str(variant),
        "game": variant.game,
        "games": games,
        "rules": _house_rules(workbench, game),
        "params": params,
        "cells": {name: _written(it) for name, it in variant.params.items() if "." in name and name not in with_fields},
        "mistakes": [{"path": path, "text": text} for path, text in workbench.files.mistakes.items()],
        "agents": agent_names(game),
        "records": workbench.files.records,
        "left": _left_games(workbench),
        "designer": workbench.designer,
    }


def _left_games(workbench: Workbench) -> list[Json]:
    games = []
    for number, left in reversed(workbench.left.games.items()):
        if count := len(left.script.record.moves):
            text = ngettext("{variant}, {count} move", "{variant}, {count} moves", count)
            games.append({"number": number, "text": text.format(variant=left.variant, count=count)})
    return games


def _entry(workbench: Workbench, word: str, entry: Listing) -> Json:
    is_own = word in workbench.files.own
    glossary = _glossary_of(entry) if is_own else _bundled_glossary_of(entry, language())
    sentence = glossary.spoken.sentences.get(entry.sentence, entry.sentence)
    return {
        "value": word,
        "text": glossary.spoken.title(entry.name),
        "sentence": sentence,
        "own": is_own,
    }


def _glossary_of(entry: Listing) -> Glossary:
    """For a file that is only listed. One that cannot be read is told of when its game is loaded."""
    try:
        return Glossary.of([entry.name, entry.amends or entry.name], [entry.path.parent])
    except LoadError:
        return Glossary()


@lru_cache(maxsize=512)
def _bundled_glossary_of(entry: Listing, code: str) -> Glossary:
    """The code of the language in force is a part of the key."""
    return _glossary_of(entry)


def _written(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _house_rules(workbench: Workbench, game: Game | None) -> list[Json]:
    files = game.rules.files if game else ()
    ticked = workbench.variant.rules
    base = workbench.files.entries("game").get(workbench.variant.game)
    amendable = {file.name for file in files} | {base.name if base else ""}
    offered = workbench.files.rules_for(amendable)
    chosen = game.variant.rules if game else ()
    named = {offered[word].name for word in chosen if word in offered}
    implied = {file.name: file for file in files if file.kind == "rule" and file.name not in named}
    sentences = {f.name: game.program.fill_in(f.sentence) for f in files if game and f.name in named}
    rules = [
        _entry(workbench, word, entry)
        | {"ticked": word in ticked, "implied": entry.name in implied and word not in ticked}
        | ({"sentence": sentences[entry.name]} if word in ticked and entry.name in sentences else {})
        for word, entry in offered.items()
    ]
    strays = [word for word in ticked if word not in offered]
    return rules + [{"value": word, "text": word, "sentence": "", "ticked": True} for word in strays]


def _param(workbench: Workbench, game: Game, param: Param) -> Json:
    given = {name: _written(value) for name, value in workbench.variant.params.items()}
    keys = range(game.seats if param.subject and param.subject.name == "seat" else 0)
    handicaps = [given.get(f"{param.name}@{seat}", "") for seat in keys]
    usual = {value for n, value in enumerate(param.values) if not (handicaps and handicaps[n])}
    value = given.get(param.name, usual.pop() if len(usual) == 1 else "")
    kind = "text"
    choices = None
    if param.type is None:
        value = given.get(param.name, game.rules.maps[param.name].header.name)
        choices = _maps(workbench, game) | {value: None}
    elif isinstance(param.type, Scalar):
        if param.type is BOOL:
            kind = "bool"
        elif param.type.labels is None:
            kind = "number"
        else:
            kind = "text"
        choices = dict.fromkeys(param.type.labels) if param.type.labels else None
    return {
        "name": param.name,
        "text": game.rules.called(param.name),
        "sentence": param.sentence,
        "kind": kind,
        "low": param.low,
        "high": param.high,
        "choices": choices and [{"value": it, "text": game.rules.called(it).removeprefix("./")} for it in choices],
        "value": value,
        "given": param.name in given,
        "handicaps": handicaps,
    }


def _maps(workbench: Workbench, game: Game) -> dict[str, None]:
    homes = {Path(file.location).resolve().parent for file in game.rules.written}
    fitting = (
        word
        for word, entry in workbench.files.entries("map").items()
        if word in workbench.files.own or homes & {*entry.path.resolve().parents[:2]}
    )
    return dict.fromkeys([*fitting, *workbench.files.foreign_maps])
