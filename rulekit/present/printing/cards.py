"""The cards of a game, with all that is to be printed on each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from attrs import field, frozen
from rich.cells import cell_len

from rulekit.errors import RulekitError
from rulekit.play import Game, Value
from rulekit.play.words import titled
from rulekit.present.table.colours import INK, WHITE, blend, brightness, ink_on
from rulekit.present.table.describing import Face, rows_of, whole_row
from rulekit.present.table.faces import NEUTRAL
from rulekit.present.table.looks import member_type, spoken
from rulekit.present.table.tableau import Tableau
from rulekit.program.model import Pieces
from rulekit.program.types import ones
from rulekit.source import normalised, printable, suggest

_CARD_SHAPES = (None, "card", "large")


@frozen
class Card:
    title: str
    index: str  # for the corner: its rank or its cost
    glyph: str
    colour: str
    fill: str
    figures: tuple[tuple[str, str], ...]
    text: str
    back: str  # the deck that it starts in, if there are several
    names: frozenset[str] = field(eq=False)  # by which it can be chosen

    @property
    def ink(self) -> str:
        """Its colour, as dark as it must be to show."""
        is_too_pale = ink_on(self.fill) != WHITE and brightness(self.colour) > 0.6
        return blend(self.colour, INK, 0.3) if is_too_pale else self.colour

    @property
    def ink_on_colour(self) -> str:
        return ink_on(self.colour)

    @property
    def ink_on_fill(self) -> str:
        return ink_on(self.fill)


def cards_of(game: Game) -> list[Card]:
    """Every copy, in the order of the rules."""
    tableau = Tableau(game.start(seed=0))
    cards = [card for pieces in game.program.pieces for card in _cards_among(tableau, pieces)]
    if cards or game.program.pieces:
        return cards
    # With no pieces, the cards are numbers or rows that the looks lay out as cards.
    heaps = [heap for place in (tableau.middle, *tableau.places) for heap in place.heaps]
    faces = [face for heap in heaps for face in heap.faces if face.style.shape in _CARD_SHAPES]
    return [_card(tableau, face, [face.text], "") for face in faces]


def _cards_among(tableau: Tableau, pieces: Pieces) -> Iterator[Card]:
    zones = [zone for zone in tableau.program.variables if zone.zone and member_type(zone.type) is pieces.type]
    decks: dict[int, str] = {}
    for zone in zones:
        for (keys, _), bits in zip(zone.addresses(), zone.initial, strict=False):
            labels = [kind.show(key) for kind, key in zip(zone.keys, keys, strict=True) if kind.labels]
            decks |= dict.fromkeys(ones(bits), " ".join(labels) or zone.name)
    are_cards = zones and pieces.kind.address is None  # those that change their kind are dice
    for raw in pieces.type.values if are_cards else ():
        piece = Value(pieces.type, raw, pieces.type.show(raw))
        face = tableau.face(piece)
        if face.style.shape in _CARD_SHAPES:
            back = decks.get(raw, "") if len(set(decks.values())) > 1 else ""
            yield _card(tableau, face, [piece.text, *rows_of(tableau.looks, piece)], back)


def _card(tableau: Tableau, face: Face, names: Sequence[str], back: str) -> Card:
    looks = tableau.looks
    style = face.style
    label = spoken(style.label or "")
    figures, text = (face.figures, "") if style.figures else whole_row(looks, names[:2], back)
    title = titled(looks.rules, names[0]) if face.text == looks.typeable(names[0]) else face.text
    is_index = len(label) == cell_len(label) <= 2
    return Card(
        title=spoken(style.name or title) if is_index else label,
        index=label if is_index else "",
        glyph=style.glyph or "",
        colour=looks.colour(style) or NEUTRAL,
        fill=style.fill or WHITE,
        figures=tuple((spoken(name), spoken(value)) for name, value in figures),
        text=" ".join(filter(None, dict.fromkeys(["" if text == style.text else text, style.note, face.effect]))),
        back=looks.said(back),
        names=frozenset(_folded(word) for name in names for word in (name, *looks.rules.glossary.words_for(name))),
    )


def _folded(name: str) -> str:
    return spoken(normalised(name)).strip().casefold()


def chosen(cards: Sequence[Card], names: Iterable[str]) -> list[Card]:
    """A name may be that of a card, a kind, a rank or a suit."""
    known = {name for card in cards for name in card.names}
    wanted = set(map(_folded, names))
    if unknown := sorted(wanted - known):
        hint = suggest(unknown[0], sorted(known)) or ("" if cards else "It has no cards.")
        raise RulekitError(printable(f"This game has no card `{unknown[0][:80]}`. {hint}".rstrip()))
    return [card for card in cards if card.names & wanted]


def changed(cards: Sequence[Card], base: Sequence[Card]) -> list[Card]:
    """Those that a printed copy of the base game lacks: new cards, altered ones and extra copies."""
    return list((Counter(cards) - Counter(base)).elements())
