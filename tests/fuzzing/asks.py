"""Random asks and their actions."""

from itertools import combinations
from typing import NamedTuple

from tests.fuzzing.referee import Finished
from tests.fuzzing.statements import DECLARED, VARS, in_turn
from tests.fuzzing.terms import Term, indented, listed, made


class Action(NamedTuple):
    name: str
    arguments: list  # the name, the type and the source of each
    lets: dict  # those of the guard
    tests: list
    ensure: tuple | None  # the statements that open the effect, and what must then hold
    effect: object


class Asks:
    def __init__(self, game):
        self.game, self.rng, self.terms, self.referee = game, game.rng, game.terms, game.referee
        self.term, self.read, self.block = game.term, game.referee.read, game.statements.block

    def step(self, names, path, depth):
        """A step with some statements on each side of an `ask`, and the actions that it offers."""
        rng, path = self.rng, [*path, self.terms.name()]
        during, together = ".".join(path), "together" in self.game.features and rng.random() < 0.7
        actions = [self.declared(path, depth, together) for _ in range(rng.randint(1, 1 + (self.game.room > 0)))]
        before, after = (
            self.block(names, path, depth - 1, asks=True) if self.game.room > 0 else ([], in_turn()) for _ in "ba"
        )
        rest = self.terms.name()
        self.game.clauses.append(f'action {rest} during {during} "Rest.":\n  require forced "Only then.": stuck')

        def ask(local):
            return self.ask(actions, rest, range(self.referee.seats) if together else [local["me"]], {})

        body = in_turn(before[1], ask, after[1])
        lines = [*before[0], "for me in seat together: ask" if together else "ask", *after[0]]
        return [f"step {path[-1]}:", *indented(lines)], lambda local: self.referee.step(during, body(local))

    def offer(self, names, depth):
        """An `ask` that is written with its action, which sees the names round it."""
        action, head, lines = self.action(names, [], depth - 1, together=False)
        lines, actions = [f'ask {head} "Act.":', *indented(lines)], [action]
        if self.rng.random() < 0.4:
            actions.append(Action(self.terms.name(), [], {}, [], None, in_turn()))
            lines.append(f'or {actions[1].name} "Decline."')
        return lines, lambda local: self.ask(actions, None, [local["me"]], local)

    def declared(self, during, depth, together):
        names = {**VARS, "me": "seat"}
        action, head, lines = self.action(names, during, depth, together)
        self.game.clauses += [f'action {head} during {".".join(during)} "Act.":', *indented(lines)]
        if self.game.amends():
            action.tests.append(test := self.term("bool", self.scope(names, action.arguments)))
            self.game.house.append(f'require {action.name}.added "A condition.": {test.text}')
        if len(action.tests) > 1 and self.game.amends():
            del action.tests[0]
            self.game.house.append(f"remove {action.name}.r0")
        if "can" in self.game.features and not (action.ensure and self.referee.remembered):
            self.terms.readers.append(("bool", "me", lambda names, depth: self.can(action, names, depth)))
        return action

    def can(self, action, names, depth):
        kinds = [kind for _, kind, _ in action.arguments]
        is_specific = kinds and set(kinds) <= {"number", "cell"} and self.rng.random() < 0.6
        given = [self.terms.of(kind, names, depth) for kind in kinds] if is_specific else []

        def holds(env):
            wanted = {argument[0]: term.value(env) for argument, term in zip(action.arguments, given, strict=False)}
            return any(wanted.items() <= local.items() for _, (_, local) in self.moves(action, {"me": env["me"]}))

        return Term(f"(can {action.name}{f'({listed(given)})' if given else ''})", holds)

    def scope(self, names, arguments):
        return names | dict(("card", name) if kind == "card" else (name, kind) for name, kind, _ in arguments)

    def argument(self, names, cards):
        kind = self.rng.choice(["number", "cell", "cell", "numbers", *["card", "card", "cards"] * bool(cards)])
        if kind in ("number", "cell"):
            # Without a few constant members, most sets would be empty.
            parts = self.term(f"{kind}s", names), self.terms.literal(f"{kind}s")
            return (
                self.terms.name(),
                kind,
                parts[0] if self.rng.random() < 0.6 else made("{} + {}", frozenset.union, *parts),
            )
        if kind == "card":
            return self.terms.name(), kind, cards.some(names)
        low, high = sorted(self.rng.choices(range(4), k=2))
        if kind == "cards":
            pool, collect = Term("heap", lambda env: env["heap"].cards()), list
        else:
            pool = made("{} & (-1..3)", lambda s: s & {-1, 0, 1, 2, 3}, self.term("numbers", names))
            collect = frozenset

        def every(members):
            return [collect(part) for size in range(low, high + 1) for part in combinations(members, size)]

        return self.terms.name(), kind, made(f"subsets({{}}, {low}..{high})", every, pool)

    def action(self, outer, during, depth, together):
        rng, name, arguments = self.rng, self.terms.name(), []
        for _ in range(rng.choice([0, 1, 1, 1, 2, 2])):
            has_cards = together or any(kind.startswith("card") for _, kind, _ in arguments)
            arguments.append(self.argument(self.scope(outer, arguments), None if has_cards else self.game.cards))
        names, lets = self.scope(outer, arguments), {}
        if rng.random() < 0.2:
            let, kind = self.terms.name(), rng.choice(list(DECLARED))
            lets[let], names[let] = self.term(kind, names), kind
        subjects = [argument for argument, _, _ in arguments] or [None]
        tests = [self.terms.about(rng.choice(subjects), names, 1) for _ in range(rng.choice([0, 0, 1, 1, 2]))]
        lines = [f"let {let} = {term.text}" for let, term in lets.items()]
        lines += [f'require r{n} "A condition.": {test.text}' for n, test in enumerate(tests)]
        target = ".".join(during[: rng.randint(2, len(during))]) if during and rng.random() < 0.2 else None
        lines.append(f"finish {target}" if target else "b = b")  # so that a `let` below is no part of the guard
        runs, ensure = [lambda local: target and self.referee.finish(target)], None
        if "ensure" in self.game.features and rng.random() < 0.7:
            (own, run), test = self.block(names, [], 1, asks=False), self.term("bool", names)
            if self.referee.remembered and rng.random() < 0.6:
                test = self.game.repeats("<", present=0)
            lines += [*own, f'ensure outcome "A condition.": {test.text}']
            runs, ensure = [*runs, run], (run, test)
        own, run = self.block(names, [name], depth - 1 if during else 0, asks=True)
        head = f"({', '.join(f'{argument} in {source.text}' for argument, _, source in arguments)})" * bool(arguments)
        return Action(name, arguments, lets, tests, ensure, in_turn(*runs, run)), name + head, lines + own

    def with_lets(self, action, local):
        return local | {let: self.read(term, local) for let, term in action.lets.items()}

    def moves(self, action, outer):
        """Each legal move's text, with its action and arguments."""
        bindings = [outer]
        for argument, _, source in action.arguments:
            bindings = [{**local, argument: value} for local in bindings for value in self.read(source, local)]
        for local in bindings:
            local = self.with_lets(action, local)
            if all(self.read(test, local) for test in action.tests) and (
                not action.ensure or self.referee.foresee(*action.ensure, local)
            ):
                words = (self.game.shown(kind, local[argument]) for argument, kind, _ in action.arguments)
                yield " ".join([action.name, *words]), (action, local)

    def ask(self, actions, rest, seats, outer):
        """With no action to `rest` on, it is passed over if no move is legal."""
        referee, chosen = self.referee, []
        if not rest and not any(move for action in actions for move in self.moves(action, outer)):
            return
        referee.judge()
        referee.past.append(referee.position())
        for me in seats:
            legal = {}
            for action in actions:
                for text, move in self.moves(action, {**outer, "me": me}):
                    legal.setdefault(text, move)  # of copies, the first
            legal = legal or {rest: None}
            chosen.append(legal[(yield me, set(legal))])
        if not referee.is_acting:
            referee.mover = seats[-1]
        leaving = []
        for action, local in filter(None, chosen):
            referee.running.append((action.name, leaving))
            yield from action.effect(self.with_lets(action, local))
            referee.running.pop()
        referee.judge()
        if leaving:
            raise Finished(min(leaving, key=len))
