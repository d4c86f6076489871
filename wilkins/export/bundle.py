"""Turns modules of Wilkins into one readable source that runs without it, even in a notebook cell."""

import base64
import builtins
import importlib.util
import lzma
import sys
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from wilkins.export.statements import BundleError, Import, Module, Statement, parse_module

OWN_PACKAGES = ("wilkins", "wilkins_shared", "wilkins_oracle", "wilkins_solver")
# They would bring in every file format, and the packages that read them.
FILE_METHODS = ("Table.load", "Table.save", "Pools.load")
WIDTH = 110
REGISTRATION = """\
# dataclasses and numba look this module up by name, and some loaders never register it.
sys.modules.setdefault(__name__, type(sys)(__name__))"""


def bundle(
    entries: Sequence[str] = (),
    *,
    docstring: str,
    main: str = "",
    needs: Collection[str] | None = None,
    optional: Collection[str] = (),
    without: Collection[str] = FILE_METHODS,
    own: Collection[str] = OWN_PACKAGES,
) -> str:
    """One source with all of the `entries` modules, then the code in `main`, and whatever those use.

    `main` may import from Wilkins as a module does. `needs`, if given, are the only packages outside the
    standard library that the result may import at its top. `without` are methods to leave out.
    A module that imports an `optional` package may fail to load, so others must import it late.
    `docstring` and `main` are code: users' text goes through `embed`.
    """
    linker = _Linker(own, without)
    linker.modules["__main__"] = parse_module("__main__", main, own, without)
    roots = [linker.load(name) for name in (*entries, "__main__")]
    for module in roots:
        for statement in module.statements:
            linker.keep(module, statement)
    linker.refuse_collisions(linker.in_order(roots))
    modules = linker.in_order(roots)  # less any that held only a shared constant
    imports, preamble = {each for each in linker.outside if each.package not in optional}, []
    for outside, user in linker.outside.items():
        if needs is not None and outside.package not in {*needs, *optional, *sys.stdlib_module_names}:
            raise BundleError(f"{user} imports {outside.package}, which the exported file may not need.")

    imports |= {each for module in modules for each in module.imports if each.module == "__future__"}
    if any(each.package in ("dataclasses", "numba") for each in imports):
        imports.add(Import("sys", None))
        preamble.append(REGISTRATION)
    head = "\n\n".join(filter(None, [f'"""{docstring}"""', *_import_blocks(imports), *preamble]))
    return "\n\n\n".join([head, *(_section(module, linker.kept, optional) for module in modules)]) + "\n"


def embed(name: str, data: bytes, *, compressed: bool = False, comment: str = "") -> str:
    """Code for `bundle`'s `main` that binds `name` to `data`. Nothing in the data can become code.

    With `compressed`, the data is an xz stream already, and `name` gets what that holds.
    """
    packed = base64.b64encode(data if compressed else lzma.compress(data)).decode()
    rows = "\n".join(packed[start : start + WIDTH] for start in range(0, len(packed), WIDTH))
    literal = f'{name} = lzma.decompress(base64.b64decode("""\n{rows}\n"""))'
    return "\n".join(["import base64", "import lzma", "", *_commented(comment), literal, ""])


def _commented(text: str) -> list[str]:
    return [f"# {line}".rstrip() for line in text.splitlines()]


