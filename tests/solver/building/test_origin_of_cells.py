"""`wilkins table fill` credits a model only with what that model said."""

from contextlib import closing

import pytest

from tests.oracle.engines.mock_chat import MockChat, completion, instruct_model
from wilkins import OracleClient, Table
from wilkins.export.notice import model_notice
from wilkins_oracle.answers import AnswerStore
from wilkins_shared.cells import Verdict
from wilkins_shared.errors import InvalidInput
from wilkins_shared.storage.database import Database
from wilkins_solver.building.filling import fill_blanks
from wilkins_solver.building.suggesting.suggestion import suggest_questions


@pytest.fixture
def table(tmp_path):
    (tmp_path / "mine.csv").write_text("name,is it wise?,is it big?\nlion,,no\nanvil,,\nsage,yes,yes\n")
    return Table.load(tmp_path / "mine.csv")


@pytest.fixture(scope="module")
def database_file(tmp_path_factory):
    return tmp_path_factory.mktemp("store") / "oracle.db"


@pytest.fixture(scope="module")
def model(module_services, database_file):
    with MockChat() as server:
        server.model = lambda body: completion("No idea") if "wise" in str(body) else instruct_model(body)
        options = "--remote-url", server.url, "--database-url", f"sqlite:///{database_file}"
        with OracleClient(module_services.oracle(*options, engine="chat").url) as client:
            yield client


@pytest.fixture(scope="module")
def stub(module_services):
    with OracleClient(module_services.oracle().url) as client:
        yield client


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_sheet_remembers_the_stub_and_no_model_takes_its_answers_over(table, stub, model, tmp_path, name):
    fill_blanks(table, stub).table.save(out := tmp_path / name)
    Table.load(out).save(out)
    again = Table.load(out)
    assert "3 of 6 came from the stub oracle" in model_notice(again)
    assert fill_blanks(again, stub).asked == 0
    with pytest.raises(InvalidInput, match="the stub oracle made up"):
        fill_blanks(again, model)
    with pytest.raises(InvalidInput, match="the stub oracle made up"):
        suggest_questions(out, out, model, cells=None, tries=1, min_margin=0.5)


def test_no_idea_is_no_answer_even_where_the_contest_has_stored_its_no(table, model, database_file):
    cell, first_token = ("lion", "is it wise?"), Verdict(False, -3.0)  # all that a local engine reads of it
    with closing(Database(f"sqlite:///{database_file}")) as database:
        AnswerStore(database, model.info().oracle_id, model.pools(), 10).settle({cell: first_token})
    assert model.answer([cell]) == [first_token]
    assert fill_blanks(table, model).table.blanks[:, 0].tolist() == [True, True, False]
