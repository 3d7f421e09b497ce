"""How to speak of a measure, a change in it, and the players."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rulekit.i18n import ENGLISH, N_, _, language
from rulekit.lab.results import Difference, Effect
from rulekit.lab.statistics import wording
from rulekit.lab.statistics.measures import HEADLINES, Measure
from rulekit.lab.statistics.wording import counted, listed
from rulekit.play.wording.grammar import as_clause

MOST_FINDINGS = 3  # with which a paragraph opens
_TRIFLING = 0.1  # standard deviations. A smaller change opens a paragraph only if there is nothing else to say
_VAGUE = 0.3  # a margin on a share that leaves room for nearly anything

Change = Difference | Effect


class _Phrases(NamedTuple):
    """How to speak of a measure."""

    topic: str
    rose: str
    fell: str
    level: str  # what it is now


class _CountPhrases(NamedTuple):
    """How to speak of a kind of clause that is counted."""

    topic: str
    new: str  # new actions are told of together, so they have no such sentence
    rose: str
    fell: str


_PHRASES = {
    "first_seat_score": _Phrases(
        N_("the first seat's score"),
        N_("The first seat does better"),
        N_("The first seat does worse"),
        N_("it scores {figure}"),
    ),
    "score": _Phrases(
        N_("the score of seat {seat}"),
        N_("Seat {seat} does better"),
        N_("Seat {seat} does worse"),
        N_("it scores {figure}"),
    ),
    "payoff": _Phrases(
        N_("the payoff of seat {seat}"),
        N_("Seat {seat} gets more"),
        N_("Seat {seat} gets less"),
        N_("its payoff is {figure}"),
    ),
    "draw_rate": _Phrases(N_("draws"), N_("Draws are more common"), N_("Draws are rarer"), N_("{figure} of games")),
    "defeat_rate": _Phrases(
        N_("defeats"), N_("Defeats are more common"), N_("Defeats are rarer"), N_("every seat loses {figure} of games")
    ),
    "moves": _Phrases(
        N_("length"), N_("Games are {ratio} longer"), N_("Games are {ratio} shorter"), N_("{figure} moves")
    ),
    "choices": _Phrases(
        N_("choices"),
        N_("Players have more choice"),
        N_("Players have less choice"),
        N_("{figure} legal moves at a decision"),
    ),
    "lead_changes": _Phrases(
        N_("lead changes"),
        N_("The lead changes more often"),
        N_("The lead changes less often"),
        N_("{figure} times a game"),
    ),
    "comeback_rate": _Phrases(
        N_("comebacks"), N_("Comebacks are more common"), N_("Comebacks are rarer"), N_("{figure} of wins")
    ),
    "skill": _Phrases(
        N_("the reward for skill"),
        N_("Skill counts for more"),
        N_("Skill counts for less"),
        N_("the stronger player scores {figure}"),
    ),
    "luck": _Phrases(
        N_("luck"), N_("Luck counts for more"), N_("Luck counts for less"), N_("it settles {figure} of the result")
    ),
    "metric": _Phrases("`{name}`", N_("`{name}` is higher"), N_("`{name}` is lower"), "{figure}"),
}
_SHARED = {
    "score": _Phrases(
        N_("the score"), N_("The game is won more often"), N_("The game is won less often"), N_("the score is {figure}")
    ),
    "payoff": _Phrases(N_("the payoff"), N_("The payoff is higher"), N_("The payoff is lower"), "{figure}"),
}
COUNTS = {
    "ending": _CountPhrases(
        N_("the ending `{name}`"),
        N_("The new ending `{name}` ends {figure} of games."),
        N_("More games end by {names}"),
        N_("Fewer games end by {names}"),
    ),
    "action": _CountPhrases(
        N_("the action `{name}`"), "", N_("Players use {names} more"), N_("Players use {names} less")
    ),
    "report": _CountPhrases(
        N_("the report `{name}`"),
        N_("The new report `{name}` is made {figure} times a game."),
        N_("There are more reports of {names}"),
        N_("There are fewer reports of {names}"),
    ),
}
_AMONG = {
    "random": N_("among random players"),
    "novice": N_("among novices"),
    "regular": N_("among regulars"),
    "expert": N_("among experts"),
}


def phrases(measure: Measure, figure: str = "", ratio: str = "", *, is_shared: bool = False) -> _Phrases:
    """The measure's phrases, with their blanks filled in. `is_shared` is for seats that all fare alike."""
    key = measure.clause or measure.name.partition("@")[0]
    templates = _SHARED.get(measure.family, _PHRASES[key]) if is_shared else _PHRASES[key]
    seat = measure.name.partition("@")[2]
    texts = (_(template).format(figure=figure, name=measure.subject, seat=seat, ratio=ratio) for template in templates)
    said = _Phrases(*(" ".join(text.split()) for text in texts))  # an empty ratio leaves two spaces
    if key != "metric" or not measure.sentence:
        return said
    # A metric's name means little to whoever did not write it.
    name = f"`{measure.subject}`"
    explained = f"{name} ({as_clause(measure.sentence)})"
    return said._replace(rose=said.rose.replace(name, explained), fell=said.fell.replace(name, explained))


