"""Moves as people type them, in any language and with some words left out."""

import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress

from rulekit.errors import IllegalMove, MalformedMove
from rulekit.i18n import _, pgettext
from rulekit.language.merge.sheet_values import as_name
from rulekit.play import Game, Move, View
from rulekit.play.notation import split_words
from rulekit.play.words import sheet_titles, typeable

_MOST_SHOWN = 4
_LONGEST_NAME = 8  # words
_LONGEST_LINE = 400


def plain_word(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold()


def names_an_action(line: str, game: Game) -> bool:
    """Whether the line begins with one."""
    return any([action.name.casefold()] == _words(line, game)[:1] for action in game.program.actions)


def joined(line: str, game: Game) -> str:
    """`play Grandma's Grill`, as a card or the log has it, is `play grandmas_grill`. A proper move is left alone."""
    with suppress(MalformedMove):
        game.notation.choices(line)
        return line
    kinds = (argument.type for action in game.program.actions for argument in action.arguments)
    labels = {label.casefold() for kind in kinds for label in kind.labels or ()}
    # A row's name may be more than its title: `7 Seas` is `design_7_seas`.
    rows = {as_name(title): row.casefold() for row, title in sheet_titles(game.rules).items() if not title.isdigit()}
    words = line.split() if len(line) <= _LONGEST_LINE else []
    at = 0
    while at < len(words):
        for end in range(min(len(words), at + _LONGEST_NAME), at, -1):
            run = " ".join(words[at:end])
            spelled = as_name(run)
            name = spelled if spelled in labels else rows.get(spelled, "")
            if not set(run) & set("{}") and name in labels - {plain_word(run)}:
                words[at:end] = [name]
                break
        at += 1
    return " ".join(words) if words and words != line.split() else line


def completed(line: str, game: Game, moves: Iterable[Move]) -> str | None:
    """The one of these moves that has the line's words in their order, if there is one."""
    words = _words(line, game)
    spelled = {str(move): [plain_word(word) for word in (move.action, *move.arguments)] for move in moves}
    fitting = [move for move, whole in spelled.items() if words and _is_within(words, whole)]
    # Just the arguments of one move beat some of the arguments of others.
    closest = [move for move in fitting if words in (spelled[move], spelled[move][1:])] or fitting
    return None if closest[1:] and names_an_action(line, game) else _only(closest, game)


def meant(line: str, view: View) -> str | None:
    """The legal move that the line stands for, or else one that a rule refuses. None if it is like no move."""
    game = view.game
    moves = view.legal_moves()
    if names_an_action(line, game):
        return joined(line, game)
    if move := completed(line, game, moves):
        return move
    line = joined(line, game)
    # A set can be written in many ways, so only the rules can tell whether these are the arguments of a move.
    refusals = {guess: view.why_not(guess) for guess in dict.fromkeys(f"{move.action} {line}" for move in moves)}
    near = (guess for guess, refusal in refusals.items() if refusal and refusal.clause)
    return _only([guess for guess, refusal in refusals.items() if refusal is None], game) or next(near, None)


def _words(line: str, game: Game) -> list[str]:
    """In the game's own names. The first may be an action, or else an argument."""
    own = game.notation.in_own_names(line, [action.name for action in game.program.actions])
    return [plain_word(word) for word in split_words(game.notation.in_own_names(own))]


def _only(moves: Sequence[str], game: Game) -> str | None:
    if len(moves) < 2:
        return next(iter(moves), None)
    shown = pgettext("between moves", " or ").join(typeable(game.rules, move) for move in moves[:_MOST_SHOWN])
    doubt = _("That could be {moves}, or others.") if moves[_MOST_SHOWN:] else _("That could be {moves}.")
    raise IllegalMove(doubt.format(moves=shown))


def _is_within(words: list[str], whole: list[str]) -> bool:
    rest = iter(whole)
    return all(word in rest for word in words)
