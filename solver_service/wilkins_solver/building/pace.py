"""Turns a time limit into a number of cells, by the speed seen so far."""

import math
import time
from bisect import bisect_right
from collections.abc import Callable

PROMISED_SHARE = 0.9  # of the cells that the speed suggests: a tree's last rounds are small, and so slower


class Pace:
    """Counts everything that takes time: the oracle, the network and the choosing of cells."""

    def __init__(self, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._times, self._cells = [clock()], [0]
        self._deadline = self._times[0] + seconds

    def record(self, cells: int) -> None:
        """So many more have just been answered."""
        self._times.append(self._clock())
        self._cells.append(self._cells[-1] + cells)

    def seconds_left(self) -> float:
        return max(self._deadline - self._clock(), 0)

    def cells_in(self, seconds: float) -> int | None:
        """How many cells to expect in so many seconds. None until some have been answered.

        Only the later half of them counts, since a model warms up and an oracle's stored answers run out.
        """
        if not self._cells[-1]:
            return None
        since = bisect_right(self._cells, self._cells[-1] / 2) - 1
        speed = (self._cells[-1] - self._cells[since]) / max(self._clock() - self._times[since], 1e-6)
        return math.ceil(PROMISED_SHARE * speed * seconds)
