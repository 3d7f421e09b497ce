"""A link is good for one seat's view and moves, and for nothing else."""

import json
import re
import socket
from types import SimpleNamespace

import pytest
from starlette.testclient import TestClient

from rulekit.errors import RulekitError
from rulekit.play.records import Record
from rulekit.web import app, guest_app, network, rates
from rulekit.web.commands import Commands
from rulekit.web.guest_desk import GuestCommands
from rulekit.web.invitations import Invitations
from tests.web.conftest import Screen

ORIGIN = "http://127.0.0.1:8766"  # the test client calls the app directly, so this is only ever a header's text
COMMANDS = {
    "click": {"picks": [], "spot": "cell:A1", "turn": ""},
    "play": {"move": "place warship A1", "turn": ""},
    "chart": {"subject": ""},
    "ask_undo": {},
}


class Guest:
    def __init__(self, client, link):
        self.client, self.link = client, link

    @property
    def update(self):
        return self.client.get(f"{self.link}api/state").json()

    @property
    def table(self):
        return self.update["page"]["table"]

    def do(self, name, **details):
        return self.client.post(f"{self.link}api/{name}", json=details).json()

    def play(self, move):
        return self.do("play", move=move, turn=self.table["turn"])


@pytest.fixture
def party(api):
    """The host, and a guest for each seat, who has not come yet."""

    def opened(variant, **options):
        invitations = Invitations(ORIGIN)
        host = api(variant, invitations=invitations, **options)
        client = TestClient(guest_app.create_guest_app(host.workbench, invitations), base_url=ORIGIN)
        return host, *(Guest(client, invitations.link(seat)) for seat in range(host.workbench.match.game.seats))

    return opened


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """Each request comes a second after the last."""
    clock = SimpleNamespace(now=0, step=1)

    def monotonic():
        clock.now += clock.step
        return clock.now

    monkeypatch.setattr(rates, "time", SimpleNamespace(monotonic=monotonic))
    return clock


def test_each_route_with_each_kind_of_token(party):
    host, first, second = party("kaisen")
    client = first.client
    assert {name for name in vars(GuestCommands) if name[0] != "_"} == COMMANDS.keys()
    assert [route.path for route in client.app.routes] == [
        "/seat/{token}/", "/seat/{token}/api/state", "/seat/{token}/api/{name}",
        "/static/catalogue.js", "/static/{name:path}",
    ]  # fmt: skip

    def statuses(link):
        gets = [client.get(link + path) for path in ("", "api/state")]
        posts = [client.post(f"{link}api/{name}", json=details) for name, details in COMMANDS.items()]
        return {response.status_code for response in gets + posts}

    assert statuses(first.link) == statuses(second.link) == {200}
    host.do("revoke", seat=1)
    of_another_server = party("kaisen")[1].link
    for link in (second.link, of_another_server, first.link[:-2] + "/", first.link.swapcase(), "/seat/0/", "/seat/鍵/"):
        assert statuses(f"/seat/{link.split('/')[-2]}/") == {403}
    assert statuses("/") == statuses("/seat//") == {404}
    assert statuses(host.workbench.invitations.link(1)) == {200}


def test_nothing_of_the_hosts_is_within_reach(party):
    host, guest, _ = party("kaisen")
    paths = [re.sub(r"\{.*?\}", "main.js", route.path) for route in host.client.app.routes]
    for path in set(paths) - {"/static/catalogue.js"}:
        for method in ("GET", "POST"):
            assert guest.client.request(method, path, json={}).status_code in (404, 405)
            if path not in ("/", "/api/state"):
                assert guest.client.request(method, guest.link + path[1:], json={}).status_code in (400, 404, 405)
    for name in {name for name in vars(Commands) if name[0] != "_"} - COMMANDS.keys():
        assert "no command" in guest.do(name)["error"]
    assert host.client.get(guest.link.removeprefix(ORIGIN)).status_code == 404
    for headers in ({"host": "other.example"}, {"origin": "http://other.example"}):
        assert guest.client.get(f"{guest.link}api/state", headers=headers).status_code == 403


def test_a_link_moves_only_its_own_seat_and_the_host_no_longer_does(party):
    host, first, second = party("kaisen")
    second.do("play", move="place warship A1", turn=first.table["turn"])
    second.play("place warship A1")
    assert host.workbench.match.state.last.number == 0
    assert host.page["table"]["covered"] and host.page["table"]["handover"] is None
    assert "error" in host.do("sit", seat=0)
    host.do("designer", on=True)
    assert "error" in host.do("play", move="place warship A1", turn=host.page["table"]["turn"])
    assert "sees everything" in first.update["page"]["notices"][0]
    assert first.play("place warship A1") == {} and second.table["number"] == 1


def test_the_link_to_a_computers_seat_shows_nothing(party):
    host, _, guest = party("kuhn-poker", players=["random"])
    assert guest.table is None and guest.do("ask_undo") == {}
    assert [each["seat"] for each in host.client.get("/api/state").json()["invitations"]] == [0]


