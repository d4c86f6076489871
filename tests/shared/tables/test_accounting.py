"""Messy sheets whose meaning is known: each cell is read rightly, or the reader says that it was not."""

import csv
import random

import pytest
from openpyxl import Workbook, load_workbook

from tests.shared.tables.contents import assert_same, contents
from wilkins_shared.tables.files.grid import letters
from wilkins_shared.tables.formats import Ambiguous, ReadOptions, read_table, write_table
from wilkins_shared.tables.table import Table

# For each kind of column: what a cell may say, and what that means.
KINDS = {
    "yes/no": [
        {"yes": 1, "no": 0, "": None, "probably": 0.75},
        {"1": 1, "0": 0, "?": None},
        {"TRUE": 1, "False": 0, "n/a": None},
        {"present": 1, "absent": 0},
    ],
    "number": [
        {"12": 12, "30": 30, "4-10": (4, 10), "": None, "2, 3": (2, 3)},
        {"2.5 kg": 2.5, "40 kg": 40, "3 to 8 kg": (3, 8)},
        {"[80-90]": (80, 90), "57": 57, "usually 3-8": (3, 8)},
    ],
    "choice": [
        {"red": "red", "blue": "blue", "blue; red": "blue+red", "": None},
        {"long and thin": "long and thin", "round": "round", "?": None},
    ],
}
SLIPS = ["yse", "see the note", "#REF!", "2026-04-06"]


class Messy:
    """A sheet, with what each of its cells means. Junk is text that occurs nowhere else."""

    def __init__(self, seed):
        chance = self.chance = random.Random(seed)
        self.items = [f"thing {name}" for name in "abcdefghijklmn"[: chance.randint(10, 14)]]
        self.rows = [["name"], *([item] for item in self.items)]
        self.meanings, self.slips, self.junk = {}, {}, []
        for heading in chance.sample(["alpha", "beta", "gamma", "delta", "epsilon"], chance.randint(1, 5)):
            self.add_question(heading, chance.choice(list(KINDS)))
        for heading, form in (("id", "{}7"), ("notes", "seen {}"), ("photo", "https://example.org/{}.jpg")):
            if chance.random() < 0.4:
                self.add_column(heading, [self.junk_text(form) for _ in self.items])
        self.top = [[self.junk_text("A title {}")], []] if chance.random() < 0.5 else []
        foot = [[], [self.junk_text("Source: {}")]] if chance.random() < 0.5 else []
        self.rows = [*self.top, *self.rows, *foot]

    def add_question(self, heading, kind):
        spellings = self.chance.choice(KINDS[kind])
        cells = [*spellings, *self.chance.choices(list(spellings), k=len(self.items) - len(spellings))]
        self.meanings[heading] = [spellings[cell] for cell in cells]
        if self.chance.random() < 0.3:
            cells[-1] = self.chance.choice(SLIPS) if kind != "choice" else "#VALUE!"
            self.meanings[heading][-1], self.slips[len(self.rows[0])] = None, cells[-1]
        self.add_column(heading, cells)

    def add_column(self, heading, cells):
        for row, cell in zip(self.rows, [heading, *cells], strict=True):
            row.append(cell)

    def junk_text(self, form):
        self.junk.append(form.format(f"z{len(self.junk)}z"))
        return self.junk[-1]

    def save(self, folder):
        if separator := self.chance.choice([",", ";", "\t", ""]):
            with (folder / "messy.csv").open("w", newline="") as file:
                csv.writer(file, delimiter=separator).writerows(self.rows)
            return folder / "messy.csv"
        book = Workbook()
        for row in self.rows:
            book.active.append(row)
        book.save(folder / "messy.xlsx")
        return folder / "messy.xlsx"


def read_as_offered(path):
    try:
        return read_table(path, ReadOptions()), None
    except Ambiguous as refusal:
        meanings = [options for _, options in refusal.meanings if not options.skip]
        return read_table(path, meanings[0]), refusal


@pytest.mark.parametrize("seed", range(60))
def test_every_cell_is_in_the_table_or_named_as_left_out(tmp_path, seed):
    sheet = Messy(seed)
    (table, account), refusal = read_as_offered(sheet.save(tmp_path))
    assert (table.items, contents(table)) == (sheet.items, sheet.meanings)
    assert bool(refusal) == bool(sheet.slips)
    named = "\n".join(account.left_out)
    for column in sheet.slips:
        address = f"{letters(column)}{len(sheet.top) + len(sheet.items) + 1}"
        assert f"[{address}]" in str(refusal) and address in named
    header = sheet.rows[len(sheet.top)]
    for number, row in enumerate(sheet.rows, 1):
        for column in (column for column, text in enumerate(row) if text in sheet.junk):
            assert f"row {number} " in named if len(row) == 1 else repr(header[column]) in named


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_sheet_written_with_its_extras_holds_all_that_it_held(tmp_path, ending):
    for sheet in (sheet for sheet in map(Messy, range(30)) if not sheet.slips):
        path, out = sheet.save(tmp_path), tmp_path / f"out.{ending}"
        for source in (path, out):  # and again, as when the work goes on from it
            table, account = read_table(source, ReadOptions())
            write_table(table, out, account.extras)
        assert_same(Table.load(out), Table.load(path))
        held = out.read_text() if ending == "csv" else str(list(load_workbook(out).active.values))
        assert all(held.count(text) == 1 for text in sheet.junk)


def test_states_past_the_commonest_are_named_and_kept_in_their_column(tmp_path):
    rows = "".join(f"item {row},state {row % 230}\n" for row in range(460))
    (tmp_path / "in.csv").write_text("name,maker\n" + rows)
    table, account = read_table(tmp_path / "in.csv", ReadOptions())
    assert len(table.questions) == 200 and "57 more in 'maker'" in next(iter(account.left_out))
    write_table(table, tmp_path / "out.csv", account.extras)
    assert (tmp_path / "out.csv").read_text().endswith(rows)
    assert_same(Table.load(tmp_path / "out.csv"), table)
