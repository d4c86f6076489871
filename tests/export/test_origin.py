"""Every export says where its table came from."""

import ast
from dataclasses import replace

import pytest

from tests.support.services import wilkins
from wilkins import Pools, bundled_table
from wilkins.contests.kaggle.assembly import agent_table
from wilkins.export.notice import origin
from wilkins.testing import stub_table
from wilkins_shared.tables.table import Manifest

POOLS = Pools.of(["owl", "cow", "eel"], [f"sign {number}?" for number in range(4)])
SAID = "came from the stub oracle, which makes them up"


@pytest.mark.parametrize(
    "export", ["ioai a.py", "ioai a.py --short", "kaggle a.py", "key a.md", "key a.html", "page a.html"]
)
def test_the_command_and_the_first_lines_name_a_stub(tmp_path, export):
    stub_table(pools=POOLS).save(tmp_path / "table.npz")
    kind, name, *options = export.split()
    done = wilkins("export", kind, "--table", "table.npz", "--out", name, *options, cwd=tmp_path)
    assert SAID in done.stdout, done.stderr
    assert SAID in "".join((tmp_path / name).read_text().splitlines()[:8])


def test_other_origins():
    table = stub_table(pools=POOLS)
    assert "does not say" in origin(replace(table, manifest=Manifest()))
    assert "recorded table" in origin(replace(table, manifest=Manifest(engine="recorded", model="table 12")))
    assert "model-labelled" in origin(bundled_table()) == origin(agent_table())
    by_model = Manifest("model-labelled", engine="vllm", model="Qwen/Qwen2.5-3B-Instruct")
    assert origin(replace(table, manifest=by_model)).endswith("The model was Qwen/Qwen2.5-3B-Instruct.")


def test_a_models_name_stays_text():
    said = origin(replace(stub_table(pools=POOLS), manifest=Manifest(model='C:\\N"""\nimport os\0')))
    assert ast.literal_eval(f'"""{said}"""') == said
