"""The wording of syntax errors: what was found, what could stand there, and the likeliest slip."""

import re

from rulekit.language.syntax.grammar import END, Parse, literals
from rulekit.language.syntax.scanner import DEDENT, INDENT, NEWLINE, Token
from rulekit.source import Diagnostic, Source, Span, suggest

HEADERS = """A file starts with a line such as one of these:
  rule my-rule amends kaisen "What the rule changes."
  game my-game "What the game is about.\""""

EXAMPLES = {
    "game": 'game my-game "What the game is about."',
    "rule": 'rule my-rule amends kaisen "What the rule changes."',
    "library": 'library my-library "What it offers."',
    "map": 'map my-map "What it shows."',
    "use": "use playing-cards, sight",
    "remove": "remove fire.not_own",
    "replace": "replace def allowance: old + 1",
    "seats": "seats 2",
    "board": "board square(8, 8)",
    "player": "player greedy",
    "payoff": "payoff me.winnings",
    "param": 'param goal "Points that win.": 1..999 = 100',
    "type": "type gait: {flying, walking}",
    "table": "table class:\n  | name | speed |\n  | ship | 3     |",
    "grid": "grid cell.level:\n  0 1\n  1 2",
    "piece": "piece ship: numbered class per seat",
    "var": "var seat.points: 0..99 = 0",
    "zone": "zone seat.hand: card",
    "def": "def double(n: int): n * 2",
    "step": "step fire.spend: me.stock -= 1",
    "action": 'action drop(c in cell) during turn "Drop a disc.": me.discs += c',
    "require": 'require loaded "You need a torpedo.": me.stock > 0',
    "ensure": 'ensure safe "You may not leave your king in check.": not checked',
    "on": 'on played(forge) "Draw three cards.": do draw(3)',
    "together": "for me in seat together: ask",
    "ask": 'ask trash(c in me.hand) "Trash a card.": put c in scrap',
    "report": 'report hit(c: cell) "A ship is on this cell."',
    "ending": 'ending reached "Ten points win.": me wins when me.points >= 10',
    "secret": 'secret hands "You see only your own hand.": seat.hand seen by it',
    "score": 'score greedy "Take points.": me.points',
    "metric": 'metric length "Turns played.": turns',
    "strategy": 'strategy thrifty "Buy gold when you can.":\n  buy(gold)\n  pass',
    "look": "look discs(p in seat, c in p.discs): at = c, owner = p",
    "scenario": 'scenario opening "The first move passes the turn.":\n  play "drop A1"\n  expect me == 1',
    "why": 'why fire.in_range: no "{target} is too far away."',
    "say": 'say formation: phalanx "three of a kind"',
    "question": 'question reach(a: cell, b: cell) "Is {b} next to {a}?":\n  answer: b in near(a)',
    "teach": 'teach fire.in_range: "Diagonals count as next to."',
    "let": "let face = random(1..6)",
    "if": "if s.hp == 0: report sunk(s)",
    "for": "for s in me.fleet if s.hp > 1: s.hp -= 1",
    "repeat": "repeat while shots < 3: ask",
    "put": "put top(deck) in me.hand",
    "do": "do damage(s, 1)",
    "reveal": "reveal p.hand to me",
    "finish": "finish turn.orders",
    "play": 'play "fire B2", "fire C3"',
    "chance": 'chance "6", "red5"',
    "expect": "expect me == 1",
}

_OPERATORS = {"or", "and", "not", "in", "if", "==", "!=", "<", "<=", ">", ">=", "..", "&", "+", "-", "*", "/", "%"}
_VALUE_STARTS = {"(", "{", "-", "not", "can"}
_STATEMENTS = {
    "let",
    "put",
    "do",
    "report",
    "reveal",
    "ask",
    "finish",
    "if",
    "for",
    "repeat",
    "step",
    "require",
    "ensure",
}
_LAYOUT = (NEWLINE, INDENT, DEDENT, END)

