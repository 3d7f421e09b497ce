"""Each of rulekit's own sentences has a translation, which fills the same blanks, and no translation is left over."""

import re
from pathlib import Path

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from rulekit import i18n
from rulekit.errors import LoadError

PACKAGE = Path(i18n.__file__).parent
READERS = [("**/vendor/**", "ignore"), ("**.py", "python"), ("**.html", "jinja2"), ("**.js", "javascript")]
OPTIONS = {"**.html": {"silent": "false"}, "**.js": {"parse_template_string": True}}


def key(context, sentence):
    return context, sentence if isinstance(sentence, str) else sentence[0]


def blanks(sentence):
    return set(re.findall(r"\{(\w+)[^{}]*\}", sentence))


@pytest.fixture(scope="module")
def marked():
    found = extract_from_dir(PACKAGE, READERS, OPTIONS)
    return {key(context, sentence): f"{file}:{line}" for file, line, sentence, _, context in found}


@pytest.fixture(scope="module", params=sorted(folder.name for folder in i18n.LOCALE.iterdir()))
def messages(request):
    found = []
    for path in (i18n.LOCALE / request.param).glob("*.po"):
        with path.open("rb") as file:
            found += [message for message in read_po(file, abort_invalid=True) if message.id]
    return found


def test_every_sentence_has_a_translation(marked, messages):
    translated = {
        key(m.context, m.id) for m in messages if not m.fuzzy and (m.string[0] if m.pluralizable else m.string)
    }
    assert not {sentence: place for sentence, place in marked.items() if sentence not in translated}


def test_no_translation_is_left_over(marked, messages):
    assert not {key(message.context, message.id) for message in messages} - marked.keys()


def test_a_sentence_has_one_translation(messages):
    first = {}
    assert not [m.id for m in messages if first.setdefault(key(m.context, m.id), m.string) != m.string]


def test_a_translation_fills_the_same_blanks(messages):
    pairs = [(m.id[-1], m.string[0]) if m.pluralizable else (m.id, m.string) for m in messages]
    assert not [english for english, other in pairs if blanks(english) != blanks(other)]


def test_a_language_is_spoken_only_while_it_is_chosen():
    with i18n.speaking("ja_JP.UTF-8"):
        assert i18n.listed(["甲", "乙", "丙"], either=True) == "甲、乙または丙"
    assert i18n.listed(["a", "b", "c"]) == "a, b and c"


def test_a_language_with_no_catalogue_keeps_english():
    with i18n.speaking("sv"):
        assert i18n.listed(["a", "b"]) == "a and b"


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({"LANG": "ja_JP.UTF-8"}, "ja"),
        ({"LANG": "ja_JP.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "ja_JP.UTF-8", "RULEKIT_LANG": "en"}, "en"),
        ({"LANG": "C.UTF-8"}, "en"),
        ({"LANGUAGE": "ja:en", "LANG": "en_GB.UTF-8"}, "ja"),
    ],
)
def test_a_command_follows_the_locale(monkeypatch, environment, expected):
    for name in ("RULEKIT_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert i18n.usual_language() == expected


def test_a_bad_code_is_refused():
    with pytest.raises(LoadError, match="`japanese` is not the code of a language"):
        i18n.code_of("japanese")
