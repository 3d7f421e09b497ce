"""Every bundled game and house rule has scenarios and a page, and the scenarios pass on both engines."""

from pathlib import Path

import pytest

import rulekit
from rulekit.play.scenarios import run_scenario

ROOT = Path(__file__).parents[2]
FILES = sorted(path for path in ROOT.glob("variants/*/*.rk") if path.parent.name != "libraries")

files = pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")


def variant_of(path):
    return path.stem if path.stem == path.parent.name else f"{path.parent.name}+{path.stem}"


@files
@pytest.mark.parametrize("engine", ["native", "interpreter"])
def test_scenarios_pass(path, engine):
    game = rulekit.load(variant_of(path), engine=engine)
    own = [scenario for scenario in game.rules.scenarios if scenario.home.text == path.read_text("utf-8")]
    assert own, "The file has no scenario."
    assert not game.warnings
    assert not [str(failure) for scenario in own for failure in run_scenario(game, scenario).failures]


@files
def test_the_manual_names_each_rule_and_param(path):
    page = (ROOT / "docs" / "games" / f"{path.parent.name}.md").read_text("utf-8")
    lines = [line.split() for line in path.read_text("utf-8").splitlines() if line.startswith("param ")]
    names = [path.stem, *(words[1].rpartition(".")[2] for words in lines)]
    assert not [name for name in names if f"`{name}`" not in page]
