import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle

from tests.solver.games.playing import play, play_on, send, small_table, true_answer
from tests.support.paths import FIXTURES
from wilkins_shared.storage.database import Database
from wilkins_solver.answerers.learning import ConfirmedGame
from wilkins_solver.games.confirmed import ConfirmedGames


def test_a_game_outlives_a_kill_and_a_new_table(services, table, table_file, tmp_path):
    solver = services.solver("--table", table_file)
    expected = play(solver, table, "Item 4")
    first = solver.call("/solve/sessions", {})
    second = send(solver, first, "answers", answer=true_answer(table, "Item 4", first["move"]))
    small_table(seed=1).save(tmp_path / "other.npz")
    solver.restart("--table", tmp_path / "other.npz")
    assert send(solver, first, "answers", answer=second["history"][0]["reply"]) == second
    last = play_on(solver, second, lambda move: true_answer(table, "Item 4", move))[-1]
    assert last | {"id": None} == expected[-1] | {"id": None}


def test_replicas_take_turns(services, table, table_file, database_url):
    pair = [services.solver("--table", table_file, "--database-url", database_url) for _ in range(2)]
    for request in ({}, {"person": True}):
        state = pair[1].call("/solve/sessions", request)
        for here, there in cycle([pair, pair[::-1]]):
            if state["done"]:
                break
            answer = true_answer(table, "Item 6", state["move"])
            before, state = state, send(here, state, "answers", answer=answer)
            send(there, before, "answers", 409, answer="no" if answer == "yes" else "yes")
            assert send(there, before, "answers", answer=answer) == state
        assert state["item"] == "Item 6"
    with closing(Database(database_url)) as database:
        assert [game.item for game in ConfirmedGames(database).read(table.digest)] == ["Item 6"]


def test_a_locked_database_delays_only_the_turn(solver):
    state = solver.call("/solve/sessions", {})
    with closing(sqlite3.connect(solver.folder / "solver.db")) as other, ThreadPoolExecutor() as pool:
        other.execute("BEGIN IMMEDIATE")
        turn = pool.submit(send, solver, state, "answers", answer="yes")
        time.sleep(0.2)
        solver.call("/healthz")
        assert not turn.done()
        other.rollback()
        slow = turn.result()
    quick = send(solver, solver.call("/solve/sessions", {}), "answers", answer="yes")
    assert solver.call(f"/solve/sessions/{quick['id']}") == quick == slow | {"id": quick["id"]}


def test_open_sessions_are_limited_and_confirmed_games_outlive_them(services, table, table_file):
    solver = services.solver("--table", table_file, "--max-open-games", 2)
    confirmed = play(solver, table, "Item 2", person=True)[-1]
    play(solver, table, "Item 3")
    solver.call("/solve/sessions", {})
    solver.call("/solve/sessions", {})
    assert solver.post("/solve/sessions", json={}).status_code == 429
    solver.restart("--keep-hours", 0)
    solver.call("/solve/sessions", {})
    solver.call(f"/solve/sessions/{confirmed['id']}", status=404)
    with closing(Database.open(None, solver.folder / "solver.db")) as database:
        assert [game.item for game in ConfirmedGames(database).read()] == ["Item 2"]


def test_the_oldest_confirmed_games_make_room(database_url):
    with closing(Database(database_url)) as database:
        for number in range(4):
            ConfirmedGames(database, limit=2).add(str(number), "table", ConfirmedGame(str(number), {}))
        assert [game.item for game in ConfirmedGames(database).read()] == ["2", "3"]


def test_format_1_is_read_and_played_on(services, tmp_path):
    expected = json.loads((FIXTURES / "solver-v1.json").read_text())
    with closing(sqlite3.connect(tmp_path / "old.db")) as database:
        database.executescript((FIXTURES / "solver-v1.sql").read_text())
    url = f"sqlite:///{tmp_path}/old.db"
    solver = services.solver("--table", FIXTURES / "solver-v1.csv", "--database-url", url)
    for state in expected.values():
        assert solver.call(f"/solve/sessions/{state['id']}").items() >= state.items()
    assert send(solver, expected["open"], "answers", answer="no")["turn"] == expected["open"]["turn"] + 1
    assert send(solver, expected["hidden"], "moves")["queries_used"] == 2
    with closing(Database(url)) as database:
        assert [game.item for game in ConfirmedGames(database).read()] == ["okapi"]


def test_a_stored_session_with_choices_is_played_on(services, tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as database:
        database.executescript((FIXTURES / "solver-v1-choices.sql").read_text())
        (id,) = database.execute("SELECT id FROM sessions").fetchone()
    url = f"sqlite:///{tmp_path}/old.db"
    solver = services.solver("--table", FIXTURES / "solver-v1-choices.csv", "--database-url", url)
    state = solver.call(f"/solve/sessions/{id}")
    assert (state["history"][0]["reply"], len(state["move"]["options"])) == ("green", 4)
    assert send(solver, state, "answers", answer=state["move"]["options"][2])["move"]["text"] == "green 3"
