"""Games on paper: one seat's notes give the view that the true game gives it."""

import io
from collections import Counter

import pytest
from rich.console import Console

import rulekit
from rulekit.beliefs.paper.gaps import Unheard, contents_of, unconfirmed
from rulekit.play import View
from rulekit.play.records import Record, ReplayError
from rulekit.present.table.companion import Companion
from rulekit.present.table.companion_terminal import CompanionTerminal

FLEET = """game = "kaisen"
seat = 0
moves = [
  "place warship B2", "place warship ?", "place destroyer D4", "place destroyer ?",
  "place submarine A4", "place submarine ?",
  MOVES
]"""


def kaisen(*moves):
    """A move is its text, with any reports after a colon."""
    parts = (move.partition(": ") for move in moves)
    lines = (f"{{ move = {m!r}, reports = {r.split(', ')} }}" if r else repr(m) for m, _, r in parts)
    return Record.parse(FLEET.replace("MOVES", ",\n".join(lines)))


def names_in(view, place):
    piles = [it for it in view.readings() if it.variable.zone == "ordered" and it.name == place]
    return map(str, piles[0].value.members) if piles else contents_of(view)[place].elements()


def transcribed(view):
    """Answer just what the companion asks, with the announcements backwards."""
    companion = Companion.start(view.game, view.seat)
    for entry in view.log:
        if entry.move:
            companion.enter(str(entry.move))
        for _ in range(4):
            if isinstance(companion.gap, Unheard):
                companion.announce(map(str, reversed(entry.reports)))
            elif companion.gap:
                companion.show(names_in(View(view.game, view.seat, (entry,)), companion.gap.place))
        assert companion.gap is None
    return companion


@pytest.mark.parametrize(
    ("variant", "seat", "moves"),
    [
        ("kaisen", 1, 20),
        ("kaisen+mines+silent-reports", 0, 12),
        ("battleship", 1, 14),
        ("schotten-totten", 0, 12),
        ("hearts", 2, 20),
        ("liars-dice", 1, 16),
        ("pig", 0, 10),
        ("blackjack", 0, 3),  # with a natural, the dealer would show more than the notes list
        ("fireworks", 0, 3),  # the order of a hand matters
    ],
)
def test_notes_give_the_true_view(load, variant, seat, moves):
    state = load(variant).start(seed=3)
    for n in range(moves):
        if not state.is_over:
            state.play(state.random_move(n))
    true = state.view(seat)
    text = transcribed(true).record.to_toml()
    assert Record.parse(text).view(game=state.game) == true
    assert "chance" not in text


def test_a_card_that_comes_out_of_hiding_is_asked_for_even_if_the_worlds_agree_on_it(load):
    state = load("card-draft").start(seed=0)
    for n in range(state.game.seats):
        before = state.view(0)
        state.play(state.random_move(n))
    gap = unconfirmed(before, state.view(0), {})
    assert gap.is_whole and set(gap.example) == set(contents_of(state.view(0))[gap.place])
    assert unconfirmed(before, state.view(0), contents_of(state.view(0))) is None


def test_the_chart_is_that_of_the_whole_record(load):
    state = load("kaisen").start()
    for n in range(24):
        state.play(state.random_move(n))
    charts = [rulekit.deduce(view) for view in (state.view(0), transcribed(state.view(0)).view)]
    assert charts[0].exact and charts[1].exact and charts[0].pieces == charts[1].pieces


def test_what_is_certain_need_not_be_written(load):
    view = kaisen("fire C1: miss", "fire B2").view(game=load("kaisen"))
    assert Counter(map(str, view.log[-1].reports)) == {"hit warship": 1}


