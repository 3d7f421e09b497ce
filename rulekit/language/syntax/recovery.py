"""Making a tree of a clause that has a mistake in it, so that an editor keeps its names while the author types.

The rest of a faulty line is dropped, and the line is closed with whatever the grammar still needs:

    require fire.safe "…": any(me.      →      require fire.safe "…": any(me.MISSING)
"""

from typing import Any

from rulekit.language.syntax.grammar import END, literals
from rulekit.language.syntax.reader import Reader
from rulekit.language.syntax.scanner import DEDENT, INDENT, NEWLINE, Token

MISSING = "…"  # in place of a name or a text. No file can declare it
_MOST_INVENTED = 40  # tokens for one line
# The first that the parser takes is fed to it, so what ends a phrase comes before what begins one.
_CLOSERS = (")", "}", "|", "wins", "else", ":", "in", "by", "seen", "NAME", "=", "..", "SLUG", "TEXT", "INT")


def recovered(tokens: list[Token], start: str) -> Any:
    """The parse tree, or `None` if nothing can be made of the tokens."""
    reader = Reader(tokens, start)
    while not reader.read():
        if reader.index == 0 or not _skip_line(reader):
            return None
    return reader.tree


def _skip_line(reader: Reader) -> bool:
    parse = reader.parse
    tokens = reader.tokens
    place = tokens[reader.index - 1].end
    if tokens[reader.index].kind == END and parse.takes(DEDENT):  # the scanner gave up inside a block
        parse.feed(DEDENT, "", place, place)
        return True
    if parse.takes(INDENT):  # nothing follows a colon
        parse.feed(INDENT, "", place, place)
        if not _close_line(reader, place, opens_block=False) or not parse.takes(DEDENT):
            return False
        parse.feed(DEDENT, "", place, place)
        return True
    end = next(n for n in range(reader.index, len(tokens)) if tokens[n].kind in (NEWLINE, END))
    after = end + (tokens[end].kind == NEWLINE)
    has_block = tokens[after].kind == INDENT
    is_stuck = after == reader.index and tokens[after - 1].kind in (NEWLINE, DEDENT)
    if is_stuck or not _close_line(reader, place, opens_block=has_block):
        return False
    reader.index = _after_block(tokens, after) if has_block and not parse.takes(INDENT) else after
    return True


def _close_line(reader: Reader, place: int, *, opens_block: bool) -> bool:
    parse = reader.parse
    last = reader.tokens[reader.index - 1].value
    for _ in range(_MOST_INVENTED):
        wants_colon = opens_block and last != ":" and parse.takes(literals()[":"])
        if parse.takes(NEWLINE) and not wants_colon and (opens_block or last != ":"):
            parse.feed(NEWLINE, "", place, place)
            return True
        last = next((closer for closer in _CLOSERS if parse.takes(literals().get(closer, closer))), "")
        if not last:
            return False
        value = "1" if last == "INT" else MISSING if last.isupper() else last
        parse.feed(literals().get(last, last), value, place, place)
    return False


def _after_block(tokens: list[Token], indent: int) -> int:
    depth = 0
    for index in range(indent, len(tokens)):
        depth += (tokens[index].kind == INDENT) - (tokens[index].kind == DEDENT)
        if depth == 0:
            return index + 1
    return len(tokens) - 1
