"""Static files, and the language of the pages."""

import mimetypes

from rulekit import i18n


def test_a_script_is_a_script_whatever_the_machine_calls_it(api, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    client = api("pig").client
    for name, kind in [("main.js", "text/javascript"), ("catalogue.js", "text/javascript"), ("paper.css", "text/css")]:
        assert client.get(f"/static/{name}").headers["content-type"] == f"{kind}; charset=utf-8"


def test_templates_and_scripts_speak_the_language(screen):
    with i18n.speaking("ja"):
        page = screen("pig").page
        assert page.locator("#restart").text_content() == "新しいゲーム"
        said = page.evaluate("""async () => {
            const { _, ngettext, pgettext } = await import("/static/words.js");
            return [_("Saved as {path}.", { path: "{x}" }), pgettext("between the items of a list", ", "),
                    ngettext("{count} yak", "{count} yaks", 2)];
        }""")
    assert said == ["{x} に保存しました。", "、", "2 yaks"]
