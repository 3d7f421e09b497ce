"""The links by which friends take seats, and who has come."""

import secrets
import time

_TOKEN_BYTES = 16
_AWAY_SECONDS = 5.0


class Invitations:
    """A seat keeps its link from game to game. Once the link has been opened, the seat is that guest's."""

    def __init__(self, origin: str) -> None:
        self.origin = origin  # such as http://192.168.1.20:8766
        self.undo_asked: set[int] = set()
        self._tokens: dict[int, str] = {}
        self._last_heard: dict[int, float] = {}

    def link(self, seat: int) -> str:
        if seat not in self._tokens:
            self._tokens[seat] = secrets.token_urlsafe(_TOKEN_BYTES)
        return f"{self.origin}/seat/{self._tokens[seat]}/"

    def seat_of(self, token: str) -> int | None:
        given = token.encode(errors="replace")
        fitting = [seat for seat, known in list(self._tokens.items()) if secrets.compare_digest(known.encode(), given)]
        return fitting[0] if fitting else None

    def revoke(self, seat: int) -> None:
        """The seat is the host's again, until its new link is opened."""
        self._tokens.pop(seat, None)
        self._last_heard.pop(seat, None)
        self.undo_asked.discard(seat)

    def hear_from(self, seat: int) -> bool:
        """Whether this is the guest's arrival."""
        is_new = seat not in self._last_heard
        self._last_heard[seat] = time.monotonic()
        return is_new

    def has_come(self, seat: int) -> bool:
        return seat in self._last_heard

    def is_away(self, seat: int) -> bool:
        return self.has_come(seat) and time.monotonic() - self._last_heard[seat] > _AWAY_SECONDS
