"""What is taken from a notebook. `never()` is not defined, so running a statement that calls it fails."""

import sys
from types import ModuleType

import pytest

from tests.solver.evaluation.notebooks import write_notebook
from wilkins.solution_files.notebooks.notebook import Notebook
from wilkins_shared.errors import InvalidInput
from wilkins_shared.user_code import UserCode

SOLUTION = "def MySolution(): return value"


@pytest.fixture
def read(tmp_path):
    return lambda *cells: Notebook.read(UserCode(write_notebook(tmp_path / "a.ipynb", *cells), "MySolution"))


CASES = {
    "the last binding": (["value = never()", "value = 1", SOLUTION], 1),
    "a binding that builds on the last": (["value = 1", "value += 1", "value = value * 3", SOLUTION], 6),
    "a helper after the class": ([SOLUTION, "def f(): return 2", "value = f()"], 2),
    "a name that is reused after the class is built": (
        ["value = 1", SOLUTION, "MySolution()", "value = 2"],
        1,
    ),
    "cells that were run in another order": ([SOLUTION, "MySolution()", "value = 2"], 2),
    "a constant as it was then": (["n = 1\nvalue = [n for _ in 'a']", "n = never()", SOLUTION], [1]),
    "a loop that fills": (
        ["value = {}", "for i in never(): pass", "for i in 'a': value[i] = 1", SOLUTION],
        {"a": 1},
    ),
    "a method that changes": (
        ["value = [2]", "value.append(1)\nvalue.sort()\nprint(never(value))", SOLUTION],
        [1, 2],
    ),
    "a change through rows": (["value = [[]]", "for row in value: row.append(1)", SOLUTION], [[1]]),
    "a change through an alias": (["value = []\nsame = value", "same.append(1)", SOLUTION], [1]),
    "a function that fills a global": (["value = []\ndef fill(): value.append(1)", "fill()", SOLUTION], [1]),
    "a function that binds a global": (["def load():\n global value\n value = 3", "load()", SOLUTION], 3),
    "only the argument that changes": (
        [
            "value, log = [], []\ndef add(to, what): to.append(len(what))",
            "add(value, 'ab')\nadd(never, value)",
            SOLUTION,
        ],
        [2],
    ),
    "a baseline that is given the value": (
        [
            "value = 1\nclass B:\n def __init__(self, v): never()\n def solve(self, g): g.ask()",
            "r = B(value)",
            SOLUTION,
        ],
        1,
    ),
    "a decorator that registers": (
        ["value = []", "@value.append\ndef f(): pass", "def MySolution(): return len(value)"],
        1,
    ),
    "a seed": (
        ["import random\nrandom.seed(1)\nrandom.never()", "value = random.randrange(10**6)", SOLUTION],
        140891,
    ),
    "one branch": (["value = 1", "if False: value = 2", SOLUTION], 1),
    "both branches": (["value = never()", "if True: value = 2\nelse: value = 3", SOLUTION], 2),
    "a missing package": (
        ["try:\n import google.never\n value = 1\nexcept ImportError:\n value = 2", SOLUTION],
        2,
    ),
    "chores within what is needed": (
        ["for value in [1]:\n os.chdir('/')\n np.save('/x', 1)\n !ls\n", SOLUTION],
        1,
    ),
    "local names": (["x = never()", "def MySolution(x=1): return [x for x in [x]]"], [1]),
    "a class that builds on its draft": (
        ["class MySolution(list):\n n = 1", "class MySolution(MySolution):\n def __init__(s): s += [s.n]"],
        [1],
    ),
    "a later patch": (
        ["class MySolution(list): pass", "MySolution()", "MySolution.__init__ = lambda s: s.append(1)"],
        [1],
    ),
    "a class constant": (["n = 4", "class C:\n n = n", "value = C.n", SOLUTION], 4),
    "submodules": (["import xml.dom", "import xml.sax", "value = xml.dom.__name__", SOLUTION], "xml.dom"),
    "a star": (["from math import *", "value = floor(2.5)", SOLUTION], 2),
    "postponed annotations": (
        ["from __future__ import annotations", "def MySolution() -> Never: return 1"],
        1,
    ),
    "the main guard": (["if __name__ == '__main__': value = 1", SOLUTION], 1),
    "timed code": (["%%time\nn = 1", "%time value = n + 1", "%%bash\nvalue=never", SOLUTION], 2),
    "what only looks like a magic": (
        ["value = '''\n!a\n''' * (7\n% 3)\n%pip install \\\n  x y\nlen?", SOLUTION],
        "\n!a\n",
    ),
    "a broken cell that is not needed": (
        ["class MySolution(:", "pip install x\nvalue = 1", "so far (so", SOLUTION],
        1,
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_what_is_taken(read, monkeypatch, case):
    cells, expected = CASES[case]
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    read(*cells).run(module := ModuleType("entry"))
    assert module.MySolution() == expected


def test_what_is_left_out_is_counted(read):
    assert read("never()", "", "value = 1\nnever()", "!ls", SOLUTION, "import a, b").left_out == (
        [1, 4, 6],
        [3],
    )


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["value = 1"], "No cell of .*a.ipynb defines MySolution"),
        ([SOLUTION, "\nvalue = 1\ndef MySolution(:"], "in cell 2, line 2: SyntaxError"),
        (["value = [1", SOLUTION], "in cell 1, line 1: SyntaxError"),
    ],
)
def test_a_missing_or_broken_definition_is_named(read, cells, message):
    with pytest.raises(InvalidInput, match=message):
        read(*cells)
