"""Secrets in pass-and-play: the curtain, and clicks that were meant for the screen before."""

import json

FLEETS = ["place warship B2", "place warship C2", "place destroyer D2", "place destroyer A2"]
FLEETS += ["place submarine C4", "place submarine B4"]


def is_covered(table):
    return table.page.locator("#curtain").is_visible() and table.page.locator("#scene svg, #log li").count() == 0


def test_the_curtain_outlasts_a_reload_an_undo_a_load_and_a_new_game(screen, expect):
    table = screen("kuhn-poker")
    page = table.page
    page.fill("#move", str(table.workbench.match.state.legal_moves()[0]))
    page.press("#move", "Enter")
    table.press("Pass to Seat 1")
    page.reload()
    expect(page.locator("#curtain")).to_contain_text("I am Seat 1")
    assert is_covered(table)
    table.press("Save")

    with table.workbench.working():  # as another tab would
        table.workbench.undo()
    expect(page.locator("#curtain")).to_contain_text("I am Seat 0")
    table.press("I am Seat 0")
    assert not is_covered(table)

    table.choose("#load", "./kuhn-poker-1.toml")
    assert is_covered(table) and "I am Seat 1" in table.text("#curtain")
    table.press("New game")
    assert is_covered(table) and "I am Seat 0" in table.text("#curtain")


def test_nothing_is_sent_or_played_behind_the_curtain(api):
    benches = [api("kaisen"), api("kaisen")]
    for bench, cell in zip(benches, ("A1", "E5"), strict=True):
        bench.play(f"place warship {cell}", f"place warship {cell}")
        bench.do("cover")
        bench.do("open", game="kaisen", rules=[], params={"turn_limit": "9"})
        bench.do("play", move="place destroyer C3", turn=bench.page["table"]["turn"])
        assert bench.page["table"]["number"] == 2 and "error" in bench.do("hint")
    assert benches[0].page == benches[1].page


def test_why_a_move_is_no_longer_legal_is_told_only_to_its_seat(api):
    bench = api("kaisen")
    bench.play("place warship A1", "place warship E5")
    bench.do("sit", seat=0)
    bench.do("open", game="kaisen", rules=[], params={"width": "4"})
    assert "E5" not in json.dumps(bench.page["problems"])
    bench.do("sit", seat=1)
    assert "E5" in json.dumps(bench.page["problems"])


def test_a_second_click_on_the_curtain_does_not_fire(screen):
    table = screen("kaisen")
    page = table.page
    page.fill("#move", "place warship B2")
    table.play(*FLEETS, "fire A1")
    table.press("Pass to Seat 1")
    assert page.input_value("#move") == ""
    box = page.get_by_role("button", name="I am Seat 1").bounding_box()
    page.evaluate("performance.now = (now => () => now)(performance.now() + 1e6)")  # however slow this machine is
    for _ in range(2):
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        table.settle()
    assert page.locator("#scene .lit:hover").count() == 1
    assert len(table.moves) == 7


def test_a_double_click_does_not_play_the_other_persons_move(screen):
    table = screen("connect-four")
    table.page.locator('[data-spot="cell:A1"]').dblclick(force=True)
    table.settle()
    assert table.moves == ["drop 1"]
    table.page.wait_for_timeout(550)
    table.click("cell:A1")
    assert table.moves == ["drop 1", "drop 1"]
