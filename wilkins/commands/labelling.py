"""What the commands that have a model label cells share."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wilkins_shared.tables.table import Table

log = logging.getLogger(__name__)


def stoppable(draw: Callable[[int, int], None], interrupted: threading.Event) -> Callable[[int, int], None]:
    """Once there is progress there may be something to save, so a signal then only sets `interrupted`."""

    def on_progress(done: int, total: int) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: interrupted.set())
        draw(done, total)

    return on_progress


def warn_of_pictures_left_behind(table: "Table", source: Path, out: Path) -> None:
    if table.notes.pictures and out.resolve().parent != source.resolve().parent:
        log.warning("Pictures are looked for beside the table, so copy them to %s.", out.resolve().parent)


def review_lines(facts: dict[str, Any]) -> Iterator[str]:
    """The end of a summary: where the original went, and which cells to check first."""
    if facts["backup"]:
        yield f"The sheet was written anew, and is kept as it was in {facts['backup']}."
    if facts["least_certain"]:
        yield "Least certain, with the margin of yes over no:"
    for cell in facts["least_certain"]:
        is_overruled = cell["margin"] and (cell["margin"] > 0) != (cell["answer"] == "yes")
        note = ", to agree with its other replies" if is_overruled else ""
        yield "  {margin:+6.2f}  {item}: {question} → {answer}".format(**cell) + note
