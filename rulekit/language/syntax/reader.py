"""Handing a clause's tokens to the parser. No word is reserved, so only the parser can say what each one is."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rulekit.language.syntax.grammar import END, Parse, literals
from rulekit.language.syntax.scanner import Token, is_word, slug

_AFTER_A_NAME = {("SIGN", sign) for sign in ("=", "+=", "-=", ".")}
_SINCE_LANGUAGE_2 = ("ensure", "or")  # an older file's statement may start with a var of such a name, and its inputs


class Word(NamedTuple):
    """A token as the grammar reads it in its place. A slug's several tokens are one word."""

    token: Token
    terminal: str
    after: int  # the index of the next token

    @property
    def is_keyword(self) -> bool:
        return self.token.kind == "NAME" and self.terminal != "NAME"

    @property
    def value(self) -> str:
        return self.token.value.lower() if self.is_keyword else self.token.value


class Reader:
    def __init__(self, tokens: list[Token], start: str) -> None:
        end = tokens[-1].end if tokens else 0
        self.tokens = [*tokens, Token(END, "", end, end)]
        self.parse = Parse(start)
        self.index = 0
        self.tree: Any = None  # once the end has been read

    @property
    def is_done(self) -> bool:
        return self.index == len(self.tokens)

    def words(self) -> Iterator[Word]:
        """Each word up to the first that cannot stand where it does. The parser takes it when the next is asked for."""
        while not self.is_done and (word := self._next()):
            yield word
            self.tree = self.parse.feed(word.terminal, word.value, word.token.start, word.token.end)
            self.index = word.after

    def read(self) -> bool:
        """Go as far as can be, and say whether that was to the end."""
        for _ in self.words():
            pass
        return self.is_done

    def _next(self) -> Word | None:
        token = self.tokens[self.index]
        after = self.index + 1
        if is_word(token) and self.parse.takes("SLUG"):
            token, after = slug(self.tokens, self.index)
        if token.kind == "SIGN":
            readings = [literals().get(token.value)]
        elif token.kind != "NAME":
            readings = [token.kind]
        elif token.value in literals() and not _looks_like_a_name(token, self.tokens[after]):
            readings = [literals()[token.value], "NAME"]
        else:
            readings = ["NAME", literals().get(token.value.lower())]
        return next(
            (Word(token, reading, after) for reading in readings if reading and self.parse.takes(reading)), None
        )


def _looks_like_a_name(word: Token, following: Token) -> bool:
    return following[:2] in _AFTER_A_NAME or (word.value in _SINCE_LANGUAGE_2 and following[:2] == ("SIGN", "("))
