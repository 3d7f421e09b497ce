from pathlib import Path

import rulekit

HOSTILE = "</script><img src=x onerror=alert(1)> $\\frac$ 魚雷"


def test_the_report_in_a_browser(browser):
    Path("odd.rk").write_text('rule odd amends kaisen "<b>Bold</b> torpedoes."\nreplace def allowance: 2\n')
    result = rulekit.compare({"kaisen": "kaisen", HOSTILE: "kaisen+./odd.rk"}, games=40, out="out")
    assert Path("out/report.html").stat().st_size < 600_000
    with browser.new_page() as page:
        trouble = []
        for event in ("pageerror", "dialog", "console"):
            page.on(event, lambda problem: trouble.append(problem))
        page.on("request", lambda request: request.url.endswith("report.html") or trouble.append(request))
        page.goto(Path("out/report.html").resolve().as_uri())

        assert page.locator("#verdict h3").all_inner_texts() == ["kaisen (the baseline)", HOSTILE]
        assert result.verdict[1].sentences[0].replace("`", "") in page.inner_text("#verdict")
        assert "<b>Bold</b>" in page.inner_text("#rules") and not page.locator("img").count()
        assert page.locator(".diff .added").inner_text().endswith(": 2")
        assert page.get_by_role("heading", name="Where fire is played").count() == 1

        stepper = page.locator(".stepper").first
        stepper.get_by_role("slider").fill("0")
        start = stepper.locator(".position").inner_html()
        stepper.get_by_role("button", name="Forward").click()
        first = result.replay(result[0].typical_game).history[1]
        assert stepper.locator("output").inner_text() == f"1. Seat 0: {first.move}"
        assert stepper.locator(".position").inner_html() != start

        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert not trouble


def test_results_show_themselves_in_a_notebook(dash):
    html = rulekit.compare([dash, "./dash.rk+stride"], "random", 100)._repr_html_()
    assert "shorter" in html and "<svg" in html and "<script" not in html and "<html" not in html
    assert "Moves in a game" in rulekit.simulate(dash, "random", 100)._repr_html_()
