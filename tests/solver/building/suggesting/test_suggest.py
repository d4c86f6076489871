"""`wilkins table suggest`, against a real oracle in front of a scripted chat server."""

import json
import re
import signal
import subprocess
import threading
import zlib
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from openpyxl import load_workbook

from tests.oracle.engines.cells import SMOL
from tests.oracle.engines.mock_chat import MockChat, completion
from tests.support.services import WILKINS, wait_until, wilkins
from wilkins import Table
from wilkins.export.key import numbered_key
from wilkins_shared.client import OracleClient
from wilkins_shared.errors import InvalidInput
from wilkins_solver.building.filling import fill_blanks
from wilkins_solver.building.lookalikes import covering_groups
from wilkins_solver.building.suggesting.suggestion import suggest_questions

# Gadget n has feature k if bit k of n is set. So gadgets 0 and 16 are twins.
GADGETS = [f"gadget {number}" for number in range(16)]
FEATURES = ["Is it red?", "Does it hum?", "Can it float?", "Is it sharp?"]
USELESS, VAGUE, MUMBLED = "Is it useful?", "Is it pretty?", "Is it odd?"


def truth(item, question):
    return int(item.split()[-1]) >> FEATURES.index(question) & 1


def scripted_model(body):
    message = body["messages"][0]["content"]
    if message.startswith("Write"):
        numbers = [int(number) for number in re.findall(r"gadget (\d+)", message)]
        telling = [text for bit, text in enumerate(FEATURES) if len({n >> bit & 1 for n in numbers}) > 1]
        seed = zlib.crc32(message.encode())
        good = telling[seed % len(telling)] if telling else USELESS
        poor = [USELESS, VAGUE, MUMBLED][seed // 7 % 3]
        return completion(f"Sure:\n1. {poor}\n2. Is it a gadget {numbers[0]}?\n3. {good}\n4. Does it ha")
    margin = 4.0
    if cell := re.search(r"Thing: (gadget \d+)\nQuestion: (.*)", message):  # the prompt for any subject
        item, question = cell[1], cell[2].capitalize()
        coin = 2 * (zlib.crc32(message.encode()) % 2) - 1
        if question == MUMBLED:
            return completion("Hmm.") if coin > 0 else completion("Yes.")
        margin = (
            8 * truth(item, question) - 4 if question in FEATURES else 0.1 * coin if question == VAGUE else 4
        )
    first, second = ("Yes", "No") if margin > 0 else ("No", "Yes")
    return completion(f"{first}.", {first: -1, second: -1 - abs(margin)} if body.get("logprobs") else None)


class Watched(OracleClient):
    """Notes what is paid for. The oracle's own store would hide a repeat from the chat server."""

    def __init__(self, url):
        super().__init__(url)
        self.cells, self.prompts = [], []
        self.interrupt_after, self.has_margins = None, True

    def answer(self, cells, **options):
        if self.interrupt_after is not None and len(self.cells) >= self.interrupt_after:
            raise KeyboardInterrupt
        self.cells += cells
        verdicts = super().answer(cells, **options)
        return verdicts if self.has_margins else [verdict._replace(margin=None) for verdict in verdicts]

    def write(self, prompts, max_tokens):
        self.prompts += prompts
        return super().write(prompts, max_tokens)

    def repeated_nothing(self):
        return all(len(set(paid)) == len(paid) for paid in (self.cells, self.prompts))


@pytest.fixture(scope="module")
def server():
    with MockChat() as server:
        server.model = scripted_model
        yield server


@pytest.fixture(scope="module")
def oracle(module_services, server):
    return module_services.oracle("--remote-url", server.url, "--model", "scripted", engine="chat")


@pytest.fixture
def client(oracle):
    with Watched(oracle.url) as client:
        yield client


@pytest.fixture
def source(tmp_path):
    (tmp_path / "gadgets.txt").write_text("\n".join(GADGETS))
    return tmp_path / "gadgets.txt"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


def suggest(source, out, client, cells=None):
    return suggest_questions(source, out, client, cells=cells, tries=4, min_margin=0.5)


def assert_true_and_complete(table):
    assert sorted(table.questions) == sorted(FEATURES) and table.model_labelled.all()
    assert table.answers.tolist() == [[truth(item, text) for text in table.questions] for item in table.items]


def test_a_list_becomes_a_table_and_a_key(oracle, source):
    out = source.with_suffix(".xlsx")
    source.write_text("\n".join([*GADGETS, "gadget 16"]))
    done = wilkins("table", "suggest", source, "--oracle", oracle.url, "--out", out)
    assert done.returncode == 0, done.stderr
    assert "15 of 17 items are told apart" in done.stdout and "gadget 0 | gadget 16" in done.stdout
    assert "Raise --tries" in done.stdout and "Cells of the budget" in done.stderr
    assert_true_and_complete(table := Table.load(out))
    assert numbered_key(table).lookalikes == [["gadget 0", "gadget 16"]]


def test_a_sheet_of_serials_and_notes_is_a_list(client, source, out, caplog):
    rows = (f"{number + 1},{name},on shelf {number}" for number, name in enumerate(GADGETS))
    (sheet := source.with_suffix(".csv")).write_text("\n".join(["id,name,notes", *rows]))
    assert_true_and_complete(suggest(sheet, out, client).table)
    assert "only its names are used, such as 'gadget 0'" in caplog.text
    assert suggest(sheet, out, client).new_cells == 0


def test_a_finished_run_asks_nothing_again(client, source, out):
    source.write_text("\n".join([*GADGETS, "gadget 16"]))
    first = suggest(source, out, client)
    assert first.ending == "no new questions" and first.cells == len(client.cells) < first.budget
    before = out.read_bytes(), len(client.cells), len(client.prompts)
    assert suggest(source, out, client).groups == first.groups
    assert (out.read_bytes(), len(client.cells), len(client.prompts)) == before


def test_the_budget_holds_and_can_be_raised(client, source, out):
    endings = []
    for cells in range(5, 400, 23):
        found = suggest(source, out, client, cells)
        endings.append(found.ending)
        assert found.cells == len(client.cells) <= cells and out.exists() == bool(found.added)
        if found.added:
            assert sorted(map(list, found.groups)) == sorted(
                [GADGETS[row] for row in group] for group in covering_groups(Table.load(out))
            )
    assert (endings[0], endings[-1]) == ("budget", "told apart") and client.repeated_nothing()
    assert_true_and_complete(Table.load(out))


def test_an_interrupted_run_with_a_torn_journal_repeats_nothing(client, source, out):
    client.interrupt_after = 1
    while (found := suggest(source, out, client)).ending == "interrupted":
        with found.journal.open("ab") as journal:
            journal.write(b'\n{"oracle_id": "')
        client.interrupt_after = len(client.cells) + 1
    assert client.interrupt_after > 50 and client.repeated_nothing()
    assert_true_and_complete(Table.load(out))


@pytest.mark.parametrize(("number", "status"), [(signal.SIGKILL, -9), (signal.SIGTERM, 130)])
def test_a_killed_command_resumes(oracle, server, client, source, out, monkeypatch, number, status):
    held, released = threading.Event(), threading.Event()

    def stalling(body):
        if out.exists():
            held.set()
            released.wait()
        return scripted_model(body)

    source.write_text("\n".join(f"gadget {32 * number + each}" for each in range(16)))  # none is in the store
    monkeypatch.setattr(server, "model", stalling)
    command = [*WILKINS, "table", "suggest", source, "--oracle", oracle.url, "--out", out]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(held.is_set)
            process.send_signal(number)
            assert process.wait(60) == status
        finally:
            released.set()
    saved = Table.load(out).known_cells
    found = suggest(source, out, client)
    assert found.cells - found.new_cells >= saved > 0
    assert_true_and_complete(Table.load(out))


def test_corrections_stand_and_a_removed_question_stays_away(client, source, out):
    table = suggest(source, out, client).table.select(questions=FEATURES[:3])
    answers, labelled = table.answers.copy(), table.model_labelled.copy()
    answers[0, 0], labelled[0, 0] = 1, False
    replace(table, answers=answers, model_labelled=labelled).save(out)
    assert suggest(source, out, client).ending == "no new questions"
    np.testing.assert_equal(Table.load(out).answers, answers)
    out.unlink()
    suggest(source, out, client)
    assert_true_and_complete(Table.load(out))


@pytest.mark.parametrize("name", ["own.csv", "more.xlsx", "more.npz"])
def test_a_persons_table_gains_cells_only_for_its_lookalikes(client, tmp_path, name):
    (source := tmp_path / "own.csv").write_text(
        "item,is it red?,size,is it old?,prior\ncost,2,1,1,\n"
        "gadget 0,no,big,0.75,3\ngadget 3,,big,0.75,1\ngadget 4,no,small,no,1\ngadget 5,yes,small,no,1\n"
    )
    before = Table.load(source)
    found = suggest(source, tmp_path / name, client)
    after = Table.load(tmp_path / name)
    assert (found.told_apart, found.added) == (4, ["Does it hum?"])
    assert {item for item, _ in client.cells} == {"gadget 0", "gadget 3"}
    np.testing.assert_equal(after.select(questions=before.questions).chances(), before.chances())
    assert np.argwhere(after.model_labelled).tolist() == [[row, len(before.questions)] for row in (0, 1)]
    assert (after.priors[0], after.costs[0], len(after.traits)) == (3, 2, len(before.traits))
    assert (found.backup is not None) == (name == "own.csv")
    assert suggest(source, tmp_path / name, client).new_cells == 0


def test_what_was_added_to_the_output_by_hand_is_kept(client, source):
    out = source.with_suffix(".xlsx")
    assert suggest(source, out, client, 70).backup is None
    book = load_workbook(out)
    book.create_sheet("Mine")["A1"] = "to check"
    book.save(out)
    assert load_workbook(suggest(source, out, client).backup)["Mine"]["A1"].value == "to check"


def test_items_that_a_key_would_not_part_are_alike(client, source, out):
    source.write_text("name,is it old?\ngadget 0,maybe\ngadget 1,yes\ngadget 2,no\n")
    found = suggest(source, out, client)
    assert found.added and found.ending == "told apart" and not numbered_key(found.table).lookalikes


def test_a_content_filter_costs_only_what_it_refuses(server, client, source, out, monkeypatch, caplog):
    def filtered(body):
        is_rude = "gadget 1003" in body["messages"][0]["content"]
        return 400 if is_rude else scripted_model(body)

    monkeypatch.setattr(server, "model", filtered)
    source.write_text("\n".join(f"gadget {number}" for number in range(992, 1008)))
    suggested = suggest(source, out, client).table
    for table in (suggested, fill_blanks(suggested, client).table):
        assert [table.items[row] for row in np.flatnonzero(table.blanks.any(axis=1))] == ["gadget 1003"]
    assert "Going on without one reply" in caplog.text


def test_a_list_is_not_written_over(client, source):
    (sheet := source.with_suffix(".csv")).write_text(source.read_text())
    with pytest.raises(InvalidInput, match="is the list itself"):
        suggest(sheet, sheet, client)


def test_an_oracle_with_no_margins_is_taken_at_its_word(client, source, out):
    client.has_margins = False
    assert suggest(source, out, client).ending == "told apart"
    table = Table.load(out)
    assert table.margins is None and not covering_groups(table) and MUMBLED not in table.questions


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("out.csv", "item,is it red?\nsaw,yes\naxe,no\n"),
        ("out.csv", "item,is it red?\n" + "".join(f"{item},yes\n" for item in GADGETS)),
        ("out.csv", "\n".join(GADGETS)),
        ("out.csv.journal", "Dear diary"),
    ],
)
def test_an_unrelated_file_is_left_alone(client, source, out, name, text):
    out.with_name(name).write_text(text)
    with pytest.raises(InvalidInput, match="Give --out another name"):
        suggest(source, out, client)
    assert out.with_name(name).read_text() == text and not client.prompts


