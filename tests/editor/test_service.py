import os
import random

import pytest

import rulekit
from rulekit.editor.text import Lines, applied
from rulekit.files import bundled, read_source

VARIANTS = bundled("variants")
KAISEN = VARIANTS / "kaisen" / "kaisen.rk"


def labels(draft, text, **more):
    return [choice.label for choice in draft.service.completion(*draft.type(text, **more)).choices]


def messages(draft, text, **more):
    path, _ = draft.type(text, **more)
    return [(draft.text[it.start : it.end], it.message) for it in draft.service.problems(path)]


def line_of(place):
    return place.path.name, place.span.source.text.split("\n")[place.span.line - 1].strip()


def test_an_unsaved_file_is_checked_against_its_game(draft):
    assert messages(draft, "replace def allowance: old + shot") == [("shot", "There is no name `shot`.")]
    assert messages(draft, "replace def allowance: old + shots") == []
    assert not draft.path.exists()


def test_the_problems_are_those_of_check(draft):
    path, _ = draft.type('def a: 1 +\nrequire fire.x: true\ndef b: "')
    path.write_text(draft.text)
    with pytest.raises(rulekit.LoadError) as error:
        rulekit.load(path)
    assert [it.message for it in draft.service.problems(path)] == [it.message for it in error.value.diagnostics]


def test_a_fault_with_no_place_of_its_own_is_shown_on_the_header(draft):
    assert messages(draft, "", header='rule mine amends kaizen "A."') == [("kaizen", "There is no game `kaizen`.")]
    ((where, message),) = messages(draft, "remove allowance")
    assert where == "remove allowance"[-len(where) :] and "kaisen.rk, line" in message


def test_a_rule_follows_its_game_both_unsaved_and_on_disk(draft, tmp_path):
    game = tmp_path / "swine.rk"
    text = read_source(VARIANTS / "pig" / "pig.rk").text.replace("game pig", "game swine")
    game.write_text(text)
    rule = {"text": "replace def bonus: 2", "header": 'rule mine amends swine "A."\n'}
    assert len(messages(draft, **rule)) == 1
    draft.service.open(game, text + "def bonus: 1")
    assert messages(draft, **rule) == []
    draft.service.close(game)
    assert len(messages(draft, **rule)) == 1
    game.write_text(text + "def bonus: 1")
    os.utime(game, ns=(1, 1))
    assert messages(draft, **rule) == []


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("tubstap/maps/skirmish.rk", "fortress", "fortres"), ("libraries/sight.rk", "* 4", "* fuor")],
)
def test_a_map_or_a_library_is_checked_with_a_game_that_takes_it(draft, name, old, new):
    text = read_source(VARIANTS / name).text.replace(old, new, 1)
    draft.path = draft.path if "maps" in name else VARIANTS / name
    assert [where for where, _ in messages(draft, text, header="")] == [new.split()[-1]]


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("replace ‸", ["def allowance", "step fire.strike", "let fire.defender", "def fire.target", "seats"], ["me"]),
        ("replace def ‸", ["allowance", "firing_range(berths: set of cell)"], ["fire.strike"]),
        ("replace require fire.‸", ["in_range", "not_own"], ["strike", "vacant"]),
        ("step fire.‸", ["count", "strike", "wash", "in_range"], ["sail"]),
        ("step ‸", ["fire", "turn.orders", "hit"], ["allowance"]),
        ("remove move.no_shot, class.‸", ["warship", "armour"], ["no_shot"]),
        ("step fire.more after ‸", ["strike"], ["sail"]),
        ('action rest during turn.‸ "Rest."', ["orders"], ["strike"]),
        ("step fire.more: do ‸", ["damage"], ["miss", "old"]),
        ("step fire.more: report ‸", ["miss"], ["damage"]),
        ('require fire.x "A.": me.‸', ["fleet", "waters"], ["hp"]),
        ('require fire.x "A.": any(s.‸ for s in defender.fleet)', ["hp", "kind", "owner"], ["fleet"]),
        ("require fire.x: size(next(me).‸", ["fleet"], ["hp"]),
        ("step fire.x:\n  for s in me.fleet:\n    if s.kind.ar‸\n  shots = 1", ["armour"], ["hp"]),
        ('require fire.x "A.": ta‸', ["target", "defender", "shots", "warship", "near", "not"], ["goal", "old"]),
        ("step fire.x:\n  let mark = 1\n  ‸", ["mark", "if", "put"], ["zone"]),
        ("def a:\n  let mark = 1\n  mark\ndef b: ‸", ["a"], ["mark"]),
        ("var a: ‸", ["class", "cell", "set"], ["shots"]),
        ("‸", ["replace", "def"], ["shots"]),
        ("use torpedo-l‸", ["torpedo-limit", "sight"], ["salvo"]),
        ("use friendly-fire\nremove fire.‸", ["in_range"], ["not_own"]),
        ('scenario a "B.":\n  expect refused("fire A1", fire.‸', ["in_range"], ["strike"]),
        ('param unfinished "A."\ndef b: me.‸', ["fleet"], ["hp"]),
        ("def broken: (\nreplace def unknown: 1\ndef b: me.‸", ["fleet"], ["hp"]),
    ],
)
def test_completion(draft, text, wanted, unwanted):
    found = labels(draft, text)
    assert [label for label in [*wanted, *unwanted] if label in found] == wanted


