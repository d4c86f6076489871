import json
import random
import struct
import zipfile

import numpy as np
import pytest

from tests.support.paths import FIXTURES
from wilkins.contests.labyrinth.contract import Contract
from wilkins.contests.labyrinth.instance import UNREAD, Cases
from wilkins.contests.labyrinth.strategy import Ask, Guess, Strategy, score_cases
from wilkins.contests.labyrinth.submission import MAX_BYTES, read_submission, write_submission
from wilkins.contests.labyrinth.validation import check_routes
from wilkins_shared.errors import InvalidInput, TooLarge

EXAMPLE = (FIXTURES / "labyrinth-strategy-v1.json").read_text()
COSTS = np.arange(144) % 3 + 1
CONTRACT = Contract()


@pytest.fixture
def zipped(tmp_path):
    def write(text, names=("strategy.json",), method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(tmp_path / "entry.zip", "w", method) as archive:
            for name in names:
                archive.writestr(name, text)
        return tmp_path / "entry.zip"

    return write


def read(path):
    return read_submission(path, COSTS, CONTRACT)


def test_the_rules_example_is_read_and_written_back_alike(zipped, tmp_path):
    strategy, dearest = read(zipped(EXAMPLE))
    assert strategy == Strategy([Ask(5, (1, 1, 2)), Guess((30, 7)), Guess((112,))])
    assert dearest == 3 + 2 * 2
    write_submission(strategy, COSTS, CONTRACT, tmp_path / "again.zip")
    with zipfile.ZipFile(tmp_path / "again.zip") as archive:
        assert json.loads(archive.read("strategy.json")) == json.loads(EXAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"probe": 5', '"probe": 5, "probe": 5', 'Node 0 has the duplicate key "probe"'),
        ('"root": 0', '"root": 0, "root": 0', 'strategy.json has the duplicate key "root"'),
        ('"probe": 5', '"probe": 5.0', "Node 0: probe .* the float 5.0"),
        ('"probe": 5', '"probe": NaN', "Node 0: probe .* NaN"),
        ("[112]", "[-Infinity]", "Node 2: a candidate .* -Infinity"),
        ('"red": 1', '"red": true', "Node 0: red .* the boolean true"),
        ('"root": 0', '"root": false', "root .* the boolean false"),
        ('"probe": 5', '"probe": "5"', "Node 0: probe must be an integer"),
        ('"probe": 5', '"probe": 144', "Node 0: probe must be an integer from 0 to 143"),
        ("[112]", "[384]", "Node 2: a candidate must be an integer from 0 to 383"),
        ('"green": 2', '"green": -1', "Node 0: green"),
        ('"green": 2', '"green": 3', "Node 0: green"),
        ("[112]", '[112], "note": 1', 'Node 2 has the unknown field "note"'),
        (', "green": 2', "", 'Node 0 is missing the field "green"'),
        ('"type": "ask"', '"type": ["ask"]', 'Node 0: the field "type"'),
        ('{"type": "guess", "candidates": [112]}', "[]", "Node 2 must be an object"),
        ("[112]", "[]", "Node 2: candidates must be a list that is not empty"),
        ("[30, 7]", "[30, 7, 30]", "Node 1 repeats candidate 30"),
        ('"red": 1', '"red": 0', "Node 0 is on a cycle"),
        ('"green": 2', '"green": 1', "Node 2 is unreachable"),
        ("[30, 7]", str(list(range(9))), "Node 1 is over the budget of 20"),
        ("policy-v1", "policy-v2", "schema must be"),
        ("07.21.1", "07.21.2", "dataset_revision must be"),
        ('"root": 0', '"root": ' + "9" * 5000, "not valid JSON"),
        ("]}]}", "]}]} {}", "not valid JSON"),
        ("[112]", "[" * 100_000 + "]" * 100_000, "nested too deeply"),
        ("[112]", "[" * 3_000_000, "nested too deeply"),
    ],
    ids=lambda text: text[:30],
)
def test_each_broken_rule_is_named(zipped, old, new, message):
    assert old in EXAMPLE
    with pytest.raises(InvalidInput, match=message):
        read(zipped(EXAMPLE.replace(old, new)))


