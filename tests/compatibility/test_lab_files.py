"""Folders of results as the first release wrote them. Never change the samples: later releases must read them."""

import csv
import json
import tomllib
from pathlib import Path

import pytest

import rulekit
from rulekit.lab import read_results

SAMPLES = Path(__file__).parent / "lab-1"
commands = pytest.mark.parametrize("command", ["simulate", "compare", "sweep", "tune"])


def holds(whole, part):
    """A later format may have more keys, but no fewer."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return len(whole) == len(part) and all(map(holds, whole, part)) if isinstance(part, list) else whole == part


@commands
def test_results_open_whole(command):
    results = read_results(SAMPLES / command)
    written = tomllib.loads((SAMPLES / command / "results.toml").read_text("utf-8"))
    del written["sources"], written["format"]
    assert holds(json.loads(json.dumps(results.to_dict())), written)
    assert all(results.replay(0, summary.name).is_over for summary in results)


@commands
def test_experiments_still_run(command, tmp_path, monkeypatch):
    monkeypatch.setattr("rulekit.present.report.result_html", lambda results, page: "")
    getattr(rulekit, command)(SAMPLES / command / "experiment.toml", out=tmp_path)
    assert read_results(tmp_path).settings == read_results(SAMPLES / command).settings
    if command == "compare":
        old, new = (csv.DictReader((f / "games.csv").read_text().splitlines()) for f in (SAMPLES / command, tmp_path))
        assert set(old.fieldnames) <= set(new.fieldnames)
