"""Workbooks: .xlsx, .xls and .ods. Each format fills a `Worksheet`, which becomes a grid in one way.

calamine reads all three, but tells nothing of hidden cells, links, errors or formulas with no value.
"""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.files.grid import UNSAVED, Address, Grid, Marks
from wilkins_shared.tables.files.source import Source

MAX_WORKBOOK_CELLS = 2_000_000
MAX_WORKBOOK_BYTES = 100_000_000  # unpacked
EXCEL_ROWS, EXCEL_COLUMNS = 1_048_576, 16_384
TOO_MANY_CELLS = f"is over the limit of {MAX_WORKBOOK_CELLS:,} cells for a workbook. Use CSV or .npz."
_ZIP_START, _XLS_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LINK_FORMULA = re.compile(r'HYPERLINK\("([^"]+)"[,;)]', re.IGNORECASE)


@dataclass
class Worksheet:
    path: Path
    rows: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    merged: list[tuple[range, range]] = field(default_factory=list)  # the rows and columns of each
    links: dict[Address, str] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    width: int = 0

    def put(self, row: int, column: int, value: object, formula: str = "") -> None:
        if text := "" if value is None else str(value).removesuffix(" 00:00:00").strip():
            self.rows[row][column], self.width = text, max(self.width, column + 1)
            if (len(self.rows) - 1) * (self.width - 1) > MAX_WORKBOOK_CELLS or len(self.rows) > EXCEL_ROWS:
                raise TooLarge(f"{self.path} {TOO_MANY_CELLS}")
        if formula and (link := _LINK_FORMULA.search(formula)):
            self.links[row, column] = link[1]

    def grid(self, show_hidden: bool) -> Grid:
        marks = Marks(links=self.links)
        self._spread_merged(marks)
        for number, cells in sorted(self.rows.items()) if not show_hidden else ():
            if number in self.hidden_rows:
                marks.hidden_rows[number] = self._texts(self.rows.pop(number))
                continue
            for column in self.hidden_columns & cells.keys():
                marks.hidden_columns.setdefault(column, {})[number] = cells.pop(column)
        rows = ((number, self._texts(cells)) for number, cells in sorted(self.rows.items()))
        return Grid.of(self.path, rows, marks=marks)

    def _texts(self, cells: dict[int, str]) -> list[str]:
        return [cells.get(column, "") for column in range(self.width)]

    def _spread_merged(self, marks: Marks) -> None:
        """A merged cell's text holds for all that it covers, unless it is a title that has its row alone."""
        last = max(self.rows, default=0)
        for rows, columns in self.merged:
            first = self.rows.get(rows[0], {})
            if columns[0] in first and (len(first) > 1 or len(columns) == 1):
                for row, column in product(rows[: last + 1 - rows[0]], columns[: self.width - columns[0]]):
                    self.put(row, column, first[columns[0]])
                    if column > columns[0]:
                        marks.covered.add((row, column))


Filler = Callable[[Worksheet], None]
Listed = Iterator[tuple[str, bool, Filler]]  # each worksheet's name, whether it is visible, and its cells


def is_workbook(source: Source) -> bool:
    return source.data.startswith((_ZIP_START, _XLS_START))


def worksheets(source: Source, show_hidden: bool) -> tuple[dict[str, Callable[[], Grid]], list[str]]:
    """How to read each worksheet, and the names of the hidden ones."""

    def grid(fill: Filler) -> Grid:
        with _reading(source.path):
            fill(sheet := Worksheet(source.path))
        return sheet.grid(show_hidden)

    with _reading(source.path):
        if source.data.startswith(_XLS_START):
            listed = list(_xls(source.data))
        else:
            archive = zipfile.ZipFile(io.BytesIO(source.data))
            if sum(entry.file_size for entry in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise TooLarge(f"{source.path} unpacks to over the limit of {MAX_WORKBOOK_BYTES:,} bytes.")
            is_ods = "content.xml" in archive.namelist()
            listed = list(_ods(archive.read("content.xml")) if is_ods else _xlsx(source.data, archive))
    hidden = [name for name, is_visible, _ in listed if not is_visible]
    return {name: partial(grid, fill) for name, _, fill in listed}, hidden


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which we do not read
            yield
    except InvalidInput:
        raise
    except Exception as error:  # the libraries let through whatever their ZIP and XML parsers raise
        raise InvalidInput(f"{path} is damaged, locked by a password, or no workbook ({error}).") from error


def _xlsx(data: bytes, archive: zipfile.ZipFile) -> Listed:
    from openpyxl import load_workbook
    from openpyxl.packaging.relationship import get_dependents, get_rels_path
    from openpyxl.utils.cell import range_boundaries
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    book: Any = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)

    class Parser(WorkSheetParser):
        """openpyxl's own modes give a formula or its value, and when streaming, no merged cells."""

        def parse_cell(self, element: Any) -> Any:
            cell: Any = super().parse_cell(element)
            cell["formula"] = formula = element.findtext(FORMULA_TAG)
            if formula is not None and cell["value"] is None and element.get("t") != "str":
                cell["value"] = f"{UNSAVED} ={formula}"
            return cell

    def area(reference: str) -> tuple[range, range]:
        left, top, right, bottom = (edge or 1 for edge in range_boundaries(reference))
        return range(top, bottom + 1), range(left - 1, right)

    def fill(stored: Any, sheet: Worksheet) -> None:
        source, relations = archive.open(stored._worksheet_path), get_rels_path(stored._worksheet_path)
        parser: Any = Parser(source, stored._shared_strings, True, book.epoch, book._date_formats)
        for number, cells in parser.parse():
            for cell in cells:
                sheet.put(number, cell["column"] - 1, cell["value"], cell["formula"])
        sheet.merged = [area(each.ref) for each in getattr(parser.merged_cells, "mergeCell", ())]
        sheet.hidden_rows = {int(number) for number, row in parser.row_dimensions.items() if is_hidden(row)}
        for columns in filter(is_hidden, parser.column_dimensions.values()):
            sheet.hidden_columns.update(range(int(columns["min"]) - 1, int(columns["max"]))[:EXCEL_COLUMNS])
        related: Any = get_dependents(archive, relations) if relations in archive.namelist() else ()
        targets = {each.Id: each.Target for each in related}
        for link in (each for each in parser.hyperlinks.hyperlink if each.id in targets):
            rows, columns = area(link.ref)
            sheet.links[rows[0], columns[0]] = targets[link.id] + (
                f"#{link.location}" if link.location else ""
            )

    def is_hidden(attributes: dict[str, str]) -> bool:
        return attributes.get("hidden") in ("1", "true")

    return ((each.title, each.sheet_state == "visible", partial(fill, each)) for each in book.worksheets)


