"""Progress and cancellation for long work."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")


class Cancelled(Exception):
    """The work was stopped on request."""


class TaskContext:
    """Reports progress and carries cancellation. Long work calls `check` or `report` often."""

    def __init__(
        self,
        on_progress: Callable[[float], None] | None = None,
        parent: "TaskContext | None" = None,
        pause: Callable[[], None] | None = None,
    ) -> None:
        """`pause` is called at each check, and may keep the work waiting for a moment."""
        self._pause: Callable[[], None] | None = parent._pause if parent else pause
        self._on_progress = on_progress
        self._parent = parent
        self._cancelled = False

    @property
    def cancelled(self) -> bool:
        return self._cancelled or (self._parent is not None and self._parent.cancelled)

    def cancel(self) -> None:
        self._cancelled = True

    def check(self) -> None:
        if self._pause:
            self._pause()
        if self.cancelled:
            raise Cancelled

    def report(self, share_done: float) -> None:
        self.check()
        if self._on_progress:
            self._on_progress(share_done)

    def each(self, items: Collection[T]) -> Iterator[T]:
        """Yields `items`, and reports before each what share of them is done."""
        for done, item in enumerate(items):
            self.report(done / len(items))
            yield item

    def parts(self, items: Collection[T]) -> Iterator[tuple[T, "TaskContext"]]:
        """Yields each of `items` with a context for its equal share of this work."""
        return ((item, self.part(done / len(items), (done + 1) / len(items))) for done, item in enumerate(items))

    def part(self, start: float, end: float) -> "TaskContext":
        """Returns a context for a step that covers `start` to `end` of this work."""
        return TaskContext(lambda share: self.report(start + share * (end - start)), self)
