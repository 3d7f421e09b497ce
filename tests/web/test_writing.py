"""The page on which rules are written: its commands, and then the page itself."""

import functools
import os
import time

import pytest

from rulekit import lab

RULE = 'rule mine amends pig "Mine."\nreplace param goal = 10\n'


@pytest.fixture
def send(api):
    client = api("pig").client
    return lambda name, **details: client.post(f"/api/write/{name}", json=details).json()


@pytest.fixture
def on_one_core(monkeypatch):
    for command in ("compare", "simulate", "balance", "tournament"):
        monkeypatch.setattr(lab, command, functools.partial(getattr(lab, command), jobs=1))


def test_saving_never_overwrites_what_the_page_has_not_seen(send, folder):
    file = folder / "mine.rk"
    saved = send("file.save", path="my-rule.rk", text=RULE, version="", is_new=True)
    assert (saved["path"], file.read_text()) == ("mine.rk", RULE)
    assert "conflict" in send("file.save", path="other.rk", text=RULE + "# new\n", version="", is_new=True)

    theirs = f"{RULE}# theirs\n".replace("\n", "\r\n").encode("utf-16")
    file.write_bytes(theirs)
    conflict = send("file.save", path="mine.rk", text=RULE, version=saved["version"], is_new=False)["conflict"]
    assert conflict["text"] == f"{RULE}# theirs\n" and file.read_bytes() == theirs

    send("file.save", path="mine.rk", text=RULE, version=conflict["version"], is_new=False)
    assert file.read_bytes() == RULE.replace("\n", "\r\n").encode("utf-16")


def test_only_rule_files_in_the_folder_are_read_or_written(send, folder):
    outside = folder.parent / "outside.rk"
    outside.write_text(RULE)
    (folder / "notes.txt").write_text("private")
    paths = ["../outside.rk", str(outside), ".git/hook.rk", "run.py", "notes.txt", "nul\0.rk", ""]
    if os.name != "nt":  # where a link takes special rights
        (folder / "link.rk").symlink_to(outside)
        (folder / "up").symlink_to(folder.parent)
        paths += ["link.rk", "up/new.rk"]
    before = sorted(folder.parent.glob("*")), sorted(folder.glob("*"))
    for path in paths:
        assert "can be edited" in send("file.open", path=path)["error"]
        assert "can be edited" in send("file.save", path=path, text=RULE, version="", is_new=False)["error"]
    assert (sorted(folder.parent.glob("*")), sorted(folder.glob("*"))) == before

    sneaky = 'rule mine amends pig "A." language 2\ntable t from "../outside.csv"'
    (folder.parent / "outside.csv").write_text("name,n\nsecret,1")
    assert "outside the folder" in send("text.check", path="mine.rk", text=sneaky)["problems"][0]["message"]


def test_offsets_are_those_of_javascript(send):
    text = 'rule mine amends pig "🎲🎲"\ndef a: pott'
    (problem,) = send("text.check", path="mine.rk", text=text)["problems"]
    assert problem["fixes"][0]["edit"] == {"from": len(text) - 2, "to": len(text) + 2, "insert": "pot"}
    assert send("text.hover", path="mine.rk", text=text[:-1], offset=len(text))["code"].startswith("var pot")


def test_a_sheet_is_checked_by_the_game_that_reads_it(send, folder):
    (folder / "mine.rk").write_text('rule mine amends pig "A." language 2\ntable t from "t.csv"\ndef a: x.n')
    (folder / "t.csv").write_text("name,n\nx,1\ny,2\nz,3\n")
    assert [file["path"] for file in send("file.shelf")["files"]] == ["mine.rk", "t.csv"]
    text = send("grid.set_in_sheet", path="t.csv", text="name,n\nx,1\ny,2\nz,3\n", row=2, column=1, value="two")["text"]
    (problem,) = send("text.check", path="t.csv", text=text)["problems"]
    assert text[problem["from"] : problem["to"]] == "two"


@pytest.mark.parametrize(
    ("note", "before", "after"), [("a", "ascii", "utf-8-sig"), ("café", "cp1252", "utf-8-sig"), ("é", "utf-8", "utf-8")]
)
def test_a_sheet_that_outgrows_its_encoding_still_opens_in_excel(send, folder, note, before, after):
    (folder / "mine.rk").write_text('rule mine amends pig "A." language 2\ntable t from "t.csv"')
    (folder / "t.csv").write_bytes(f"name,note\r\nx,{note}\r\n".encode(before))
    opened = send("file.open", path="t.csv")
    send("file.save", path="t.csv", text=opened["text"] + "y,札\n", version=opened["version"], is_new=False)
    assert (folder / "t.csv").read_bytes() == f"name,note\r\nx,{note}\r\ny,札\r\n".encode(after)


def studied(send, command, agents, text=RULE, games=20):
    state = send("study.start", path="mine.rk", text=text, command=command, of_table=False, agents=agents, games=games)
    while state.get("running"):
        time.sleep(0.05)
        state = send("study.state")
    return state