def _xls(data: bytes) -> Listed:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    readers: dict[int, Callable[[Any], object]] = {
        xlrd.XL_CELL_NUMBER: lambda number: repr(number).removesuffix(".0"),
        xlrd.XL_CELL_DATE: lambda number: xlrd.xldate_as_datetime(number, book.datemode),
        xlrd.XL_CELL_BOOLEAN: bool,
        xlrd.XL_CELL_ERROR: xlrd.error_text_from_code.get,
    }

    def fill(stored: Any, sheet: Worksheet) -> None:
        for number, cells in enumerate(stored.get_rows(), 1):
            for column, cell in enumerate(cells):
                sheet.put(number, column, readers.get(cell.ctype, str)(cell.value))
        sheet.merged = [
            (range(top + 1, end + 1), range(*columns)) for top, end, *columns in stored.merged_cells
        ]
        sheet.hidden_rows = {row + 1 for row, info in stored.rowinfo_map.items() if info.hidden}
        sheet.hidden_columns = {column for column, info in stored.colinfo_map.items() if info.hidden}
        sheet.links = {(each.frowx + 1, each.fcolx): each.url_or_path or "" for each in stored.hyperlink_list}

    return ((each.name, each.visibility == 0, partial(fill, each)) for each in book.sheets())


def _ods(content: bytes) -> Listed:
    """No kept library reads this format's hidden and merged cells, and it is plain XML."""
    root = fromstring(content)
    for element in root.iter():  # LibreOffice's own `value-type`, which knows errors, comes last and stays
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    hidden = {each.get("name", "") for each in root.iterfind(".//style/*[@display='false']/..")}
    for table in root.iterfind("body/spreadsheet/table"):
        yield table.get("name", ""), table.get("style-name") not in hidden, partial(_fill_from_ods, table)


def _fill_from_ods(table: Element, sheet: Worksheet) -> None:
    for column, places in _repeated(list(table.iter("table-column")), "columns", 0):
        if column.get("visibility", "visible") != "visible":
            sheet.hidden_columns.update(places)
    for row, numbers in _repeated(list(table.iter("table-row")), "rows", 1):
        for cell, places in _repeated(list(row), "columns", 0):
            text = _ods_value(cell)
            for number, place in product(numbers, places) if text else ():
                sheet.put(number, place, text, cell.get("formula", ""))
                if (link := cell.find("p//a")) is not None:
                    sheet.links[number, place] = link.get("href", "")
                if row.get("visibility", "visible") != "visible":
                    sheet.hidden_rows.add(number)
                down, across = (int(cell.get(f"number-{way}-spanned", 1)) for way in ("rows", "columns"))
                if down * across > 1:
                    sheet.merged.append((range(number, number + down), range(place, place + across)))


def _repeated(elements: list[Element], way: str, start: int) -> Iterator[tuple[Element, range]]:
    for element in elements:
        end = min(start + int(element.get(f"number-{way}-repeated", 1)), EXCEL_ROWS + 1)
        yield element, range(start, end)
        start = end


def _ods_value(cell: Element) -> str:
    for space in (*cell.iter("s"), *cell.iter("tab"), *cell.iter("line-break")):
        space.text = "\n" if space.tag == "line-break" else " "
    shown = "\n".join("".join(line.itertext()) for line in cell.iterfind("p")).strip()
    if "formula" in cell.attrib and "value-type" not in cell.attrib and cell.find("p") is None:
        return f"{UNSAVED} {cell.attrib['formula'].removeprefix('of:')}"
    if cell.get("value-type") in ("error", "string"):
        return shown
    return cell.get("value") or cell.get("date-value") or cell.get("boolean-value") or shown
