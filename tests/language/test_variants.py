"""Naming variants, and finding their files."""

import os
import pickle
from pathlib import Path

import pytest

from rulekit import LoadError
from rulekit.language import Variant, fingerprint, load_rules, parse_variant, scenario_rules

RULE = 'rule mine amends base "Mine."\nreplace def bonus: 2\n'
MAPPED = 'game mapped "On a map."\nparam map "The map.": file = "absent.rk"\nseats 2\n'


def names(spec, **more):
    return [file.name for file in load_rules(parse_variant(spec, **more)).files]


@pytest.mark.parametrize(
    "spec",
    [
        "kaisen+torpedo-limit:torpedoes=20,torpedoes@1=12,fair=true",
        " kaisen + torpedo-limit : torpedoes = 20, torpedoes @ 1 = 12, fair=True, ",
        "ｋａｉｓｅｎ＋torpedo-limit：torpedoes＝２０，torpedoes＠１＝１２，fair=TRUE",
        "kaisen+torpedo-limit+torpedo-limit:torpedoes=020,torpedoes@1=+12,fair=true",
    ],
)
def test_spellings_of_one_variant(spec):
    variant = parse_variant(spec)
    assert variant == Variant("kaisen", ("torpedo-limit",), {"torpedoes": 20, "torpedoes@1": 12, "fair": True})
    assert str(variant) == "kaisen+torpedo-limit:torpedoes=20,torpedoes@1=12,fair=true"
    assert {pickle.loads(pickle.dumps(variant))} == {variant}


def test_arguments_add_to_a_spec():
    assert str(parse_variant("pig:goal=5,players=3", "loaded-die", {"goal": 7})) == "pig+loaded-die:goal=7,players=3"


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("", "No game is named"),
        ("kaisen+", "A name is missing"),
        ("kaisen:width", "does not give a param a value"),
        ("kaisen:width=5,width=6", "set twice"),
        ("kaisen:width=5+triple-shot", "not one value"),
        ("kaisn", "Did you mean `kaisen`"),
        ("kaisen+torpedo_limit", "Did you mean `torpedo-limit`"),
        ("kaisen+salvo", "is a house rule for `battleship`, not for `kaisen`"),
        ("kaisen+pig", "a game of its own"),
        ("salvo", r"battleship\+salvo"),
        ("base", "given by its path: ./base.rk"),
        ("kaisen+./absent.rk", "There is no file"),
        ("tubstap:map=atlantis", "There is no map `atlantis`"),
        ("tubstap:map=base.rk", "needs a map, and this is a game"),
        ("tubstap:map@1=skirmish", "the same for every seat"),
        ("x" * 5000, "There is no game"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_name_is_explained(folder, spec, cause):
    with pytest.raises(LoadError, match=cause):
        names(spec)


def test_names_are_found_in_any_letter_case():
    assert names("Kaisen+TRIPLE-SHOT") == ["kaisen", "triple-shot"]


@pytest.mark.parametrize("name", ["my rule.rk", "c++/a+b.rk", "12:30/x=1.rk", "家/ルール.rk", "a,b=c.RK", "plain"])
def test_a_path_may_hold_anything(write, name):
    path = write(name, RULE)
    variant = parse_variant(f"./base.rk+{path}:heap_size=3")
    assert variant == Variant("./base.rk", (path,), {"heap_size": 3}) == parse_variant(str(variant))
    assert names(variant) == ["base", "mine"]


def test_a_lone_house_rule_means_its_game_plus_it(write):
    assert str(parse_variant(write("a.rk", 'rule a amends pig "A."'))) == "pig+./a.rk"
    assert names(Path(write("b.rk", RULE))) == ["base", "mine"]


def test_a_file_goes_by_the_name_in_its_header(write):
    write("whatever.rk", RULE)
    assert names("./base.rk+mine") == ["base", "mine"]
    write("copy.rk", RULE)
    with pytest.raises(LoadError, match="go by the name `mine`"):
        names("./base.rk+mine")
    write("mine.rk", RULE)
    assert load_rules(parse_variant("./base.rk+mine")).files[1].source.path == "mine.rk"
    with pytest.raises(LoadError, match="goes by the name `mine`, and so does"):
        names("./base.rk+./mine.rk+./copy.rk")


def test_a_rule_amends_the_games_that_use_its_game():
    assert sorted(names("battle-line+expert-claims+tactics")) == [
        "battle-line",
        "expert-claims",
        "schotten-totten",
        "tactics",
    ]


def test_paths_in_a_variant_file_start_from_it(write, folder):
    write("club/rules/mine.rk", 'rule mine amends mapped "Mine."')
    write("club/mapped.rk", MAPPED)
    write("club/a, b.rk", 'map small "Small."\nboard square(2, 2)')
    write("club/friday.toml", 'game = "mapped.rk"\nrules = ["rules\\mine.rk"]\n[params]\nmap = "a, b.rk"\nx@1 = 3')
    variant = parse_variant("club/friday.toml:y=4")
    assert str(variant) == "club/mapped.rk+club/rules/mine.rk:map=club/a, b.rk,x@1=3,y=4"
    assert names(variant) == ["mapped", "small", "mine"]

    os.mkdir("elsewhere")
    for place in ("elsewhere", None):
        again = parse_variant(write("elsewhere/saved.toml", variant.to_toml(place)))
        assert fingerprint(load_rules(again), again.params) == fingerprint(load_rules(variant), variant.params)


def test_a_variant_file_cannot_name_itself(write):
    with pytest.raises(LoadError, match="cannot name another"):
        parse_variant(write("a.toml", 'game = "a.toml"'))


def test_a_map_is_part_of_the_file_that_declares_it(write):
    game = write("mapped.rk", MAPPED)
    write("maps/one.rk", 'map small "Small."\nboard square(2, 2)\nscenario own "Runs on this map.":\n  expect true')
    rules = load_rules(parse_variant(f"{game}:map=small"))
    assert (
        rules.sees[rules.files[0].source] == rules.sees[rules.files[1].source] == {file.source for file in rules.files}
    )
    assert [file.name for file in scenario_rules(rules, rules.scenarios[0]).files] == ["mapped", "small"]
    write("away/rule.rk", 'rule other amends mapped "Another map."\nreplace param map = "../maps/one.rk"')
    assert names(f"{game}+away/rule.rk") == ["mapped", "small", "other"]


def test_a_scenario_runs_on_its_own_files_and_those_that_it_uses(write):
    write("mine.rk", RULE)
    write("other.rk", 'rule other amends base "Other."')
    path = write("tested.rk", 'rule tested amends base "Tested."\nscenario s "S.":\n  use mine\n  expect bonus == 2')
    rules = load_rules(parse_variant(f"./base.rk+other+{path}"))
    own = scenario_rules(rules, rules.scenarios[0])
    assert [file.name for file in own.files] == ["base", "mine", "tested"]
    assert own.files[1].source in own.sees[own.files[2].source]
