"""A game as a PettingZoo AEC environment."""

import secrets
from typing import Any

import numpy as np

from rulekit import limits
from rulekit.adapters.extras import AnyGame, importing, loaded
from rulekit.adapters.numbering import Numbering
from rulekit.adapters.tensors import Encoder
from rulekit.errors import IllegalMove, RulekitError
from rulekit.play import State, View

with importing("pettingzoo"):
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper

_RENDER_MODES = ("ansi", "human")


def env(variant: AnyGame, *, render_mode: str | None = None, max_moves: int = limits.GAME_MOVES) -> Any:
    """The agents are `player_0` and so on. Rewards are the payoffs, at the end. A longer game is truncated."""
    return OrderEnforcingWrapper(Environment(variant, render_mode=render_mode, max_moves=max_moves))


class Environment(AECEnv):  # type: ignore[misc]
    def __init__(self, variant: AnyGame, *, render_mode: str | None = None, max_moves: int = limits.GAME_MOVES) -> None:
        super().__init__()
        if render_mode not in (None, *_RENDER_MODES):
            raise RulekitError(f"`render_mode` is None, 'ansi' or 'human', not {render_mode!r}.")
        self.game = loaded(variant)
        self.moves = Numbering(self.game)
        self.encoder = Encoder(self.game.program)
        self.render_mode = render_mode
        self.max_moves = max_moves
        self.metadata = {"name": f"rulekit:{self.game.name}", "render_modes": _RENDER_MODES, "is_parallelizable": False}
        self.possible_agents = [f"player_{seat}" for seat in range(self.game.seats)]
        self.action_spaces = {agent: spaces.Discrete(self.moves.size) for agent in self.possible_agents}
        self.observation_spaces = {agent: self._observation_space() for agent in self.possible_agents}
        self._seed = secrets.randbits(63)
        self._games = 0
        self._state: State

    def __getstate__(self) -> dict[str, Any]:
        """Trainers pickle an environment for their workers. What holds the compiled program is made again there."""
        return {name: value for name, value in vars(self).items() if name not in ("moves", "encoder")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.moves = Numbering(self.game)
        self.encoder = Encoder(self.game.program)

    def _observation_space(self) -> Any:
        observation = spaces.Box(self.encoder.low, self.encoder.high, dtype=np.float32)
        return spaces.Dict(observation=observation, action_mask=spaces.Box(0, 1, (self.moves.size,), np.int8))

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Without a seed, it is the next game of the last seed's series."""
        if seed is not None:
            self._seed = seed
            self._games = 0
        self._state = self.game.start(self._seed, number=self._games)
        self._games += 1
        self.agents = list(self.possible_agents)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._take_stock()

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        number = action.item() if isinstance(action, np.ndarray | np.integer) and action.size == 1 else action
        if not isinstance(number, int):
            raise IllegalMove(f"An action is a whole number, not {action!r}. `env.moves.number` gives that of a move.")
        self._state.play(self.moves.move(number))
        self._take_stock()
        if self.render_mode == "human":
            self.render()

    def _take_stock(self) -> None:
        state = self._state
        payoffs = state.payoffs or (0,) * self.game.seats
        self.rewards = dict(zip(self.agents, map(float, payoffs), strict=True))
        self.terminations = dict.fromkeys(self.agents, state.is_over)
        self.truncations = dict.fromkeys(self.agents, not state.is_over and state.last.number >= self.max_moves)
        self.agent_selection = self.agents[state.player or 0]
        self._accumulate_rewards()

    def observe(self, agent: str) -> dict[str, Any]:
        seat = self.possible_agents.index(agent)
        log = self._state.last.since_move_of(seat)
        mask = np.zeros(self.moves.size, np.int8)
        mask[list(map(self.moves.of_code, log[-1].legal))] = 1
        return {"observation": self.encoder.encode(seat, log), "action_mask": mask}

    def view(self, agent: str) -> View:
        """All that the agent knows, as one of rulekit's own players takes it."""
        return self._state.view(self.possible_agents.index(agent))

    def render(self) -> str | None:
        """For a spectator, with the secrets too."""
        if self.render_mode == "human":
            print(self._state)
        return str(self._state) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """Nothing is held open."""
