"""The page of a game's questions."""


def opened(screen, variant):
    page = screen(variant).page
    page.get_by_role("link", name="Ask the rules").click()
    return page


def test_two_clicks_give_both_answers(screen):
    page = opened(screen, "ridge")
    for cell in ("G8", "J5"):
        page.locator(f'[data-cell="{cell}"]').first.click()
        page.wait_for_selector("body:not(.busy)")
    assert page.locator("#answers h3").all_inner_texts() == ["GBACW: no", "CWB: yes"]
    assert "H7 blocks" in page.inner_text("#answers")


def test_cards_are_tapped_into_place(screen):
    page = opened(screen, "schotten-totten")
    for place, cards in enumerate([("red2", "red5", "red9"), ("blue8", "green8"), ("red8", "orange8", "yellow8")]):
        page.locator("#inputs button").nth(place).click()
        for card in cards:
            page.click(f'#picker [aria-label="{card}"]')
    page.wait_for_selector("body:not(.busy)")
    assert "With the purple 8 they could make a three of a kind" in page.inner_text("#answers")
