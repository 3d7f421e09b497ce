"""Training behind a game in progress, so that nobody waits for it."""

import threading
from collections import deque
from contextlib import suppress

from rulekit.agents import agent
from rulekit.agents.learning import schools
from rulekit.agents.learning.school import Enrolment
from rulekit.agents.spec import untrained_spec
from rulekit.errors import RulekitError
from rulekit.play import Game

_LEAVING_SECONDS = 3.0


class _Stopped(Exception):
    pass


class Tutor:
    """Trains one game's schools, one at a time, on a thread of its own."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.share = 0.0  # of the school in hand
        self.error = ""  # what practice met, after which it is not tried again
        self._waiting: deque[Enrolment] = deque()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._stopped = threading.Event()

    @property
    def is_training(self) -> bool:
        return bool(self._waiting)

    def request(self, enrolment: Enrolment) -> bool:
        """Whether the school is ready. If not, it will be."""
        with self._lock:
            if enrolment in self._waiting:
                return False
            if schools.find(self.game, enrolment):
                return True
            if not self.error and not self._stopped.is_set():
                self._waiting.append(enrolment)
                if len(self._waiting) == 1:
                    self._thread = threading.Thread(target=self._train, name="rulekit-tutor", daemon=True)
                    self._thread.start()
            return False

    def stop(self, *, wait: bool = False) -> None:
        """For good. A process that is about to end should `wait`, so that no compiled code is running as it does."""
        self._stopped.set()
        if wait and self._thread:
            self._thread.join(_LEAVING_SECONDS)

    def _note(self, share: float) -> None:
        self.share = share
        if self._stopped.is_set():
            raise _Stopped

    def _ready_the_stand_in(self) -> None:
        """Kernels compile one at a time, so the stand-in's first move would wait for all of the learner."""
        with suppress(RulekitError):  # play itself will tell of it
            state = self.game.start(0)
            if state.player is not None:
                agent(str(untrained_spec(self.game)), seed=0).choose(state.view(state.player))

    def _train(self) -> None:
        self._ready_the_stand_in()
        while True:
            try:
                self._note(0.0)
                schools.obtain(self.game, self._waiting[0], self._note)
            except (_Stopped, RulekitError) as error:
                with self._lock:
                    self.error = str(error)
                    self._waiting.clear()
                return
            with self._lock:
                self._waiting.popleft()
                if not self._waiting:
                    return
