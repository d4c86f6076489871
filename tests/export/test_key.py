"""The printed key is read back from its file, and followed to every item."""

import json
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from tests.export.printed_keys import PrintedKey, can_differ, random_table
from tests.shared.tables.synthetic import named_table, synthetic_table
from tests.support.paths import FIXTURES
from tests.support.services import wilkins
from wilkins.export import key as keys
from wilkins.export.key import numbered_key
from wilkins.export.key_formats import FORMATS
from wilkins_shared.errors import TooLarge
from wilkins_shared.game import Rules
from wilkins_shared.tables.asking import ask_choice
from wilkins_shared.tables.assembly import assemble
from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Notes
from wilkins_solver.answerers import key_reader
from wilkins_solver.evaluation.check import check_table
from wilkins_solver.planning import key as planning


@pytest.fixture(autouse=True)
def little_work(monkeypatch):
    monkeypatch.setattr(planning, "MIN_WORK", 5e7)
    monkeypatch.setattr(planning, "MAX_WORK", 5e7)


def printed(key, ending=".md", title="A key"):
    return PrintedKey(FORMATS[ending](key, title), ending)


def check(table, page):
    """Returns the mean and the longest of the paths that were followed."""
    priors = np.ones(len(table.items)) if table.priors is None else table.priors
    mean, longest = 0, 0
    for row, item in enumerate(table.items):
        for names, length, chance in page.follow(table, row):
            assert item in names
            assert not any(can_differ(table, row, table.items.index(other)) for other in names)
            assert len(names) == 1 or any(set(names) <= set(group) for group in page.lookalikes)
            mean, longest = mean + chance * length * priors[row] / priors.sum(), max(longest, length)
    for group in page.lookalikes:
        assert not any(can_differ(table, *pair) for pair in combinations(map(table.items.index, group), 2))
    return mean, longest


@pytest.mark.parametrize("doubt", [0, 0.15])
@pytest.mark.parametrize("seed", range(12))
def test_every_true_answer_leads_to_the_item(seed, doubt):
    table = random_table(seed, doubt)
    key = numbered_key(table)
    page, other = printed(key, ".md"), printed(key, ".html")
    assert (page.steps, page.lookalikes) == (other.steps, other.lookalikes)
    mean, longest = check(table, page)
    assert page.longest_path == longest
    assert doubt or page.mean_path == pytest.approx(mean, abs=0.0051)
    assert key.mean_cost <= key.greedy_mean_cost


def test_blanks_count_evenly_in_the_mean_path():
    answers = np.random.default_rng(0).choice([-1, 0, 1], (15, 12), p=[0.2, 0.4, 0.4])
    key = numbered_key(table := named_table(answers))
    assert key.mean_path == pytest.approx(check(table, printed(key))[0])


def test_look_ahead_beats_the_greedy_key():
    key = numbered_key(table := synthetic_table(60, 25, seed=0))
    assert check(table, printed(key))[0] == pytest.approx(key.mean_path)
    assert key.mean_path < key.greedy_mean_path - 0.01


def test_common_items_and_cheap_questions_come_first():
    table = named_table(np.eye(4))
    assert printed(numbered_key(replace(table, priors=[1, 1, 9, 1]))).steps[1][1]["yes"] == ["item 2"]
    steps = printed(numbered_key(replace(table, costs=[9, 1, 1, 1]))).steps
    assert "question 0?" not in [question for question, _ in steps.values()]


def test_a_question_waits_for_the_one_that_it_comes_after(tmp_path):
    rows = "name,winged,wing colour\nafter,,winged\nant,no,none\nbee,yes,clear\nmoth,yes,brown\n"
    (tmp_path / "insects.csv").write_text(rows)
    assert printed(numbered_key(Table.load(tmp_path / "insects.csv"))).steps == {
        1: ("winged", {"yes": 2, "no": ["ant"]}),
        2: ("wing colour", {"brown": ["moth"], "clear": ["bee"]}),
    }


@pytest.mark.parametrize("answers", [[[1]], [[1], [1]], [[1, -1], [-1, 0]]])
def test_a_table_that_tells_nothing_apart(answers):
    page = printed(numbered_key(table := named_table(answers)))
    assert (page.steps, page.lookalikes) == ({}, [table.items] * (len(answers) > 1))


def test_a_path_longer_than_any_games_budget():
    assert printed(numbered_key(named_table(np.eye(300)))).longest_path == 299


@pytest.mark.parametrize("ending", FORMATS)
def test_names_stay_text(ending):
    names = [
        "<img src=x>",
        "**b** _c_",
        "[a](b)",
        "# h",
        "1. x",
        "2)",
        "- y",
        "---",
        "a &amp; b",
        "`c`",
        "\\",
    ]
    names += ["~~s~~", "<!--", "> q", "a | b", "http://example.org", '"', "go to 1", "+", "==="]
    choice = ask_choice("<b>*?", names, np.eye(len(names), dtype=bool), np.ones(len(names), bool))
    table = assemble(Path(), names, [replace(choice, help="*<i>")])
    table = replace(table, notes=Notes(table.notes.help, links={'"': 'https://example.org/"><b>'}))
    page = printed(numbered_key(table), ending, "</title><b> #")
    assert page.title == "</title><b> #"
    assert page.steps == {1: ("<b>*?", {name: [name] for name in names})}


