"""A Pygments lexer for rule files, and coloured rules for the terminal and for pages."""

from collections.abc import Iterator
from typing import Any, ClassVar

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter, TerminalFormatter
from pygments.lexer import Lexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String, Whitespace

from rulekit.language.syntax.roles import Role, stretches
from rulekit.source import printable

_TOKENS: dict[Role, Any] = {
    "comment": Comment.Single,
    "text": String.Double,
    "number": Number.Integer,
    "keyword": Keyword,
    "constant": Name.Builtin,
    "declared": Name.Function,
    "call": Name,
    "name": Name,
    "sign": Operator,
}


class RulekitLexer(Lexer):
    """No word is reserved, so this asks the parser which are keywords. Where a text does not parse, it guesses."""

    name = "rulekit"
    aliases: ClassVar[list[str]] = ["rulekit", "rk"]
    filenames: ClassVar[list[str]] = ["*.rk"]
    mimetypes: ClassVar[list[str]] = ["text/x-rulekit"]

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, Any, str]]:
        done = 0
        for start, end, role in stretches(text):
            if done < start:
                yield done, Whitespace, text[done:start]
            yield start, _TOKENS[role], text[start:end]
            done = end
        if done < len(text):
            yield done, Whitespace, text[done:]


def with_ansi_colours(text: str) -> str:
    return highlight(text, RulekitLexer(stripnl=False), TerminalFormatter())


def as_html(line: str) -> Markup:
    """With Pygments' short classes: `k` for a keyword, `s2` for a text and so on."""
    return Markup(highlight(printable(line), RulekitLexer(), HtmlFormatter(nowrap=True)).rstrip("\n"))
