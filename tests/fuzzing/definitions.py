"""Random defs and steps at the top level, some of which a house rule wraps or replaces."""

import operator

from tests.fuzzing.cards import WORTH
from tests.fuzzing.statements import DECLARED, VARS, in_turn
from tests.fuzzing.terms import Term, checked, indented, made

IN_STEP = {**VARS, "me": "seat", "given": "number"}
WRAPS = {
    "number": ("old + {1}", lambda old, x: checked(old + x)),
    "bool": ("old != {1}", operator.ne),
    "cell": ("{1} if old == none else old", lambda old, x: x if old is None else old),
    "cells": ("old - {1}", operator.sub),
    "numbers": ("old & {1}", operator.and_),
}


def define(game):
    rng, name = game.rng, game.terms.name()
    takes, gives = rng.choices(list(DECLARED), k=2)
    names = {**(game.in_ending if rng.random() < 0.5 else {}), "given": takes}
    body = game.term(gives, names)
    game.clauses.append(f"def {name}(given: {DECLARED[takes]}): {body.text}")
    if game.amends():
        other = game.term(gives, names)
        body = made(*WRAPS[gives], body, other) if rng.random() < 0.7 else other
        game.house.append(f"replace def {name}(given: {DECLARED[takes]}): {body.text}")
    game.terms.defs.append((name, takes, gives, body))


def define_recursively(game):
    rng, name = game.rng, game.terms.name()
    takes, gives = rng.choice(list(DECLARED)), rng.choice(["number", "bool", "cells"])
    names = {**VARS, "level": "number", "given": takes}
    onward, base, other = (game.term(kind, names) for kind in (takes, gives, gives))
    template, join = WRAPS[gives]
    step = template.format(None, other.text).replace("old", f"{name}({onward.text}, level - 1)", 1)
    head = f"def {name}(given: {DECLARED[takes]}, level: int) depth 4"
    game.clauses.append(f"{head}: {base.text} if level <= 0 else {step}")

    def value(env):
        if env["level"] <= 0:
            return base.value(env)
        return join(value({**env, "given": onward.value(env), "level": env["level"] - 1}), other.value(env))

    def call(names, depth):
        given = game.terms.of(takes, names, depth)
        text = f"{name}({given.text}, b % 4)"
        return Term(text, lambda env: value({**env, "given": given.value(env), "level": env["b"] % 4}))

    game.terms.readers += [(gives, "b", call)] * 3


def step(game):
    name, (lines, run) = game.terms.name(), game.statements.block(IN_STEP, [], 1, asks=False)
    game.clauses += [f"step {name}(given: int):", *indented(lines)]
    if game.amends():
        lines, added = game.statements.block(IN_STEP, [], 0, asks=False)
        head, lines, runs = game.rng.choice(
            [
                (f"step {name}.added:", lines, (run, added)),
                (f"step {name}.added first:", lines, (added, run)),
                (f"replace step {name}(given: int):", ["do old", *lines, "do old"], (run, added, run)),
                (f"replace step {name}(given: int):", lines, (added,)),
            ]
        )
        game.house += [head, *indented(lines)]
        run = in_turn(*runs)
    game.statements.steps.append((name, False, run, lambda names: game.term("number", names)))


def recursive_step(game):
    """It runs itself twice, between two blocks that may ask."""
    name = game.terms.name()
    (before, first), (after, last) = (game.statements.block(IN_STEP, [name], 1, asks=True) for _ in "ba")
    again = ["for again in 1..2 if given > 0:", "  let me = next(me)", f"  do {name}(given - again)"]
    game.clauses += [f"step {name}(given: int) depth 3:", *indented([*before, *again, *after])]

    def run(local):
        yield from first(local)
        for again in (1, 2) if local["given"] > 0 else ():
            yield from run({"me": (local["me"] + 1) % game.referee.seats, "given": local["given"] - again})
        yield from last(local)

    game.statements.steps.append((name, True, run, lambda names: Term("b % 3", lambda env: env["b"] % 3)))


def card_effects(game):
    rng, names, effects = game.rng, {**VARS, "me": "seat"}, {}
    game.clauses.append("step played(given: suit): report said(given.worth)")
    for suit in rng.sample(list(WORTH), 2):
        asks = rng.random() < 0.5
        lines, effects[suit] = game.asks.offer(names, 1) if asks else game.statements.block(names, [], 0, asks=True)
        game.clauses += [f'on played({suit}) "An effect.":', *indented(lines)]
        if not asks and game.amends():
            lines, effects[suit] = game.statements.block(names, [], 0, asks=True)
            game.house += [f'replace on played({suit}) "Another.":', *indented(lines)]

    def run(local):
        game.referee.said.append(WORTH[local["given"]])
        yield from effects.get(local["given"], in_turn())({"me": local["me"]})

    def suit_of(names):
        if "card" in names:
            return Term(f"{names['card']}.kind", lambda env, card=names["card"]: env[card][0])
        return made("nth(1 + {} % 3, suit)", lambda n: list(WORTH)[n % 3], game.term("number", names))

    game.statements.steps += [("played", True, run, suit_of)] * 2
