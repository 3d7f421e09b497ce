"""The little that wording must know of human languages. A language with no articles or plurals is left as it is."""

import re
import unicodedata

from rulekit.i18n import ENGLISH, _, language, pgettext

_LONGEST_NOUN_PHRASE = 64
_IRREGULAR = {"die": "dice", "man": "men", "hero": "heroes", "torpedo": "torpedoes", "sheep": "sheep", "fish": "fish"}
_ADJECTIVES = re.compile(r"\w\w+[^e]ed|empty|open|free|vacant|fresh|live|dead|dark|light|held|own|safe|unseen|hidden")
_NO_NOUNS = re.compile(
    r"[a-z]|some|last|again|at|to|from|(to|is|has|can|in|on) .*"
    r"|left|lost|won|taken|laid|spent|done|thrown|drawn|shown|seen|known|chosen|sunk|kept|dealt|built|bought|worn"
)
_RELATIVE = re.compile(r"\b(?:that|which|where|when|whose|who|since)\b")
_VERB = re.compile(r"\b(?:is|are|has|have|may|can|cannot|must|does|do|goes|go|counts?|gives?|takes?|you)\b", re.I)
_PREPOSITION = re.compile(r" (?:of|in|on|at|for|from|to|with|that|which|since|not|left|this|\w\w+[^e]ed)\b")


def sentence(words: str) -> str:
    return _("{words}.").format(words=capitalised(words))


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:] if language() == ENGLISH else words


def as_clause(text: str) -> str:
    """An author's sentence, ready to stand inside another."""
    is_acronym = text[1:2].isupper()
    return (text if is_acronym else text[:1].lower() + text[1:]).rstrip(".。")


def indefinite(noun: str) -> str:
    if re.match(r"[aeio]|u(?!ni|s[eu])", noun):
        return _("an {thing}").format(thing=noun)
    return _("a {thing}").format(thing=noun)


def definite(noun: str) -> str:
    return pgettext("a thing already known", "the {thing}").format(thing=noun)


def plural(noun: str) -> str:
    if language() != ENGLISH or not noun.isascii() or is_plural(noun):
        return noun
    if noun in _IRREGULAR:
        return _IRREGULAR[noun]
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if re.search(r"(s|x|ch|sh)$", noun) else f"{noun}s"


def is_plural(phrase: str) -> bool:
    head = _PREPOSITION.split(phrase)[0].rpartition(" ")[2].lower()
    return bool(re.search(r"[^siu]s$", head)) or head in ("dice", "men")


def is_adjective(word: str) -> bool:
    return bool(_ADJECTIVES.fullmatch(word))


def is_noun(word: str) -> bool:
    """As far as can be told from its shape."""
    return not (is_adjective(word) or _NO_NOUNS.fullmatch(word))


def noun_phrase(text: str) -> str | None:
    """A sentence that only names a thing, such as "The cells of your ships.", as it would stand inside another."""
    words = as_clause(text)
    if not words or len(words) > _LONGEST_NOUN_PHRASE or re.search(r"[.,:;。]", words):
        return None
    if not _is_latin(words):  # in Japanese a verb ends in hiragana, and a noun seldom does
        return None if "HIRAGANA" in unicodedata.name(words[-1], "") else words
    head = _RELATIVE.split(words)[0]
    if _VERB.search(head) or re.search(r"\b(?:is|are)\b.+\b(?:is|are)\b", words):
        return None
    if re.match(r"(?:an?|each|every|if|once|how|what|whether|where|when|who)\b", words):
        return None
    if re.match(r"(?:the|your) \w+[^s\W] \w+[^s]s (?:the|an?|to|on|\d)", head):  # "the dealer draws to 16"
        return None
    return words if re.match(r"(?:the|your) ", words) or is_plural(words) or " " not in words else None


def only_names(text: str) -> bool:
    """Whether a sentence says what a thing is called for, and tells no rule: "Who plays after this seat."."""
    return bool(noun_phrase(text) or re.fullmatch(r"(?:Who|What|How|Where|Whether) [^.:]*\.", text))


def _is_latin(words: str) -> bool:
    return all(ord(letter) < 0x2E80 for letter in words)
