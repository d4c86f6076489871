"""Which objects a statement may change in place, as a loop that fills a table does."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from wilkins.solution_files.notebooks.names import DEFINITIONS

# A method whose result is thrown away changes its object, unless it is called for what the cell shows.
SHOWING = re.compile(r"head|tail|describe|info|plot|show|sum|mean|min|max|keys|values|items|value_counts")
CHANGING = re.compile(r"fit\w*|train|pop\w*|setdefault|append|add|update|extend|register\w*|to")
SETTING = re.compile(r"\w*seed\w*|set\w+|seterr")  # all that counts among a module's functions
CHANGING_ITS_ARGUMENT = (
    "shuffle",
    "setattr",
    "fill_diagonal",
    "copyto",
    "put",
    "heappush",
    "heapify",
    "insort",
)

Arguments = dict[int | str, str]  # by place or keyword: the name with which each begins


class Changes:
    """It errs towards finding a change, which costs only the time to run one more statement."""

    def __init__(self, statements: list[ast.stmt]) -> None:
        self._imported: set[str] = set()
        self._definitions: dict[str, list[ast.AST]] = defaultdict(list)
        self._aliases: dict[str, set[str]] = defaultdict(set)
        for node in (node for statement in statements for node in _run_at_once(statement)):
            match node:
                case ast.alias():
                    self._imported.add(node.asname or node.name.partition(".")[0])
                case ast.FunctionDef() | ast.ClassDef():
                    self._definitions[node.name].append(node)
                case ast.Assign(targets=[ast.Name(id=name)], value=ast.Name() | ast.Attribute()):
                    self._aliases[name].add(_root(node.value))
                    self._aliases[_root(node.value)].add(name)

    def made_by(self, statement: ast.stmt) -> set[str]:
        changed = self._among(list(_run_at_once(statement)), set())
        return changed.union(*(self._aliases[name] for name in changed if name)) - {""}

    def _among(self, nodes: list[ast.AST], followed: set[str]) -> set[str]:
        changed: set[str] = set()
        unused = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            match node:
                case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                    changed.add(_root(node))
                case ast.Global():
                    changed.update(node.names)
                case ast.Call():
                    changed |= self._by_call(node.func, _arguments(node), id(node) in unused, followed)
                case ast.FunctionDef() | ast.ClassDef():
                    for each in node.decorator_list:
                        called = each.func if isinstance(each, ast.Call) else each
                        changed |= self._by_call(called, {}, True, followed)
        return changed | _containers(nodes, changed)

    def _by_call(
        self, called: ast.expr, arguments: Arguments, is_unused: bool, followed: set[str]
    ) -> set[str]:
        name, owner = getattr(called, "attr", None) or getattr(called, "id", ""), _root(called)
        if name in CHANGING_ITS_ARGUMENT:
            return {arguments.get(0, "")}
        if isinstance(called, ast.Name):
            return self._by_definition(name, arguments, followed)
        if owner in self._imported:
            return {owner} if is_unused and (SETTING.fullmatch(name) or CHANGING.fullmatch(name)) else set()
        return {owner} if CHANGING.fullmatch(name) or (is_unused and not SHOWING.fullmatch(name)) else set()

    def _by_definition(self, name: str, arguments: Arguments, followed: set[str]) -> set[str]:
        """What calling the notebook's own function or class changes: globals, and some of its arguments."""
        changed: set[str] = set()
        for definition in () if name in followed else self._definitions.get(name, ()):
            nodes = list(ast.walk(definition))
            inner = self._among(nodes, followed | {name})
            own = {node.arg for node in nodes if isinstance(node, ast.arg)}
            own |= {
                node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            }
            own -= {each for node in nodes if isinstance(node, ast.Global) for each in node.names}
            changed |= inner - own
            for at, parameter in enumerate(_parameters(definition)):
                if parameter in inner:
                    changed.add(arguments.get(at) or arguments.get(parameter, ""))
        return changed


def _parameters(definition: ast.AST) -> list[str]:
    match definition:
        case ast.ClassDef():
            makers = [each for each in definition.body if getattr(each, "name", "") == "__init__"]
            return _parameters(makers[-1])[1:] if makers else []
        case ast.FunctionDef(args=given):
            return [each.arg for each in (*given.posonlyargs, *given.args, *given.kwonlyargs)]
    return []


def _run_at_once(statement: ast.AST) -> Iterator[ast.AST]:
    waiting = [statement]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, DEFINITIONS):
            waiting += ast.iter_child_nodes(node)


def _containers(nodes: list[ast.AST], changed: set[str]) -> set[str]:
    """A change to `row` is one to `table` after `for row in table` or `row = table[i]`."""
    found = set()
    for node in nodes:
        match node:
            case ast.For() if _names(node.target) & changed:
                found |= _names(node.iter)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Subscript()) if name in changed:
                found.add(_root(node.value))
    return found


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _arguments(call: ast.Call) -> Arguments:
    arguments: Arguments = {at: _root(value) for at, value in enumerate(call.args)}
    arguments.update((each.arg or "", _root(each.value)) for each in call.keywords)
    return arguments


def _root(node: ast.expr) -> str:
    """The name with which `a.b[c].d()` begins, or ""."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""
