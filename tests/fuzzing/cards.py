"""The cards of a generated game: its zones, and the terms and statements that use them."""

from tests.fuzzing.terms import Term, made

ZONES = ("left", "right", "heap")  # the first two are ordered
WORTH = {"c": 1, "d": 3, "e": -2}
CARDS = [("c", 1), ("c", 2), ("c", 3), ("d", 1), ("d", 2), ("e", 1), ("e", 2)]


class Zone:
    def __init__(self, ordered, cards=()):
        self.ordered, self.bottom = ordered, []
        self.top, self.shuffled = (list(cards), []) if ordered else ([], list(cards))

    def __copy__(self):
        other = Zone(self.ordered)
        other.top, other.shuffled, other.bottom = list(self.top), list(self.shuffled), list(self.bottom)
        return other

    def cards(self):
        return list(self.top) if self.ordered else sorted(self.top + self.shuffled + self.bottom)

    def discard(self, card):
        for part in (self.top, self.shuffled, self.bottom):
            if card in part:
                part.remove(card)

    def put(self, card, word):
        if word == "under":
            (self.top if self.ordered else self.bottom).append(card)
        else:
            (self.top if self.ordered or word == "on" else self.shuffled).insert(0, card)


class Cards:
    """A card is its suit and its number. Copies are the same cards, printed without the number."""

    def __init__(self, game):
        self.rng, self.terms, self.referee = game.rng, game.terms, game.referee
        self.copies, full = "copies" in game.features, self.rng.choice(["left", "heap"])
        rows = [f"  | {suit} | {sum(own == suit for own, _ in CARDS)} | {worth} |" for suit, worth in WORTH.items()]
        game.clauses += ["table suit:", "  | name | count | worth |", *rows]
        game.clauses.append(f"piece card: {'' if self.copies else 'numbered '}suit")
        for name in ZONES:
            game.clauses.append(f"zone {name}: {'ordered ' * (name != 'heap')}card{' = card' * (name == full)}")
            game.initial[name] = Zone(name != "heap", CARDS if name == full else ())
        self.hands = [f"hand of seat {seat}" for seat in range(self.referee.seats)]
        game.clauses.append(f"zone seat.hand: {'ordered ' * (ordered := self.rng.random() < 0.3)}card")
        game.initial.update({hand: Zone(ordered) for hand in self.hands})
        self.zones = [*ZONES, *self.hands]
        self.terms.readers += [("number", "b", self.number), ("number", "card", self.worth), ("bool", "b", self.bool)]

    def name(self, card):
        return card[0] if self.copies else f"{card[0]}{card[1]}"

    def outcome(self, card):
        return f"{card[0]}{'#' * self.copies}{card[1]}"

    def zone(self, names):
        """A term whose value is the name of a zone."""
        name = self.rng.choice([*ZONES, "heap", "hand", "hand"])
        if name != "hand":
            return Term(name, lambda env: name)
        if "me" in names and self.rng.random() < 0.6:
            return Term("me.hand", lambda env: self.hands[env["me"]])
        sign = self.rng.choice([1, -1])
        text = f"first(best({sign} * size(q.hand) for q in seat)).hand"
        return Term(text, lambda env: max(self.hands, key=lambda hand: sign * len(env[hand].cards())))

    def whole(self, names):
        zone = self.zone(names)
        return Term(zone.text, lambda env: env[zone.value(env)].cards())

    def some(self, names):
        """Cards in the order in which they lie, or lay when a `let` named them."""
        held = [name for name, kind in names.items() if kind == "cards"]
        cards = Term(held[-1], lambda env: env[held[-1]]) if held and self.rng.random() < 0.7 else self.whole(names)
        if self.rng.random() < 0.6:
            return cards
        sign, suit = self.rng.choice("&-"), self.rng.choice(list(WORTH))
        return made(f"({{}} {sign} {suit})", lambda cards: [c for c in cards if (c[0] == suit) == (sign == "&")], cards)

    def worth(self, names, depth):
        return Term(f"{names['card']}.kind.worth", lambda env: WORTH[env[names["card"]][0]])

    def number(self, names, depth):
        name, cards = self.terms.name(), self.some(names)
        match self.rng.randrange(3):
            case 0:
                return made("size({})", len, cards)
            case 1:
                total = lambda cards: sum(WORTH[suit] for suit, _ in cards)  # noqa: E731
                return made(f"sum({name}.kind.worth for {name} in {{}})", total, cards)
        first = lambda cards: WORTH[cards[0][0]] if cards else 0  # noqa: E731
        return made("(first({0}).kind.worth if any({0}) else 0)", first, cards)

    def bool(self, names, depth):
        suit = self.rng.choice(list(WORTH))
        return made(f"({suit} in {{}})", lambda cards: any(own == suit for own, _ in cards), self.some(names))

    def top(self, names):
        """Some cards from the top of a zone. Working the term out lifts them, by chance if need be."""
        named, count = self.zone(names), made("{} % 4", lambda n: n % 4, self.terms.of("number", names, 0))

        def lift(env):
            zone, n = env[named.value(env)], count.value(env)
            while len(zone.top) < n and zone.shuffled:
                zone.top.append(card := self.referee.draw(dict.fromkeys(zone.shuffled, 1), self.outcome))
                zone.shuffled.remove(card)
            return (zone.top + zone.bottom)[:n]

        if self.rng.random() < 0.5:
            count = Term(str(fixed := self.rng.randint(1, 3)), lambda env: fixed)
        return Term(f"top({named.text}, {count.text})", lift)

    def putting(self, names, chance):
        rng, cards = self.rng, self.some(names)
        if "card" in names and rng.random() < 0.6:
            cards = Term(names["card"], lambda env, name=names["card"]: [env[name]])
        elif chance and rng.random() < 0.6:
            cards = self.top(names)
        elif rng.random() < 0.6:
            nth = lambda n, cards: cards[n - 1 : n] if n > 0 else []  # noqa: E731
            cards = made("nth({}, {})", nth, made("{} % 4", lambda n: n % 4, self.terms.of("number", names, 0)), cards)
        named, word = self.zone(names), rng.choice(["in", "on", "under"] * 5 + ["out"])

        def run(local):
            state = self.referee.state
            target = state[self.referee.read(named, local)]
            for card in self.referee.read(cards, local):
                if word == "out":
                    target.discard(card)
                    continue
                for name in self.zones:
                    state[name].discard(card)
                target.put(card, word)

        return [f"{named.text} -= {cards.text}" if word == "out" else f"put {cards.text} {word} {named.text}"], run
