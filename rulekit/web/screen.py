"""The host's screen: whose view it shows, and the curtain that falls while it changes hands."""

from rulekit.errors import RulekitError
from rulekit.i18n import _
from rulekit.present.table.match import Match
from rulekit.web.invitations import Invitations


class Screen:
    """The curtain is kept here and not in the page, so that no reload or other tab can lift it."""

    def __init__(self, invitations: Invitations | None) -> None:
        self.invitations = invitations
        self.viewer = 0
        self.designer = False
        self.chart = ""
        self.curtain = False

    def seats(self, match: Match) -> list[int]:
        """Those of the people at this screen: all that no guest has taken."""
        return [seat for seat in match.humans if not (self.invitations and self.invitations.has_come(seat))]

    def hides(self, match: Match) -> bool:
        return match.game.program.has_secrets and not self.designer

    def is_covered(self, match: Match) -> bool:
        """No seat's view may be shown: the screen is changing hands, or all the people are guests."""
        if self.seats(match):
            return self.hides(match) and self.curtain
        return self.hides(match) and bool(match.humans) and not match.state.is_over

    def may_move(self, match: Match) -> bool:
        player = match.state.player
        return player in self.seats(match) and (self.designer or player == self.viewer) and not self.is_covered(match)

    def may_trace(self, match: Match) -> bool:
        return not self.hides(match) or match.state.is_over

    def due(self, match: Match, *, is_paused: bool) -> int | None:
        """The person who may now take the screen."""
        seats = self.seats(match)
        if match.state.player in seats:
            return None if self.may_move(match) else match.state.player
        is_thinking = match.awaits_agent and not is_paused
        return self.viewer if self.is_covered(match) and seats and not is_thinking else None

    def sit(self, match: Match, seat: int) -> None:
        is_due = seat == match.state.player or (seat == self.viewer and self.is_covered(match))
        if seat not in self.seats(match) or not is_due:
            raise RulekitError(_("Seat {seat} is not a person's to move.").format(seat=seat))
        self.viewer = seat
        self.curtain = False

    def begin(self, match: Match, *, is_first: bool) -> None:
        """Whoever has just started the server is alone with it, unless friends are coming to scan their codes."""
        self.viewer = min(self.seats(match), default=0)
        self.curtain = not is_first or self.invitations is not None

    def settle(self, match: Match) -> None:
        """After any change. Where there are secrets, the view never passes to another seat in plain sight."""
        seats = self.seats(match)
        if not self.hides(match) and match.state.player in seats:
            self.viewer = match.state.player or 0
            self.curtain = False
        elif self.viewer not in (seats or range(match.game.seats)):
            self.viewer = min(seats, default=0)
            self.curtain = True
        if len(match.humans) < 2:
            self.curtain = False
