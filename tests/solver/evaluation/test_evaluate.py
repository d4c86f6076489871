from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from tests.solver.evaluation.tables import binary_table, named_table, random_table
from wilkins import LocalOracle, Rules, Solver, Table, build_table, evaluate
from wilkins_shared.errors import EngineFailure, InvalidInput
from wilkins_solver.evaluation import baseline
from wilkins_solver.evaluation.opponents import mismatched

TABLE = binary_table(4)


def guess_in_order(interactor):
    """Finds item k at move k + 1."""
    for item in TABLE.items:
        if not interactor.is_done():
            interactor.guess(item)


def test_the_figures_are_the_tasks():
    result = evaluate(guess_in_order, TABLE)
    scores = [1 - 0.02 * moves for moves in range(1, 16)] + [0]
    assert [row["score"] for row in result.rows] == pytest.approx(scores)
    assert (result.n, result.solved_rate, result.mean_queries) == (16, 15 / 16, 135 / 16)
    assert result["mean_score"] == result.mean_score == pytest.approx(np.mean(scores))
    assert result.overall.score_interval == pytest.approx(stats.ttest_1samp(scores, 0).confidence_interval())
    wilson = stats.binomtest(15, 16).proportion_ci(method="wilson")
    assert result.overall.solved_interval == pytest.approx(wilson)


def test_final_weighs_the_test_splits_by_their_size_and_leaves_out_dev():
    splits = {"dev": ["item 9"], "test1": ["ITEM 0"] * 3, "test2": ["item 4"]}
    result = evaluate(guess_in_order, TABLE, splits)
    assert (result.n, result.final.n) == (5, 4)
    assert result.final.mean_score == pytest.approx((3 * 0.98 + 0.90) / 4)
    lines = [line.split()[:3] for line in str(result).splitlines()[1:5]]
    assert lines == [
        ["dev", "1", "0.8000"],
        ["test1", "3", "0.9800"],
        ["test2", "1", "0.9000"],
        ["FINAL", "4", "0.9600"],
    ]
    assert evaluate(guess_in_order, TABLE, {"dev": ["item 9"]}).final is None


def test_splits_come_as_files_or_items(tmp_path):
    dev, test = tmp_path / "dev.csv", tmp_path / "test1.csv"
    dev.write_text("animal\nitem 1\nitem 1\n")
    test.write_text("id,animal\n7,item 2\n")

    def games(splits):
        return [(row["split"], row["item"]) for row in evaluate(guess_in_order, TABLE, splits).rows]

    assert games(test) == games(str(test)) == [("test1", "item 2")]
    assert games([str(dev), test]) == [("dev", "item 1"), ("dev", "item 1"), ("test1", "item 2")]
    assert games({"a": test, "b": ("item 3",)}) == [("a", "item 2"), ("b", "item 3")]
    assert games(iter(["item 3"])) == games("item 3") == games(np.array(["item 3"])) == [("items", "item 3")]


def test_a_game_that_raises_keeps_its_score_and_the_rest_are_played():
    def clumsy(interactor):
        interactor.guess("item 0")
        interactor.ask("<b>no such question</b>")

    result = evaluate(clumsy, TABLE)
    assert (result.n, result.rows[0]["score"], result["errors"]) == (16, 0.98, 16)
    line = clumsy.__code__.co_firstlineno + 2
    assert "16 × NotInPool" in str(result)
    assert f"({__file__}:{line}), hiding item 0, item 1, item 2 and 13 more" in str(result)
    assert "&lt;b&gt;no such" in result._repr_html_()


def test_ctrl_c_is_raised_on_with_the_games_so_far():
    def impatient(interactor):
        if interactor.guess("item 3") == "correct":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        evaluate(impatient, TABLE)
    assert caught.value.result.n == 3 and "interrupted after 3 games" in str(caught.value.result)


def test_the_games_show_their_pools_as_the_organisers_do(services, tmp_path):
    table = Table(["Lion", "Emu"], ["Is it big?"], np.array([[1], [0]]))
    table.save(tmp_path / "table.npz")
    seen = []
    for against in (table, services.oracle("--table", tmp_path / "table.npz", engine="recorded").url):
        evaluate(lambda game: seen.append((game.animals_pool, game.questions_pool)), against, ["emu"])
    assert seen == [({"lion", "emu"}, {"is it big?"})] * 2


def test_a_failing_oracle_stops_the_run_instead_of_scoring_zero(monkeypatch):
    def fail(cells):
        raise EngineFailure("out of memory")

    with LocalOracle(table=TABLE) as oracle, pytest.raises(EngineFailure):
        monkeypatch.setattr(oracle, "answer", fail)
        evaluate(baseline("greedy-split", TABLE), oracle)


