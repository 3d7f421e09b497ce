import json
import re
import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulekit.cli import main
from rulekit.language.syntax.grammar import keywords
from rulekit.language.syntax.roles import stretches
from rulekit.present.highlighting import RulekitLexer, as_html

ROOT = Path(__file__).parents[2]


def having(role, text):
    return [text[start:end] for start, end, found in stretches(text) if found == role]


def test_a_word_is_a_keyword_only_where_the_parser_takes_it_for_one():
    text = 'action play(to in first(map)) during turn "if":  # in\n  step go: reveal to to me'
    assert having("keyword", text) == ["action", "in", "during", "step", "reveal", "to"]
    assert having("declared", text) == ["play", "go"]
    assert (having("text", text), having("comment", text)) == (['"if"'], ["# in"])


def test_a_text_that_does_not_parse_is_still_coloured():
    assert having("keyword", "def a: ) x.if if 「or") == ["def", "if"]


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.sampled_from([*'\n\t (){}:."#\\-|「」“🎲\u3000\ufeff', "rule", "def ", "a", "1.5", "if", "１"])).map(
        "".join
    )
)
def test_the_lexer_loses_nothing(text):
    assert "".join(value for _, _, value in RulekitLexer().get_tokens_unprocessed(text)) == text


def test_pygments_can_find_the_lexer():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    (named,) = project["entry-points"]["pygments.lexers"].values()
    assert EntryPoint("rulekit", named, "pygments.lexers").load() is RulekitLexer


def test_text_stays_text_in_html():
    html = as_html('  def a "<b>\x1b": 1')
    assert '<span class="k">def</span>' in html and "&lt;b&gt;\\x1b" in html


def test_show_is_coloured_only_on_a_terminal(capsys, monkeypatch):
    def shown():
        with pytest.raises(SystemExit):
            main(["show", "pig"])
        return capsys.readouterr().out

    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    plain = shown()
    monkeypatch.setenv("FORCE_COLOR", "1")
    coloured = shown()
    assert coloured != plain == re.sub(r"\x1b\[[\d;]*m", "", coloured)


def test_the_textmate_grammar_knows_every_keyword():
    """It takes any word that starts a clause for one."""
    grammar = json.loads((ROOT / "editors/vscode/syntaxes/rulekit.tmLanguage.json").read_text("utf-8"))
    patterns = re.findall(r'"(?:match|begin)": "((?:[^"\\]|\\.)*)"', json.dumps(grammar))
    words = {word for pattern in patterns for word in re.findall(r"[a-z]+", re.sub(r"\\\\.", " ", pattern))}
    assert keywords() - keywords("item") <= words


def test_the_manual_has_the_lines_for_neovim():
    assert (ROOT / "editors/neovim/rulekit.lua").read_text("utf-8") in (ROOT / "docs/editors.md").read_text("utf-8")
