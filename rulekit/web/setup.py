"""The page's left panel: what can be chosen, and what is."""

from pathlib import Path

from rulekit.agents.learning.school import LEVELS
from rulekit.agents.spec import OPTIONS
from rulekit.language import Listing
from rulekit.play import Game
from rulekit.program.model import Param
from rulekit.program.types import BOOL, Scalar
from rulekit.web.protocol import Json
from rulekit.web.workbench import Workbench


def setup_json(workbench: Workbench) -> Json:
    variant = workbench.variant
    game = workbench.match.game if workbench.match else None
    games = [_entry(workbench, word, entry) for word, entry in workbench.files.entries("game").items()]
    if variant.game not in workbench.files.entries("game"):
        games.append({"value": variant.game, "text": variant.game, "sentence": "", "own": True})
    return {
        "variant": str(variant),
        "game": variant.game,
        "games": games,
        "rules": _house_rules(workbench, game),
        "params": [_param(workbench, game, param) for param in game.program.params] if game else [],
        "agents": agent_names(game),
        "records": workbench.files.records,
        "designer": workbench.designer,
    }


def agent_names(game: Game | None) -> list[str]:
    """The only agents that the page may name. Any other name could be Python code to import."""
    scores = [score.name for score in game.program.scores] if game else []
    greedy = ["greedy"] if len(scores) == 1 else [f"greedy:score={score}" for score in scores]
    strategies = [strategy.name for strategy in game.program.strategies] if game else []
    others = [name for name in OPTIONS if name != "greedy"]
    return list(dict.fromkeys(["default", *LEVELS, *others, *greedy, *strategies]))


def _entry(workbench: Workbench, word: str, entry: Listing) -> Json:
    return {"value": word, "text": entry.name, "sentence": entry.sentence, "own": word in workbench.files.own}


def _house_rules(workbench: Workbench, game: Game | None) -> list[Json]:
    files = game.rules.files if game else ()
    ticked = workbench.variant.rules
    base = workbench.files.entries("game").get(workbench.variant.game)
    amendable = {file.name for file in files if file.kind == "game"} | {base.name if base else ""}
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
    given = {name: str(v).lower() if isinstance(v, bool) else str(v) for name, v in workbench.variant.params.items()}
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
        "sentence": param.sentence,
        "kind": kind,
        "low": param.low,
        "high": param.high,
        "choices": choices and [{"value": choice, "text": choice.removeprefix("./")} for choice in choices],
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
