"""Naming a player: `greedy`, `mcts:budget=5000`, `default`, or `my_module.MyAgent:depth=2`."""

import operator
import re
import unicodedata
from collections.abc import Mapping, Sequence

from attrs import field, frozen

from rulekit.agents.plugins import import_agent
from rulekit.errors import LoadError, fault
from rulekit.play import Game, View
from rulekit.program import abi
from rulekit.source import suggest

# The options of each built-in agent, in the order in which they print.
OPTIONS: Mapping[str, tuple[str, ...]] = {
    "random": (),
    "greedy": ("score", "budget", "worlds"),
    "monte-carlo": ("score", "depth", "budget", "worlds"),
    "mcts": ("score", "depth", "budget", "worlds"),
    "default": ("score", "depth", "budget", "worlds"),
}
RANGES: Mapping[str, range] = {"budget": range(1, 1_000_001), "worlds": range(1, 4097), "depth": range(100_001)}

_WORD = r"[^\W\d]\w*"
_IMPORT_PATH = re.compile(rf"{_WORD}(\.{_WORD})+")
_ENTRY_POINT = re.compile(rf"\s*(?P<module>{_WORD}(\.{_WORD})*):(?P<name>{_WORD})(?P<rest>:.*|\s*)")


@frozen
class Spec:
    """A player as the user names it, with only the options that were given."""

    name: str
    options: Mapping[str, int | str] = field(factory=dict, hash=False)

    @property
    def is_built_in(self) -> bool:
        return self.name in OPTIONS

    def number(self, option: str, otherwise: int) -> int:
        return int(self.options.get(option, otherwise))

    def __str__(self) -> str:
        order = OPTIONS.get(self.name, tuple(self.options))
        options = ",".join(f"{key}={self.options[key]}" for key in order if key in self.options)
        return f"{self.name}:{options}" if options else self.name


def parse_spec(text: str) -> Spec:
    """Read one player's name and options. What depends on the game is checked by `resolve_spec`."""
    if not isinstance(text, str):
        raise fault(f"An agent is named by a text, such as 'greedy' or 'my_module.MyAgent', not {text!r:.80}.")
    text = unicodedata.normalize("NFKC", text)
    if (found := _ENTRY_POINT.fullmatch(text)) and found["module"].casefold().replace("_", "-") not in OPTIONS:
        text = f"{found['module']}.{found['name']}{found['rest']}"
    name, _, rest = (part.strip() for part in text.partition(":"))
    if not _IMPORT_PATH.fullmatch(name):
        name = name.casefold().replace("_", "-")
        if name not in OPTIONS:
            hint = f"{suggest(name, OPTIONS, 'The agents are')}\nName an agent of your own as `my_module.MyAgent`."
            raise fault(f"There is no agent `{text.partition(':')[0].strip()[:80]}`.", hint=hint)
    options: dict[str, int | str] = {}
    for setting in filter(str.strip, rest.split(",")):
        key, _, value = (part.strip() for part in setting.partition("="))
        if not key or not value:
            raise fault(f"`{setting[:80]}` is no option of `{name}`.", hint="Write options as `NAME=VALUE`.")
        if key in options:
            raise fault(f"`{name}` is given the option `{key[:80]}` twice.")
        options[key] = int(value) if re.fullmatch(r"-?[0-9]{1,9}(_[0-9]{3}){0,3}", value) else value
    return _checked(Spec(name, options))


def _checked(spec: Spec) -> Spec:
    for key, value in spec.options.items() if spec.is_built_in else ():
        if key not in OPTIONS[spec.name]:
            hint = suggest(key, OPTIONS[spec.name], "Its options are") or "It takes no options."
            raise fault(f"The agent `{spec.name}` has no option `{key[:80]}`.", hint=hint)
        if key in RANGES and (isinstance(value, str) or value not in RANGES[key]):
            allowed = f"{RANGES[key][0]} to {RANGES[key][-1]:,}"
            raise fault(f"The `{key}` of `{spec.name}` is a whole number from {allowed}, not `{str(value)[:80]}`.")
    return spec


