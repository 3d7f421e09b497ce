"""Lark's parser for grammar/rulekit.lark, fed one token at a time."""

import io
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from typing import Any

import lark
from lark.parsers.lalr_analysis import Shift

from rulekit.errors import LoadError
from rulekit.files import bundled, cache_folder, write_atomically

END = "$END"
_STARTS = ["header", "item", "expression", "statements"]


class Parse:
    """One parse in progress."""

    def __init__(self, start: str) -> None:
        self._parser = _lark().parse_interactive("", start)
        self._state = self._parser.parser_state

    def takes(self, terminal: str) -> bool:
        """Whether this can come next. An LALR table alone says yes too often, so the reductions are played through.

        This reads Lark's private table, which is why its version is capped. The public `accepts` copies the parser once
        for each terminal, and this is asked at every token.
        """
        table = self._state.parse_conf.states
        stack = list(self._state.state_stack)
        while terminal in table[stack[-1]]:
            action, rule = table[stack[-1]][terminal]
            if action is Shift:
                return True
            del stack[len(stack) - len(rule.expansion) :]
            stack.append(table[stack[-1]][rule.origin.name][1])
            if stack[-1] == self._state.parse_conf.end_state:
                return terminal == END
        return False

    def keywords(self) -> list[str]:
        """Those that can come next."""
        return [text for text, terminal in literals().items() if text.isalpha() and self.takes(terminal)]

    def feed(self, terminal: str, value: str, start: int, end: int) -> Any:
        """Take a token that `takes` allows. `END` gives the tree."""
        return self._parser.feed_token(lark.Token(terminal, value, start, 1, 1, 1, 1, end))


@cache
def literals() -> dict[str, str]:
    """Lark's name for each keyword and sign."""
    return {terminal.pattern.value: terminal.name for terminal in _lark().terminals}


@cache
def keywords(start: str | None = None) -> frozenset[str]:
    """All of them, or those with which a `header`, an `item` or `statements` can begin."""
    return frozenset(Parse(start).keywords() if start else filter(str.isalpha, literals()))


@cache
def _lark() -> lark.Lark:
    """Making the tables takes a second, so they are cached, behind a checksum that tells a damaged file."""
    grammar = (bundled("grammar") / "rulekit.lark").read_text(encoding="utf-8")
    key = sha256(f"{grammar}{_STARTS}{lark.__version__}{sys.version}".encode()).digest()
    path = cache_folder() / f"grammar-{key.hex()[:16]}"
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[:32] == sha256(key + stored[32:]).digest():
            return lark.Lark.load(io.BytesIO(stored[32:]))
    parser = lark.Lark(grammar, parser="lalr", lexer="basic", start=_STARTS, propagate_positions=True)
    parser.save(saved := io.BytesIO())
    with suppress(LoadError):
        write_atomically(path, sha256(key + saved.getvalue()).digest() + saved.getvalue())
    return parser
