"""The workbench in Chromium, used by clicking."""

MARKUP = "<img src=x onerror=alert(1)> <b>bold</b> & co"


def test_kaisen_against_an_agent(screen, expect):
    table = screen("kaisen", ["random"])
    for made, cell in enumerate(["B2", "D2", "C4"]):
        table.wait_for_turn(2 * made)
        table.click(f"cell:{cell}")
    table.wait_for_turn(6)
    assert table.moves[::2] == ["place warship B2", "place destroyer D2", "place submarine C4"]
    expect(table.page.locator("#log")).to_contain_text("place warship ?")

    table.click("cell:E5")
    expect(table.page.locator("#message")).to_contain_text("The target must be next to one of your ships.")
    expect(table.page.locator("#message")).to_contain_text("fire.in_range")

    table.click("cell:B2")
    assert table.lit == {f"cell:{name}" for name in ("B1", "B3", "B4", "B5", "A2", "C2", "E2")}
    table.click("cell:B5")
    table.wait_for_turn(8)
    assert table.moves[6] == "move warship south 3"

    table.press("Undo")
    table.wait_for_turn(6)
    table.click("cell:C3")
    assert table.moves[6] == "fire C3"
    table.wait_for_turn(8)
    table.page.select_option("#overlay", label="Chart: Seat 1’s warship")
    expect(table.page.locator("#status")).to_contain_text("Exact")
    expect(table.page.locator("#scene")).to_contain_text("%")


def test_battleship_pass_and_play(screen, expect):
    smaller = "carriers=1,battleships=0,cruisers=0,submarines=0,destroyers=1"
    table = screen(f"battleship+duplicate-units:{smaller}")
    for row in (1, 5):
        for seat in (0, 1):
            table.click(f"cell:A{row}@{seat}", f"cell:B{row}@{seat}")
            table.press(f"Pass to Seat {1 - seat}")
            expect(table.page.locator("#curtain")).to_be_visible()
            table.press(f"I am Seat {1 - seat}")
    assert table.moves[:2] == ["place carrier A1 east"] * 2
    assert len(table.lit) == 100
    assert all(spot.endswith("@1") for spot in table.lit)
    table.click("cell:A5@1")
    expect(table.page.locator("#log")).to_contain_text("hit A5 A ship is on this cell.")
    expect(table.page.locator("#log")).to_contain_text("place destroyer ? ?")


def test_battle_line_and_a_refused_claim(screen, expect):
    table = screen("battle-line")
    deal = ["red1", "red2", "blue5", "green1", "green2", "green3", "green4", *(f"purple{n}" for n in range(1, 8))]
    with table.workbench.working():
        state = table.workbench.match.game.start(1, deal)
        for card, drawn in [("red1", "fog"), ("purple1", "blue1"), ("red2", "blue2"), ("purple2", "blue3")]:
            state.play(f"play {card} 1")
            state.play("done")
            state.play("draw tactics" if drawn == "fog" else "draw clan", chance=[drawn])
        table.workbench.match.state = state
        table.workbench.changed()
    table.wait_for_turn(12)

    table.click("card:fog")
    assert table.lit == {f"stone:{n}" for n in range(1, 10)}
    table.click("card:blue5", "stone:1", "stone:1")
    expect(table.page.locator("#message")).to_contain_text("No unseen cards may be able to make the other side")
    expect(table.page.locator("#message .witness svg")).to_be_visible()
    table.press("done")
    table.click("deck:clan")
    assert table.moves[12:] == ["play blue5 1", "done", "draw clan"]


def test_tubstap_attack_and_its_trace(screen, expect):
    table = screen("tubstap:map=skirmish")
    table.click("cell:A2", "cell:C2")
    expect(table.page.locator("#choices .ready")).to_have_text("move A2 C2")
    table.click("cell:D2", "cell:A1", "cell:B1")
    table.press("end")
    assert table.moves == ["attack A2 C2 D2", "move A1 B1", "end"]
    table.page.locator("#log .link").nth(1).click()
    expect(table.page.locator("#sheet")).to_contain_text("attack.counter")
    expect(table.page.locator("#sheet")).to_contain_text("tubstap.rk:")
    expect(table.page.locator("#sheet")).to_contain_text("10 → 6")