def test_nothing_is_offered_in_a_sentence_or_a_comment(draft):
    assert labels(draft, 'def a "So me.‸": 1') == labels(draft, "def a: 1  # me.‸") == []


def test_games_are_offered_in_the_header(draft):
    assert "kaisen" in labels(draft, "", header="rule mine amends ‸")


def test_choosing_a_member_that_exists_makes_the_line_replace_it(draft):
    choices = draft.service.completion(*draft.type("step fire.‸")).choices
    choice = next(choice for choice in choices if choice.label == "in_range")
    assert applied(draft.text, [choice.also]).endswith("\nreplace require fire.")


def test_hover_gives_the_sentence_the_type_and_the_amenders(draft):
    found = draft.service.hover(*draft.type("def a: allow‸ance"))
    assert found.code.startswith("def allowance") and "Shots" in found.prose[0]
    assert found.facts[:2] == ("Type: `int`", "Declared in `kaisen`.") and "`triple-shot`" in found.facts[2]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("def a: me.fl‸eet", "set of ship"),
        ("def a‸: first(me.fleet).at", "cell?"),
        ("def a: any(s.hp > 1 for s‸ in ship)", "ship"),
        ('require fire.x "A.": tar‸get != A1', "cell"),
        ("def a: ne‸ar(A1)", "set of cell"),
        ("def b: (\ndef a: war‸ship", "class"),
    ],
)
def test_hover_knows_types(draft, text, kind):
    assert draft.service.hover(*draft.type(text)).facts[0] == f"Type: `{kind}`"


def test_hover_shows_the_comment_above(draft):
    assert draft.service.hover(*draft.type("# So\n# it is.\ndef a: 1\ndef b: a‸")).prose == ("So it is.",)


@pytest.mark.parametrize(
    ("text", "file", "line"),
    [
        ("replace def allow‸ance: 2", "kaisen.rk", "def allowance"),
        ("replace def allowance: o‸ld", "kaisen.rk", "def allowance"),
        ("remove fire.not_‸own", "kaisen.rk", "require not_own"),
        ("step fi‸re.more: shots = 0", "kaisen.rk", "action fire"),
        ("step fire.more: do dam‸age(first(ship), 1)", "kaisen.rk", "step damage"),
        ("step damage.more: shots = amo‸unt", "kaisen.rk", "step damage"),
        ("step fire.more: shots = size(defen‸der.fleet)", "kaisen.rk", "let defender"),
        ("def a: first(ship).kind.arm‸our", "kaisen.rk", "| name"),
        ("def a: subma‸rine", "kaisen.rk", "| submarine"),
        ("def cell.hp: 1\ndef a: A1.h‸p + first(ship).hp", "mine.rk", "def cell.hp"),
        ("def cell.hp: 1\ndef a: A1.hp + first(ship).h‸p", "kaisen.rk", "var ship.hp"),
        ("def a:\n  let shots = 1\n  sho‸ts", "mine.rk", "let shots"),
        ("use torpedo-limit\ndef a: me.st‸ock +", "torpedo-limit.rk", "var seat.stock"),
        ("use torpedo-‸limit", "torpedo-limit.rk", "rule torpedo-limit"),
        ('scenario a "B.":\n  expect refused("fire A1", fire.in_‸range)', "kaisen.rk", "require in_range"),
    ],
)
def test_definition(draft, text, file, line):
    name, found = line_of(draft.service.definition(*draft.type(text)))
    assert name == file and found.startswith(line)


