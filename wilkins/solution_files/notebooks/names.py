"""Which of a notebook's names a statement reads and binds."""

import ast
import symtable
from collections.abc import Iterator, Sequence

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
SCOPES = (*DEFINITIONS, *COMPREHENSIONS, ast.Lambda)
COMPREHENSION_SCOPES = ("listcomp", "setcomp", "dictcomp", "genexpr")  # as symtable names them


class Names:
    def __init__(self, statement: ast.stmt) -> None:
        self.reads: set[str] = set()  # as it runs, and before it has bound them itself
        self.reads_later: set[str] = set()  # when its functions are called
        self.may_bind: set[str] = set()
        self.binds = self._follow([statement], frozenset())  # whichever way it runs

    def _follow(self, nodes: Sequence[ast.AST | None], bound: frozenset[str]) -> frozenset[str]:
        """The names that are surely bound after `nodes`, given those that were before."""
        follow = self._follow
        for node in filter(None, nodes):
            match node:
                case ast.If():
                    bound = follow([node.test], bound)
                    bound = follow(node.body, bound) & follow(node.orelse, bound)
                case ast.For() | ast.AsyncFor():
                    follow([node.iter, node.target, *node.body, *node.orelse], bound)
                case ast.While():
                    follow([node.test, *node.body, *node.orelse], bound)
                case ast.With() | ast.AsyncWith():
                    parts = [part for item in node.items for part in (item.context_expr, item.optional_vars)]
                    bound = follow([*parts, *node.body], bound)
                case ast.Try() | ast.TryStar():
                    ways = [
                        follow([each.type, *each.body], bound | {each.name or ""}) for each in node.handlers
                    ]
                    tried = follow([*node.body, *node.orelse], bound)
                    bound = follow(node.finalbody, tried.intersection(*ways))
                case _:
                    bound |= self._note(node, bound)
        return bound

    def _note(self, node: ast.AST, bound: frozenset[str]) -> set[str]:
        own = list(walk_scope(node))
        names = [each for each in own if isinstance(each, ast.Name)]
        reads = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        binds = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        binds |= {each.name for each in own if isinstance(each, DEFINITIONS)}
        binds |= {each.asname or each.name.partition(".")[0] for each in own if isinstance(each, ast.alias)}
        if isinstance(node, ast.AugAssign):
            reads |= binds
        for scope in (each for each in own if isinstance(each, SCOPES)):
            reads |= self._globals(symtable.symtable(ast.unparse(scope), "", "exec"), _variables(scope))
        self.reads |= reads - bound
        self.may_bind |= binds
        is_submodule = isinstance(node, ast.Import) and "." in node.names[0].name and not node.names[0].asname
        return set() if is_submodule else binds  # an earlier import of the package still counts

    def _globals(self, table: symtable.SymbolTable, variables: set[str]) -> set[str]:
        """Those that a scope reads at once. What its functions read is noted for later."""
        used = (each for each in table.get_symbols() if each.is_referenced() and each.is_global())
        reads = {each.get_name() for each in used} - variables
        if isinstance(table, symtable.Class):  # `LIMIT = LIMIT` reads the notebook's
            reads |= {each.get_name() for each in table.get_symbols() if each.is_referenced()}
        for child in table.get_children():
            inner = self._globals(child, set())
            is_function = (
                isinstance(child, symtable.Function) and child.get_name() not in COMPREHENSION_SCOPES
            )
            if is_function:
                self.reads_later |= inner
            if not is_function or child.get_name() == "lambda":  # which may be a sort's key
                reads |= inner
        return reads


def walk_scope(node: ast.AST) -> Iterator[ast.AST]:
    """Every node, with inner scopes but not their insides."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, SCOPES):
            waiting += ast.iter_child_nodes(node)


def _variables(scope: ast.AST) -> set[str]:
    """From Python 3.12, symtable lists a comprehension's variables with the names around it."""
    if not isinstance(scope, COMPREHENSIONS):
        return set()
    stored = {
        each.id for each in ast.walk(scope) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
    }
    return stored - {each.id for each in ast.walk(scope.generators[0].iter) if isinstance(each, ast.Name)}