def topic(measure: Measure) -> str:
    return (
        _(COUNTS[measure.clause].topic).format(name=measure.subject)
        if measure.clause in COUNTS
        else phrases(measure).topic
    )


def among(agents: Sequence[str]) -> str:
    """Such as `among novices` or `under greedy`."""
    name = agents[0].partition(":")[0]
    if len(set(agents)) == 1 and name in _AMONG:
        return _(_AMONG[name])
    return _("under {players}").format(players=wording.players(agents))


def capitalised(text: str) -> str:
    """In another language, the first letter may be that of a player's name."""
    return text[:1].upper() + text[1:] if language() == ENGLISH else text


def uncapitalised(text: str) -> str:
    return text[:1].lower() + text[1:] if language() == ENGLISH else text


def said_of(players: str, sentence: str) -> str:
    """`players` is as `among` gives it."""
    return _("{among}, {sentence}").format(among=capitalised(players), sentence=uncapitalised(sentence))


class Finding(NamedTuple):
    text: str
    size: float
    is_minor: bool = False  # such as the count of an action, which mostly echoes other findings


def leading(findings: Iterable[Finding]) -> tuple[list[str], list[str]]:
    """The few that matter most, and the rest."""
    ranked = sorted(findings, key=lambda finding: (finding.is_minor, -finding.size))
    weighty = [finding for finding in ranked if not finding.is_minor and finding.size >= _TRIFLING]
    count = min(MOST_FINDINGS, len(weighty) or 1)
    texts = [finding.text for finding in ranked]
    return texts[:count], texts[count:]


def hints(found: Iterable[tuple[Measure, Change]]) -> Iterator[str]:
    for measure, change in found:
        if _is_hint(measure, change):
            size = wording.change_with_margin(measure, change)
            yield _(
                "There is a hint of a change in {topic} ({size}), but among so many measures it may be chance."
            ).format(topic=topic(measure), size=size)


def _is_main(measure: Measure) -> bool:
    return measure in HEADLINES or measure.name == "payoff@0"


def _is_hint(measure: Measure, change: Change) -> bool:
    return _is_main(measure) and not change.significant and not change.low <= 0 <= change.high


def sameness(found: Iterable[tuple[Measure, Change]]) -> tuple[list[str], list[str]]:
    """Bounds on what is not significant: a sentence for the main measures, and one to fold away for the rest."""
    same = [(measure, change) for measure, change in found if not (change.significant or _is_hint(measure, change))]
    vague = [(measure, change) for measure, change in same if measure in HEADLINES and _is_vague(measure, change)]
    same = [pair for pair in same if pair not in vague]
    main = [_bounded(measure, change) for measure, change in same if _is_main(measure)]
    lesser = [_bounded(m, change) for m, change in same if not _is_main(m) and not m.clause]
    if clauses := len(same) - len(main) - len(lesser):
        lesser.append(counted(clauses, "other measure"))
    first, second = (
        [_("No difference found in {topics}.").format(topics=listed(names, "or", 40))] if names else []
        for names in (main, lesser)
    )
    if vague:
        topics = listed((topic(measure) for measure, _change in vague), "or")
        first.append(
            _("The games are too few, or the schools too unlike, to tell anything of {topics}.").format(topics=topics)
        )
    return first, second


def _is_vague(measure: Measure, change: Change) -> bool:
    return measure.kind != "mean" and (change.high - change.low) / 2 > _VAGUE


def _bounded(measure: Measure, change: Change) -> str:
    return f"{topic(measure)} ({wording.within(measure, change)})"
