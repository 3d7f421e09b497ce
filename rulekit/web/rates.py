"""How often a guest may ask."""

import time
from collections.abc import Hashable

_MOST_ASKERS = 1024


class Allowance:
    """A token bucket for each asker: `burst` requests at once, and so many `each_second` after that."""

    def __init__(self, each_second: float, burst: float) -> None:
        self.each_second = each_second
        self.burst = burst
        self._buckets: dict[Hashable, tuple[float, float]] = {}  # what is left, and since when; the latest asker last

    def allows(self, asker: Hashable, cost: float = 1) -> bool:
        now = time.monotonic()
        left, since = self._buckets.pop(asker, (self.burst, now))
        left = min(self.burst, left + (now - since) * self.each_second)
        is_allowed = left >= cost
        self._buckets[asker] = (left - cost if is_allowed else left, now)
        if len(self._buckets) > _MOST_ASKERS:
            del self._buckets[next(iter(self._buckets))]
        return is_allowed
