import importlib.util
import subprocess
import sys
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wilkins.export.bundle import bundle, embed
from wilkins.export.statements import BundleError


@pytest.fixture
def link(tmp_path, monkeypatch):
    """Write a package `toy` with the given modules, and bundle `toy.entry`."""

    def write_and_bundle(needs=None, **modules):
        (tmp_path / "toy").mkdir()
        for name, source in {"__init__": "", **modules}.items():
            (tmp_path / "toy" / f"{name}.py").write_text(dedent(source), encoding="utf-8")
        monkeypatch.syspath_prepend(tmp_path)
        return bundle(["toy.entry"], docstring="A toy.", own=["toy"], needs=needs, without=["Box.save"])

    yield write_and_bundle
    for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
        del sys.modules[name]


def run(source):
    names = {}
    exec(source, names)
    return names


def test_keeps_what_is_used_with_its_comments(link):
    source = link(
        entry="""
            from math import floor

            from toy import double

            RESULT = floor(double(2.3))
        """,
        __init__="from toy.maths import double",
        maths='''
            """Sums × products."""

            import json
            from math import ceil

            # Chosen with care.
            FACTOR = 2  # not 3


            def double(x):
                """Twice, rounded up."""
                unused = ceil(x)
                return FACTOR * unused


            def unused():
                return json.dumps(1)
        ''',
    )
    assert run(source)["RESULT"] == 6
    for kept in (
        "# Sums × products.",
        "# Chosen with care.\nFACTOR = 2  # not 3",
        '"""Twice, rounded up."""',
    ):
        assert kept in source
    assert "from math import ceil, floor" in source
    assert "def unused" not in source and "json" not in source and "from toy" not in source


def test_late_imports_cycles_and_omitted_methods(link):
    source = link(
        entry="from toy.box import Box\nRESULT = Box().grow().size",
        box="""
            from typing import TYPE_CHECKING

            if TYPE_CHECKING:
                from toy.big import BigBox

            size = 1

            class Box:
                size = size

                def save(self):
                    from toy.missing import write

                def grow(self) -> "BigBox":
                    if True:
                        from toy.big import BigBox
                    return BigBox()
        """,
        big="from toy.box import Box\nSIZES = {}\nSIZES[0] = 9\nclass BigBox(Box):\n    size = SIZES[0]",
    )
    assert run(source)["RESULT"] == 9
    assert "def save" not in source


def test_a_constant_spelt_alike_is_shared(link):
    source = link(entry="from toy.a import f\nN = 2\nRESULT = f() + N", a="N = 2  # two\ndef f(): return N")
    assert run(source)["RESULT"] == 4
    assert source.count("N = 2") == 1


@pytest.mark.parametrize(
    ("entry", "other", "message"),
    [
        (
            "from toy.a import f\nN = f()",
            "N = 1\ndef f(): return N",
            "N means one thing in toy.a .* toy.entry",
        ),
        ("from toy.a import f\nC = {}\nf()", "C = {}\ndef f(): return C", "name C"),
        ("from toy.a import f\nfrom math import e\nf(e)", "e = 1\ndef f(x): return e", "import of math"),
        ("from toy.a import f\nf(max(1, 2))", "max = 3\ndef f(x): return max", "builtin"),
        ("from toy.a import f as g", "def f(): pass", "Only `from package.module import name`"),
        ("import toy.a", "", "Only `from"),
        ("from .a import f", "", "Only `from"),
        ("from toy import a\na.f()", "", "toy does not define"),
        ("from toy.b import f\nf()", "", "no module toy.b"),
        ("HERE = __file__", "", "__file__"),
        ("from toy.a import f\nf()", "import httpx\ndef f(): httpx.get", "toy.a imports httpx"),
    ],
)
def test_refuses_what_would_change_meaning(link, entry, other, message):
    with pytest.raises(BundleError, match=message):
        link(entry=entry, a=other, needs=["numpy"])


def test_dataclasses_and_numba_work_under_any_loader(link, tmp_path):
    source = link(
        entry="""
            from dataclasses import dataclass

            from numba import njit

            @njit(cache=True)
            def add(a, b):
                return a + b

            @dataclass
            class Node:
                child: "Node | None"

            RESULT = Node(None).child or add(1, 2)
        """
    )
    (tmp_path / "one.py").write_text(source)
    spec = importlib.util.spec_from_file_location("never_registered", tmp_path / "one.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    assert module.RESULT == run(source)["RESULT"] == 3


def test_the_real_table_runs_where_wilkins_cannot_be_imported(tmp_path):
    main = "from wilkins_shared.tables.table import Table\n"
    main += "print(Table.from_margins(['a'], ['q'], [[2]]).answers)"
    (tmp_path / "one.py").write_text(
        bundle(docstring="A table.", main=main, needs=["numpy"]), encoding="utf-8"
    )
    blocked = "import runpy, sys; sys.modules['wilkins_shared'] = None; runpy.run_path('one.py')"
    result = subprocess.run([sys.executable, "-c", blocked], cwd=tmp_path, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("[[1]]\n", "")


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.binary(max_size=500) | st.just(b'"""\nraise SystemExit\n\\'))
def test_embedded_data_stays_data(data):
    source = bundle(docstring="Data.", main=embed("ONE", data) + embed("TWO", data[::-1]))
    names = run(source)
    assert (names["ONE"], names["TWO"]) == (data, data[::-1])
    assert source.count("import lzma") == 1
    assert max(map(len, source.splitlines())) <= 110