class _Linker:
    """Finds the statements and outside imports that the roots reach."""

    def __init__(self, own: Collection[str], without: Collection[str]) -> None:
        self.own, self.without = own, without
        self.modules: dict[str, Module] = {}
        self.kept: set[Statement] = set()
        self.outside: dict[Import, str] = {}  # with a module that uses it
        self.builtins: dict[str, str] = {}  # likewise

    def load(self, name: str) -> Module:
        if name not in self.modules:
            try:
                spec = importlib.util.find_spec(name)
            except ModuleNotFoundError:
                spec = None
            if spec is None or spec.origin is None:
                raise BundleError(f"There is no module {name}.")
            source = Path(spec.origin).read_text(encoding="utf-8")
            self.modules[name] = parse_module(name, source, self.own, self.without)
        return self.modules[name]

    def keep(self, module: Module, statement: Statement) -> None:
        if statement in self.kept:
            return
        if "__file__" in statement.reads:
            raise BundleError(f"{module.name} uses __file__, which a notebook cell does not have.")
        self.kept.add(statement)
        for late in statement.late_imports:
            self._follow(module, late)
        for name in sorted(statement.reads):
            if not self._resolve(module, name) and hasattr(builtins, name):
                self.builtins[name] = module.name
        for other in module.statements:
            if not other.binds:  # it is there for its effect
                self.keep(module, other)

    def _resolve(self, module: Module, name: str) -> bool:
        statements = [each for each in module.statements if name in each.binds]
        imports = [each for each in module.imports if each.binds == name]
        for statement in statements:
            self.keep(module, statement)
        for each in imports:
            self._follow(module, each)
        return bool(statements or imports)

    def _follow(self, module: Module, imported: Import) -> None:
        if imported.package not in self.own:
            self.outside.setdefault(imported, module.name)
        elif not self._resolve(self.load(imported.module), imported.binds):
            raise BundleError(
                f"{module.name} imports {imported.name}, which {imported.module} does not define. "
                "Only `from package.module import name` can be inlined."
            )

    def in_order(self, roots: list[Module]) -> list[Module]:
        """The modules with something kept, each after those that it imports at its top."""
        seen: set[str] = set()

        def visit(module: Module) -> Iterator[Module]:
            if module.name not in seen:
                seen.add(module.name)
                for each in module.imports:
                    if each.module in self.modules:
                        yield from visit(self.modules[each.module])
                yield module

        names = [root.name for root in roots]
        others = [module for name, module in self.modules.items() if name not in names]
        ordered = [each for module in (*others, *roots) for each in visit(module)]
        return [module for module in ordered if self.kept.intersection(module.statements)]

    def refuse_collisions(self, modules: list[Module]) -> None:
        """Each name must mean one thing. A constant that two modules spell alike is kept once."""
        owners = {name: f"{user} (as the builtin)" for name, user in self.builtins.items()}

        def claim(name: str, owner: str) -> None:
            if owners.setdefault(name, owner) != owner:
                raise BundleError(
                    f"The name {name} means one thing in {owners[name]} and another in {owner}. "
                    "They share one file, so rename one of them."
                )

        for each in self.outside:
            claim(each.binds, f"the import of {each.module if each.name or each.alias else each.package}")
        constants: set[str] = set()
        for module in modules:
            for statement in filter(self.kept.__contains__, module.statements):
                code = "".join(line.partition("  #")[0] for line in statement.text.splitlines())
                if statement.is_constant and code in constants:
                    self.kept.remove(statement)
                    continue
                constants.add(code)
                for name in statement.binds:
                    claim(name, module.name)


def _import_blocks(imports: Iterable[Import]) -> Iterator[str]:
    def block(each: Import) -> int:
        return 0 if each.module == "__future__" else 1 if each.package in sys.stdlib_module_names else 2

    ordered = sorted(imports, key=lambda each: (block(each), bool(each.name), each.module, str(each)))
    for _, members in groupby(ordered, block):
        lines = []
        for (module, is_from), same in groupby(members, lambda each: (each.module, bool(each.name))):
            names = [(each.name or module) + (f" as {each.alias}" if each.alias else "") for each in same]
            if is_from:
                lines.append(f"from {module} import {', '.join(names)}")
            else:
                lines += [f"import {name}" for name in names]
        yield "\n".join(lines)


def _section(module: Module, kept: set[Statement], optional: Collection[str]) -> str:
    body = "\n".join(each.text for each in module.statements if each in kept).strip("\n")
    if imports := [each for each in module.imports if each.package in optional]:
        guarded = textwrap.indent("\n\n".join([*_import_blocks(imports), body]), "    ")
        body = f"try:\n{guarded}\nexcept Exception:  # the file works without this part\n    pass"
    title = f"# ---- {module.name} ".ljust(WIDTH, "-")
    return "\n".join([title, *_commented(module.docstring), "", body])
