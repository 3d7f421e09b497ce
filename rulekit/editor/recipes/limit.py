"""Each seat may take an action only so many times."""

from collections.abc import Mapping

from rulekit.editor.recipes.recipe import LARGEST_ANSWER, Question, Recipe, Written
from rulekit.i18n import _
from rulekit.language.syntax.phrases import quoted


class Limit(Recipe):
    name = "limit"

    @property
    def title(self) -> str:
        return _("Limit an action")

    def questions(self) -> list[Question]:
        game = self.game
        actions = [action for name, action in game.actions.items() if action.during and not game.is_last_resort(name)]
        actions.sort(key=lambda action: -game.uses[action.path])
        options = (game.option(it, usual=max(1, round(game.uses_by_a_seat(it.path) / 3))) for it in actions)
        times = _("Times for each seat, in a round") if game.has_rounds else _("Times for each seat, in a game")
        return [
            Question("action", _("Which action"), tuple(options)),
            Question("times", times, numbers=range(LARGEST_ANSWER + 1)),
        ]

    def write(self, answers: Mapping[str, str]) -> Written:
        game = self.game
        action = answers["action"]
        word = game.called(action)
        limit, count = game.fresh(f"{action}_limit"), game.fresh(f"{action}_count")
        if game.has_rounds:
            about = _("How often a seat may choose “{action}” in a round.")
        else:
            about = _("How often a seat may choose “{action}” in a game.")
        refusal = _("You have chosen “{action}” as often as you may.").format(action=word)
        is_secret = next(it.secret for it in game.program.actions if it.name == action)
        lines = [
            f"param {limit} {quoted(about.format(action=word))}: 0..{LARGEST_ANSWER} = {int(answers['times'])}",
            f"var seat.{count}: 0..{LARGEST_ANSWER} = 0{' seen by it' if is_secret else ''}",
            f"require {action}.{game.fresh('within_limit')} {quoted(refusal)}: me.{count} < {limit}",
            f"step {action}.{game.fresh('counting')} first: me.{count} += 1",
        ]
        if steps := game.may_run_dry((path.text for path in game.actions[action].during), without=action):
            lines += ["", *self._giving_up(steps)]
        sentence = _("Each seat may choose “{action}” only so many times.").format(action=word)
        return Written(f"limit-{action}", sentence, "\n".join(lines))

    def _giving_up(self, steps: list[str]) -> list[str]:
        """To pass would not do: if no seat could move, the game would never end."""
        stranded, give_up, ending = map(self.game.fresh, ("stranded", "give_up", "out_of_moves"))
        doing = _("Give up.")
        refusal = _("You may give up only when you have no other move.")
        result = _("A seat with no move left loses.")
        return [
            "# " + _("The limit can leave a seat with no move, so the rule must say what happens then."),
            f"var {stranded}: set of seat = {{}}",
            f"action {give_up} during {', '.join(steps)} {quoted(doing)}:",
            f"  require forced {quoted(refusal)}: stuck",
            f"  {stranded} += me",
            f"ending {ending} first {quoted(result)}: {stranded} loses",
        ]
