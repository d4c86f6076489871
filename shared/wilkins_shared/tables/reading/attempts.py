"""Reads a book, and turns a doubt into the commands that would settle it."""

from collections import deque
from dataclasses import replace
from pathlib import Path

from wilkins_shared.errors import InvalidInput
from wilkins_shared.phrases import some
from wilkins_shared.tables.account import Account
from wilkins_shared.tables.assembly import Key, OnlyItems
from wilkins_shared.tables.files.book import Book, open_book
from wilkins_shared.tables.files.key_formats import read_key_sheet
from wilkins_shared.tables.files.source import Source
from wilkins_shared.tables.reading.apply import apply
from wilkins_shared.tables.reading.options import Ambiguous, Doubt, ReadOptions
from wilkins_shared.tables.reading.propose import propose
from wilkins_shared.tables.reading.propose.shape import choose_sheet
from wilkins_shared.tables.table import Table

MAX_TRIALS = 30  # each goes through the whole sheet
MAX_MEANINGS = 6


def read_sheet(source: Source, options: ReadOptions, keep_sheets: bool = False) -> tuple[Table, Account]:
    book = open_book(source, spaces=True, show_hidden=options.hidden)
    try:
        table, account, name = _read(book, options)
    except Doubt as doubt:
        refusal = _refusal(book, options, doubt)
        if isinstance(names := doubt.__cause__, OnlyItems):  # which `table suggest` can start from
            raise OnlyItems(book.path, names.items, str(refusal)) from None
        raise refusal from None
    if others := [other for other in book.sheets if other != name]:
        account.left_out |= {f"the sheet {other!r}": "--sheet reads it" for other in others}
        if options.sheet is None:
            account.warn(f"read the sheet {name!r}. --sheet picks another: {some(list(map(repr, others)))}.")
    if keep_sheets:
        account.extras.sheets = [(other, book.sheets[other](), other in book.hidden) for other in others]
    return table, account


def _read(book: Book, options: ReadOptions) -> tuple[Table, Account, str]:
    grid = book.sheets[name := choose_sheet(book, options.sheet)]()
    if key := read_key_sheet(grid):
        return *accounted_key(key, grid.path, replace(options, sheet=None, hidden=False)), name
    return *apply(grid, propose(grid, options)), name


def accounted_key(key: Key, path: Path, options: ReadOptions) -> tuple[Table, Account]:
    if flags := replace(options, encoding=None).flags():
        raise InvalidInput(f"{path} is {key.format}, which takes no options such as {flags[0]}.")
    return key.table, Account(path, "the key's taxa", left_out=dict.fromkeys(key.left_out, ""))


def _refusal(book: Book, options: ReadOptions, doubt: Doubt) -> Ambiguous:
    """Try each guess, and those that it leads to, so that every command offered is known to work."""
    waiting = deque((words, options, changes, 0) for words, changes in doubt.guesses)
    if options.layout:
        waiting.append(
            ("it has another layout", options, dict.fromkeys(["layout", "questions", "values"]), -1)
        )
    meanings: dict[object, tuple[str, ReadOptions]] = {}  # by the table that each gives
    cause, tried, settled = str(doubt), [options], set[int]()
    if book.is_workbook and len(book.sheets) > 1:
        sheets = some(list(map(repr, book.sheets)))
        cause += (
            f"\nThat is in the sheet {choose_sheet(book, options.sheet)!r}. --sheet picks one of {sheets}."
        )
    while waiting and len(tried) <= MAX_TRIALS and len(meanings) < MAX_MEANINGS:
        words, before, changes, parent = waiting.popleft()
        if parent < 0 and meanings:  # the user's own word is doubted last of all
            break
        try:
            if (more := before.changed(changes)) in tried or (parent in settled and len(doubt.guesses) > 2):
                continue  # among many meanings, each is shown with only the likeliest of its own
            tried.append(more)
            table = _read(book, more)[0]
            meanings.setdefault((table.edition, repr(table.notes)), (words, more))
            settled |= {parent} - {0}
        except Doubt as further:
            waiting.extendleft(
                (f"{words}, and {text}", more, change, len(tried)) for text, change in further.guesses[::-1]
            )
        except InvalidInput as error:
            cause += f"\nIf {words}: {error}" * (not meanings and not waiting)
    return Ambiguous(cause, book.path, tuple(meanings.values()), None, **doubt.details)
