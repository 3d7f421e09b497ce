import threading

import pytest
from starlette.testclient import TestClient

from rulekit.web import app
from rulekit.web.workbench import Workbench


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Where the workbench is started. Its parent is out of bounds."""
    inside = tmp_path / "inside"
    inside.mkdir()
    monkeypatch.chdir(inside)
    return inside


@pytest.fixture
def open_bench(folder):
    benches = []

    def opened(variant, players=("human",), seed=1, engine="interpreter", **options):
        benches.append(Workbench(folder, variant, players=players, seed=seed, engine=engine, pause=0, **options))
        return benches[-1]

    yield opened
    for workbench in benches:
        workbench.close()


class Api:
    """The workbench as its page uses it, with no socket."""

    def __init__(self, workbench):
        self.workbench = workbench
        self.client = TestClient(app.create_app(workbench), base_url="http://127.0.0.1:8765")

    @property
    def page(self):
        return self.client.get("/api/state").json()["page"]

    def do(self, name, **details):
        return self.client.post(f"/api/{name}", json=details).json()

    def play(self, *moves):
        for move in moves:
            if handover := self.page["table"]["handover"]:
                self.do("sit", seat=handover["seat"])
            assert self.do("play", move=move, turn=self.page["table"]["turn"]) == {}


@pytest.fixture
def api(open_bench):
    return lambda *arguments, **options: Api(open_bench(*arguments, **options))


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=120_000)
    return expect


class Screen:
    """The workbench in a browser."""

    def __init__(self, page, workbench):
        self.page, self.workbench = page, workbench

    def settle(self):
        self.page.wait_for_selector("body:not(.busy)")

    def click(self, *spots):
        for spot in spots:
            target = self.page.locator(f'[data-spot="{spot}"]').first
            # The middle of a post is its stone, and only the top left corner of a card is sure to be uncovered.
            target.click(position={"x": 8, "y": 8} if spot.startswith("card:") else None, force=True)
            self.settle()

    def play(self, *moves):
        """For whoever is to move, and not through the page."""
        with self.workbench.working():
            for move in moves:
                self.workbench.make(move)
        self.page.wait_for_selector(f'body[data-moves="{len(self.moves)}"]')

    def choose(self, selector, value):
        self.page.select_option(selector, value)
        self.settle()

    def tick(self, rule):
        self.page.locator(f'#rules input[value="{rule}"]').click()
        self.settle()

    def text(self, selector):
        return self.page.locator(selector).text_content()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def wait_for_turn(self, moves):
        """Until so many moves have been made, and the next is the person's."""
        self.page.wait_for_selector(f'body[data-moves="{moves}"] #choices button')

    @property
    def lit(self):
        return set(self.page.eval_on_selector_all("#scene .lit", "all => all.map(one => one.dataset.spot)"))

    @property
    def moves(self):
        return [str(step.move) for step in self.workbench.match.state.history[1:]]


@pytest.fixture
def screen(browser, open_bench):
    page, faults, running = browser.new_page(viewport={"width": 1300, "height": 850}), [], []
    page.set_default_timeout(120_000)  # with a cold cache, the agents are compiled first
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))

    def opened(*arguments, **options):
        workbench, listener = open_bench(*arguments, **options), app.listen(0)
        server, address = app.server_for(workbench), f"http://127.0.0.1:{listener.getsockname()[1]}/"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        running.append((server, thread))
        page.on("request", lambda request: request.url.startswith((address, "data:")) or faults.append(request.url))
        page.goto(address)
        page.wait_for_selector("#scene svg, #curtain p")
        return Screen(page, workbench)

    yield opened
    seen = list(faults)
    page.close()
    for server, thread in running:
        server.should_exit = True
        thread.join()
    assert seen == []
