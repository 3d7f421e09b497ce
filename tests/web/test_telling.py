"""The page tells what happened, truly, on a laptop or a phone."""

from tests.web.test_curtain import FLEETS

PHONE = {"width": 390, "height": 720}


def test_a_file_with_a_mistake_in_its_header_is_listed(screen, expect, folder):
    (folder / "typo.rk").write_text('rule typo amends pigg "Mine."\n')
    (folder / "bare.rk").write_text('rlue bare amends pig "Mine."\n')
    page = screen("pig").page
    for words in ("typo.rk:1:", "Did you mean `pig`?", "bare.rk:1:"):
        expect(page.locator("#mistakes")).to_contain_text(words)
    (folder / "typo.rk").write_text('rule typo amends Pig "Mended."\n')
    expect(page.locator("#rules")).to_contain_text("Mended.")
    expect(page.locator("#mistakes")).not_to_contain_text("typo.rk")


def test_a_sunk_ship_is_shown_at_its_own_seat_and_the_shot_on_a_phone(screen):
    table = screen("kaisen")
    table.page.set_viewport_size(PHONE)
    table.play(*FLEETS, "fire B4")
    assert "sunk submarine" in table.text("#news")
    news = table.page.locator("#news").bounding_box()
    assert news["y"] + news["height"] < PHONE["height"]
    theirs = table.page.locator('[data-spot="ship:submarine"]').locator("xpath=ancestor::*[contains(., 'Seat')][1]")
    assert "Seat 1" in theirs.text_content() and "sunk" in theirs.text_content()


def test_a_phone_gives_its_width_to_the_board_in_play(screen):
    table = screen("battleship")
    table.page.set_viewport_size(PHONE)
    table.page.wait_for_selector("#scene.tall")
    assert table.page.locator('[data-spot="cell:A1@0"]').bounding_box()["width"] > 32
    assert table.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_the_cups_are_lifted_and_the_loser_is_named(screen):
    table = screen("liars-dice")
    table.play("bid 10 six", "challenge")
    assert table.page.locator("#log svg").count() == 2
    assert "Seat 0 loses the bout." in table.text("#log")


def test_a_unit_is_put_down_shows_where_it_can_go_and_attacks_in_two_clicks(screen):
    table = screen("tubstap:map=skirmish")
    table.click("cell:A2", "cell:A2")
    assert table.moves == [] and table.page.locator("#scene .picked").count() == 0
    table.click("cell:A2")
    wash = "cell => getComputedStyle(cell.querySelector('.halo')).fill"
    assert table.page.eval_on_selector('[data-spot="cell:B1"]', wash).startswith("rgba(255, 255, 255")
    table.click("cell:D2", "cell:D1")
    assert table.moves == ["attack A2 D1 D2"]
    assert "Red: attack A2 (panzer) D1 D2 (panzer)" in table.text("#log") and "damage D1 (panzer)" in table.text("#log")
    table.click("cell:A1")
    table.press("Stay here")
    assert table.moves[1:] == ["move A1 A1"]


def test_a_far_hex_is_refused_as_a_move(screen):
    table = screen("ridge")
    table.click("cell:B3", "cell:F5")
    assert table.text("#message").startswith("move: That cell is out of reach.")


def test_a_tactics_card_says_what_it_does(screen):
    table = screen("battle-line")
    with table.workbench.working():
        state = table.workbench.match.state
        state.play(state.legal_moves()[0])
        state.play("done")
        state.play("draw tactics", chance=["fog"])
    table.play(state.legal_moves()[0], "done", "draw clan")
    table.click("card:fog")
    assert "Only totals count" in table.text("#message") and "Only totals count" in table.text("#texts")


def test_no_games_are_not_many(screen, api):
    table = screen("pig:goal=20")
    table.page.fill("#compare-games", "0")
    table.press("Compare with the base")
    assert table.workbench.comparison is None
    assert "at least 2" in api("pig:goal=20").do("compare", agent="random", games=0)["error"]
