import compileall
import gc
import os
import shutil
import signal
from collections import Counter
from pathlib import Path

import pytest

# A run that was started in the background ignores Ctrl-C, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ["RULEKIT_LANG"] = "en"  # whatever the locale
# A worker soon holds millions of objects, from every game that it has loaded, and each full collection visits them all.
gc.set_threshold(20_000, 20, 100)


def pytest_addoption(parser):
    parser.addoption("--exhaustive", action="store_true", help="try every case where the tests take a sample")


def pytest_configure(config):
    config.addinivalue_line("markers", "exhaustive: runs only with --exhaustive")
    config.addinivalue_line("markers", "one_in(n): without --exhaustive, only every nth case runs")
    # The tests start hundreds of processes. Where Python may not write bytecode, each would compile the package.
    compileall.compile_dir(Path(__file__).parents[1] / "rulekit", quiet=2)


def pytest_collection_modifyitems(config, items):
    met = Counter()

    def is_usual(item):
        if item.get_closest_marker("exhaustive"):
            return False
        sample = item.get_closest_marker("one_in")
        met[item.path, item.originalname] += 1
        return not sample or (met[item.path, item.originalname] - 1) % sample.args[0] == 0

    if not config.getoption("exhaustive"):
        usual = {item: is_usual(item) for item in items}
        config.hook.pytest_deselected(items=[item for item in items if not usual[item]])
        items[:] = [item for item in items if usual[item]]


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright runs, no other event loop can start on its thread."""

    def missing(reason):
        (pytest.fail if os.environ.get("RULEKIT_REQUIRE_BROWSER") == "1" else pytest.skip)(reason)

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        missing("The browser tests need Chromium on the PATH.")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("The browser tests need Playwright.")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()