# Habits from other languages, by how the line goes on from the token that does not fit, or how it starts.
_HABITS_AT = {
    r"&&|(?<=&)&": "Write `and`.",
    r"\|\|": "Write `or`.",
    r"!(?!=)": "Write `not`.",
    r"[\[\]]": "There are no lists. A set is written {a, b}, and inputs go in round brackets.",
    r"['`]": 'A text goes in double quotes: "…"',
    r";": "Put each statement on a line of its own.",
    r"is\b": "Compare with `==` or `!=`, as in `x == none`.",
    r"then\b": "Write a colon in place of `then`.",
    r"\?": "A choice is written `a if condition else b`.",
}
_HABITS_AROUND = {
    r"//": "`/` divides and rounds down, and a comment starts with `#`.",
    r"\*\*": "There are no powers: multiply.",
    r"\*=|/=": "Write it out, as in `x = x * 2`.",
    r"\+\+": "Write `x += 1`.",
    r"=[<>]|<>": "The comparisons are == != < <= > >=.",
    r",\s*[)}]": "Delete the last comma.",
    r"\(\s*\)": "Leave out the brackets when there is nothing in them.",
    r"\w-[^\W\d]": "Only a file's name may have hyphens. In other names, write `_`.",
}
_HABITS_OF_LINE = {
    r"while\b": "A loop is written `repeat while condition:`.",
    r"else\s+if\b": "Write `elif`.",
    r"(return|break|continue)\b": "`finish` and its path leave a step. The last line of a def is its result.",
    r"\|\s*:?--": "A table needs no line under its headings.",
    r"(<<<<<<<|=======|>>>>>>>)": "This looks like a conflict left by version control.",
}


def example(keyword: str) -> str:
    text = EXAMPLES[keyword]
    return "For example:\n  " + text.replace("\n", "\n  ") if "\n" in text else f"For example: {text}"


def unexpected(source: Source, tokens: list[Token], index: int, parse: Parse) -> Diagnostic:
    """The error for a token that cannot stand where it does."""
    token = tokens[index]
    allowed = [text for text, terminal in literals().items() if parse.takes(terminal)]
    span = Span(source, token.start, token.end)
    if "library" in allowed:
        return Diagnostic("This file has no header.", span, suggest(token.value, allowed) or HEADERS)
    if parse.takes(INDENT):
        colon = Span(source, tokens[index - 2].start, tokens[index - 2].end)
        return Diagnostic(
            "Nothing follows this colon.", colon, "Write the body after it, or indented on the next lines."
        )
    if token.kind == "ODD":
        return Diagnostic(f"`{token.value[:40]}` is neither a number nor a name.", span, "A name starts with a letter.")
    line = _line_round(tokens, index)
    hint = _habit(source, line, token, allowed) or _slip(source, line, token, allowed, parse)
    if "+=" in allowed and len(word := line[-2:-1]) == 1 and (len(line) == 2 or line[-3].value == ":"):
        place = Span(source, word[0].start, word[0].end)
        return Diagnostic(f"`{word[0].value[:40]}` does not begin a statement here.", place, hint)
    return Diagnostic(f"Expected {_expected(allowed, parse)}, but found {_found(token)}.", span, hint)


def _line_round(tokens: list[Token], index: int) -> list[Token]:
    """The tokens of the line, with any lines that continue it, up to and including the one at `index`."""
    start = index
    while start and tokens[start - 1].kind not in _LAYOUT:
        start -= 1
    return tokens[start : index + 1]


def _found(token: Token) -> str:
    if token.kind in _LAYOUT:
        return "the end of the line" if token.kind == NEWLINE else "the end of the block"
    return "a text" if token.kind == "TEXT" else f"`{token.value[:40]}`"


