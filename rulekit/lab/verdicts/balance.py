"""Which options are too strong, and which are dead."""

from collections.abc import Iterator

from rulekit.i18n import N_, _, paragraph
from rulekit.lab.results import Balance, Figure, Paragraph, Price, Weighed
from rulekit.lab.statistics import wording
from rulekit.lab.statistics.measures import Measure
from rulekit.lab.statistics.rating_options import NEVER
from rulekit.lab.statistics.wording import amount, counted, listed
from rulekit.lab.verdicts.phrases import MOST_FINDINGS
from rulekit.lab.verdicts.simulation import describe

PICKED = Measure("picked", N_("Picked"), "share", N_("How often, when it is legal."))
_TOO = {"strong": N_("too strong"), "weak": N_("too weak")}


def worth_of(results: Balance) -> Measure:
    return Measure(
        "worth", N_("Worth"), "mean" if results.unit == "payoff" else "score", N_("What a seat loses without it.")
    )


def of_balance(results: Balance) -> tuple[Paragraph, ...]:
    (summary,) = results.variants
    game = Paragraph(_("{variant}, with no ban").format(variant=summary.name), describe(results, summary))
    if not results.options:
        return Paragraph(_("There is nothing to weigh"), (_("No player ever had a choice of these moves."),)), game
    if summary.weak_players:
        reason = _("{players} did not beat `random`, so its choices say nothing of what is good.").format(
            players=listed(summary.weak_players)
        )
        return Paragraph(_("No finding is drawn"), (reason,)), game
    strong = [option for option in results.options if option.rating == "strong"]
    weak = [option for option in results.options if option.rating == "weak"]
    weak.sort(key=lambda option: -(option.forced.value if option.forced else -option.worth.value))
    paragraphs = (
        [_named(_("Too strong"), [_strong(results, it) for it in strong], strong)] if strong else [_level(results)]
    )
    if weak:
        paragraphs.append(_named(_("Too weak"), [_weak(results, option) for option in weak], weak))
    shunned = [it for it in results.options if it.rating == "fair" and it.forced and _is_never_picked(it)]
    if shunned:
        names = listed(f"`{option.option}`" for option in shunned)
        text = _("Players all but ignore {names}, but a seat that had to take one was not found to lose by it.").format(
            names=names
        )
        paragraphs.append(Paragraph(_("Seldom picked"), (text,)))
    if results.never_legal:
        names = listed(f"`{name}`" for name in results.never_legal)
        paragraphs.append(
            Paragraph(_("Never on offer"), (_("No player ever had the choice of {names}.").format(names=names),))
        )
    return *paragraphs, game


def _is_never_picked(option: Weighed) -> bool:
    return option.picked.value < NEVER * option.by_lot


def _named(title: str, sentences: list[str], options: list[Weighed]) -> Paragraph:
    names = listed((option.option for option in options), most=6)
    return Paragraph(f"{title}: {names}", tuple(sentences[:MOST_FINDINGS]), tuple(sentences[MOST_FINDINGS:]))


def _loss(results: Balance, figure: Figure) -> str:
    worth = worth_of(results)
    number = wording.number(worth, figure.value, figure)
    interval = wording.interval(worth, figure)
    return (
        _("{number} percentage points ({interval})").format(number=number, interval=interval)
        if results.unit == "score"
        else _("{number} of payoff ({interval})").format(number=number, interval=interval)
    )


def _picks(option: Weighed) -> str:
    lot = wording.number(PICKED, option.by_lot, option.picked)
    return _("It is taken {share} of the time that it can be, where chance would give {lot}%.").format(
        share=amount(PICKED, option.picked), lot=lot
    )


def _strong(results: Balance, option: Weighed) -> str:
    seat = _("even a seat that has adapted") if option.adapted else _("a seat")
    usual = wording.number(worth_of(results), option.peers, option.worth)
    lost = _loss(results, option.worth)
    loss = _("`{option}`: without it {seat} loses {loss}, against {usual} for a typical rival option.").format(
        option=option.option, seat=seat, loss=lost, usual=usual
    )
    return paragraph((loss, _picks(option), *_price(results, option)))


def _weak(results: Balance, option: Weighed) -> str:
    if not option.forced:
        return _("`{option}`: a seat does better without it. Its worth is {worth}.").format(
            option=option.option, worth=_loss(results, option.worth)
        )
    state = _("is dead") if _is_never_picked(option) else _("is poor")
    loss = _("a seat that takes it in place of its rivals loses {loss}").format(loss=_loss(results, option.forced))
    return paragraph(
        (
            _("`{option}` {state}: {loss}.").format(option=option.option, state=state, loss=loss),
            _picks(option),
            *_price(results, option),
        )
    )


def _price(results: Balance, option: Weighed) -> Iterator[str]:
    for price in results.prices:
        if price.option == option.option:
            yield _advice(price, option.rating)


def _advice(price: Price, fault: str) -> str:
    if price.level is None:
        furthest = max((price.now, *map(int, price.tried)), key=lambda cost: abs(cost - price.now))
        return _("It is still {fault} at `{cell}={cost}`, so change what it does.").format(
            fault=_(_TOO[fault]), cell=price.cell, cost=furthest
        )
    if price.tried[str(price.level)] != "fair":
        return _("No cost seems to level it, as at `{cell}={cost}` it is {fault}.").format(
            cell=price.cell, cost=price.level, fault=_(_TOO[price.tried[str(price.level)]])
        )
    return _("Try `{cell}={cost}`, in place of {now}.").format(cell=price.cell, cost=price.level, now=price.now)


def _level(results: Balance) -> Paragraph:
    top = results.options[0]
    options = counted(len(results.options), "option")
    text = _("Of {options}, a seat misses `{option}` the most: it loses {loss}.").format(
        options=options, option=top.option, loss=_loss(results, top.worth)
    )
    if top.worth.low > max(0.0, 2 * top.peers):
        advice = _("Keep an eye on it: more games or schools may tell whether it stands out from its rivals.")
        text = paragraph([text, advice])
    return Paragraph(_("No option is found too strong"), (text,))
