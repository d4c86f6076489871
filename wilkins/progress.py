"""A progress bar for commands."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield `update(done, total)`, which draws a bar with an ETA on stderr."""
    from rich import progress
    from rich.console import Console
    from rich.text import Text

    class TimeColumn(progress.TimeRemainingColumn):
        max_refresh = 0  # or the last frame could keep an earlier ETA

        def render(self, task: progress.Task) -> Text:
            return Text.assemble("took " if task.finished else "ETA ", super().render(task))

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        TimeColumn(elapsed_when_finished=True),
    )
    with progress.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
