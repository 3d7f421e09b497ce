"""Take the README's two pictures anew. It needs Chromium, and takes about as long as `make demo`.

python docs/pictures.py
"""

import os
import shutil
import tempfile
import threading
from pathlib import Path

from playwright.sync_api import sync_playwright

import rulekit
from rulekit.web import app
from rulekit.web.workbench import Workbench

DOCS = Path(__file__).resolve().parent
DEMO = ["kaisen", "kaisen+torpedo-limit:torpedoes=12", "kaisen+./docs/my-rule.rk"]
FLEET = ["place warship B2", "place destroyer D4", "place submarine A4"]
SHOTS = ["fire C3", "fire B3", "fire E3"]


def report(page, folder):
    os.chdir(DOCS.parent)
    rulekit.compare(DEMO, out=folder / "results")
    page.goto((folder / "results" / "report.html").as_uri())
    page.screenshot(path=DOCS / "images" / "report.png")


def workbench(page, folder):
    os.chdir(folder)
    bench = Workbench(folder, "kaisen+torpedo-limit", players=("human", "default"), seed=5, pause=0)
    listener = app.listen(0)
    server = app.server_for(bench)
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        page.goto(f"http://127.0.0.1:{listener.getsockname()[1]}/")
        for count, move in enumerate([*FLEET, *SHOTS]):
            page.wait_for_selector(f'body[data-moves="{2 * count}"]:not(.busy)')
            page.get_by_label("Type a move").fill(move)
            page.keyboard.press("Enter")
        page.wait_for_selector(f'body[data-moves="{2 * len(FLEET + SHOTS)}"]:not(.busy)')
        page.select_option("#overlay", index=1)
        page.wait_for_timeout(2000)
        page.screenshot(path=DOCS / "images" / "workbench.png")
    finally:
        server.should_exit = True
        thread.join()
        bench.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for take in (workbench, report):
            take(browser.new_page(viewport={"width": 1300, "height": 720}), Path(scratch))
