"""Python runs one thread at a time, so the window is two or three times as slow while workers are running Python."""

import threading
from collections.abc import Callable
from time import perf_counter

_BETWEEN_PINGS = 0.005
_LATE = 0.005
_LONGEST_WAIT = 0.1


class Courtesy:
    """Has workers stand back while the GUI thread is in the middle of a long turn, which an unanswered ping shows."""

    def __init__(self, post: Callable[[Callable[[], None]], None]) -> None:
        """`post` has a call made on the GUI thread."""
        self._post = post
        self._answered = threading.Event()
        self._answered.set()
        self._sent = 0.0

    def let_paint(self) -> None:
        """Waits out the GUI thread's present turn. Qt paints after answering the first ping, and before the second."""
        for _ in range(2):
            answered = threading.Event()
            self._post(answered.set)
            answered.wait(_LONGEST_WAIT)

    def pause(self) -> None:
        waited = perf_counter() - self._sent
        if not self._answered.is_set():
            if _LATE < waited < _LONGEST_WAIT:
                self._answered.wait(_LONGEST_WAIT - waited)
        elif waited > _BETWEEN_PINGS:
            self._sent = perf_counter()
            self._answered.clear()
            self._post(self._answered.set)