def test_ridge_moves_orders_saving_and_loading(screen, expect):
    table = screen("ridge")
    table.click("cell:B3", "cell:C3", "cell:A5")
    table.press("unlimber artillery")
    table.click("cell:C3")
    expect(table.page.locator("#message")).to_contain_text("The unit must have the points for the step.")
    assert table.moves == ["move infantry1 northeast", "unlimber artillery"]
    table.press("Save")
    table.press("New game")
    table.wait_for_turn(0)
    table.page.select_option("#load", "./ridge-1.toml")
    table.wait_for_turn(2)


def test_a_saved_file_reloads_and_an_error_loses_nothing(screen, expect, folder):
    rule = folder / "picky.rk"
    text = 'rule picky amends connect-four "{}"\nrequire drop.picky "{}": n != {}\n'
    rule.write_text(text.format(MARKUP, MARKUP, 7))
    table = screen("connect-four")
    page = table.page
    table.click("cell:A1", "cell:B3", "cell:C6")
    page.get_by_label("picky").check()
    table.settle()
    table.click("cell:G1")
    expect(page.locator("#message")).to_contain_text(MARKUP)
    expect(page.locator("#rules")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0

    rule.write_text(text.format("Broken.", "Broken.", "nonsense"))
    expect(page.locator("#problems")).to_contain_text("picky.rk:2:")
    assert table.moves == ["drop 1", "drop 2", "drop 3"]

    rule.write_text(text.format("Not two.", "Not the second.", 2))
    expect(page.locator("#problems")).to_contain_text("Move 2 is no longer legal. Not the second.")
    table.wait_for_turn(1)

    rule.write_text(text.format("Not five.", "Not the fifth column.", 5))
    table.wait_for_turn(3)
    expect(page.locator("#problems")).to_be_hidden()


def test_a_hint_and_a_comparison(screen, expect):
    table = screen("pig:goal=20")
    page = table.page
    table.press("Hint")
    page.locator("#message button").click()
    table.settle()
    assert len(table.moves) == 1

    page.get_by_label("loaded-die").check()
    table.settle()
    page.select_option("#compare-agent", "random")
    page.fill("#compare-games", "60")
    table.press("Compare with the base")
    expect(page.locator("#comparison")).to_contain_text("pig+loaded-die:goal=20 against pig:goal=20")
    expect(page.locator("#comparison")).to_contain_text("Caution: ")
    assert "Out of date" not in table.text("#comparison")
    page.fill('#params [name="load"]', "9")
    page.keyboard.press("Enter")
    expect(page.locator("#comparison")).to_contain_text("Out of date")
    table.press("Read the report")
    page.set_viewport_size({"width": 390, "height": 720})
    report = page.frame_locator("#sheet iframe")
    expect(report.locator("body")).to_contain_text("loaded-die")
    assert report.locator("th small").first.evaluate("note => getComputedStyle(note).display") == "block"


def test_picking_several_copies(screen, expect, folder):
    (folder / "purse.rk").write_text(
        'game purse "Pay." language 2\nseats 1\ntable metal:\n  | name | count |\n  | copper | 4 |\n  | gold | 1 |\n'
        "piece card: metal\nzone seat.hand: card = card\nstep main:\n  repeat:\n"
        '    ask pay(some in subsets(me.hand, 1..4)) "Pay.": me.hand -= some\n'
    )
    table = screen("./purse.rk")
    coppers = table.page.locator('[data-spot="card:copper"]')
    for n in (3, 1, 0, 1):
        coppers.nth(n).click(position={"x": 8, "y": 8}, force=True)
        table.settle()
    table.click("card:gold")
    assert coppers.evaluate_all("all => all.map(one => one.matches('.picked'))") == [True, False, False, True]
    table.press("✓ pay: copper, copper, gold")
    assert table.moves == ["pay {copper,copper,gold}"]


def test_picking_several_copies_from_a_stack(screen, folder):
    (folder / "bank.rk").write_text(
        'game bank "Take." language 2\nseats 1\ntable metal:\n  | name | count |\n  | copper | 14 |\n  | gold | 5 |\n'
        "piece card: metal\nzone bank: card = card\nstep main:\n  repeat:\n"
        '    ask take(some in subsets(bank, 1..3)) "Take.": bank -= some\n'
    )
    table = screen("./bank.rk")
    table.click("card:copper", "card:copper", "card:gold", "card:gold")
    table.press("✓ take: copper, copper")
    assert table.moves == ["take {copper,copper}"]
