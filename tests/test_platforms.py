"""What goes wrong on Windows and on old Pythons, as far as it can be shown on any system. `.ci/wine` tries the rest."""

import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rulekit
from rulekit.files import write_atomically
from rulekit.language import parse_variant

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("短期戦.rk").write_text('rule 短期戦 amends pig "すぐ終わる。"\nreplace param goal = 10\n', "utf-8")


def test_redirected_output_is_utf_8_whatever_the_code_page():
    command = [sys.executable, "-m", "rulekit", "rulebook", "./短期戦.rk", "--html"]
    page = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).stdout
    assert "すぐ終わる。" in page.decode("utf-8")


@pytest.mark.parametrize(("variant", "start"), [("./短期戦.rk", b"\xef\xbb\xbfvariant,"), ("pig:goal=10", b"variant,")])
def test_a_sheet_has_a_byte_order_mark_where_excel_needs_one(variant, start):
    rulekit.simulate(variant, "random", 10, jobs=1, out="out")
    assert Path("out/games.csv").read_bytes().startswith(start)


def test_a_path_to_another_drive_is_saved_whole(monkeypatch):
    def no_way(path, start):
        raise ValueError("path is on mount 'C:', start on mount 'D:'")

    monkeypatch.setattr(os.path, "relpath", no_way)
    assert Path("短期戦.rk").absolute().as_posix() in parse_variant("./短期戦.rk").to_toml("elsewhere")


def test_a_file_that_is_open_elsewhere_gets_a_hint_and_is_kept(monkeypatch):
    def refused(draft, target):
        raise PermissionError(13, "Access is denied")

    Path("games.csv").write_text("old")
    monkeypatch.setattr(Path, "replace", refused)
    with pytest.raises(rulekit.LoadError, match="open in another program"):
        write_atomically("games.csv", "new")
    assert Path("games.csv").read_text() == "old"


def test_a_pickled_game_names_no_class_of_this_system():
    game = rulekit.load("./短期戦.rk", engine="interpreter")
    pickled = pickle.dumps(game)
    assert b"pathlib" not in pickled and pickle.loads(pickled).rules.locations == game.rules.locations


@pytest.mark.skipif(os.name != "posix" or not shutil.which("make"), reason="it needs make and a shell")
def test_an_old_python_is_named_and_leaves_nothing_behind():
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, name)
    Path("old").write_text('#!/bin/sh\n[ "$1" = --version ] && echo Python 3.9.18\n')
    Path("old").chmod(0o755)
    run = subprocess.run(["make", "demo", "PYTHON=./old"], capture_output=True, text=True)
    assert run.returncode and "3.11 or later, and ./old is: Python 3.9.18" in run.stderr and not Path(".venv").exists()


def test_the_manuals_commands_have_no_single_quotes_which_cmd_exe_would_keep():
    lines = [
        line
        for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
        for line in page.read_text("utf-8").splitlines()
    ]
    commands = [re.sub(r'"[^"]*"|#.*', "", line) for line in lines if re.match(r"\$ |rulekit \w+ [\w./]", line)]
    assert not [command for command in commands if " '" in command]
