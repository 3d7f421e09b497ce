"""`rulekit print`, and the sizes in the PDF that Chromium makes of it."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from rulekit.cli import main

MARKUP = "<b>Draw</b> two & keep one of them."
DECK = """game deck "A deck with no looks." language 2
seats 1
table design from "cards.csv"
piece card: design
zone deck: card = card
step main: ask
action draw during main "Draw.": put top(deck) in deck
ending done "It ends.": me wins when over
"""


@pytest.fixture
def run(capsys, folder):
    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(["print", *arguments])
        out, err = capsys.readouterr()
        return err if stopped.value.code else json.loads(out) if "--json" in arguments else out

    return run


@pytest.mark.parametrize(
    ("variant", "cards", "board", "tokens", "sheets"),
    [
        ("hearts", 52, False, 0, 0),
        ("goofspiel", 39, False, 0, 0),
        ("kaisen", 0, True, 6, 2),
        ("battleship", 0, False, 0, 2),
        ("connect-four", 0, True, 42, 0),
        ("five-dice", 0, True, 0, 0),
    ],
)
def test_a_game_has_its_components(run, variant, cards, board, tokens, sheets):
    found = run(variant, "--json")
    assert (len(found["cards"]), found["board"], found["tokens"], found["record_sheets"]) == (
        cards,
        board,
        tokens,
        sheets,
    )


def test_only_some_cards_are_printed(run):
    assert Counter(run("deck-builder+riches:forge.cost=5", "--changes", "--json")["cards"]) == {
        "Forge": 6,
        "ingot": 10,
        "realm": 8,
    }
    assert len(run("hearts", "--cards", "Queen, two of clubs", "--json")["cards"]) == 5
    assert "Did you mean `queen`" in run("hearts", "--cards", "quen")
    assert "nothing to print" in run("hearts:limit=50", "--changes") and "nothing to print" in run("pig")
    assert ".html" in run("hearts", "--out", "cards.pdf")


def test_a_card_has_its_row_and_its_text_stays_text(run):
    Path("deck.rk").write_text(DECK, "utf-8")
    Path("cards.csv").write_text(f"Name,Count,Cost,Text\nScout,2,3,{MARKUP}\n", "utf-8")
    page = run("./deck.rk")
    assert page.count("cost <b>3</b>") == page.count("&lt;b&gt;Draw&lt;/b&gt; two &amp; keep") == 2


def middles(is_dark):
    """Of each run of dark pixels, in mm."""
    edges = np.flatnonzero(np.diff(is_dark.astype(int)))
    return ((edges[::2] + edges[1::2]) / 20 + 0.1).tolist()


@pytest.mark.parametrize(("paper", "width", "height"), [("a4", 210, 297), ("letter", 215.9, 279.4)])
def test_the_pdf_has_cards_of_63_by_88_with_backs_behind_them(run, browser, paper, width, height):
    pypdfium2 = pytest.importorskip("pypdfium2")
    page = browser.new_page()
    page.set_content(run("kuhn-poker", "--cards", "king", "--paper", paper))
    document = pypdfium2.PdfDocument(page.pdf(prefer_css_page_size=True))
    page.close()
    front, back = (np.asarray(sheet.render(scale=254 / 72).to_pil().convert("L")) < 160 for sheet in document)
    assert front.shape == back.shape == pytest.approx((10 * height, 10 * width), abs=3)
    left, top = (width - 3 * 63) / 2, (height - 3 * 88) / 2
    for side in (front, back):
        assert middles(side[round(10 * top) - 30]) == pytest.approx([left + 63 * n for n in range(4)], abs=0.35)
        assert middles(side[:, round(10 * left) - 30]) == pytest.approx([top + 88 * n for n in range(4)], abs=0.35)
    across = round(10 * top) + 90
    (card,) = middles(np.maximum.accumulate(front[across]) & np.maximum.accumulate(front[across, ::-1])[::-1])
    assert card == pytest.approx(left + 31.5, abs=0.5)
    assert np.mean(middles(back[across])) == pytest.approx(width - card, abs=0.5)
