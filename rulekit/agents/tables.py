"""Describing a program to the kernels."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from rulekit.agents.kernels import structs
from rulekit.agents.kernels.memory import Reals, S, Words
from rulekit.engine.native import NativeMachine
from rulekit.language.syntax import Setting
from rulekit.play import Game
from rulekit.program import abi
from rulekit.program.model import Action, Event, Pieces, Program, Variable
from rulekit.program.types import Scalar, SetType, Type, ones, words_of

_described: WeakKeyDictionary[Program, structs.Rules] = WeakKeyDictionary()


def new_engine(game: Game, entries: Iterable[abi.Entry]) -> tuple[structs.Engine, NativeMachine]:
    """A machine for kernels to call, with just these entry points. It is native even if the game is interpreted."""
    machine, addresses = NativeMachine(game.program, fast=True), Words.zeros(len(abi.Entry))
    for entry in entries:
        addresses[entry] = machine.address(entry)
    if game.program not in _described:
        _described[game.program] = _Describer(game).rules()
    work = Words(np.frombuffer(machine.work, np.int64))
    return structs.Engine(rules=_described[game.program], work=work, entries=addresses), machine


def is_certain(program: Program) -> bool:
    """With no secret and no chance, every seat can work out the whole state."""
    return not program.has_secrets and all(event.kind != "chance" for event in program.events)


def table(kind: type[S], rows: Iterable[dict[str, Any]]) -> S:
    listed = list(rows)
    first = kind.many(len(listed) + 1)
    for index, row in enumerate(listed):
        first[index].update(**row)
    return first


def member_of(kind: Type) -> Scalar:
    return kind.member if isinstance(kind, SetType) else kind


class _Describer:
    def __init__(self, game: Game) -> None:
        self.game, self.program = game, game.program
        self.drawn = list(dict.fromkeys(event.types[0] for event in game.program.events if event.kind == "chance"))
        packs = [pieces for pieces in game.program.pieces if not pieces.has_copies and pieces.type in self.drawn]
        self.cards = max((pieces.type for pieces in packs), key=lambda kind: kind.size, default=None)
        self.copies: dict[Type, Pieces] = {pieces.type: pieces for pieces in game.program.pieces if pieces.has_copies}
        self.cell = game.program.types.get("cell") if game.program.board else None
        self.members: list[int] = []
        self.member_lists: dict[SetType, int] = {}

    def rules(self) -> structs.Rules:
        program, board, decks = self.program, self.program.board, self._decks()
        cells = range(len(board.names) if board else 0)
        has_payoff = any(setting.path == "payoff" for setting in self.game.rules.of(Setting))
        secrets = [variable for variable in program.variables if variable.veils is not None]
        only_cards = all(variable.zone and member_of(variable.type) is self.cards for variable in secrets)
        return structs.Rules(
            seats=program.seats,
            state_words=program.state_words,
            sight_words=program.sight_words,
            actions=table(structs.Action, map(self._action, program.actions)),
            events=table(structs.Event, map(self._event, program.events)),
            slots=self._sight(),
            members=Words.of(self.members),
            cell_count=len(cells),
            centres=Reals.of(place for cell in cells if board for place in board.centre(cell)),
            row_length=board.width if board and board.width else 1,
            certain=is_certain(program),
            best_payoff=math.inf if has_payoff else 1.0,
            card_chance=self.drawn.index(self.cards) if self.cards else structs.NO_CARDS,
            card_count=len(decks),
            decks=Words.of(decks),
            whole_deck=max(Counter(decks).values(), default=0) if only_cards else 0,
        )

    def _decks(self) -> list[int]:
        decks = [0] * (self.cards.size if self.cards else 0)
        zones = (zone for zone in self.program.variables if zone.zone and member_of(zone.type) is self.cards)
        for number, cards in enumerate((cards for zone in zones for cards in zone.initial), 1):
            for card in ones(cards):
                decks[card] = number
        return decks

    def _action(self, action: Action) -> dict[str, Any]:
        fields = (
            {
                "shift": argument.shift,
                "mask": (1 << argument.bits) - 1,
                "low": argument.low,
                "is_card": argument.type is self.cards,
                "is_cell": argument.type is self.cell,
            }
            for argument in action.arguments
        )
        return {
            "fields": table(structs.Field, fields),
            "field_count": len(action.arguments),
            "concealable": action.secret or any(argument.secret for argument in action.arguments),
        }

    def _event(self, event: Event) -> dict[str, Any]:
        return {
            "words": 2 + event.words,
            "slots": table(structs.Slot, (slot for kind in event.types for slot in self._slots(kind))),
            "chance": self.drawn.index(event.types[0]) if event.kind == "chance" else structs.NOT_CHANCE,
        }

    def _slots(self, kind: Type) -> Iterator[dict[str, Any]]:
        """One for each word of a value."""
        if isinstance(kind, Scalar):
            graded = structs.NUMBER if kind.labels is None else structs.PLAIN
            yield {"kind": structs.CELL if kind is self.cell else graded}
            return
        if kind not in self.member_lists:
            self.member_lists[kind], pieces = len(self.members), self.copies.get(kind.member)
            values = range(kind.low, kind.low + kind.size)
            self.members += [pieces.kind.initial[value] if pieces else value for value in values]
            self.members += [abi.NONE] * (64 * words_of(kind) - kind.size)
        for word in range(words_of(kind)):
            yield {"kind": structs.SET, "members": self.member_lists[kind] + 64 * word}

    def _sight(self) -> structs.Slot:
        slots = structs.Slot.many(self.program.sight_words)
        for variable in self.program.variables:
            words = list(self._slots(variable.type))
            shows_cards = bool(variable.zone) and member_of(variable.type) is self.cards
            for instance, (_, address) in enumerate(variable.addresses()):
                veil = 0 if variable.veils is None else variable.veils + instance
                slots[veil].veil = veil
                for n, word in enumerate(words):
                    slots[address + n].update(**word, veil=veil, shows_cards=shows_cards)
                    slots[address + n].patchable = self._is_patchable(variable)
        return slots

    def _is_patchable(self, variable: Variable) -> bool:
        """A sight renumbers copies, and the order of a zone is kept elsewhere."""
        kinds = (*variable.keys, member_of(variable.type))
        return variable.zone != "ordered" and not any(kind in self.copies for kind in kinds)