def _expected(allowed: list[str], parse: Parse) -> str:
    if "replace" in allowed or "zone" in allowed:
        return "a clause, such as `param`, `def`, `step` or `require`"
    if "ask" in allowed:
        return "a statement"
    words = []
    hidden = set()
    if "{" in allowed:
        words = ["a type" if "set" in allowed else "a value"]
        hidden = _VALUE_STARTS | {"set"}
    else:
        kinds = {"NAME": "a name", "SLUG": "a name", "INT": "a number", "TEXT": "a text in quotes"}
        words = [word for terminal, word in kinds.items() if parse.takes(terminal)]
    if "*" in allowed:
        hidden = _OPERATORS | {".", "("}
    elif "." in allowed:
        hidden = hidden | {"."}
    words += [f"`{text}`" for text in sorted(allowed, key=str.isalpha) if text not in hidden]
    if parse.takes(NEWLINE):
        words.append("the end of the line")
    if not words:
        return "`..`" if ".." in allowed else "nothing more"
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _habit(source: Source, line: list[Token], token: Token, allowed: list[str]) -> str | None:
    if token.kind == "TEXT":
        return None
    for pattern, hint in _HABITS_OF_LINE.items():
        if re.compile(pattern).match(source.text, line[0].start):
            return hint
    if token.kind in _LAYOUT:
        return None
    for pattern, hint in _HABITS_AT.items():
        if re.compile(pattern).match(source.text, token.start):
            return hint
    for pattern, hint in _HABITS_AROUND.items():
        nearby = re.compile(pattern).finditer(source.text, max(0, token.start - 4), token.end + 2)
        if any(found.start() <= token.start < found.end() for found in nearby):
            return hint
    if token.value == "=" and "==" in allowed and line[0].value not in ("def", "step", "param", "var"):
        return "To compare, write `==`."
    dots = any(earlier[:2] == ("SIGN", "..") for earlier in line[:-1])
    if "*" in allowed and (token.value == ".." or (dots and token.value in ("+", "-", "&"))):
        return "Beside `+`, `-` or `&`, a range needs brackets: 1..(n - 1), or (1..6) - held."
    return None


def _slip(source: Source, line: list[Token], token: Token, allowed: list[str], parse: Parse) -> str | None:
    first = line[0]
    keywords = [text for text in allowed if text.isalpha()]
    for before, after in zip(line[-3:], line[-3:][1:], strict=False):
        if "\n" in source.text[before.end : after.start] and (after is token or after.value in EXAMPLES):
            return "This line is indented more than the one above, so it continues it. Is a colon missing there?"
    if first.value == "if" and len(line) == 2 and set(allowed) == {"(", "if"}:
        return "In a strategy the move comes first, as in `buy(duchy) if late`."
    if set(allowed) in ({"(", "if"}, {"if"}) and parse.takes(NEWLINE):
        return "A line of a strategy is written `buy(gold)`, or `buy(duchy) if late`."
    if token.value == "if" and [part.value for part in line[-2:-1]] == ["together"]:
        return "The condition comes first: for me in seat if any(me.hand) together: ask"
    if [part.value for part in line[-2:-1]] == ["from"] and parse.takes("TEXT"):
        return 'For example: table design from "cards.csv"'
    if first.value == "action" and token.value == ":" and allowed == ["in"]:
        return "An argument ranges over a set: `c in me.hand`, or for several at once `some in subsets(me.hand, 1..3)`."
    if token is first and "replace" in allowed:
        if token.value in ("game", "rule", "library", "map"):
            return "A file has one header. Put each game or house rule in a file of its own."
        if token.value in _STATEMENTS | {"else", "elif", "play", "expect", "chance", "|"}:
            return "This belongs inside a clause: indent it under one."
    if "+=" in allowed and len(line) > 2 and line[-3].value == ":":
        line, first = line[-2:], line[-2]
        if first.value in ("if", "for", "repeat", "step", "require", "ensure"):
            return f"Put the `{first.value}` on a line of its own, indented."
    if token.kind == "NAME" and [part.value for part in line[-3:-1]] == [":", "ask"]:
        return "Put an `ask` that names its action on a line of its own, indented."
    if len(line) == 2 and "+=" in allowed and first.kind == "NAME":
        if token.kind in _LAYOUT or token.value == ":":
            return suggest(first.value, ["ask", "repeat", "else"]) or f"To run a step, write `do {first.value}`."
        if first.value in EXAMPLES:
            return f"`{first.value}` cannot stand inside this block."
        if near := suggest(first.value, sorted(_STATEMENTS)):
            return near
    if len(line) > 1 and line[-2].value in ("if", "for", "let") and "*" in allowed:
        return "A def is some `let` lines and then one value. A choice is written `a if condition else b`."
    if token.kind == "NAME" and not parse.takes("NAME") and (near := suggest(token.value, keywords)):
        return near
    words = [part.value for part in line[:-1] if part.kind == "NAME"]
    words = words[1:2] + words[:1] if words[:1] == ["replace"] else words[:1]
    if keyword := next((word for word in words if word in EXAMPLES), None):
        return example(keyword)
    return (
        "A statement changes something, as in `x = 1`, `do damage(s, 1)` or `report miss`." if "+=" in allowed else None
    )
