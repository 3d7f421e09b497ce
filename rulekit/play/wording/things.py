"""Noun phrases for expressions: "your hand", "the top card of the deck", "the ship's speed"."""

from collections.abc import Mapping, Sequence

from attrs import evolve, field, frozen

from rulekit.i18n import _, listed, pgettext
from rulekit.language import syntax as s
from rulekit.play.wording import grammar
from rulekit.play.wording.vocabulary import Fixed, Unworded, Value, Vocabulary
from rulekit.program.types import BOOL, INT, Scalar, SetType, Type

_LONGEST = 90
_MOST_LISTED = 8
_DEEPEST = 3  # defs that are put in place of their names


@frozen
class Thing:
    text: str
    type: Type | None = None
    is_plural: bool = False
    is_you: bool = False
    is_zone: bool = False
    is_sum: bool = False  # it has arithmetic in it, so that more round it would need brackets
    bare: str | None = None  # with no "the" or "your"
    owner: "Thing | None" = None
    members: tuple[str, ...] = ()  # of a small fixed set. A fixed row is a set of one

    def __attrs_post_init__(self) -> None:
        if len(self.text) > _LONGEST:
            raise Unworded

    @property
    def count(self) -> int:
        """For `ngettext`, which chooses between "is" and "are"."""
        return 2 if self.is_plural or self.is_you else 1

    @property
    def is_set(self) -> bool:
        return isinstance(self.type, SetType)

    @property
    def is_seat(self) -> bool:
        return isinstance(self.type, Scalar) and self.type.name == "seat"