def test_one_node_too_many_is_refused(zipped):
    document = {**json.loads(EXAMPLE), "nodes": [{"type": "guess", "candidates": [0]}] * 60_001}
    with pytest.raises(TooLarge, match="60,001 nodes"):
        read(zipped(json.dumps(document)))


@pytest.mark.parametrize("names", [(), ("a/strategy.json",), ("strategy.json", "notes.txt")])
def test_the_zip_holds_one_entry_at_its_root(zipped, names):
    with pytest.raises(InvalidInput, match="exactly one entry"):
        read(zipped(EXAMPLE, names))


def test_a_bomb_is_refused_whatever_size_it_claims(zipped):
    path = zipped(EXAMPLE + " " * MAX_BYTES)
    with pytest.raises(TooLarge, match="12 MiB"):
        read(path)
    true_size = struct.pack("<I", len(EXAMPLE) + MAX_BYTES)
    path.write_bytes(path.read_bytes().replace(true_size, struct.pack("<I", len(EXAMPLE))))
    with pytest.raises(InvalidInput, match="damaged"):
        read(path)
    with pytest.raises(InvalidInput, match="stored or deflated"):
        read(zipped(EXAMPLE, method=zipfile.ZIP_BZIP2))
    with pytest.raises(TooLarge):
        read(zipped(" " * MAX_BYTES, method=zipfile.ZIP_STORED))


def test_a_damaged_zip_is_refused_or_unharmed(zipped):
    path, rng = zipped(EXAMPLE), random.Random(0)
    whole, expected, refused = path.read_bytes(), read(path), 0
    for position in range(len(whole)):
        path.write_bytes(whole[:position] + rng.randbytes(1) + whole[position + 1 :])
        try:
            assert read(path) == expected
        except InvalidInput:
            refused += 1
    assert refused > len(whole) / 2


def test_the_dearest_route_agrees_with_walking_every_route():
    rng = random.Random(1)
    for _ in range(100):
        asks = [
            Ask(rng.randrange(144), tuple(rng.sample([at + 1, *rng.choices(range(at + 1, 7), k=2)], 3)))
            for at in range(6)
        ]
        nodes = [*asks, Guess(tuple(range(rng.randint(1, 5))))]

        def walk(node, nodes=nodes):
            if isinstance(node, Guess):
                return 2 * len(node.candidates)
            return COSTS[node.probe] + max(walk(nodes[child]) for child in node.children)

        dearest = walk(nodes[0])
        assert check_routes(Strategy(nodes), COSTS, Contract(budget=dearest)) == dearest
        with pytest.raises(InvalidInput, match="Node 6 is over the budget"):
            check_routes(Strategy(nodes), COSTS, Contract(budget=dearest - 1))


def test_an_invalid_strategy_leaves_the_old_file(zipped):
    path = zipped(EXAMPLE)
    with pytest.raises(InvalidInput):
        write_submission(Strategy([Guess(tuple(range(11)))]), COSTS, CONTRACT, path)
    assert len(read(path)[0].nodes) == 3


def test_a_case_pays_for_its_probes_and_the_guesses_it_used(zipped):
    strategy, _ = read(zipped(EXAMPLE))
    colours = np.repeat([[0], [1], [2], [2]], 144, axis=1)
    cases = Cases(np.array([30, 7, 112, 7]), colours, ["a", "a", "b", "b"])
    overall, splits = score_cases(strategy, cases, COSTS, CONTRACT)
    assert splits["a"].score == pytest.approx((93.75 + 91.25) / 2)
    assert splits["b"].score == pytest.approx(93.75 / 2)
    assert overall.identification_rate == 0.75
    colours[3, 5] = UNREAD
    with pytest.raises(InvalidInput, match="Case 4 has no reading for probe 5"):
        score_cases(strategy, cases, COSTS, CONTRACT)
