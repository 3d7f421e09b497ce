"""A built wheel holds all that rulekit needs, and runs from any folder."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


def test_an_installed_wheel_runs_from_any_folder(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    site, elsewhere = tmp_path / "site", tmp_path / "どこか else"
    elsewhere.mkdir()
    zipfile.ZipFile(wheel).extractall(site)  # a wheel of pure Python is installed by unpacking it
    environment = os.environ | {"PYTHONPATH": str(site), "PYTHONUTF8": "1"}

    def run(*arguments):
        done = subprocess.run(
            [sys.executable, *arguments], cwd=elsewhere, env=environment, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert run("-c", "from rulekit.files import bundled; print(bundled('variants'), bundled('grammar'))").split() == [
        str(site.resolve() / "rulekit" / folder) for folder in ("variants", "grammar")
    ]
    assert "rulekit = rulekit.cli:main" in next(site.glob("*.dist-info/entry_points.txt")).read_text()
    run("-m", "rulekit", "new", "mine", "--amends", "kaisen")
    assert "passed." in run("-m", "rulekit", "test", "./mine.rk", "tubstap")
    assert "kaisen+./mine.rk" in run(
        "-m", "rulekit", "compare", "kaisen", "kaisen+./mine.rk", "--games", "20", "--agents", "random", "--json"
    )

    wanted = [ROOT / "variants", ROOT / "rulekit"]
    files = {
        path.relative_to(ROOT)
        for top in wanted
        for path in top.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert not {path for path in files if not (site / path).exists() and not (site / "rulekit" / path).exists()}
