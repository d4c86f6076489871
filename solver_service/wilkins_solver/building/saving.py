"""How often a table is saved while it grows."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

WORK_PER_SAVE = 40  # the oracle waits during a save, and has kept whatever a kill would lose


@contextmanager
def paced_saves(save: Callable[[], None]) -> Iterator[Callable[[], None]]:
    """Gives a checkpoint, which calls `save` if it is due. However the block ends, it is called once more."""
    due = 0.0

    def checkpoint() -> None:
        nonlocal due
        if (started := time.monotonic()) >= due:
            save()
            due = time.monotonic() + WORK_PER_SAVE * (time.monotonic() - started)

    try:
        yield checkpoint
    finally:
        save()
