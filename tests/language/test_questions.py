"""`question`, `why` and `say`: answers that agree with the rules, in the author's words."""

import json
import random
from pathlib import Path
from xml.etree import ElementTree

import pytest

import rulekit
from rulekit.cli import main
from rulekit.play.explaining.checking import faults_of_explanations
from rulekit.present.answers import reply_svg

MAP = """\
game hill "A bare map."
use sight
board hex(7, 5)
replace grid cell.level:
  0 0 0 0 0 0 0
  0 1 1 1 0 0 1
  1 2 1 0 0 0 0
  0 1 1 1 0 1 0
  0 0 0 0 0 0 0
replace def cell.wooded: it in {E3, E2}
"""


@pytest.fixture(scope="module")
def hill(tmp_path_factory):
    path = tmp_path_factory.mktemp("maps") / "hill.rk"
    path.write_text(MAP)
    return rulekit.load(path, engine="interpreter")


@pytest.fixture(scope="module")
def stones():
    return rulekit.load("schotten-totten", engine="interpreter", editable=True)


@pytest.fixture
def amended(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hill.rk").write_text(MAP)

    def load(text):
        Path("mine.rk").write_text(f'rule mine amends hill "Mine."\n{text}\n')
        return rulekit.load("./hill.rk+./mine.rk", engine="interpreter")

    return load


def test_the_formula_is_given_with_both_its_sides(hill):
    gbacw, _ = rulekit.ask(hill, "sight", "A3", "d3").answers
    assert (gbacw.heading, gbacw.holds, gbacw.cells) == ("GBACW", False, ("B3",))
    assert gbacw.sentences[-1].startswith("B3 blocks: H × d = 50 × 2 = 100, but (h − 5) × D = (100 − 5) × 3 = 285")


def test_the_last_question_decides(hill):
    _, cwb = rulekit.ask(hill, "sight", target="G3", eye="B3").answers
    assert [sentence[0] for sentence in cwb.sentences] == ["1", "2", "3", "6"]
    assert (cwb.holds, cwb.cells) == (False, ("E3",)) and cwb.sentences[-1].endswith("so E3 blocks.")


def test_every_answer_is_that_of_the_rules_and_a_blocked_line_names_a_hex_on_it(hill):
    state = hill.start()
    pairs = [(a, b) for a in hill.program.board.names for b in hill.program.board.names if a != b]
    deciders = set()
    for a, b in [("B2", "E2"), *random.Random(0).sample(pairs, 25)]:
        between = state.evaluate(f"union(line({a}, {b}, k) for k in 1..(distance({a}, {b}) - 1))").python
        for system, answer in zip(("gbacw", "cwb"), rulekit.ask(state, "sight", a, b).answers, strict=True):
            assert answer.holds == state.evaluate(f"{system}_clear({a}, {b})").python
            assert ("blocks" in answer.sentences[-1]) == (not answer.holds)
            assert answer.holds or (answer.cells and set(answer.cells) <= between)
        deciders.add(answer.sentences[-1][0])
    assert {"1", "5", "6"} <= deciders


def test_the_picture_tells_the_levels_apart_and_has_a_side_view(hill):
    picture = ElementTree.fromstring(reply_svg(rulekit.ask(hill, "sight", "B3", "G3")))
    words = [element.text for element in picture.iter() if element.text]
    assert {"level 0", "level 1", "level 2", "feet", "100", "GBACW: yes", "CWB: no"} <= set(words)


@pytest.mark.parametrize(
    ("inputs", "holds", "words"),
    [
        (
            ("red2,red5,red9", "blue8,green8", "yellow8,orange8,red8"),
            False,
            "With the purple 8 they could make a three of a kind, which beats your flush.",
        ),
        (
            ("red2,red5,red9", "blue8,green8", "yellow8,orange8,red8,purple8"),
            True,
            "They cannot beat your flush (total 16), whatever they draw.",
        ),
        (("red1,red2,red4", "blue3,blue5,blue9"), False, "Their flush (total 17) beats your flush (total 7)."),
        (("red1,red2",), False, "Your side must be complete."),
        (("red1,red2,red3", "blue1,blue2,blue3"), True, "The sides are equal, so the stone is yours only if"),
        (("red2,red3,red4", "blue1,blue2,blue3"), True, "Their side does not beat your straight flush (total 9)."),
        (("red1,red2,red3", "blue1,blue2,blue3", "", "1", "yes"), False, "The sides are equal, and theirs was"),
    ],
)
def test_a_claim_is_answered_in_words(stones, inputs, holds, words):
    (answer,) = rulekit.ask(stones, "claim", *inputs).answers
    assert answer.holds == holds and answer.sentences[-1].startswith(words)


def test_house_rules_add_to_a_question():
    game = rulekit.load("battle-line+hand-proofs", engine="interpreter", editable=True)
    sides = "red8,red9,joker1", "blue9,green9"
    assert rulekit.ask(game, "claim", *sides).answers[0].holds
    assert not rulekit.ask(game, "claim", *sides, foggy="yes").answers[0].holds
    tens = "red10,orange10,yellow10,green10,blue10,purple10"
    assert rulekit.ask(game, "claim", *sides, foggy="yes", your_hand=tens).answers[0].holds
    assert not faults_of_explanations(game)


def test_a_refused_claim_gives_the_same_reason(stones):
    state = stones.start(0)
    state.play(state.legal_moves()[0])
    state.edit("put {red2, red5, red9} in nth(9, stone).side(me)")
    state.edit("put {blue8, green8} in nth(9, stone).side(enemy)")
    assert "they could make a three of a kind, which beats your flush." in state.view(0).why_not("claim 9").reason


@pytest.mark.parametrize(
    ("inputs", "named", "message"),
    [
        (("red1,red1",), {}, "red1 is named twice"),
        (("red1", "red1"), {}, "red1 is named twice"),
        (("rde1",), {}, "`rde1` does not fit `yours: set of card`. Did you mean `red1`?"),
        (("red1,red2,red3,red4",), {}, "Too many cards"),
        ((), {"at_stone": "10"}, "`10` does not fit"),
        ((), {"their": "red1"}, "Did you mean `theirs`?"),
        (("",), {"yours": "red1"}, "given twice"),
        (("",) * 6, {}, "too many values"),
    ],
)
def test_bad_inputs_are_refused(stones, inputs, named, message):
    with pytest.raises(rulekit.RulekitError) as caught:
        rulekit.ask(stones, "claim", *inputs, **named)
    assert message in str(caught.value)


def test_a_why_lapses_when_its_clause_is_replaced(amended):
    game = amended("replace def gbacw_clear(p: cell, q: cell): distance(p, q) <= 2")
    answer = rulekit.ask(game, "sight", "A1", "G1").answers[0]
    assert answer.sentences == ("distance(p, q) <= 2: false, distance(p, q) = 6",)
    assert not faults_of_explanations(game)


def test_a_wrap_keeps_the_words_for_what_it_wraps(amended):
    game = amended(
        "replace def gbacw_clear(p: cell, q: cell): old and distance(p, q) <= 2\n"
        'why gbacw_clear: no "{q} is lost in the mist." if distance(p, q) > 2'
    )
    sentences = rulekit.ask(game, "sight", "A1", "G1").answers[0].sentences
    assert "comes nearest to blocking" in sentences[0] and sentences[1:] == ("G1 is lost in the mist.",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('why gbacw_claer: no "No."', "Did you mean `gbacw_clear`?"),
        ('why gbacw_clear: no "{spam} hexes."', "Did you mean `span`?"),
        ('why cwb_clear.q2: no "No." if q3', "There is no name `q3`"),
        ('say terrain: wood "woods"', "There is no table `terrain`"),
        ('question far(a: cell) "Far?":\n  answer: a', "is a cell"),
        ("question far(a: cell):\n  answer: true", "needs a sentence"),
    ],
)
def test_check_finds_mistakes_in_them(amended, text, message):
    (fault,) = faults_of_explanations(amended(text))
    assert message in str(fault) and fault.span.source.path.endswith("mine.rk")


def test_they_leave_the_fingerprint_alone(amended, hill):
    assert amended('why cwb_clear: no "No."\nquestion q "Q?":\n  answer: true').fingerprint == hill.fingerprint


def test_the_command(amended, capsys):
    with pytest.raises(SystemExit) as stopped:
        main(["ask", "./hill.rk", "sight", "Ｂ３", "target=G3", "--json", "--svg", "line.svg"])
    facts = json.loads(capsys.readouterr().out)
    assert stopped.value.code == 0 and Path("line.svg").read_text("utf-8").startswith("<svg")
    assert [(answer["heading"], answer["holds"]) for answer in facts["answers"]] == [("GBACW", True), ("CWB", False)]
