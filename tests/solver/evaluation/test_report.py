from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from tests.solver.evaluation.tables import binary_table
from tests.support.services import wilkins
from wilkins import LocalOracle, Table, evaluate
from wilkins_shared.errors import InvalidInput
from wilkins_solver.evaluation import baseline
from wilkins_solver.evaluation.curves import noise_curves
from wilkins_solver.evaluation.losses import Loss

QUESTIONS = ["<script>x</script>", "$5 or $\\oops?", "是猫吗\x01"]
TABLE = Table([f"<img src={row}>" for row in range(8)], QUESTIONS, binary_table(3).answers)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text += data


def test_the_report_has_three_plots_loads_nothing_and_keeps_names_as_text(tmp_path):
    TABLE.save(tmp_path / "t.npz")
    done = wilkins(
        "evaluate", "--table", "t.npz", "--solution", "greedy-split", "--report", "r.html", cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    page = Page(tmp_path / "r.html")
    assert page.tags.count("svg") == 3
    assert not {"script", "img", "link"} & set(page.tags)
    assert all(link.startswith("#") for link in page.links)
    for text in (*QUESTIONS[:2], TABLE.items[1], "greedy Bayes", "Ceiling"):
        assert text in page.text


def test_without_a_table_there_is_no_noise_curve_even_if_no_move_was_made(tmp_path):
    with LocalOracle(table=TABLE) as oracle:
        result = evaluate(lambda interactor: None, oracle)
    result.save_report(tmp_path / "r.html")
    assert Page(tmp_path / "r.html").tags.count("svg") == 2
    with pytest.raises(InvalidInput, match=r"must end in \.html"):
        result.save_report(tmp_path / "table.csv")


def test_a_lost_game_shows_the_answers_that_differed_and_where_the_item_fell_behind(tmp_path):
    believed = binary_table(3)
    answers = believed.answers.copy()
    answers[0] = answers[2]  # item 0 now says yes to question 1
    with LocalOracle(table=replace(believed, answers=answers)) as oracle:
        result = evaluate(baseline("greedy-split", believed), oracle, ["item 1", "item 0"])
    assert result.losses == [Loss(1, "item 0", differing=[2], fell_behind=2, ahead=0, level=3)]

    def scripted(game):
        for question in believed.questions:
            game.ask(question)

    with LocalOracle(table=replace(believed, answers=answers)) as oracle:
        result = replace(evaluate(scripted, oracle, ["item 0", "item 1"]), reference=believed)
    assert result.losses == [Loss(0, "item 0", [2], 2, 1, 2), Loss(1, "item 1", [], None, 0, 0)]
    result.save_report(tmp_path / "r.html")
    text = Page(tmp_path / "r.html").text
    assert "question 1? yes differs from the table item 0 fell behind here" in text
    assert "never fell behind, and ended alone in the lead" in text


def test_the_tree_shows_each_branchs_move_and_games():
    table = TABLE.select(questions=QUESTIONS[::-1])
    svg = evaluate(baseline("greedy-split", table), table).plot_tree(2).svg
    words = [text.strip() for text in ElementTree.fromstring(svg).itertext()]
    counts = {
        word: words.count(word) for word in ("是猫吗", QUESTIONS[1], "(8 games)", "(4 games)", "yes", "no")
    }
    assert list(counts.values()) == [1, 2, 1, 2, 1, 1]


def test_the_curves_start_from_the_noiseless_scores_and_the_ceiling_falls():
    table = binary_table(6)
    result = evaluate(baseline("greedy-split", table), table)
    curves = noise_curves(result.solution, table, result.rules, None)
    scores = [point.mean_score for point in curves.scores["greedy split"]]
    assert scores[0] == pytest.approx(result.mean_score) and scores[-1] < scores[0] - 0.1
    assert curves.ceilings[0] == pytest.approx(result.gap.ceiling)
    assert curves.ceilings == sorted(curves.ceilings, reverse=True)