@pytest.mark.parametrize(
    ("command", "agents"), [("simulate", ["random"]), ("balance", ["random"]), ("tournament", ["random", "hasty"])]
)
def test_the_lab_runs_on_unsaved_text(send, folder, on_one_core, command, agents):
    text = RULE.replace('"Mine."', '"Mine." language 2') + 'strategy hasty "Hold.":\n  hold if pot > 0\n  roll\n'
    state = studied(send, command, agents, text)
    assert state["verdict"] and not state["fault"] and state["subject"] == "pig+mine"
    assert not list(folder.iterdir())


def test_a_first_look_comes_before_the_whole_run_and_outlasts_its_stopping(send, monkeypatch):
    simulate = lab.simulate

    def stopped_if_long(game, agents, games, **more):
        if games is None:
            raise lab.Cancelled
        return simulate(game, agents, games, jobs=1, **more)

    monkeypatch.setattr(lab, "simulate", stopped_if_long)
    state = studied(send, "simulate", ["random"], games=None)
    assert state["verdict"] and (state["first_look"], state["fault"]) == ("A first look, from 100 games.", "Stopped.")


def test_a_verdict_is_out_of_date_once_another_of_its_files_changes(send, folder, on_one_core):
    (folder / "t.csv").write_text("name,n\nx,1\n")
    text = RULE.replace('"Mine."', '"Mine." language 2') + 'table t from "t.csv"\n'
    (folder / "mine.rk").write_text(RULE)
    assert studied(send, "simulate", ["random"], text)["verdict"]
    (folder / "mine.rk").write_text(text)
    assert not send("study.state")["files_changed"]
    (folder / "t.csv").write_text("name,n\nx,20\n")
    assert send("study.state")["files_changed"]


def test_a_small_game_is_solved_with_and_without_the_rule(send):
    text = 'rule mine amends tic-tac-toe "Two win."\nreplace param goal = 2'
    ours, theirs = studied(send, "solve", [], text)["verdict"]
    assert "draw" in theirs["sentences"][0] and "wins" in ours["sentences"][0]


def test_the_page_cannot_name_code_as_a_player(send):
    assert "no player called" in studied(send, "compare", ["os:system"])["error"]


def writing(screen, game):
    opened = screen(game)
    opened.page.locator("header").get_by_role("link", name="Write a rule").click()
    opened.page.wait_for_selector("body[data-ready]:not(.busy)")
    return opened


def test_from_a_recipe_to_a_verdict_and_a_game(screen, expect, folder, on_one_core):
    opened = writing(screen, "pig")
    page = opened.page
    page.get_by_text("Limit an action").click()
    page.locator("[name=action]").select_option("roll")
    page.locator("[name=times]").fill("1")
    opened.press("Write this rule")
    expect(page.locator(".cm-content")).to_contain_text("require roll.within_limit")

    page.click("#study-options summary")
    page.select_option("#agent", "random")
    page.fill("#games", "20")
    page.click("[data-command=compare]")
    expect(page.locator(".finding").first).to_contain_text("pig+limit-roll")

    page.locator('[data-clause="goal"]').get_by_text("Change this rule").click()
    expect(page.locator(".cm-content")).to_contain_text("replace param goal = 100")
    page.keyboard.type("die_side")
    page.keyboard.press("Escape")
    expect(page.locator("#outcome")).to_contain_text("The text has changed")
    expect(page.locator(".cm-lintRange-error")).to_have_text("die_side")
    expect(page.locator("#agent")).to_have_value("random")
    opened.press("Fix it")

    page.reload()
    expect(page.locator(".cm-content")).to_contain_text("replace param goal = die_sides")
    page.get_by_role("button", name="Save it, and play it yourself").click()
    expect(page.locator("#variant")).to_have_text("pig+./limit-roll.rk")
    assert "goal = die_sides" in (folder / "limit-roll.rk").read_text("utf-8")


def test_an_outside_edit_is_followed_or_asked_about(screen, expect, folder):
    file = folder / "mine.rk"
    file.write_text(RULE)
    opened = writing(screen, "pig")
    page, text = opened.page, opened.page.locator(".cm-content")
    opened.choose("#files", "mine.rk")
    file.write_text(RULE + "# <b>first</b>\n")
    expect(text).to_contain_text("# <b>first</b>")

    text.click()
    page.keyboard.press("Control+End")
    page.keyboard.type("def a: me.")
    expect(page.locator(".cm-completionLabel")).to_have_text(["bank"])
    file.write_text(RULE + "# second\n")
    opened.press("Save")
    expect(page.locator("#sheet mark")).to_have_text("# second")
    assert file.read_text() == RULE + "# second\n"
    opened.press("Overwrite it with mine")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert file.read_text().endswith("def a: me.")


def test_a_map_is_painted_and_its_table_edited_on_a_phone(screen, expect, folder):
    opened = writing(screen, "tubstap")
    page = opened.page
    page.set_viewport_size({"width": 390, "height": 720})
    opened.press("Paint a map of your own")
    opened.press("sea")
    page.click("[data-cell=H2]")
    opened.settle()
    opened.press("Tables")
    page.get_by_label("u1 hp", exact=True).fill("3")
    page.keyboard.press("Enter")
    opened.settle()
    opened.press("Save")
    lines = [line.split() for line in (folder / "my-map.rk").read_text().split("\n")]
    assert lines[lines.index(["grid", "cell.ground:"]) + 2][-1] == "sea"
    assert next(line for line in lines if "u1" in line)[-4] == "3"
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