@frozen
class Scope:
    """The local names at some place in the rules. One that has no wording stands for None."""

    words: Vocabulary
    names: Mapping[str, Thing | None] = field(factory=dict)
    depth: int = 0

    def bind(self, name: str, thing: Thing | None) -> "Scope":
        return evolve(self, names={**self.names, name: thing})

    def let(self, name: str, value: s.Expr) -> "Scope":
        try:
            return self.bind(name, self.thing(value))
        except Unworded:
            return self.bind(name, None)

    def with_variables(self, variables: Sequence[tuple[str, Type | None]]) -> "Scope":
        """Arguments or inputs, each of which goes by its label."""
        scope = self
        for (name, kind), label in zip(variables, self.labels(variables), strict=True):
            thing = Thing(grammar.definite(label), kind, grammar.is_plural(label), bare=label) if label else None
            scope = scope.bind(name, thing)
        return scope

    def labels(self, variables: Sequence[tuple[str, Type | None]]) -> list[str | None]:
        """A letter such as `s` gives way to the name of its type, where that is not ambiguous."""
        nouns = [self.words.noun(kind) if kind else None for _name, kind in variables]
        usual = {"from": _("starting point"), "to": _("destination"), "dir": pgettext("a kind of thing", "direction")}
        labels: list[str | None] = []
        for (name, _kind), noun in zip(variables, nouns, strict=True):
            word = self.words.word(name)
            if word == name and name in usual:
                labels.append(usual[name])
            elif grammar.is_noun(word):
                labels.append(word)
            elif noun and nouns.count(noun) > 1:
                ordinals = [_("first {thing}"), _("second {thing}"), _("third {thing}"), _("fourth {thing}")]
                place = nouns[: len(labels)].count(noun)
                labels.append(ordinals[place].format(thing=noun) if place < len(ordinals) else None)
            else:
                labels.append(noun)
        return labels

    def inside(self, clause: s.Def, subject: Thing | None, arguments: Sequence[s.Expr] = ()) -> "Scope":
        """The scope of a def's body."""
        if self.depth >= _DEEPEST or len(arguments) != len(clause.inputs):
            raise Unworded
        names = {given.name.text: self.thing(value) for given, value in zip(clause.inputs, arguments, strict=True)}
        outer = {"me": self.names["me"]} if "me" in self.names else {}
        return Scope(self.words, {**outer, "it": subject, **names}, self.depth + 1)

    def fixed(self, expr: s.Expr) -> Fixed | None:
        return self.words.fixed(expr, self.names)

    def truth(self, expr: s.Expr) -> bool | None:
        return self.words.truth(expr, self.names)

    def number(self, expr: s.Expr) -> int | None:
        value = self.fixed(expr)
        is_number = value and isinstance(value.type, Scalar) and value.type.labels is None
        return value.raw if value and is_number else None

    def is_built_in(self, expr: s.Expr, *names: str) -> bool:
        is_hidden = isinstance(expr, s.Name) and (expr.text in self.names or expr.text in self.words.values)
        return isinstance(expr, s.Name) and expr.text in names and not is_hidden

    def thing(self, expr: s.Expr) -> Thing:
        if isinstance(expr, s.Name) and expr.text in self.names:
            return _known(self.names[expr.text])
        if self.is_built_in(expr, "me"):
            return Thing(_("you"), self.words.type_named("seat"), is_you=True)
        if (value := self.fixed(expr)) and (thing := self._constant(value)):
            return thing
        match expr:
            case s.Name(text=name) if name in self.words.values:
                return self._named(self.words.values[name], None)
            case s.Name(text=name) if kind := self.words.type_named(name):
                nouns = grammar.plural(self.words.noun(kind))
                return Thing(grammar.definite(nouns), SetType(kind, kind.low, kind.size), True, bare=nouns)
            case s.Name(text="winners"):
                return Thing(_("the winners"), SetType(_known_type(self.words.type_named("seat")), 0, 0), True)
            case s.Field():
                return self._field(self.thing(expr.subject), expr.name.text)
            case s.Call():
                return self._call(expr)
            case s.Binary(operator="+" | "-" | "&") if self.thing(expr.left).is_set:
                return self._combined(self.thing(expr.left), expr.operator, self.thing(expr.right))
            case s.Binary(operator="+" | "-" | "*" | "/"):
                return self._arithmetic(expr)
            case s.Former(inputs=()):
                return self.thing(expr.body)
        raise Unworded

    def called(self, expr: s.Expr) -> tuple[Value, Thing | None, Sequence[s.Expr]] | None:
        """The clause that an expression reads, with its subject and its arguments."""
        head, arguments = (expr.callee, expr.arguments) if isinstance(expr, s.Call) else (expr, ())
        if isinstance(head, s.Name) and head.text not in self.names and head.text in self.words.values:
            return self.words.values[head.text], None, arguments
        if isinstance(head, s.Field):
            subject = self.thing(head.subject)
            if clause := self.words.field(subject.type, head.name.text):
                return clause, subject, arguments
        return None

    def owned(self, owner: Thing | None, noun: str) -> str:
        if owner is None:
            return grammar.definite(noun)
        if owner.is_you:
            return _("your {thing}").format(thing=noun)
        if owner.is_plural or owner.text.count(" ") > 2:
            return _("the {thing} of {owner}").format(thing=noun, owner=owner.text)
        return _("{owner}'s {thing}").format(thing=noun, owner=owner.text)

    def _constant(self, value: Fixed) -> Thing | None:
        kind = value.type
        if isinstance(kind, Scalar):
            text = self.words.shown(kind, value.raw)
            return None if kind is BOOL else Thing(text, kind, members=(text,))
        members = tuple(dict.fromkeys(self.words.shown(kind.member, raw) for raw in kind.members(value.raw)))
        is_whole_type = len(members) == kind.member.size and kind.member.name == "seat"
        if is_whole_type or not 0 < len(members) <= _MOST_LISTED or len(listed(members)) > _LONGEST:
            return None
        return Thing(listed(members), kind, len(members) > 1, members=members)

    def _named(self, clause: Value, owner: Thing | None) -> Thing:
        kind = self.words.type_of(clause)
        if kind is BOOL or (not isinstance(clause, s.Param) and clause.inputs):
            raise Unworded
        is_zone = isinstance(clause, s.Zone)
        word = self.words.word(clause.path)
        if not (is_zone and grammar.is_noun(word)) and (thing := self._described(clause, owner, kind)):
            return thing
        if isinstance(clause, s.Def) and not clause.sentence:
            try:
                return self.inside(clause, owner).thing(clause.value)
            except Unworded:
                if not isinstance(kind, SetType):  # a reader could not work out a number from its name
                    raise
        if isinstance(kind, SetType) and grammar.is_adjective(word):
            word = _("{adjective} {things}").format(adjective=word, things=grammar.plural(self.words.noun(kind)))
            is_zone = False
        elif word == "at":
            word = _("position")
        elif not grammar.is_noun(word):
            raise Unworded
        return Thing(self.owned(owner, word), kind, grammar.is_plural(word), is_zone=is_zone, bare=word, owner=owner)

    def _described(self, clause: Value, owner: Thing | None, kind: Type | None) -> Thing | None:
        """In the words of its sentence. That of a seat's field speaks of "you", and so fits only the mover."""
        phrase = grammar.noun_phrase(self.words.sentence(clause))
        if not phrase or (owner and not owner.is_you):
            return None
        is_several = grammar.is_plural(phrase) or isinstance(kind, SetType)
        if phrase.startswith(("the ", "your ")) or " you" in phrase or not phrase.isascii():
            return Thing(phrase, kind, is_several)
        return Thing(self.owned(owner, phrase), kind, is_several, bare=phrase, owner=owner)

    def _field(self, subject: Thing, name: str) -> Thing:
        if clause := self.words.field(subject.type, name):
            return self._named(clause, subject)
        pieces = next((pieces for pieces in self.words.program.pieces if pieces.type is subject.type), None)
        if pieces and name == "kind":  # a piece stands for its kind, as in "the ship's speed"
            return evolve(subject, type=pieces.kinds)
        built_in = {"row": _("row"), "column": _("column"), "owner": _("owner")}
        word = built_in.get(name) or self.words.word(name)
        kind: Type | None = self.words.type_named("seat" if name == "owner" else name)
        if isinstance(subject.type, Scalar):
            kind = self.words.column_type(f"{subject.type.name}.{name}") or kind
        if kind is BOOL or not grammar.is_noun(word):
            raise Unworded
        return Thing(self.owned(subject, word), kind or INT, grammar.is_plural(word), bare=word, owner=subject)

    def _call(self, call: s.Call) -> Thing:
        if found := self.called(call):
            clause, owner, arguments = found
            if isinstance(clause, s.Def):
                return self.inside(clause, owner, arguments).thing(clause.value)
            if len(arguments) != 1 or not grammar.is_noun(word := self.words.word(clause.path)):
                raise Unworded
            text = _("{thing} for {which}").format(thing=self.owned(owner, word), which=self.thing(arguments[0]).text)
            kind = self.words.type_of(clause)
            return Thing(text, kind, grammar.is_plural(word), is_zone=isinstance(clause, s.Zone))
        match call.callee.text if isinstance(call.callee, s.Name) else None, call.arguments:
            case "next", [seat] if self.thing(seat).is_seat:
                return self._next(self.thing(seat))
            case "size", [members]:
                return Thing(_("the number of {things}").format(things=self.counted(self.thing(members))), INT)
            case "random", [s.Binary(operator="..") as numbers]:
                return Thing(self._random_number(numbers), INT)
            case "random", [members]:
                whole = self.thing(members)
                return Thing(
                    _("{one}, chosen at random").format(one=self.one_of(whole)), self.member(whole), is_sum=True
                )
            case "top", [zone, *count]:
                return self._top(self.thing(zone), count[0] if count else None)
            case "min" | "max" as which, [one, other] if not isinstance(other, s.Generator):
                template = _("the smaller of {a} and {b}") if which == "min" else _("the larger of {a} and {b}")
                return Thing(template.format(a=self._simple(one), b=self._simple(other)), INT, is_sum=True)
            case "distance", [start, end]:
                return Thing(_("the distance from {a} to {b}").format(a=self._simple(start), b=self._simple(end)), INT)
            case "sum", [s.Generator(element=s.Field() as element, loops=[s.Loop(condition=None) as loop])]:
                return self._total(element, loop)
            case "best", [s.Generator(element=measure, loops=[s.Loop(condition=None) as loop])]:
                return self._best(measure, loop)
        raise Unworded

    def _next(self, seat: Thing) -> Thing:
        if self.words.program.seats == 2:
            return Thing(_("your opponent") if seat.is_you else self.owned(seat, _("opponent")), seat.type)
        after = _("the next player") if seat.is_you else _("the player after {seat}").format(seat=seat.text)
        return Thing(after, seat.type)

    def _random_number(self, numbers: s.Binary) -> str:
        if (self.number(numbers.left), self.number(numbers.right)) == (1, 6):
            return _("the roll of a die")
        low, high = self._simple(numbers.left), self._simple(numbers.right)
        return _("a random number from {low} to {high}").format(low=low, high=high)

    def _top(self, zone: Thing, count: s.Expr | None) -> Thing:
        noun = self.words.noun(self.member(zone))
        if count is None or self.number(count) == 1:
            return Thing(_("the top {card} of {zone}").format(card=noun, zone=zone.text), self.member(zone))
        if (number := self.number(count)) is None:
            raise Unworded
        text = _("the top {count} {cards} of {zone}").format(count=number, cards=grammar.plural(noun), zone=zone.text)
        return Thing(text, zone.type, True)

    def _total(self, element: s.Field, loop: s.Loop) -> Thing:
        whole = self.thing(loop.source)
        each = self.bind(loop.name.text, Thing("", self.member(whole))).thing(element)
        if not each.bare or not each.owner or each.owner.text:
            raise Unworded
        return Thing(_("the total {field} of {things}").format(field=each.bare, things=self.members(whole)), INT)

    def _combined(self, left: Thing, operator: str, right: Thing) -> Thing:
        """Two sets. The result is taken no further, as words have no brackets."""
        if left.is_sum or right.is_sum or left.members:
            raise Unworded
        things = self.members(left)
        if operator == "-":
            text = _("{things} other than {others}").format(things=things, others=self.members(right))
        elif operator == "&" and right.members:
            kinds = listed([grammar.plural(kind) for kind in right.members], either=True)
            text = _("{things} that are {kinds}").format(things=things, kinds=kinds)
        elif operator == "+" and left.is_zone and right.is_zone:
            text = listed([things, right.text])
        else:
            raise Unworded
        return Thing(text, left.type, True, is_sum=True)

    def _best(self, element: s.Expr, loop: s.Loop) -> Thing:
        whole = self.thing(loop.source)
        is_lowest = isinstance(element, s.Unary) and element.operator == "-"
        measure = element.operand if isinstance(element, s.Unary) and is_lowest else element
        each = self.bind(loop.name.text, Thing("", self.member(whole))).thing(measure)
        if not each.bare or not each.owner or each.owner.text or loop.source.span.text != "seat":
            raise Unworded
        if each.is_plural:
            template = _("whoever has the fewest {things}") if is_lowest else _("whoever has the most {things}")
        else:
            template = _("whoever has the lowest {things}") if is_lowest else _("whoever has the highest {things}")
        return Thing(template.format(things=each.bare), whole.type, is_sum=True)

    def _arithmetic(self, expr: s.Binary) -> Thing:
        left, right = self.thing(expr.left), self.thing(expr.right)
        is_chain = isinstance(expr.left, s.Binary) and expr.operator in "+-" and expr.left.operator != "/"
        if left.is_set or right.is_set or right.is_sum or (left.is_sum and not is_chain):
            raise Unworded
        template = {
            "+": _("{a} plus {b}"),
            "-": _("{a} minus {b}"),
            "*": _("{a} times {b}"),
            "/": _("{a} divided by {b} (rounded down)"),
        }[expr.operator]
        return Thing(template.format(a=left.text, b=right.text), INT, is_sum=True)

    def _simple(self, expr: s.Expr) -> str:
        thing = self.thing(expr)
        if thing.is_sum:
            raise Unworded
        return thing.text

    def member(self, whole: Thing) -> Scalar:
        return _known_type(whole.type.member if isinstance(whole.type, SetType) else None)

    def members(self, whole: Thing) -> str:
        """As "the cards in your hand", where the set's own name would not do."""
        is_container = whole.is_zone or (whole.is_set and not (whole.is_plural or whole.members or whole.is_sum))
        return grammar.definite(self.counted(whole)) if is_container else whole.text

    def counted(self, whole: Thing) -> str:
        """The members of a set, as they follow "the number of"."""
        if whole.is_plural and not whole.is_zone:
            return whole.text.removeprefix("the ")
        nouns = grammar.plural(self.words.noun(self.member(whole)))
        return _("{things} in {zone}").format(things=nouns, zone=whole.text)

    def one_of(self, whole: Thing) -> str:
        """Any one member of a set."""
        if whole.members:
            return listed(whole.members, either=True)
        if whole.is_plural and not whole.is_zone:
            return _("one of {things}").format(things=whole.text)
        if whole.is_sum:
            return whole.text
        noun = grammar.indefinite(self.words.noun(self.member(whole)))
        return _("{things} in {zone}").format(things=noun, zone=whole.text)


def _known(thing: Thing | None) -> Thing:
    if thing is None:
        raise Unworded
    return thing


def _known_type(kind: Scalar | None) -> Scalar:
    if kind is None:
        raise Unworded
    return kind
