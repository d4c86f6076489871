"""Runs the steps, and turns a doubt into the commands that would settle it."""

from collections import deque
from dataclasses import replace
from pathlib import Path

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.files.key_formats import read_key
from wilkins_shared.tables.files.source import Source, read_bytes
from wilkins_shared.tables.reading.grid import Grid
from wilkins_shared.tables.reading.layout import Account
from wilkins_shared.tables.reading.meaning import table_from_sheet
from wilkins_shared.tables.reading.options import Ambiguous, Doubt, ReadOptions
from wilkins_shared.tables.reading.reshaping import rows_of_items
from wilkins_shared.tables.reading.sheet import read_sheet
from wilkins_shared.tables.table import Table

MAX_TRIALS = 12  # each reads the whole file


def read_file(path: Path, options: ReadOptions) -> tuple[Table, Account]:
    data = read_bytes(path)
    is_workbook = data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    if not is_workbook and (key := read_key(Source(path, data, options.encoding))):
        if flags := replace(options, encoding=None).flags():
            raise InvalidInput(f"{path} is {key.format}, which takes no options such as {flags[0]}.")
        return key.table, Account("the key's taxa", list(key.left_out))
    grid = Grid.of(data, path, options.encoding, spaces=True)
    try:
        return _read(grid, options)
    except Doubt as doubt:
        raise _refusal(grid, options, doubt) from None


def _read(grid: Grid, options: ReadOptions) -> tuple[Table, Account]:
    layout = rows_of_items(grid, options)
    return table_from_sheet(read_sheet(layout), options), layout.account


def _refusal(grid: Grid, options: ReadOptions, doubt: Doubt) -> Ambiguous:
    """Try each guess, and the guesses that it leads to, so that every command offered is known to work."""
    waiting = deque((words, options, changes) for words, changes in doubt.guesses)
    meanings: dict[str, tuple[str, ReadOptions]] = {}  # by the table that each gives
    cause = str(doubt)
    for _ in range(MAX_TRIALS):
        if not waiting:
            break
        words, before, changes = waiting.popleft()
        try:
            tried = replace(before, **changes)
            meanings.setdefault(_read(grid, tried)[0].edition, (words, tried))
        except Doubt as further:
            cause += "" if further.guesses else f"\nIf {words}: {further}"
            waiting.extendleft(
                (f"{words}, and {more}", tried, change) for more, change in further.guesses[::-1]
            )
        except InvalidInput as error:
            if not meanings and cause == str(doubt):  # the likeliest meaning, which one cell may be spoiling
                cause += f"\nIf {words}, mend this first: {error}"
    return Ambiguous(cause, grid.path, tuple(meanings.values()))
