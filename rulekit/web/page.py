"""What the host's page is sent: the table, with the set-up, any problems, and what only the host may do."""

from functools import lru_cache

from rulekit.errors import RulekitError
from rulekit.i18n import _, ngettext
from rulekit.play import State
from rulekit.play.words import typeable
from rulekit.web.protocol import Json
from rulekit.web.setup import setup_json
from rulekit.web.table import Chair, Table, place_of
from rulekit.web.workbench import Workbench


def hosts_table(workbench: Workbench) -> Table:
    screen = workbench.screen
    match = workbench.playing
    chair = Chair(
        seat=screen.viewer,
        # Where nothing is hidden the table need not turn round for each person.
        faces=screen.viewer if screen.hides(match) else min(screen.seats(match), default=0),
        may_move=workbench.may_move,
        chart=screen.chart,
        sees_all=workbench.designer,
        sees_files=True,
    )
    return Table(workbench, chair)


def page_json(workbench: Workbench, table: Table | None, *, narrow: bool = False) -> Json:
    problems = _problems(workbench)
    shown = None
    try:
        shown = table and _table_json(workbench, table, narrow)
    except RulekitError as error:
        problems.append(_problem("bad", _("The rules went wrong here. Undo, or mend them."), workbench.told(error)))
    return {"setup": setup_json(workbench), "table": shown, "problems": problems}


def _problem(kind: str, title: str, text: str) -> Json:
    return {"kind": kind, "title": title, "text": text}


def _problems(workbench: Workbench) -> list[Json]:
    match = workbench.match
    if match is None:
        return [_problem("bad", _("The rules do not load."), workbench.error)] if workbench.error else []
    problems = []
    if workbench.error:
        title = _("The rules do not load. The game goes on under the last rules that loaded.")
        problems.append(_problem("bad", title, workbench.error))
    if workbench.stopped:
        kept = ngettext(
            "{count} move is set aside until you change the rules back or play on.",
            "{count} moves are set aside until you change the rules back or play on.",
            match.set_aside,
        )
        title = kept.format(count=match.set_aside) if match.set_aside else _("Play has stopped.")
        problems.append(_problem("warning", title, workbench.stopped))
    if warnings := match.game.warnings:
        others = [warning for warning in warnings if not warning.is_pressing]
        text = "\n\n".join(map(str, [*match.game.pressing_warnings, *others[:1]]))
        problems.append(_problem("warning", _("The rules load, with a warning."), text))
    return problems


def _table_json(workbench: Workbench, table: Table, narrow: bool) -> Json:
    match = workbench.playing
    is_covered = workbench.screen.is_covered(match)
    shown = table.covered_json() if is_covered else table.json(narrow=narrow)
    due = workbench.screen.due(match, is_paused=workbench.paused)
    return shown | {
        "seats": [seat | {"player": name} for seat, name in zip(shown["seats"], match.players, strict=True)],
        "covered": is_covered,
        "handover": None if due is None else {"seat": due, "name": shown["seats"][due]["name"]},
        "paused": workbench.waits_for_host,
        "undoable": match.can_undo,
        "traceable": workbench.screen.may_trace(match),
        "kept": workbench.kept if match.state.is_over else "",
    }


def invitations_json(workbench: Workbench) -> list[Json] | None:
    """None without `--invite`. Guests come and go with no change to the game, so this is no part of the page."""
    invitations = workbench.invitations
    if invitations is None:
        return None
    return [
        {
            "seat": seat,
            "link": invitations.link(seat),
            "code": _qr_code(invitations.link(seat)),
            "has_come": invitations.has_come(seat),
            "is_away": invitations.is_away(seat),
            "asks_undo": seat in invitations.undo_asked,
        }
        for seat in (workbench.match.humans if workbench.match else ())
    ]


@lru_cache(maxsize=32)
def _qr_code(link: str) -> str:
    import segno

    return segno.make_qr(link).svg_data_uri(light="#fff", omitsize=True)


def trace_json(state: State, number: int) -> Json:
    step = state.history[number]
    lines = [
        {
            "kind": line.kind,
            "depth": line.depth,
            "text": line.text,
            "sentence": line.clause and line.clause.sentence,
            "place": line.clause and place_of(line.clause.span),
        }
        for line in step.trace()
    ]
    title = _("Move {number}: {move}").format(number=number, move=typeable(state.game.rules, step.move))
    return {"title": title if step.move else _("The set-up"), "lines": lines}
