"""The statements that a name needs, found by following what each reads back to where it was made."""

import ast
import builtins

from wilkins.solution_files.notebooks.changes import Changes
from wilkins.solution_files.notebooks.names import Names, walk_scope


class Selection:
    """`kept` holds places among the statements. `missing` holds needed names that none of them makes."""

    def __init__(self, statements: list[ast.stmt], name: str) -> None:
        changes, end = Changes(statements), len(statements)
        self._names = [Names(statement) for statement in statements]
        uses = [
            at
            for at in range(end)
            if _tries_out(statements[at], name) and name not in self._names[at].may_bind
        ]
        self._affected = [
            names.may_bind | (set() if at in uses else changes.made_by(statements[at]))
            for at, names in enumerate(self._names)
        ]
        # The class meets the notebook's names as they were when it was last built, whatever followed.
        finished = max((at for at in range(end) if name in self._affected[at]), default=end)
        self._built_at = uses[-1] if uses and uses[-1] > finished else end
        self.kept: set[int] = set()
        self.missing: set[str] = set()

        waiting, seen = [(name, self._built_at)], set()
        while waiting:
            if (need := waiting.pop()) not in seen:
                seen.add(need)
                waiting += self._satisfy(*need)
        self.kept |= {at for at in range(end) if self._is_blind_import(statements[at])}

    def _satisfy(self, name: str, when: int) -> list[tuple[str, int]]:
        """Keep what makes `name` as it is before statement `when`, and return what that needs in turn."""
        makers = self._makers(name, when)
        if not makers and when == self._built_at and not hasattr(builtins, name):
            makers = self._makers(name, len(self._names))  # its cells were run in another order
        if not makers and not hasattr(builtins, name):
            self.missing.add(name)
        self.kept.update(makers)
        needs = []
        for at in makers:
            needs += [(read, at) for read in self._names[at].reads]
            needs += [(read, time) for read in self._names[at].reads_later for time in (when, self._built_at)]
        return needs

    def _makers(self, name: str, when: int) -> list[int]:
        """The last statement that surely binds it, and all that bind or change it after that."""
        makers = []
        for at in reversed(range(when)):
            if name in self._affected[at]:
                makers.append(at)
                if name in self._names[at].binds:
                    break
        return makers

    def _is_blind_import(self, statement: ast.stmt) -> bool:
        """One that cannot be told to be needed by its names."""
        if not isinstance(statement, ast.ImportFrom):
            return False
        return statement.module == "__future__" or (statement.names[0].name == "*" and bool(self.missing))


def _tries_out(statement: ast.stmt, name: str) -> bool:
    calls = (node.func for node in walk_scope(statement) if isinstance(node, ast.Call))
    return any(isinstance(called, ast.Name) and called.id == name for called in calls)
