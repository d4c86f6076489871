"""Every command that writes a file is held to the one writer. A new one fails here until it is listed."""

import inspect
import re
import resource
import stat

import numpy as np
import pytest
import typer

from tests.contests.labyrinth.small import small_dataset
from tests.oracle.engines.mock_chat import MockChat, completion
from tests.support.paths import CHECKOUT
from tests.support.services import wilkins, wilkins_from_cold
from wilkins import Table
from wilkins.cli import app

# By command and the name of its output, the arguments. {n} differs between two runs, and so does t{n}.csv.
WRITERS = {
    ("evaluate", "report.html"): "--table {t} --solution greedy-split --report {out}",
    ("export ioai", "my_solution.py"): "--model model-{n} --short",
    ("export kaggle", "main.py"): "--table {t} --out {out}",
    ("export kaggle", "agent.tar.gz"): "--table {t} --out {out}",
    ("export key", "key.html"): "--table {t} --out {out}",
    ("export key", "key.md"): "--table {t} --out {out}",
    ("export page", "page.html"): "--table {t} --out {out}",
    ("labyrinth generate", "contract.json"): "--out . --final-cases 1 --seed {n} --force",
    ("labyrinth plan", "plan.zip"): "--dataset-dir {labyrinth} --baseline --output {out}",
    ("table build", "built.npz"): "--oracle {oracle} --cells-per-item {n} --out {out}",
    ("table convert", "table.csv"): "{t} {out}",
    ("table convert", "table.xlsx"): "{t} {out}",
    ("table diff", "fitted.npz"): "{t} {t} --save {out}",
    ("table fill", "filled.csv"): "{t1} --oracle {oracle} --out {out}",
    ("table learn", "learnt.npz"): "--table {t} --all-games --data-dir {games} --out {out}",
    ("table suggest", "suggested.csv"): "{t1} --oracle {oracle} --out {out}",
}
TESTED_ELSEWHERE = {"arena", "pools fetch"}  # in tests/arena/ and tests/contests/ioai/test_fetch.py
ONLY_READ = {"cases", "dataset_dir", "first", "keywords", "pools", "source", "splits", "stub_script"}
ONLY_READ |= {"submission", "table"}
OWN_FOLDERS = {"data_dir"}

WRITES_BY_ITSELF = re.compile(r"""\.write_(text|bytes)\(|open\([^)]*["'][wxa]b?\+?["']|shutil\.(copy|move)""")
MAY_WRITE_BY_THEMSELVES = {
    "models/random_weights.py": "into a temporary folder",
    "solution_files/solution_file.py": "into a temporary folder",
    "storage/files.py": "the writer",
    "storage/journal.py": "only appends",
    "wilkins/demo.py": "into a temporary folder",
    "wilkins/launch.py": "a service's log",
}
BY_HAND = b"# three evenings of work\n"


def commands_with_an_output(command, name=""):
    parameters = inspect.signature(command.callback).parameters if command.callback else {}
    paths = {word for word, each in parameters.items() if "pathlib." in str(each.annotation)}
    if paths - ONLY_READ - OWN_FOLDERS:
        yield name.strip()
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from commands_with_an_output(subcommand, f"{name} {word}")


def test_every_command_with_an_output_is_listed():
    listed = {command for command, _ in WRITERS} | TESTED_ELSEWHERE
    assert set(commands_with_an_output(typer.main.get_command(app))) == listed


def test_no_module_goes_round_the_writer():
    sources = [*CHECKOUT.glob("wilkins/**/*.py"), *CHECKOUT.glob("[so]*/wilkins_*/**/*.py")]
    writing = [path for path in sources if WRITES_BY_ITSELF.search(path.read_text("utf-8"))]
    found = {"/".join(path.parts[-2:]) for path in writing}
    assert "storage/journal.py" in found and found <= MAY_WRITE_BY_THEMSELVES.keys()


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, module_services):
    folder = tmp_path_factory.mktemp("inputs")
    for run in (1, 2):
        answers = np.eye(2 + run, dtype=np.int8)
        answers[0, -1] = -1
        names = [f"tree {row}" for row in range(2 + run)], [f"Sign {column}?" for column in range(2 + run)]
        Table(*names, answers).save(folder / f"t{run}.csv")
    played = wilkins("play", "--table", folder / "t1.csv", "--data-dir", folder, input="y\n" * 9)
    assert "Found it" in played.stdout
    with MockChat() as server:
        server.model = lambda body: completion("Yes.")
        chat = "--remote-url", server.url, "--model", "agreeable", "--table", folder / "t2.csv"
        oracle = module_services.oracle(*chat, engine="chat")
        yield {"games": folder, "labyrinth": small_dataset(folder / "labyrinth"), "oracle": oracle.url}


def run(command, name, number, inputs, folder, runner=wilkins, **options):
    tables = {"t": inputs["games"] / f"t{number}.csv", "t1": inputs["games"] / "t1.csv"}
    words = [word.format(out=name, n=number, **tables, **inputs) for word in WRITERS[command, name].split()]
    return runner(*command.split(), *words, cwd=folder, **options)


@pytest.mark.parametrize(("command", "name"), WRITERS)
def test_a_persons_file_is_refused_or_kept_and_the_commands_own_is_replaced(command, name, inputs, tmp_path):
    (theirs := tmp_path / "elsewhere" / name).parent.mkdir()
    theirs.write_bytes(BY_HAND)
    theirs.chmod(0o600)
    (tmp_path / name).symlink_to(theirs)
    ascii_console = {"PYTHONIOENCODING": "ascii"}

    first = run(command, name, 1, inputs, tmp_path, env=ascii_console)
    if first.returncode == 2:
        assert name in first.stderr and theirs.read_bytes() == BY_HAND
        theirs.unlink()
        first = run(command, name, 1, inputs, tmp_path, env=ascii_console)
    else:
        (kept,) = theirs.parent.glob("*.before-*")
        assert kept.read_bytes() == BY_HAND and kept.name in first.stderr
        assert stat.S_IMODE(theirs.stat().st_mode) == 0o600
    assert first.returncode == 0, first.stderr
    assert (tmp_path / name).is_symlink() and theirs.read_bytes() != BY_HAND

    files = set(tmp_path.rglob("*"))
    second = run(command, name, 2, inputs, tmp_path, env={"PYTHONIOENCODING": "cp1252"}, errors="replace")
    assert second.returncode == 0, second.stderr
    assert set(tmp_path.rglob("*")) == files and not list(tmp_path.rglob("*.tmp"))


@pytest.mark.parametrize("room", [50, 2000])  # bytes: too few for a worksheet, or only for the whole book
@pytest.mark.parametrize(
    ("command", "name"), [("table convert", "table.xlsx"), ("export kaggle", "agent.tar.gz")]
)
def test_a_full_disk_is_one_line_and_costs_nothing(command, name, room, inputs, tmp_path):
    (tmp_path / name).write_bytes(BY_HAND)

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    no_cache = {"PYTHONDONTWRITEBYTECODE": "1"}  # Python would keep a .pyc that was cut short
    done = run(command, name, 1, inputs, tmp_path, wilkins_from_cold, preexec_fn=fill_the_disk, env=no_cache)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert done.stderr.splitlines()[-1].startswith(f"Error: Cannot write {name}")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {name: BY_HAND}