def test_references_reach_the_other_house_rules(draft, tmp_path):
    (tmp_path / "other.rk").write_text(
        'rule other amends kaisen "A."\ndef b(allowance: int): allowance\ndef c: allowance'
    )
    places = draft.service.references(*draft.type("def a: allow‸ance"))
    assert {place.span.text for place in places} == {"allowance"} and places[0].path == KAISEN
    lines = [line_of(place) for place in places]
    assert [line for file, line in lines if file == "other.rk"] == ["def c: allowance"]
    assert {"mine.rk", "triple-shot.rk"} <= dict(lines).keys()


def test_the_outline_outlives_mistakes(draft):
    path, _ = draft.type("def a: max(1,\nstep b:\n  step c: x = = 1\n  step d: ask\nremove fire.wash")
    tree = [(it.name, [inner.name for inner in it.inner]) for it in draft.service.outline(path)]
    assert tree == [("a", []), ("b", ["c", "d"]), ("fire.wash", [])]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("def a: shot + 1", "def a: shots + 1"),
        ("def a: me.flet", "def a: me.fleet"),
        ("replace def alowance: 2", "replace def allowance: 2"),
        ("remove not_own", "remove fire.not_own"),
        ('requier fire.x "A.": true', 'require fire.x "A.": true'),
        ("def allowance: 2", "replace def allowance: 2"),
        ("replace step fire.not_own: shots = 1", "replace require fire.not_own: shots = 1"),
        ("def a: true&&false", "def a: true and false"),
        ("def a: true || false", "def a: true or false"),
        ("def a: !true", "def a: not true"),
        ('require fire.x "A.": shots = 1', 'require fire.x "A.": shots == 1'),
        ("def a: size(fleet)", "def a: size(me.fleet)"),
        ("def a: first(ship).armour", "def a: first(ship).kind.armour"),
        ("def a: max(1, 2  # most", "def a: max(1, 2)  # most"),
        ("def a: max(1, 2, )", "def a: max(1, 2)"),
        ("step a: turn", "step a: do turn"),
    ],
)
def test_a_hint_is_a_quick_fix(draft, wrong, right):
    path, _ = draft.type(wrong)
    ((fix,),) = [problem.fixes for problem in draft.service.problems(path)]
    assert applied(draft.text, [fix.edit]).partition("\n")[2] == right


@pytest.mark.parametrize(
    "text", ['rule mine amends kaizen "A."', 'rule mine amends kaisen "A."  # so\nensure fire.x "B.": true']
)
def test_a_quick_fix_mends_the_header(draft, text):
    path, _ = draft.type(text, header="")
    (problem,) = draft.service.problems(path)
    assert messages(draft, applied(text, [problem.fixes[0].edit]), header="") == []


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 11), ("utf-16", 5), ("utf-32", 4)])
def test_columns_follow_the_encoding(encoding, column):
    lines = Lines("a\u2028b\n🎲戦艦 x", encoding)
    assert lines.position(8) == (1, column) and lines.offset(1, column) == 8
    assert lines.offset(0, 99) == 3 and lines.offset(7, 0) == 9


@pytest.mark.one_in(4)
@pytest.mark.parametrize("seed", range(40))
def test_no_half_typed_text_breaks_the_service(draft, seed):
    chance = random.Random(seed)
    text = read_source(chance.choice(sorted(VARIANTS.glob("[kpt]*/*.rk")))).text
    cut = chance.randrange(len(text))
    path, _ = draft.type(text[:cut] + text[cut + chance.choice([1, 5, 30, len(text)]) :], header="")
    service = draft.service
    assert all(0 <= problem.start <= problem.end <= len(draft.text) for problem in service.problems(path))
    assert service.completion(path, cut).start <= cut
    for heading in service.outline(path):
        assert heading.span.start <= heading.name_span.start <= heading.name_span.end <= heading.span.end
        shown = service.hover(path, heading.name_span.start)
        assert shown is None or shown.code
