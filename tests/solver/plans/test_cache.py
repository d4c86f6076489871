import numpy as np
import pytest

from tests.solver.planning.problems import named_table, random_answers
from tests.support.paths import FIXTURES
from wilkins_shared.errors import InvalidInput
from wilkins_shared.game import Rules
from wilkins_solver.planning.problem import Move, Step
from wilkins_solver.plans.cache import PlanCache, plan_from_bytes, plan_to_bytes
from wilkins_solver.plans.strategy import Strategy
from wilkins_solver.solver import Solver


def plan_key(solver):
    return Strategy(solver.table.digest, solver.noise, solver.margin_noise, **vars(solver.rules)).plan_key


SOLVER = Solver(named_table(random_answers(0, 8, 5)), 0, lookahead=False)
KEY = plan_key(SOLVER)
FIXTURE = FIXTURES / "plan-v1.npz"


def contents(policy):
    return [array.tolist() for array in vars(policy).values()]


def test_a_stored_plan_is_not_compiled_again(tmp_path, monkeypatch):
    first = PlanCache(tmp_path / "plans").compiled(KEY, SOLVER.problem)
    monkeypatch.delattr("wilkins_solver.planning.tree.compiler.compile_policy")
    assert contents(PlanCache(tmp_path / "plans").compiled(KEY, SOLVER.problem)) == contents(first)


def test_the_key_depends_on_everything_that_shapes_a_plan(monkeypatch):
    table = SOLVER.table
    others = [
        Solver(named_table(table.answers, priors=np.arange(1, 9)), 0),
        Solver(table, 0.01),
        Solver(table, 0, 0.01),
        Solver(table, 0, rules=Rules(budget=14)),
        Solver(table, 0, rules=Rules(move_cost=0.01)),
    ]
    assert len({KEY, *map(plan_key, others)}) == 6
    assert plan_key(Solver(table, 0.0)) == KEY
    monkeypatch.setattr("wilkins_solver.plans.strategy.PLANNER_VERSION", 0)
    assert plan_key(SOLVER) != KEY


def test_a_damaged_entry_is_compiled_again(tmp_path):
    cache = PlanCache(tmp_path)
    policy = cache.compiled(KEY, SOLVER.problem)
    whole = cache.path(KEY).read_bytes()
    for damaged in (b"", b"not a plan", whole[:-30], plan_to_bytes(policy, "another key")):
        cache.path(KEY).write_bytes(damaged)
        assert cache.load(KEY) is None
        assert contents(cache.compiled(KEY, SOLVER.problem)) == contents(cache.load(KEY)) == contents(policy)


def test_no_changed_byte_gives_another_plan():
    whole = FIXTURE.read_bytes()
    original = contents(plan_from_bytes(whole, "fixture"))
    for position in range(len(whole)):
        damaged = bytearray(whole)
        damaged[position] ^= 1 << position % 8
        try:
            policy = plan_from_bytes(bytes(damaged), "fixture")
        except InvalidInput:
            continue
        assert contents(policy) == original


def test_a_cache_that_cannot_be_written_still_plans(tmp_path, caplog):
    (tmp_path / "file").touch()
    assert len(PlanCache(tmp_path / "file").compiled(KEY, SOLVER.problem)) >= 8
    assert "not cached" in caplog.text


def test_format_1_stays_readable():
    policy = plan_from_bytes(FIXTURE.read_bytes(), "fixture")
    assert policy.lookup([]) == Move("ask", 4)
    assert policy.lookup([Step(Move("ask", 4), 1)]) == Move("guess", 2)
    assert policy.lookup([Step(Move("ask", 3), 1)]) is None


def test_a_newer_format_asks_for_a_newer_wilkins(monkeypatch):
    monkeypatch.setattr("wilkins_solver.plans.cache.PLAN_FORMAT", 0)
    with pytest.raises(InvalidInput, match="newer Wilkins"):
        plan_from_bytes(FIXTURE.read_bytes(), "fixture")
