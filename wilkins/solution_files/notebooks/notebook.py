"""A notebook as it was handed in, cut down to what its solution needs."""

import __future__

import ast
import copy
import linecache
import re
import sys
import traceback
from dataclasses import dataclass
from types import ModuleType

from wilkins.solution_files.notebooks.cells import CodeCell, read_cells
from wilkins.solution_files.notebooks.chores import WithoutChores
from wilkins.solution_files.notebooks.selection import Selection
from wilkins_shared.errors import InvalidInput
from wilkins_shared.user_code import UserCode


@dataclass(frozen=True)
class Notebook(UserCode):
    cells: list[CodeCell]  # each with only the statements that are needed

    @classmethod
    def read(cls, code: UserCode) -> "Notebook":
        cells = [_without_chores(cell) for cell in read_cells(code.path)]
        statements = [statement for cell in cells for statement in cell.body]
        try:
            selection = Selection(statements, code.name)
        except (SyntaxError, RecursionError) as error:
            raise InvalidInput(f"{code.path} cannot be followed: {type(error).__name__}: {error}") from error
        needed = {id(statements[at]) for at in selection.kept}
        cells = [_keeping(needed, cell) for cell in cells]
        _refuse_broken_definitions(code, cells, selection.missing)
        if code.name in selection.missing:
            raise InvalidInput(f"No cell of {code.path} defines {code.name}.")
        return cls(code.path, code.name, cells)

    @property
    def left_out(self) -> tuple[list[int], list[int]]:
        """The cells of which nothing runs, and those of which only a part does."""
        cut = [cell for cell in self.cells if not cell.is_plain]
        return [cell.number for cell in cut if not cell.body], [cell.number for cell in cut if cell.body]

    def run(self, module: ModuleType) -> None:
        module.__name__, sys.modules["__main__"], flags = "__main__", module, 0
        vars(module)["display"] = print
        for cell in self.cells:
            file = f"{self.path}, cell {cell.number}"
            linecache.cache[file] = len(cell.source), None, cell.source.splitlines(keepends=True), file
            for statement in cell.body:
                code = compile(ast.Module([statement], []), file, "exec", flags)
                flags |= code.co_flags & __future__.annotations.compiler_flag
                exec(code, vars(module))

    def place_of(self, error: BaseException) -> str:
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
        ours = [(file, line) for file, line in places if file.startswith(f"{self.path}, cell ")]
        return f" in {ours[-1][0].rpartition(', ')[2]}, line {ours[-1][1]}" if ours else ""


def _without_chores(cell: CodeCell) -> CodeCell:
    """Each import stands alone, since the others on its line may be of packages that only Colab has."""
    cleaner, body = WithoutChores(), list[ast.stmt]()
    for statement in map(cleaner.visit, cell.body):
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in statement.names:
                alone = copy.copy(statement)
                alone.names = [alias]
                body.append(alone)
        else:
            body.append(statement)
    return cell._replace(body=body, is_plain=cell.is_plain and not cleaner.found_any)


def _keeping(needed: set[int], cell: CodeCell) -> CodeCell:
    body = [statement for statement in cell.body if id(statement) in needed]
    return cell._replace(body=body, is_plain=cell.is_plain and len(body) == len(cell.body))


def _refuse_broken_definitions(code: UserCode, cells: list[CodeCell], missing: set[str]) -> None:
    """An earlier draft must not play in place of a last one that has a typing mistake."""
    for broken in (cell for cell in cells if cell.error):
        later = "\n".join(cell.source for cell in cells if cell.number > broken.number and cell.body)
        wanted = missing | ({code.name} if not _defines(later, code.name) else set())
        if any(_defines(broken.source, name) for name in wanted):
            raise InvalidInput(f"{code.path} cannot be read in cell {broken.number}, {broken.error}")


def _defines(source: str, name: str) -> bool:
    return bool(re.search(rf"^\s*(?:(?:class|def)\s+{name}\b|{name}\s*=)", source, re.MULTILINE))
