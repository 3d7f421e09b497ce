"""Random well-typed expressions, each as rule text and as a plain Python function that gives its value.

Both engines run the same optimised IR, so their agreement cannot vouch for the checker or the optimiser. These
functions can: they share no code with rulekit. A function raises `Fault` where the rules would raise a rule error.
"""

import operator
from itertools import combinations

from tests.fuzzing.terms import Fault, Term, checked, made, single, some

ORTHOGONAL = ("north", "east", "south", "west")
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv, "%": operator.mod}
ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
JOINS = {"+": operator.or_, "-": operator.sub, "&": operator.and_}
SETS = {"number": "numbers", "cell": "cells"}


class Expressions:
    """`names` maps each name in scope to its type: number, bool, cell, numbers or cells."""

    def __init__(self, rng, board):
        self.rng, self.board = rng, board
        self.readers = []  # a type, a name that must be in scope, and what makes a term that reads the game's things
        self.defs = []  # the name, the input's type, the result's type and the body of each
        self.fresh = 0

    def name(self):
        self.fresh += 1
        return f"v{self.fresh}"

    def of(self, kind, names, depth):
        rng = self.rng
        known = [name for name, own in names.items() if own == kind]
        readers = [make for own, needed, make in self.readers if own == kind and needed in names]
        if readers and depth >= 0 and rng.random() < 0.2:
            return rng.choice(readers)(names, depth - 1)
        if depth <= 0 or rng.random() < 0.1:
            if known and rng.random() < 0.8:
                name = known[-1] if rng.random() < 0.4 else rng.choice(known)
                return Term(name, lambda env: env[name])
            return self.literal(kind)
        if rng.random() < 0.1:
            then, test, otherwise = (self.of(k, names, depth - 1) for k in (kind, "bool", kind))
            text = f"({then.text} if {test.text} else {otherwise.text})"
            return Term(text, lambda env: (then if test.value(env) else otherwise).value(env))
        if (fitting := [d for d in self.defs if d[2] == kind]) and rng.random() < 0.2:
            name, takes, _, body = rng.choice(fitting)
            given = self.of(takes, names, depth - 1)
            return Term(f"{name}({given.text})", lambda env: body.value({**env, "given": given.value(env)}))
        return getattr(self, kind)(lambda k: self.of(k, names, depth - 1), names, depth - 1)

    def literal(self, kind):
        rng, cells = self.rng, len(self.board.cells)
        if kind in ("numbers", "cells"):
            pool = range(-3, 9) if kind == "numbers" else range(cells)
            members = frozenset(rng.sample(pool, rng.randint(1, min(4, len(pool)))))
            shown = map(str if kind == "numbers" else self.board.name, members)
            if kind == "cells" and rng.random() < 0.3:
                return Term("cell", lambda env: frozenset(pool))
            return Term("{" + ", ".join(shown) + "}", lambda env: members)
        number = rng.choice([0, 1, 1, 2, 3, 5, -1, -4, 7, 64, 100000])
        value = {"number": number, "bool": rng.random() < 0.5, "cell": rng.randrange(cells)}[kind]
        return Term(self.board.name(value) if kind == "cell" else f"({str(value).lower()})", lambda env: value)

    def about(self, name, names, depth):
        """A condition. Most tell the values of one name apart, which a random one would seldom do."""
        rng, kind, item = self.rng, names.get(name), Term(name, lambda env: env[name])
        if kind not in SETS or rng.random() < 0.35:
            return self.of("bool", names, depth)
        if rng.random() < 0.5:
            word, members = rng.choice(["in", "not in"]), self.of(SETS[kind], names, depth)
            return made(f"({{}} {word} {{}})", lambda x, s: (x in s) == (word == "in"), item, members)
        if kind == "cell":
            item = made("{}.column", lambda cell: some(cell) % self.board.width + 1, item)
        other = self.of("number", {own: names[own] for own in names if own != name}, depth)
        return made("({} % 3 != {} % 3)", lambda a, b: a % 3 != b % 3, item, other)

    def series(self, kind, names, depth, over=None):
        """`e for x in s if c`, as a function that yields each x with its e."""
        rng, name = self.rng, self.name()
        over = over or rng.choice(["number", "cell", "cell", "range", "subsets"])
        if over == "range":
            low, high = self.small(names, depth - 1), self.small(names, depth - 1)
            source, over = made("{}..{}", lambda a, b: range(a, b + 1), low, high), "number"
        elif over == "subsets":
            pool, size = self.of("numbers", names, depth - 1), rng.randint(0, 3)
            pick = lambda s: [frozenset(c) for c in combinations(sorted(s, reverse=True), size)]  # noqa: E731
            source, over = made(f"subsets({{}}, {size})", pick, pool), "numbers"
        else:
            members = self.literal(SETS[over]) if rng.random() < 0.25 else self.of(SETS[over], names, depth - 1)
            source = made("{}", sorted, members)
        inner = {**names, name: over}
        element = getattr(self, kind)(inner, depth) if kind in ("small", "pair") else self.of(kind, inner, depth)
        test = self.about(name, inner, depth - 1) if rng.random() < 0.6 else None

        def pairs(env):
            for item in source.value(env):
                if test is None or test.value({**env, name: item}):
                    yield item, element.value({**env, name: item})

        return Term(f"{element.text} for {name} in {source.text}{f' if {test.text}' if test else ''}", pairs)

    def nested(self, kind, names, depth):
        """`e for x in s for y in t if c`, where t may depend on x."""
        outer, inner, over = self.name(), self.name(), self.rng.choices(list(SETS), k=2)
        first = self.of(SETS[over[0]], names, depth - 1)
        second = self.of(SETS[over[1]], names := {**names, outer: over[0]}, depth - 1)
        test = self.about(inner, names := {**names, inner: over[1]}, depth - 1)
        element = self.small(names, depth) if kind == "small" else self.of(kind, names, depth)

        def pairs(env):
            for x in sorted(first.value(env)):
                for y in sorted(second.value({**env, outer: x})):
                    if test.value(both := {**env, outer: x, inner: y}):
                        yield x, element.value(both)

        return Term(f"{element.text} for {outer} in {first.text} for {inner} in {second.text} if {test.text}", pairs)

    def values(self, kind, names, depth):
        is_nested = len(self.board.cells) <= 20 and self.rng.random() < 0.15
        series = (self.nested if is_nested else self.series)(kind, names, depth)
        return made("{}", lambda pairs: (e for _, e in pairs if e is not None), series)

    def present(self, cell):
        return cell if self.rng.random() < 0.05 else made("({0} if {0} != none else A1)", lambda c: c or 0, cell)

    def small(self, names, depth):
        return made("({} % 9 - 2)", lambda n: some(n) % 9 - 2, self.of("number", names, depth))

    def pair(self, names, depth):
        return made("{}, {}", lambda *pair: pair, self.small(names, depth - 1), self.of("number", names, depth))

    def number(self, sub, names, depth):
        rng = self.rng
        match rng.randrange(15):
            case 0 | 1 | 2:
                sign = rng.choice("++--*/%")

                def compute(a, b):
                    if sign in "/%" and b == 0:
                        raise Fault
                    return checked(ARITHMETIC[sign](some(a), some(b)))

                right = sub("number")
                if sign in "/%" and rng.random() < 0.9:  # or most games would soon end in a rule error
                    right = made("({0} if {0} != 0 else -3)", lambda n: n or -3, right)
                return made(f"({{}} {sign} {{}})", compute, sub("number"), right)
            case 3:
                pick = rng.choice([min, max])
                return made(f"{pick.__name__}({{}}, {{}})", pick, sub("number"), sub("number"))
            case 4:
                return made("size({})", len, sub(rng.choice(["numbers", "cells"])))
            case 5 | 6:
                return made("sum({})", lambda values: checked(sum(values)), self.values("number", names, depth))
            case 7:
                return made("size({})", lambda values: len(list(values)), self.values("cell", names, depth))
            case 8:
                field = rng.choice(["column", "row"])
                place = lambda c: 1 + divmod(some(c), self.board.width)[field == "column"]  # noqa: E731
                return made(f"{{}}.{field}", place, self.present(sub("cell")))
            case 9:
                ways = self.ways()
                text = f"distance({{0}}, {{1}}{ways.text})"
                apart = lambda a, b, w: self.board.distance(a, b, w) or 0  # noqa: E731
                return made(
                    f"({text} if {text} != none else 0)", apart, *(self.present(sub("cell")) for _ in "ab"), ways
                )
            case 10:
                return made("(-{})", lambda n: checked(-n), sub("number"))
            case 11:
                pick = rng.choice([min, max])
                parts = sub("number"), self.values("number", names, depth)
                return made(f"{pick.__name__}({{}}, {{}})", lambda n, values: pick([n, *values]), *parts)
            case 12:
                return made("({} % 64)", lambda n: n % 64, sub("number"))
        picked = self.picked("number", sub, names, depth)
        return made("(0 if {0} == none else {0})", lambda n: n or 0, picked)

    def picked(self, kind, sub, names, depth):
        rng = self.rng
        listed = made("{}", sorted, sub(SETS[kind])) if rng.random() < 0.5 else self.values(kind, names, depth)
        match rng.randrange(6):
            case 0:
                return made("first({})", lambda values: next(iter(values), None), listed)
            case 1:
                return made("only({})", lambda values: found[0] if len(found := list(values)) == 1 else None, listed)
            case 2:
                nth = lambda n, values: dict(enumerate(values, 1)).get(n)  # noqa: E731
                return made("nth({}, {})", nth, self.small(names, depth), listed)
            case 3 if kind == "cell":

                def after(start, members):
                    some(start)
                    return min(members, key=lambda member: (member <= start, member), default=None)

                return made("next({}, {})", after, self.present(sub("cell")), sub("cells"))
        pick = rng.choice([min, max])
        return made(f"{pick.__name__}({{}})", lambda values: pick(values, default=None), listed)

    def bool(self, sub, names, depth):
        rng = self.rng
        kind, sign = rng.choice(["number", "cell"]), rng.choice(list(ORDER))
        match rng.randrange(12):
            case 0:
                return made("(not {})", operator.not_, sub("bool"))
            case 1 | 2:
                a, b, word = sub("bool"), sub("bool"), rng.choice(["and", "or"])
                join = all if word == "and" else any
                return Term(f"({a.text} {word} {b.text})", lambda env: join(t.value(env) for t in (a, b)))
            case 3:
                return made(f"({{}} {sign} {{}})", ORDER[sign], *(sub("number") for _ in "ab"))
            case 4:
                kind = rng.choice([kind, SETS[kind]])
                word, test = rng.choice([("==", operator.eq), ("!=", operator.ne)])
                return made(f"({{}} {word} {{}})", test, sub(kind), sub(kind))
            case 5 | 6:
                word = rng.choice(["in", "not in"])
                return made(f"({{}} {word} {{}})", lambda x, s: (x in s) == (word == "in"), sub(kind), sub(SETS[kind]))
            case 7:
                return made(f"({{}} {sign} {{}})", ORDER[sign], sub(SETS[kind]), sub(SETS[kind]))
            case 8:
                between = lambda a, b, c: ORDER[sign](a, b) and b <= c  # noqa: E731
                return made(f"({{}} {sign} {{}} <= {{}})", between, *(sub("number") for _ in "abc"))
            case 9:
                return made("({} in {}..{})", lambda n, a, b: a <= n <= b, *(sub("number") for _ in "abc"))
        word, test = rng.choice([("any", any), ("all", all), ("no", lambda values: not any(values))])
        return made(f"{word}({{}})", test, self.values("bool", names, depth))

    def cell(self, sub, names, depth):
        if self.rng.random() < 0.5:
            return self.picked("cell", sub, names, depth)
        way = self.rng.choice(self.board.ways)
        return made(
            f"shift({{}}, {way}, {{}})", lambda c, n: self.board.shift(c, way, n), sub("cell"), self.small(names, depth)
        )

    def collection(self, kind, sub, names, depth):
        rng, member = self.rng, "small" if kind == "number" else kind
        match rng.randrange(7):
            case 0 | 1:
                sign = rng.choice("+-&")
                return made(f"({{}} {sign} {{}})", JOINS[sign], sub(SETS[kind]), sub(SETS[kind]))
            case 2:
                return made("union({})", lambda sets: frozenset().union(*sets), self.values(SETS[kind], names, depth))
            case 3:

                def best(pairs):
                    rated = dict(pairs)
                    return frozenset(x for x, e in rated.items() if e == max(rated.values()))

                return made("best({})", best, self.series(rng.choice(["number", "pair"]), names, depth, over=kind))
            case 4 if kind == "cell":
                everywhere = frozenset(self.board.cells)
                return made(
                    "common({})", lambda sets: everywhere.intersection(*sets), self.values("cells", names, depth)
                )
        return made("{{{}}}", frozenset, self.values(member, names, depth))

    def numbers(self, sub, names, depth):
        if self.rng.random() < 0.25:
            ends = self.small(names, depth), self.small(names, depth)
            return made("({}..{})", lambda a, b: frozenset(range(a, b + 1)), *ends)
        return self.collection("number", sub, names, depth)

    def cells(self, sub, names, depth):
        rng, ways = self.rng, self.ways()
        match rng.randrange(10):
            case 0:
                return made("near({}{})", self.board.near, sub("cells"), ways)
            case 1:
                return made("near({}{})", lambda c, w: self.board.near(single(c), w), sub("cell"), ways)
            case 2:
                return made("flood({}, {}{})", self.board.flood, sub("cells"), sub("cells"), ways)
            case 3:
                way = rng.choice(self.board.ways)
                moved = lambda cells, n: frozenset(self.board.shift(c, way, n) for c in cells) - {None}  # noqa: E731
                return made(f"shift({{}}, {way}, {{}})", moved, sub("cells"), self.small(names, depth))
            case 4:
                name, scale = self.name(), rng.choice([3, 20])
                cost, over = self.of("number", {**names, name: "cell"}, depth - 1), sub("cells")
                costs = Term(
                    f"{cost.text} % {scale} for {name} in {over.text}",
                    lambda env: {c: cost.value({**env, name: c}) % scale for c in over.value(env)},
                )
                budget = made(f"{{}} * {scale // 3}", lambda n: n * (scale // 3), self.small(names, depth))
                return made(
                    "reach({}, {}{}, {}, {})", self.board.reach, sub("cells"), budget, ways, sub("cells"), costs
                )
        return self.collection("cell", sub, names, depth)

    def ways(self):
        one, two = self.rng.sample(self.board.ways, 2)
        choices = [
            ("", self.board.ways),
            (", orthogonal", ORTHOGONAL) if self.board.shape == "square" else (", direction", self.board.ways),
            (f", {one}", (one,)),
            (f", {one} + {two}", (one, two)),
        ]
        text, ways = self.rng.choice(choices)
        return Term(text, lambda env: ways)
