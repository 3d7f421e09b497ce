"""`python lock_order.py CODE` runs the code, and prints each pair of rulekit's locks that it held, outer first.

A lock goes by the place that made it. Those of `cached_property`, which has one before Python 3.12, count too.
"""

import functools
import json
import sys
import threading
from collections import defaultdict

pairs = set()
held_by_thread = defaultdict(list)


class TracedLock:
    def __init__(self, lock, name):
        self.lock = lock
        self.name = name

    def __enter__(self):
        held = held_by_thread[threading.get_ident()]
        if self not in held:  # a thread never waits for a lock that it has
            pairs.update((outer.name, self.name) for outer in held)
        self.lock.acquire()
        held.append(self)

    def __exit__(self, *exception):
        held_by_thread[threading.get_ident()].pop()
        self.lock.release()


def traced(make_lock):
    def make():
        caller = sys._getframe(1)
        module, place = caller.f_globals["__name__"], caller.f_lineno
        if module == "functools" and (function := caller.f_locals.get("func")):
            module, place = function.__module__, function.__qualname__
        elif module == "rulekit.play.keeping" and (key := caller.f_locals.get("key")):  # it has a lock for each key
            place = key if isinstance(key, str | type) else type(key)
        return TracedLock(make_lock(), f"{module}:{place}") if module.startswith("rulekit.") else make_lock()

    return make


if __name__ == "__main__":
    threading.Lock = traced(threading.Lock)
    threading.RLock = functools.RLock = traced(threading.RLock)
    exec(sys.argv[1])
    print(json.dumps(sorted(pairs)))
