"""Random well-typed games, each as rule files and as a Python generator that plays by the same rules.

A game has only a few of the features. Small games are quick to compile, and a feature that is there is used often.
"""

import operator

from tests.fuzzing import definitions
from tests.fuzzing.asks import Asks
from tests.fuzzing.boards import Board
from tests.fuzzing.cards import Cards
from tests.fuzzing.expressions import Expressions
from tests.fuzzing.referee import Ending, Referee, copied
from tests.fuzzing.statements import DECLARED, VARS, Statements, in_turn
from tests.fuzzing.terms import Term, indented, made

FEATURES = {
    "can": 0.2, "cards": 0.4, "chance": 0.35, "copies": 0.5, "effects": 0.45, "ensure": 0.25, "fields": 0.25,
    "house rule": 0.3, "offers": 0.3, "payoff": 0.15, "recursive def": 0.15, "recursive step": 0.15, "repeats": 0.2,
    "rounds": 0.2, "together": 0.2,
}  # fmt: skip
SIZES = [(3, 3), (4, 2), (1, 5), (5, 4), (5, 4), (8, 8), (9, 8), (13, 10)]
ROOM = {4: 8, 8: 8, 14: 3, 30: 0.4}  # about how many statements a game has, and how often


class Generated:
    def __init__(self, rng):
        self.rng, self.referee = rng, Referee(rng.randint(1, 3))
        self.features = {feature for feature, share in FEATURES.items() if rng.random() < share}
        if "cards" not in self.features:
            self.features -= {"copies", "effects"}
        board = Board(rng.choice(["square", "square", "square", "hex", "rhombus"]), *rng.choice(SIZES))
        self.terms, self.room = Expressions(rng, board), rng.choices(list(ROOM), ROOM.values())[0]
        self.depths = [1, 1, 1, 2, 2] if board.width > 5 else [1, 1, 1, 2, 2, 3]
        # After a `together`, `me` in an ending is each seat in turn, which the model leaves out.
        self.in_ending = VARS if "together" in self.features else {**VARS, "me": "seat"}
        self.across = " across main.bout" if "rounds" in self.features else ""
        self.clauses = [f"seats {self.referee.seats}", f"board {board.shape}({board.width}, {board.height})"]
        self.house, self.initial, self.lasting = [], {}, {"laps": 0}
        self.declare_vars()
        self.cards = Cards(self) if "cards" in self.features else None
        self.statements = Statements(self)
        self.asks = Asks(self)
        for _ in range(rng.choice([0, 0, 1, 2])):
            definitions.define(self)
        if "recursive def" in self.features:
            definitions.define_recursively(self)
        self.declare_endings()
        self.payoff = self.term("number", {**VARS, "me": "seat"}) if "payoff" in self.features else None
        self.clauses += [f"payoff {self.payoff.text}"] if self.payoff else []
        if rng.random() < 0.3:
            definitions.step(self)
        if "effects" in self.features:
            definitions.card_effects(self)
        if "recursive step" in self.features:
            definitions.recursive_step(self)
        self.main = self.declare_main()
        self.text = "\n".join(['game generated "A test." language 2', *self.clauses, ""])
        self.house_text = "\n".join(['rule house amends generated "A test." language 2', *self.house, ""])

    def term(self, kind, names):
        return self.terms.of(kind, names, self.rng.choice(self.depths))

    def amends(self):
        return "house rule" in self.features and self.rng.random() < 0.7

    def declare_vars(self):
        lasts = self.rng.choice(["a", "ours", "here"]) if self.across else None
        for name, kind in VARS.items():
            initial = self.terms.literal(kind)
            self.clauses.append(f"var {name}{self.across * (name == lasts)}: {DECLARED[kind]} = {initial.text}")
            (self.lasting if name == lasts else self.initial)[name] = initial.value({})
        self.clauses += [f"var laps{self.across}: 0..25 = 0", 'report said(n: int) "A number."']
        self.terms.readers.append(("number", "me", lambda names, depth: Term("(me + 0)", lambda env: env["me"])))
        if "house rule" in self.features:
            self.declare_param()
        if "repeats" in self.features:
            self.referee.remembered = ["b", *self.rng.sample(["flag", "theirs", "tags"], self.rng.randint(0, 2))]
        if "fields" in self.features:
            self.clauses += ["var seat.held: 0..3 = 1", "var cell.mark: 0..3 = it.row % 4"]
            self.initial["held"] = [1] * self.referee.seats
            self.initial["mark"] = [(cell // self.terms.board.width + 1) % 4 for cell in self.terms.board.cells]
            self.terms.readers += [("number", "b", self.field_value)] * 3

    def declare_param(self):
        default, amended = self.rng.choices(range(10), k=2)
        self.clauses.append(f'param knob "A number.": 0..9 = {default}')
        self.house.append(f"replace param knob = {amended}")
        self.terms.readers.append(("number", "b", lambda names, depth: Term("knob", lambda env: amended)))

    def field(self, names, depth):
        """The name of a var that is a field, and a term for whose it is."""
        if "me" in names and self.rng.random() < 0.4:
            ahead = self.rng.randrange(2)
            return "held", Term(["me", "next(me)"][ahead], lambda env: (env["me"] + ahead) % self.referee.seats)
        return "mark", made("max(A1, {})", lambda cells: max([0, *cells]), self.cell_series(names, depth))

    def cell_series(self, names, depth):
        name = self.terms.name()
        return made(f"{name} for {name} in {{}}", list, self.terms.of("cells", names, depth))

    def field_value(self, names, depth):
        field, owner = self.field(names, depth)
        return Term(f"{owner.text}.{field}", lambda env: env[field][owner.value(env)])

    def repeats(self, sign, present):
        """`present` is 1 where the position in hand counts, as it does once a move is over."""
        times, compare = self.rng.randint(2, 6), {"<": operator.lt, "==": operator.eq}[sign]
        text = f"repeats({', '.join(self.referee.remembered)}) {sign} {times}"
        return Term(text, lambda env: compare(self.referee.repeats() + present, times))

    def declare_endings(self):
        late = Term("laps > 5 and b % 3 == 0", lambda env: env["laps"] > 5 and env["b"] % 3 == 0)
        test = self.term("bool", self.in_ending)
        self.ending("done", Term(f"{late.text} and {test.text}", lambda env: late.value(env) and test.value(env)))
        if self.referee.remembered:
            self.ending("again", self.repeats("==", present=1))
        self.ending("out", Term("over", lambda env: env["over"]), lasts=True)

    def ending(self, name, holds, *, lasts=False):
        seats = frozenset(range(self.referee.seats))
        choices = [
            Term("nobody", lambda env: frozenset()),
            Term("{p for p in seat if (p + b) % 2 == 0}", lambda env: {p for p in seats if (p + env["b"]) % 2 == 0}),
            Term("me", lambda env: {env["me"]}),
        ]
        named, verdict = self.rng.choice(choices[: 2 + ("me" in self.in_ending)]), self.rng.choice(["wins", "loses"])
        winners = named if verdict == "wins" else made("", lambda losers: seats - losers, named)
        self.clauses.append(f'ending {name}{self.across * lasts} "The end.": {named.text} {verdict} when {holds.text}')
        self.referee.endings.append(Ending(name, winners, holds, bool(self.across) and not lasts))

    def declare_main(self):
        referee, names, path = self.referee, {**VARS, "me": "seat"}, ["main", "bout"] if self.across else ["main"]
        asking, ask = self.asks.step(names, path, 2)
        lines, other = self.statements.block(names, path, 2, asks=True)
        lines, lap = lines + asking, in_turn(other, ask)
        if self.across:
            lines, lap = self.as_round(lines, lap)
        laps = self.rng.randint(4, 25)
        body = ["laps += 1", *lines, "me = next(me)"]
        self.clauses += ["step main:", f"  repeat while laps < {laps}:", *indented(indented(body))]

        def run():
            for n in range(laps):
                referee.state["laps"] += 1
                yield from lap({"me": n % referee.seats})
            referee.judge(over=True)

        return run

    def as_round(self, lines, lap):
        referee = self.referee

        def run(local):
            yield from referee.round(self.initial, referee.step("main.bout", in_turn(lap, lap)(local)))
            referee.said += sorted(referee.winners)

        twice = ["for twice in 1..2:", *indented(lines)]
        return ["step bout afresh:", *indented(twice), "for p in winners: report said(p + 0)"], run

    def play(self):
        """Yields the mover and the legal moves at each decision. Raises `Over` or `Fault`."""
        self.referee.state = copied(self.initial | self.lasting)
        return self.main()

    def shown(self, kind, value):
        if kind in ("cells", "numbers", "cards"):
            members = value if kind == "cards" else sorted(value)
            return "{" + ",".join(self.shown(kind[:-1], member) for member in members) + "}"
        if kind == "card":
            return self.cards.name(value)
        return self.terms.board.name(value) if kind == "cell" and value is not None else str(value).lower()

    def readings(self):
        """Each var and zone as rulekit prints it."""
        state = self.referee.state
        found = {name: self.shown(kind, state[name]) for name, kind in (VARS | {"laps": "number"}).items()}
        found |= {name: self.shown("cards", state[name].cards()) for name in (self.cards.zones if self.cards else ())}
        found |= {f"held of seat {seat}": str(n) for seat, n in enumerate(state.get("held", ()))}
        return found | {f"mark of {self.shown('cell', cell)}": str(n) for cell, n in enumerate(state.get("mark", ()))}
