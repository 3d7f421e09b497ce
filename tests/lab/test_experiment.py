from pathlib import Path

import pytest

import rulekit
from rulekit.lab.experiment import prepare

CLEAN = """format = 1
variants = ["./dash.rk", "./dash.rk+./stride.rk:extra=3", { name = "far", game = "./dash.rk", params = { goal = 20 } }]
games = 100
seed = 4
agents = ["random"]
"""


def read(text, encoding="utf-8"):
    Path("e.toml").write_bytes(text.encode(encoding))
    experiment = prepare("compare", "e.toml")
    return experiment.variants, experiment.games, experiment.options.seed, experiment.options.agents


def test_a_file_means_what_the_arguments_do(dash):
    Path("e.toml").write_text(CLEAN)
    named = {dash: dash, "./dash.rk+./stride.rk:extra=3": "./dash.rk+./stride.rk:extra=3", "far": "./dash.rk:goal=20"}
    assert rulekit.compare("e.toml") == rulekit.compare(named, "random", 100, 4)
    assert rulekit.compare(["e.toml"], games=20)[0].games == 20


def test_paths_start_from_the_file(tmp_path, monkeypatch):
    Path("e.toml").write_text(CLEAN)
    here = rulekit.compare("e.toml")
    monkeypatch.chdir(tmp_path.parent)
    assert rulekit.compare(tmp_path / "e.toml") == here


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace("\n", " \r\n"), "utf-16"),
        ("# 実験\n" + CLEAN.replace("games = 100", "games　＝　１００"), "cp932"),
        (CLEAN.replace('["random"]', "“random”").replace("seed", "Seed"), "utf-8"),
        (CLEAN.replace("extra=3", "extra＝３").replace("100", '"100"').rstrip(), "utf-8"),
    ],
)
def test_files_as_people_save_them(text, encoding):
    assert read(text, encoding) == read(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "`variants` is missing"),
        (CLEAN.replace("games", "gamse"), r"(?s)e.toml:3.*Did you mean `games`"),
        (CLEAN.replace("100", "0"), r"e.toml:3.*`games` is a whole number"),
        (CLEAN + "precision = 5", r"e.toml:6.*`precision` is a share"),
        (CLEAN + 'targets = ["moves<3"]', "`compare` has no use for `targets`"),
        (CLEAN + 'command = "sweep"', "Run it with `rulekit sweep`"),
        (CLEAN + 'command = "compar"', "Did you mean `compare`"),
        (CLEAN.replace("format = 1", "format = 2"), "Upgrade rulekit"),
        (CLEAN.replace("stride.rk", "strode.rk"), "no file"),
        ('variants = ["./dash.rk"]', "at least two variants"),
    ],
)
def test_mistakes(text, message):
    Path("e.toml").write_text(text)
    with pytest.raises(rulekit.LoadError, match=message):
        rulekit.compare("e.toml")
