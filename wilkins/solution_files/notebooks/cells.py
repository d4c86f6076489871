"""A notebook's code cells as Python, without the lines that only IPython can run."""

import ast
import re
import textwrap
import warnings
from pathlib import Path
from typing import NamedTuple

from wilkins_shared.errors import InvalidInput

PYTHON_CELL_MAGIC = re.compile(r"\s*%%(?:time|timeit|capture|prun)\b.*")
TIMED_LINE = re.compile(r"^(\s*)%time\s+")
IPYTHON_LINE = re.compile(r"(\s*)(?:(?:[\w, ]+=\s*)?[!%]|\?|[\w.]+\?+$|(?:pip|cd|ls|mkdir|cat|cp)\s+[^=\s])")


class CodeCell(NamedTuple):
    number: int  # from 1, among all the cells
    source: str
    body: list[ast.stmt]
    is_plain: bool  # all of it is Python
    error: str | None = None  # why it has no body


def read_cells(path: Path) -> list[CodeCell]:
    from nbformat import convert, reader

    try:
        with warnings.catch_warnings(action="ignore"):  # real ones stray from the schema, and still open
            notebook = convert(reader.reads(path.read_text(encoding="utf-8-sig")), 4)
        cells = enumerate(notebook.cells, 1)
        sources = {number: str(cell.source) for number, cell in cells if cell.cell_type == "code"}
    except Exception as error:  # nbformat has no error tree
        raise InvalidInput(f"{path} cannot be read as a notebook: {str(error)[:200]}") from error
    return [_parsed(number, source) for number, source in sources.items() if source.strip()]


def _parsed(number: int, source: str) -> CodeCell:
    """Python's parser finds IPython's lines, so a % or ! within a string or a bracket stays."""
    lines = textwrap.dedent(source.replace("\r\n", "\n")).split("\n")
    first = next(at for at, line in enumerate(lines) if line.strip())
    if PYTHON_CELL_MAGIC.match(lines[first]):
        lines[first] = ""
    elif lines[first].lstrip().startswith("%%"):
        return CodeCell(number, source, [], is_plain=False)
    is_plain = True
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                return CodeCell(number, source, ast.parse("\n".join(lines)).body, is_plain)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            at = min(getattr(error, "lineno", None) or 1, len(lines)) - 1
            if TIMED_LINE.match(lines[at]):
                lines[at] = TIMED_LINE.sub(r"\1", lines[at])
            elif magic := IPYTHON_LINE.match(lines[at]):
                is_plain = False
                _blank_out(lines, at, magic[1])
            else:
                problem = f"line {at + 1}: {type(error).__name__}: {getattr(error, 'msg', error)}"
                return CodeCell(number, source, [], is_plain=False, error=problem)


def _blank_out(lines: list[str], start: int, indent: str) -> None:
    """The other lines keep their numbers."""
    end = start
    while lines[end].endswith("\\") and end + 1 < len(lines):
        end += 1
    lines[start : end + 1] = [f"{indent}pass", *[""] * (end - start)]