def test_a_table_a_local_oracle_and_a_service_play_the_same_games(services, tmp_path):
    TABLE.save(tmp_path / "table.npz")
    service = services.oracle("--table", tmp_path / "table.npz", engine="recorded")
    solver = Solver(TABLE, 0, lookahead=False)
    with LocalOracle(table=TABLE) as oracle:
        rows = [evaluate(solver, against).rows for against in (TABLE, oracle, service.url)]
    assert rows[0] == rows[1] == rows[2]
    with pytest.raises(InvalidInput, match=r"charges 0\.02 a move"):
        evaluate(solver, service.url, rules=Rules(15, 0.05))


def test_a_score_against_the_tables_own_oracle_is_labelled_and_has_a_mismatched_one_beside_it():
    table = random_table(100, 40)
    solution = baseline("greedy-split", table)
    own, flipped = evaluate(solution, table), evaluate(solution, table, noise=0.02)
    assert (own.own_oracle, flipped.own_oracle, flipped.mismatched) == (True, False, None)
    assert own.mismatched.mean_score == flipped.mean_score < own.mean_score
    assert "own oracle" in str(own) and f"{flipped.mean_score:.4f}" in str(own)
    assert not evaluate(solution, mismatched(table, 0.02)).own_oracle


def test_an_oracle_is_a_tables_own_only_if_its_store_filled_it():
    with LocalOracle(table=TABLE) as oracle, LocalOracle(table=TABLE) as twin:
        solution = baseline("greedy-split", build_table(oracle))
        assert [evaluate(solution, each).own_oracle for each in (oracle, twin)] == [True, False]


def test_noise_flips_that_share_of_cells_and_the_seed_chooses_which():
    table = random_table(300, 200)
    flipped = [mismatched(table, 0.05, seed=seed).answers != table.answers for seed in (0, 0, 1)]
    assert flipped[0].mean() == pytest.approx(0.05, abs=0.004)
    assert (flipped[0] == flipped[1]).all() and (flipped[0] & flipped[2]).mean() < 0.005
    assert (mismatched(table, 0).answers == table.answers).all()


def test_margin_noise_flips_only_near_zero():
    margins = np.random.default_rng(0).uniform(-6, 6, (300, 200))
    names = random_table(300, 200)
    table = Table.from_margins(names.items, names.questions, margins)
    flipped = mismatched(table, 0, 0.15).answers != table.answers
    assert flipped.mean() == pytest.approx(0.15 / 6 / np.sqrt(2 * np.pi), rel=0.15)
    assert np.abs(margins[flipped]).max() < 0.75


def test_priors_weigh_every_item_but_not_a_split():
    table = named_table([[0], [1]], priors=np.array([3.0, 1.0]))
    assert evaluate(guess_in_order, table).mean_score == pytest.approx(0.75 * 0.98 + 0.25 * 0.96)
    assert evaluate(guess_in_order, table, table.items).mean_score == pytest.approx(0.97)


def test_questions_are_charged_what_the_table_says():
    table = replace(TABLE, costs=np.array([2.5, 12, 1, 1]))

    def asking(*questions):
        return lambda game: ([game.ask(question) for question in questions], game.guess("item 0"))

    assert evaluate(asking("question 0?"), table, ["item 0"]).mean_score == pytest.approx(1 - 0.02 * 3.5)
    assert evaluate(asking("question 0?", "question 1?"), table, ["item 0"]).mean_score == 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"solution": 3}, "has solve"),
        ({"solution": "best"}, "No baseline is called"),
        ({"solution": Solver}, "is a class"),
        ({"against": [1]}, "not list"),
        ({"against": "table.csv"}, "URL"),
        ({"splits": []}, "empty"),
        ({"splits": {}}, "no splits"),
        ({"splits": 3}, "not int"),
        ({"splits": [3]}, "must be a string"),
        ({"splits": ["item 99"]}, "'item 99' is not in the item pool"),
        ({"splits": ["a/dev.csv", "b/dev.csv"]}, "both be the split 'dev'"),
        ({"noise": float("nan")}, "noise"),
        ({"margin_noise": 0.1}, "needs a table with margins"),
        ({"seed": -1}, "seed"),
        ({"time_limit": float("nan")}, "time limit"),
    ],
)
def test_bad_arguments_are_named(changes, message):
    with pytest.raises(InvalidInput, match=message):
        evaluate(**{"solution": guess_in_order, "against": TABLE} | changes)