def test_past_the_limits_it_leaves_out_rare_answers_and_then_refuses(monkeypatch):
    chances = np.random.default_rng(0).choice([0, 0.2, 0.8, 1], (30, 40))
    table = named_table(chances > 0.5, probabilities=chances)
    monkeypatch.setattr(keys, "MAX_STEPS", 29)
    page = printed(numbered_key(table))
    assert "less than 30% of the time" in page.introduction
    check(replace(table, probabilities=None), page)
    monkeypatch.setattr(keys, "MAX_STEPS", 28)
    with pytest.raises(TooLarge, match="limit of 28 steps"):
        numbered_key(table)
    monkeypatch.setattr(key_reader, "MAX_CHANCES", 2000)
    with pytest.raises(TooLarge, match="30 items × 40 questions × 2 answers"):
        numbered_key(table)


@pytest.mark.parametrize(("name", "ending"), [("key.sdd.xml", ".html"), ("model-labelled-v1.csv", ".md")])
def test_the_command(tmp_path, name, ending):
    out = tmp_path / f"key{ending}"
    done = wilkins("export", "key", "--table", FIXTURES / name, "--out", out, "--json")
    page = PrintedKey(out.read_text(), ending)
    check(Table.load(FIXTURES / name), page)
    assert json.loads(done.stdout)["steps"] == len(page.steps) > 0
    assert ("5 of 16 are model-labelled" in page.introduction) == (ending == ".md")


def test_the_command_replaces_a_key_but_not_a_list(tmp_path):
    (out := tmp_path / "tools.md").write_text("- saw\n- axe\n")
    command = "export", "key", "--table", FIXTURES / "key.sdd.xml", "--out", out
    assert "may be your list" in wilkins(*command).stderr and out.read_text() == "- saw\n- axe\n"
    out.unlink()
    assert [wilkins(*command).returncode for _ in range(2)] == [0, 0]


def test_the_command_keeps_the_table_and_names_the_formats(tmp_path):
    (table := tmp_path / "table.md").write_text(rows := "| name | big |\n|---|---|\n| ox | yes |\n")
    for out, message in ((table, "is the table itself"), (tmp_path / "key.pdf", ".md or .html")):
        done = wilkins("export", "key", "--table", table, "--out", out)
        assert done.returncode == 2 and message in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [rows]


@pytest.mark.parametrize("ending", FORMATS)
def test_the_key_and_the_check_list_the_same_lookalikes(tmp_path, ending):
    rows = "name,handle,colour\njug,yes,red; blue\nmug,yes,red\njar,no,blue\nshard,,blue\n"
    (tmp_path / "pots.csv").write_text(rows)
    key = numbered_key(table := Table.load(tmp_path / "pots.csv"))
    pairs = [["jug", "mug"], ["jug", "shard"], ["jar", "shard"]]
    assert printed(key, ending).lookalikes == check_table(table, Rules()).indistinguishable_items == pairs
    assert "colour: blue → only jug" in FORMATS[ending](key, "Pots")


def test_a_number_is_cut_in_the_middle_of_the_gap_among_the_items_left(tmp_path):
    (tmp_path / "boats.csv").write_text("name,sail,length\ncost,1,9\na,yes,10.5\nb,no,11.5\nc,yes,90.5\n")
    table = Table.load(tmp_path / "boats.csv")
    assert printed(numbered_key(table)).steps[2][1] == {"under 50": ["a"], "50 or more": ["c"]}


def test_no_step_asks_for_a_measurement_that_a_specimen_cannot_have():
    table = Table.load(FIXTURES / "keys" / "inapplicable.sdd.xml")
    check(table, page := printed(numbered_key(table)))
    assert "Spout length: under 5 cm → only Jug short" in page.text
    lengths = table.select(["Jug short", "Bowl", "Ewer"], table.trait_named("Spout length").questions)
    lengths = replace(lengths, traits=(replace(lengths.traits[0], after=None, unless=()),))
    assert printed(numbered_key(lengths)).steps == {
        1: (
            "Spout length",
            {"under 10 cm": ["Jug short"], "10 cm or more": ["Ewer"], "not applicable": ["Bowl"]},
        )
    }


@pytest.mark.parametrize("ending", FORMATS)
def test_second_names_and_descriptions_are_shown_as_text(ending):
    notes = Notes(second_names={"item 0": "<i>Prima*"}, descriptions={"item 1": "Reset it.\n\n# Then <wait>"})
    page = printed(numbered_key(replace(named_table([[0], [1]]), notes=notes)), ending)
    assert page.steps[1][1] == {"no": ["item 0"], "yes": ["item 1"]}
    assert "item 0 (<i>Prima*)" in page.text and "item 1: Reset it. # Then <wait>" in page.text
