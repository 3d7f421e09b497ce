"""What has happened, in words."""

from collections.abc import Mapping
from itertools import groupby

from attrs import frozen

from rulekit.i18n import _
from rulekit.play import LogEntry, Report, Step
from rulekit.play.notation import HIDDEN
from rulekit.present.table.looks import Looks, short_name
from rulekit.present.table.remarks import Remark, occupants, remarks_on
from rulekit.program.abi import ACTION_MASK


@frozen
class Told:
    """The set-up or a move. Each piece of news is a report, with its sentence."""

    seat: int | None
    who: str
    move: str
    sentence: str
    news: tuple[tuple[str, str], ...]
    headlines: tuple[str, ...]  # the news, where there is no room to say what a report means
    remarks: tuple[Remark, ...]


def tell(entry: Step | LogEntry, looks: Looks, step: Step | None = None) -> Told:
    """Tells just what the entry holds: all of a state's, and a seat's share of a log's.

    Given the `step` that the entry is of, it adds what the looks say of that, as the entry's reader saw it.
    """
    reader = entry.observer if isinstance(entry, LogEntry) else None
    before, after = (occupants(it, reader) if it else {} for it in (step and step.previous, step))
    arguments = entry.move.arguments if entry.move else ()
    # A piece that is lost as it arrives is on no cell afterwards, so the move must tell that it was there.
    mover = next((before[word] for word in arguments if word in before), "")
    struck = dict.fromkeys(arguments if mover else (), mover) | after | before
    news: list[tuple[str, str]] = []
    headlines = []
    for event, reports in groupby(entry.reports, lambda report: report.event):
        start = len(news)
        if event.is_move:
            chose = _("{seat} chose")
            news += [(chose.format(seat=looks.seat_name(it.values[0])), _choice(it, looks)) for it in reports]
        elif event.kind == "reveal":
            name = looks.said(event.name.replace(".", " "))
            news.append((_("{name} shown").format(name=name), ", ".join(_revealed(it, looks) for it in reports)))
        else:
            news += [(_words(report, looks, struck), event.sentence or "") for report in reports]
        headlines += [words if event.kind == "report" else f"{words}: {what}" for words, what in news[start:]]
    results = (tuple(news), tuple(headlines), remarks_on(step, reader) if step else ())
    if entry.move is None or entry.seat is None:
        return Told(None, "", _("Set-up"), "", *results)
    who = looks.seat_name(entry.seat)
    if entry.move.action == HIDDEN:
        return Told(entry.seat, who, _("moves unseen"), "", *results)
    action = looks.program.actions[entry.move.code & ACTION_MASK]
    words = [looks.said(entry.move.action)]
    for n, (argument, word) in enumerate(zip(action.arguments, arguments, strict=True)):
        is_new_cell = argument.type.name == "cell" and word not in arguments[:n]
        words.append(_cell(word, before) if is_new_cell else looks.said(word))
    return Told(entry.seat, who, " ".join(words), action.sentence or "", *results)


def _cell(name: str, pieces: Mapping[str, str]) -> str:
    return _("{cell} ({piece})").format(cell=name, piece=pieces[name]) if name in pieces else name


def _words(report: Report, looks: Looks, pieces: Mapping[str, str]) -> str:
    words = [looks.said(report.name)]
    for kind, raw, word in zip(report.event.types, report.values, report.arguments, strict=True):
        if kind is looks.program.types["seat"] and raw >= 0:
            words.append(looks.seat_name(raw))
        else:
            words.append(_cell(word, pieces) if kind is looks.program.types.get("cell") else looks.said(word))
    return " ".join(words)


def _choice(report: Report, looks: Looks) -> str:
    """Its arguments are the action, the seat and the action's own."""
    return looks.said(" ".join((report.arguments[0], *report.arguments[2:])))


def _revealed(report: Report, looks: Looks) -> str:
    """Its arguments are the var, its keys and its value. A piece's kind is its name, so that needs no key."""
    name, *keys, value = report.arguments
    shown = looks.said(value)
    return shown if short_name(name) == "kind" or not keys else f"{looks.said(' '.join(keys))}: {shown}"