def test_an_engine_that_cannot_write_leaves_no_file(services, source, out):
    done = wilkins("table", "suggest", source, "--oracle", services.oracle().url, "--out", out)
    assert done.returncode == 2 and "The stub engine cannot write" in done.stderr
    assert not list(out.parent.glob("out*"))


def test_overlapping_groups_hold_just_the_items_that_have_a_lookalike():
    rng = np.random.default_rng(0)
    for _ in range(100):
        answers = rng.choice([-1, 0, 1], (8, 5), p=[0.3, 0.35, 0.35])
        pairs = {
            pair
            for pair in combinations(range(8), 2)
            if not (answers[list(pair)].min(0) + 2 * answers[list(pair)].max(0) == 2).any()
        }
        groups = covering_groups(Table(GADGETS[:8], list("abcde"), answers))
        assert {pair for group in groups for pair in combinations(group, 2)} <= pairs
        assert {row for group in groups for row in group} == {row for pair in pairs for row in pair}


@pytest.mark.model
def test_a_real_model_is_asked_to_write(services, source, out):
    source.write_text("lemon\ncanoe")
    oracle = services.oracle("--model", SMOL, "--device", "cpu", engine="transformers")
    done = wilkins("table", "suggest", source, "--oracle", oracle.url, "--out", out, "--tries", 1, "--json")
    facts = json.loads(done.stdout)
    assert facts["prompts"] > 0 and facts["cells_asked"] == 2 * facts["questions_tried"] > 0
    assert out.exists() == (facts["told_apart"] == 2) == (done.returncode == 0)
