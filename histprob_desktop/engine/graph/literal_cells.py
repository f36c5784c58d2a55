"""The cells of a column that hold no formula."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.elementwise_ops import Constant
from histprob_desktop.engine.graph.nodes import ArrayAxis, Cell
from histprob_desktop.language.number_formatting import count_text


class Cells(Constant):
    """Holds numbers, normalised text, or dates as complex numbers with the first year real and the last imaginary."""

    def __init__(
        self, value: NDArray, key: object, name: str, axis: ArrayAxis, texts: Sequence[str], unread: Mapping[int, str]
    ) -> None:
        super().__init__(axis.lay(value), key)
        self.name, self.axis, self.texts = name, axis, texts
        self.unread = unread
        """Why the date in each of these rows could not be read."""

    def empty(self) -> NDArray[np.bool_] | None:
        """Returns where a number or a date is missing, if anywhere. An empty text is a text like any other."""
        if self.value.dtype == object:
            return None
        empty = np.isnan(self.value)
        empty[list(self.unread)] = False
        return empty if empty.any() else None

    def explain(self, values: Sequence[NDArray], cell: Cell) -> str:
        row = cell.get(self.axis.slot, 0)
        where = f"Row {row + 1} of {self.name}"
        if row in self.unread:
            return f"{where} cannot be read as a date. {self.unread[row]}"
        state = "is undated" if self.texts[row].strip() else "is empty"
        others = int(np.isnan(self.value).sum()) - len(self.unread) - 1
        also = f", like {count_text(others, 'other row')}" if others else ""
        return f"{where} {state}{also}. Leave such rows out with where=known(…), or give them a value with fill(…)."
