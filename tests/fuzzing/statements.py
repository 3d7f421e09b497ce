"""Random statements. Each is its lines of text, and a function of the locals that runs it.

One that can ask is a generator function, which yields each decision and is sent the move. One that may not ask uses
no chance either, so that it can stand before an `ensure`.
"""

from tests.fuzzing.expressions import JOINS
from tests.fuzzing.terms import Term, indented, made

VARS = {
    "a": "number", "b": "number", "flag": "bool", "here": "cell", "ours": "cells", "theirs": "cells", "tags": "numbers",
}  # fmt: skip
DECLARED = {"number": "int", "bool": "bool", "cell": "cell?", "cells": "set of cell", "numbers": "set of -3..8"}


def in_turn(*runs):
    def run_all(local):
        local = dict(local)
        for run in runs:
            yield from run(local) or ()

    return run_all


class Statements:
    def __init__(self, game):
        self.game, self.rng, self.terms, self.referee = game, game.rng, game.terms, game.referee
        self.term, self.read = game.term, game.referee.read
        self.steps = []  # the name of each, whether it may ask, its body, and what makes a term for its input

    def block(self, names, path, depth, *, asks):
        lines, runs, names = [], [], dict(names)
        for _ in range(self.rng.randint(1, 3) if self.game.room > 0 else 1):
            own, run = self.statement(names, path, depth, asks)
            lines += own
            runs.append(run)
        return lines, in_turn(*runs)

    def statement(self, names, path, depth, asks):
        game = self.game
        game.room -= 1
        nests, steps = depth > 0 and game.room > 0, [step for step in self.steps if step[1] <= asks]
        choices = [
            (4, lambda: self.assignment(names)),
            (1, lambda: self.naming(names)),
            (2, lambda: self.report(names)),
            (1, self.counting),
            (2 * ("fields" in game.features), lambda: self.field(names)),
            (3 * (asks and "chance" in game.features), lambda: self.chance(names)),
            (4 * bool(game.cards), lambda: game.cards.putting(names, asks and "chance" in game.features)),
            (3 * bool(steps), lambda: self.call(names, steps)),
            (2 * nests, lambda: self.branch(names, path, depth, asks)),
            (3 * nests, lambda: self.loop(names, path, depth, asks)),
            (2 * (nests and asks), lambda: game.asks.step(names, path, depth)),
            (3 * (nests and asks and "offers" in game.features), lambda: game.asks.offer(names, depth)),
            (len(path) > 1, lambda: self.finish(names, path)),
        ]
        weights, makers = zip(*choices, strict=True)
        return self.rng.choices(makers, weights)[0]()

    def store(self, name, term):
        return lambda local: self.referee.state.update({name: self.read(term, local)})

    def assignment(self, names):
        name = self.rng.choice(list(VARS))
        term = self.term(VARS[name], names)
        if VARS[name] in ("cells", "numbers") and self.rng.random() < 0.5:
            sign = self.rng.choice("+-")
            joined = Term("", lambda env: JOINS[sign](env[name], term.value(env)))
            return [f"{name} {sign}= {term.text}"], self.store(name, joined)
        return [f"{name} = {term.text}"], self.store(name, term)

    def counting(self):
        term = Term("(b + me + 1) % 97", lambda env: (env["b"] + env["me"] + 1) % 97)
        return [f"b = {term.text}"], self.store("b", term)

    def naming(self, names):
        name, kind = self.terms.name(), self.rng.choice([*DECLARED, *["cards"] * 3 * bool(self.game.cards)])
        term = self.game.cards.some(names) if kind == "cards" else self.term(kind, names)
        names[name] = kind
        return [f"let {name} = {term.text}"], lambda local: local.update({name: self.read(term, local)})

    def report(self, names):
        term = self.term("number", names)
        return [f"report said({term.text})"], lambda local: self.referee.said.append(self.read(term, local))

    def field(self, names):
        (field, owner), term = self.game.field(names, 1), self.term("number", names)

        def run(local):
            self.referee.state[field][self.read(owner, local)] = self.read(term, local) % 4

        return [f"{owner.text}.{field} = {term.text} % 4"], run

    def chance(self, names):
        name, show = self.terms.name(), str
        match self.rng.randrange(4):
            case 0:
                weights = made("random({} + A1)", lambda s: dict.fromkeys(s | {0}, 1), self.term("cells", names))
                show = self.terms.board.name
            case 1:
                weights = made("random({} + {{2}})", lambda s: dict.fromkeys(s | {2}, 1), self.term("numbers", names))
            case 2:
                ends = self.terms.small(names, 1)
                weights = made("random({}..7)", lambda low: dict.fromkeys(range(low, 8), 1), ends)
            case _:
                weight = self.term("number", {**names, name: "number"})
                weights = Term(
                    f"weighted({weight.text} % 3 + {name} / 4 for {name} in 1..4)",
                    lambda env: {n: weight.value({**env, name: n}) % 3 + n // 4 for n in range(1, 5)},
                )
        var = "a" if show is str else "here"

        def run(local):
            self.referee.state[var] = self.referee.draw(self.read(weights, local), show)

        return [f"{var} = {weights.text}"], run

    def call(self, names, steps):
        name, _, run, make = self.rng.choice(steps)
        given = make(names)
        return [f"do {name}({given.text})"], lambda local: run({"me": local["me"], "given": self.read(given, local)})

    def finish(self, names, path):
        target, test = ".".join(path[: self.rng.randint(2, len(path))]), self.term("bool", names)

        def run(local):
            if self.read(test, local):
                self.referee.finish(target)

        return [f"if {test.text}: finish {target}"], run

    def branch(self, names, path, depth, asks):
        lines, arms = [], []
        for word in self.rng.choice([["if"], ["if", "else"], ["if", "elif"]]):
            test = None if word == "else" else self.term("bool", names)
            own, body = self.block(names, path, depth - 1, asks=asks)
            lines += [f"{word} {test.text}:" if test else "else:", *indented(own)]
            arms.append((test, body))
        return lines, lambda local: next((body(local) for test, body in arms if not test or self.read(test, local)), ())

    def loop(self, names, path, depth, asks):
        seats, name = self.referee.seats, self.terms.name()
        kind = self.rng.choice(["number", "cell", "seat", "numbers", *["card"] * 2 * bool(self.game.cards)])
        inner = {**names, name: kind}
        match kind:
            case "seat":
                name, inner = "me", names
                source = Term("seat", lambda env: [(env["me"] + k) % seats for k in range(seats)])
            case "numbers":
                pairs = lambda s: [pair for pair in map(frozenset, [(3, 2), (3, 1), (2, 1)]) if pair <= s]  # noqa: E731
                source = made("subsets({} & (1..3), 2)", pairs, self.term(kind, names))
            case "cell":
                corner = self.terms.board.near([0], self.terms.board.ways)
                source = made("({} & near(A1))", lambda s: sorted(s & corner), self.term("cells", names))
            case "card":
                lifts = asks and "chance" in self.game.features and self.rng.random() < 0.5
                source = self.game.cards.top(names) if lifts else self.game.cards.some(names)
                inner = {**names, "card": name}
            case _:
                source = made("{}", sorted, self.term("numbers", names))
        test, (lines, body) = self.term("bool", inner), self.block(inner, path, depth - 1, asks=asks)

        def run(local):
            for item in self.read(source, local):
                if self.read(test, {**local, name: item}):
                    yield from body({**local, name: item})

        return [f"for {name} in {source.text} if {test.text}:", *indented(lines)], run