@pytest.mark.parametrize(
    ("moves", "number", "earlier"),
    [
        (["fire A1: miss, splash warship", "fire C3", "fire B5: miss", "fire C3", "fire E5: hit warship"], 11, (7,)),
        (["fire C1: miss", "fire B2: miss"], 8, (1,)),
        (["fire C1: miss", "move warship north 3", "fire C1: miss", "move warship north 2"], 10, (8,)),
        (["fire C1: hit warship, miss"], 7, ()),
        (["fire A1: miss, splash warship, splash destroyer, splash submarine", "fire E5"], 8, (7,)),
    ],
)
def test_a_contradiction_names_its_moves(load, moves, number, earlier):
    with pytest.raises(ReplayError, match="It cannot be true") as refused:
        kaisen(*moves).view(game=load("kaisen"))
    assert (refused.value.number, set(refused.value.earlier) - {1}) == (number, set(earlier) - {1})


def test_a_card_cannot_be_in_two_places(load):
    text = 'game = "schotten-totten"\nseat = 1\nsaw = "red1 red2 red3 red4 red5 red6"\nmoves = ["play red2 1"]'
    with pytest.raises(ReplayError, match="No way was found") as refused:
        Record.parse(text).view(game=load("schotten-totten"))
    assert (refused.value.number, refused.value.earlier) == (1, (0,))


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        (["fire C1"], "leaves something out. Say what was announced"),
        (["fire C1: splosh warship"], "Did you mean `splash`"),
        (["fire C1: splash"], "Write `splash SHIP`"),
        (["fire C1: splash warshp"], "Did you mean `warship`"),
        (["fire E1: miss"], "next to one of your ships"),
        (["fire ?"], "your own move"),
        (["fire C1: miss", "fire ?"], "sees more of this move"),
    ],
)
def test_a_bad_note_is_pointed_at(load, moves, message):
    with pytest.raises(ReplayError, match=message) as refused:
        kaisen(*moves).view(game=load("kaisen"))
    assert refused.value.diagnostics[0].span.line == 5 + len(moves)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('game = "kaisen"\nseat = 0\nmoves = ["place warship B2", "place warship B2"]', "like `place warship \\?`"),
        ('game = "kaisen"\nseat = 2\nmoves = []', "no seat 2"),
        ('game = "kuhn-poker"\nseat = 0\nmoves = []', "Say what you saw of `hand`"),
        ('game = "kuhn-poker"\nseat = 0\nsaw = { hnad = "king" }\nmoves = []', "Did you mean `hand`"),
        ('game = "kuhn-poker"\nseat = 0\nsaw = ["king", "jack"]\nmoves = []', "cannot be true"),
        ('game = "kuhn-poker"\nseat = 0\nchance = ["king"]\nmoves = []', "no key `chance`"),
    ],
)
def test_a_bad_file_is_refused(text, message):
    with pytest.raises(rulekit.LoadError, match=message):
        Record.parse(text).view()


def test_notes_tell_nothing_of_other_seats(load):
    record = kaisen("fire C1: miss")
    for ask in (record.replay, lambda: record.view(1, load("kaisen"))):
        with pytest.raises(rulekit.LoadError, match="only what seat 0 knows"):
            ask()


def test_the_terminal_survives_a_slip_and_keeps_the_notes(load, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = ["b2", "?", "D4", "?", "Ａ４", "?", "A1", "hit warship", "C3", "undo", "C3", "hint", "E5"]
    lines = iter([*lines, "hit warship", "miss", "chart warship", "quit"])
    console = Console(file=io.StringIO(), width=100)
    CompanionTerminal(Companion.start(load("kaisen"), 0), console, read=lambda _: next(lines)).run()
    said = console.file.getvalue()
    assert "move 7, by seat 0: fire A1 (hit warship)" in said and "Try: " in said and "warship: A1 100%" in said
    moves = Record.read("kaisen-1.toml").moves
    assert [(it.move, it.reports) for it in moves[6:]] == [
        ("fire A1", ("hit warship",)),
        ("fire C3", None),
        ("fire E5", ("miss",)),
    ]


def test_notes_typed_in_japanese_are_saved_in_the_games_own_names(load):
    companion = Companion.resume(Record.parse(FLEET.replace("MOVES", "")), load("kaisen"))
    companion.enter("攻撃 A1")
    companion.announce(["はずれ", "水しぶき 戦艦"])
    last = companion.record.moves[-1]
    assert (last.move, last.reports) == ("fire A1", ("miss", "splash warship"))
