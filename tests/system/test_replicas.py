"""Two replicas of each service on one PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.services import wait_until, write_pools


def test_games_and_sessions_finish_on_the_replicas_that_survive(services, postgres_url, tmp_path):
    shared = ("--database-url", postgres_url)
    pools = write_pools(tmp_path / "pools", 40, 24)
    oracles = [services.oracle(*shared, "--pools", pools) for _ in range(2)]
    solvers = [services.solver(*shared, "--oracle", oracle.url) for oracle in oracles]
    assert solvers[0].call("/table") == solvers[1].call("/table")
    assert sum(oracle.metric("wilkins_cells_computed_total") for oracle in oracles) == 40 * 24

    def relay(solver, state):
        move = state["move"]
        if move["kind"] == "ask":
            answer = oracles[1].call("/ask", {"item": "item 7", "question": move["text"]})["answer"]
        else:
            answer = "correct" if move["text"] == "item 7" else "wrong"
        return solver.call(
            f"/solve/sessions/{state['id']}/answers", {"turn": state["turn"], "answer": answer}
        ), answer

    session = solvers[0].call("/solve/sessions", {})
    for solver in (solvers[1], solvers[0], solvers[1]):
        session, _ = relay(solver, session)

    batch = {"id": "split", "items": ["item 3", "item 4"]}
    assert solvers[0].call("/solve/batch", batch) == solvers[1].call("/solve/batch", batch)

    games = [oracles[1].call("/games", {"item": f"item {number}"})["id"] for number in range(40)]
    with ThreadPoolExecutor(4) as threads:
        attempts = [threads.submit(solvers[0].call, "/solve", {"game_id": game}) for game in games]
        wait_until(lambda: attempts[0].done(), interval=0.001)
        solvers[0].kill()
        oracles[0].kill()
    assert any(attempt.exception() for attempt in attempts)

    for game, attempt in zip(games, attempts, strict=True):
        result = solvers[1].call("/solve", {"game_id": game})
        assert result["solved"] and result["noise"] == 0
        assert len({turn["text"] for turn in result["history"]}) == result["queries_used"]
        assert attempt.exception() or attempt.result() == result
    while not session["done"]:
        session, answer = relay(solvers[1], session)
    assert answer == "correct"