def test_nothing_sent_to_a_guest_depends_on_another_seats_secrets(party):
    def transcript(*hidden):
        host, guest, other = party("kaisen+mines")
        host.do("designer", on=True)
        heard = []
        for own, theirs in zip(
            ("place warship A1", "place destroyer B1", "place submarine C1", "fire A2"), hidden, strict=True
        ):
            heard += [guest.do("click", picks=[], spot="cell:A1" if heard else "action:omit", turn=guest.table["turn"])]
            heard += [guest.play("fire E5"), guest.play(own), guest.update]
            assert other.play(theirs) == {}
            heard += [guest.update, guest.client.get(f"{guest.link}api/state?narrow").json()]
        return json.dumps(heard)

    one = transcript("place warship E5", "place destroyer D5", "place submarine C5", "lay D4")
    assert one == transcript("place warship D3", "place destroyer E1", "place submarine A5", "lay E2")
    assert "next to one of your ships" in one and ".rk" not in one


def test_a_guest_is_not_told_what_is_in_a_file(party, folder):
    (folder / "bad.rk").write_text('rule bad amends connect-four "Bad."\nvar x: 0..1 = 1\nstep drop.count: x += 1\n')
    host, guest, _ = party("connect-four+./bad.rk")
    answers = json.dumps([guest.play("drop 1"), guest.update])
    assert "Wait for the host" in answers and "bad.rk" not in answers
    assert "bad.rk:3:" in host.page["problems"][0]["text"]


def test_undo_needs_the_host(party):
    host, first, second = party("connect-four")
    first.play("drop 1")
    second.play("drop 2")
    for allow, moves in [(False, 2), (True, 0)]:
        first.do("ask_undo")
        assert first.table["number"] == 2
        host.do("answer", seat=0, allow=allow)
        assert first.table["number"] == moves and first.update["page"]["notices"] == []


def test_sizes_and_rates_are_capped(party, unhurried):
    _, guest, other = party("connect-four")
    client = guest.client
    assert client.post(f"{guest.link}api/chart", json={"subject": "x" * guest_app.LONGEST_COMMAND}).status_code == 413
    unhurried.now += 60
    unhurried.step = 0
    sent = [client.post(f"{guest.link}api/ask_undo", json={}).status_code for _ in range(guest_app.COMMANDS[1] + 1)]
    assert sent == [200] * guest_app.COMMANDS[1] + [429] and other.do("ask_undo") == {}
    assert [client.get("/seat/guess/").status_code for _ in range(guest_app.REQUESTS[1])][-1] == 429
    unhurried.now += 1
    assert guest.do("ask_undo") == {}


def test_the_address_is_a_private_one_of_a_real_interface(monkeypatch):
    interfaces = {
        "lo": "127.0.0.1",
        "docker0": "192.168.9.1",
        "eth0": "203.0.113.5",
        "eth1": "192.168.0.2",
        "wlan0": "10.0.0.7",
    }
    found = {name: [SimpleNamespace(family=socket.AF_INET, address=it)] for name, it in interfaces.items()}
    monkeypatch.setattr("psutil.net_if_addrs", lambda: found)
    monkeypatch.setattr("psutil.net_if_stats", lambda: {name: SimpleNamespace(isup=name != "eth1") for name in found})
    assert network.local_addresses() == ["10.0.0.7", "192.168.9.1"]
    del found["wlan0"], found["docker0"]
    for given, message in [(None, "no local network"), ("0.0.0.0", "cannot lead"), ("laptop", "not an address")]:
        with pytest.raises(RulekitError, match=message):
            network.address_for_guests(given)


def test_a_friend_plays_from_a_phone_and_resumes(screen, browser, expect, folder):
    with app.listen(0, for_guests=True) as listener:
        host = screen("tic-tac-toe", invitations=Invitations(app.origin_of(listener)))
        with (
            app.receiving_guests(host.workbench, listener),
            browser.new_context(viewport={"width": 390, "height": 720}) as phone,
        ):
            friend = Screen(phone.new_page(), host.workbench)
            assert host.page.locator("#invitation-1 img").evaluate("code => code.decode().then(() => code.width)") > 100
            friend.page.goto(host.page.input_value("#invitation-1 input"))
            expect(host.page.locator("#invitation-1")).to_contain_text("Connected")
            host.click("cell:A1")
            friend.wait_for_turn(1)
            friend.click("cell:C3")
            friend.press("Ask to undo")
            host.press("Allow")
            friend.wait_for_turn(1)
            friend.click("cell:A2")

            phone.set_offline(True)
            expect(friend.page.locator("#offline")).to_be_visible()
            host.wait_for_turn(2)
            host.click("cell:B1")
            phone.set_offline(False)
            friend.wait_for_turn(3)
            friend.page.reload()
            friend.wait_for_turn(3)
            friend.click("cell:B2")
            host.wait_for_turn(4)
            host.click("cell:C1")
            expect(friend.page.locator("#status")).to_contain_text("wins")
    assert "tic-tac-toe-1.toml" in host.text("#status")
    assert Record.read(folder / "tic-tac-toe-1.toml").winners == (0,)


def test_the_hosts_screen_shows_no_hand_to_friends_who_come_to_scan(party):
    host, first, _ = party("kuhn-poker")
    assert host.page["table"]["covered"]
    host.do("sit", seat=0)
    assert not host.page["table"]["covered"]
    assert first.table["svg"] and host.page["table"]["covered"]


def test_guests_wait_while_moves_are_set_aside_until_the_host_plays_on(party):
    host, first, second = party("connect-four")
    first.play("drop 1")
    second.play("drop 7")
    host.do("open", game="connect-four", rules=[], params={"width": "6"})
    second.play("drop 2")
    assert second.table["number"] == 1 and host.page["table"]["paused"]
    host.do("resume")
    assert second.play("drop 2") == {} and second.table["number"] == 2