def resolve_spec(game: Game, spec: Spec) -> Spec:
    """The player that a name means in this game: `default` is spelled out, and so is the score that it goes by."""
    if spec.name == "default":
        usual = _default_spec(game)
        spec = _checked(Spec(usual.name, {**usual.options, **spec.options}))
    if not spec.is_built_in or not (spec.name == "greedy" or {"score", "depth"} & set(spec.options)):
        return spec
    scores = [score.name for score in game.program.scores]
    if not scores:
        hint = 'Add one to the rules, such as `score lead "Get ahead.": me.points`, or use `mcts`.'
        raise fault(f"`{spec}` needs a `score`, and {game.rules.game.name} has none.", hint=hint)
    score = str(spec.options.get("score", scores[0]))
    if score not in scores:
        raise fault(f"This game has no score `{score[:80]}`.", hint=suggest(score, scores, "Its scores are"))
    return Spec(spec.name, {**spec.options, "score": score})


def _default_spec(game: Game) -> Spec:
    player = game.program.player
    try:
        spec = parse_spec(player.name)
        # A stranger's rule file must be safe to run, so it may not name Python code.
        if spec.name == "default" or not spec.is_built_in:
            raise fault("A game's `player` is one of random, greedy, monte-carlo and mcts.")
        return resolve_spec(game, spec)
    except LoadError as error:
        raise fault(error.diagnostics[0].message, player.span, error.diagnostics[0].hint) from None


def split_agents(text: str) -> list[str]:
    """The players in a list such as `mcts:budget=50,depth=4,random`, where a comma may also part two options."""
    agents: list[str] = []
    for part in unicodedata.normalize("NFKC", text).split(","):
        if agents and "=" in part.partition(":")[0]:
            agents[-1] += ("," if ":" in agents[-1] else ":") + part.strip()
        else:
            agents.append(part.strip())
    return agents


def resolve_specs(game: Game, agents: str | Sequence[str]) -> tuple[Spec, ...]:
    names = split_agents(agents) if isinstance(agents, str) else agents
    if not isinstance(names, Sequence):
        raise fault(f"Give the agents as a list of names, such as ['greedy', 'random'], not {agents!r:.80}.")
    if len(names) not in (1, game.seats):
        seats = f"{game.seats} seat{'s' * (game.seats != 1)}"
        hint = "Name one agent for each seat, or one for all."
        raise fault(f"{game.name} has {seats}, but {len(names)} agents are named.", hint=hint)
    specs = tuple(resolve_spec(game, parse_spec(name)) for name in names)
    return specs * (game.seats // len(specs))


def resolve_agents(game: Game, agents: str | Sequence[str]) -> tuple[str, ...]:
    """Who plays each seat, checked and spelled out. One name serves all seats. Raises `LoadError`."""
    specs = resolve_specs(game, agents)
    for spec in specs:
        if not spec.is_built_in:
            import_agent(spec.name, spec.options)
    return tuple(map(str, specs))


def check_seed(seed: int) -> int:
    try:
        return abi.signed(operator.index(seed))
    except TypeError:
        raise fault(f"A seed is a whole number, not {seed!r:.80}.") from None


def check_view(view: View, caller: str) -> None:
    if not isinstance(view, View):
        raise fault(f"`{caller}` takes a view, such as `state.view(0)`, and not a {type(view).__name__}.")


def styles(game: Game) -> tuple[str, ...]:
    """Different ways to play a game, to test a finding under: its default player first, and `random` last."""
    usual = _default_spec(game)
    others = [Spec("greedy", {"score": score.name}) for score in game.program.scores]
    others.append(Spec("mcts" if usual.name == "monte-carlo" else "monte-carlo"))
    unlike = [s for s in others if (s.name, s.options.get("score")) != (usual.name, usual.options.get("score"))]
    return tuple(dict.fromkeys(map(str, (usual, *unlike, Spec("random")))))
