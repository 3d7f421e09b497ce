"""With `--lang ja`, each page of the table is in Japanese, and takes the game's Japanese names."""

import re

import pytest

from rulekit import i18n
from rulekit.web import app
from rulekit.web.invitations import Invitations
from tests.web.conftest import Screen
from tests.web.test_curtain import FLEETS


@pytest.fixture(autouse=True)
def japanese():
    with i18n.speaking("ja"):
        yield


def english(page, *parts):
    """Words that can be seen, but for the names of files and clauses."""
    shown = " ".join(page.locator(part).inner_text() for part in parts)
    return set(re.findall(r"[A-Za-z]{3,}", re.sub(r"[\w/-]+\.[\w.:]+", "", shown))) - {"rulekit"}


def test_the_workbench_and_a_guests_page(screen, browser):
    with app.listen(0, for_guests=True) as listener:
        invitations = Invitations(app.origin_of(listener))
        table = screen("kaisen", invitations=invitations)
        page = table.page
        table.press("プレイヤー0です")
        page.fill("#move", "配置 戦艦 B2")
        page.press("#move", "Enter")
        table.settle()
        table.play(*FLEETS[1:], "fire B4", "fire B2")
        table.click("cell:E5")
        assert table.moves[0] == FLEETS[0] and "潜水艦" in table.text("#log")
        assert not english(page, "nav", "main", "#log", "#rules", "#params", "#invitations")
        with app.receiving_guests(table.workbench, listener), browser.new_context() as phone:
            guest = Screen(phone.new_page(), table.workbench)
            guest.page.goto(invitations.link(0))
            guest.wait_for_turn(8)
            guest.click("cell:B2")
            assert not english(guest.page, "body")


def test_a_game_on_paper(screen):
    table = screen("kaisen", engine="native")
    table.page.get_by_role("link", name="紙で対戦").click()
    table.press("プレイヤー0")
    table.click("cell:B2")
    table.press("配置 戦艦 ?")
    assert table.page.locator("#log li").count() == 2 and not english(table.page, "body")
