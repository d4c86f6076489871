"""A module's source as top-level statements, each with its comments and the names it binds and reads."""

import ast
import symtable
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from wilkins_shared.errors import WilkinsError

NEVER_RUN = ("TYPE_CHECKING", "typing.TYPE_CHECKING", "__name__ == '__main__'")


class BundleError(WilkinsError):
    """Modules that cannot become one file as they are written."""

    code = "cannot_bundle"


class Import(NamedTuple):
    module: str
    name: str | None  # None for `import module`
    alias: str | None = None

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]

    @property
    def binds(self) -> str:
        return self.alias or self.name or self.package


@dataclass(eq=False)
class Statement:
    text: str
    binds: set[str]
    reads: set[str]
    late_imports: list[Import]  # own names that it imported inside a function; `text` no longer does
    is_constant: bool  # an assignment that two modules can share, if they spell it alike


@dataclass
class Module:
    name: str
    docstring: str
    imports: list[Import] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)


def parse_module(name: str, source: str, own: Collection[str], without: Collection[str]) -> Module:
    """`own` are the packages to inline. `without` are methods to leave out, as "Class.method"."""
    tree = ast.parse(source)
    module = Module(name, ast.get_docstring(tree) or "")
    lines: dict[int, str] = dict(enumerate(source.split("\n"), start=1))
    previous_end = 0
    for node in tree.body:
        span = range(previous_end + 1, _end(node) + 1)
        previous_end = _end(node)
        if isinstance(node, ast.Import | ast.ImportFrom):
            module.imports += _imports(node, name, own)
        elif not (module.docstring and node is tree.body[0]) and not _never_runs(node, name):
            _drop_methods(node, lines, without)
            late_imports = _drop_own_imports(node, lines, name, own)
            if "numba" in source:
                _turn_cache_off(node, lines)
            text = "\n".join(lines[number] for number in span if number in lines)
            module.statements.append(_statement(node, text, late_imports))
    return module


def _end(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def _never_runs(node: ast.stmt, module: str) -> bool:
    return module != "__main__" and isinstance(node, ast.If) and ast.unparse(node.test) in NEVER_RUN


def _imports(node: ast.Import | ast.ImportFrom, module: str, own: Collection[str]) -> list[Import]:
    if isinstance(node, ast.Import):
        found = [Import(alias.name, None, alias.asname) for alias in node.names]
    else:
        found = [Import(node.module or "", alias.name, alias.asname) for alias in node.names]
    renamed = any(each.package in own and each.binds != each.name for each in found)
    if renamed or (isinstance(node, ast.ImportFrom) and node.level) or found[0].name == "*":
        raise BundleError(
            f"{module} has `{ast.unparse(node)}`. Only `from package.module import name` can be inlined."
        )
    return found


def _drop_methods(node: ast.stmt, lines: dict[int, str], without: Collection[str]) -> None:
    if not isinstance(node, ast.ClassDef):
        return
    for before, method in list(zip(node.body, node.body[1:], strict=False)):
        if isinstance(method, ast.FunctionDef) and f"{node.name}.{method.name}" in without:
            node.body.remove(method)
            for number in range(_end(before) + 1, _end(method) + 1):
                del lines[number]


def _blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    for parent in ast.walk(node):
        for _, value in ast.iter_fields(parent):
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                yield value


def _drop_own_imports(
    node: ast.stmt, lines: dict[int, str], module: str, own: Collection[str]
) -> list[Import]:
    """In one file, what a function imported late is simply a global."""
    dropped: list[Import] = []
    for block in _blocks(node):
        for child in list(block):
            found = _imports(child, module, own) if isinstance(child, ast.Import | ast.ImportFrom) else []
            if found and found[0].package in own:
                dropped += found
                block.remove(child)
                for number in range(child.lineno, _end(child) + 1):
                    del lines[number]
                if not block:
                    lines[child.lineno] = " " * child.col_offset + "pass"
                elif not lines.get(_end(child) + 1, "end"):
                    del lines[_end(child) + 1]
    return dropped


def _turn_cache_off(node: ast.stmt, lines: dict[int, str]) -> None:
    """numba keeps its cache beside the source file, and a notebook cell has none."""
    for keyword in ast.walk(node):
        if isinstance(keyword, ast.keyword) and keyword.arg == "cache":
            lines[keyword.lineno] = lines[keyword.lineno].replace("cache=True", "cache=False")


def _statement(node: ast.stmt, text: str, late_imports: list[Import]) -> Statement:
    scope = symtable.symtable(text, "<statement>", "exec")
    binds = {name.get_name() for name in scope.get_symbols() if name.is_assigned() or name.is_imported()}
    stateful = (ast.Call, ast.Dict, ast.List, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)
    is_constant = isinstance(node, ast.Assign) and not any(isinstance(n, stateful) for n in ast.walk(node))
    return Statement(text, binds, set(_globals_read(scope)), late_imports, is_constant)


def _globals_read(scope: symtable.SymbolTable) -> Iterator[str]:
    for symbol in scope.get_symbols():
        # A class body can read a global and bind the same name, as in `limit: int = limit`.
        is_local = isinstance(scope, symtable.Function) and not symbol.is_global()
        if symbol.is_referenced() and not is_local:
            yield symbol.get_name()
    for child in scope.get_children():
        yield from _globals_read(child)
