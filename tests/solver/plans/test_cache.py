import shutil
from dataclasses import replace

import numpy as np
import pytest

from tests.solver.planning.problems import named_table, random_answers
from tests.support.damage import as_released, damaged_copies
from tests.support.paths import FIXTURES
from wilkins_shared.game import Rules
from wilkins_solver.planning.policy import Policy
from wilkins_solver.planning.problem import Move, Step
from wilkins_solver.plans.cache import PLAN_FORMAT, PlanCache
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
    cache.save("another key", policy)
    for damaged in (b"", b"not a plan", whole[:-30], cache.path("another key").read_bytes()):
        cache.path(KEY).write_bytes(damaged)
        assert cache.load(KEY) is None
        assert contents(cache.compiled(KEY, SOLVER.problem)) == contents(cache.load(KEY)) == contents(policy)


def test_a_plan_that_does_not_fit_its_problem_is_compiled_again(tmp_path, caplog):
    cache = PlanCache(tmp_path)
    policy = cache.compiled(KEY, SOLVER.problem)
    cache.save(KEY, replace(policy, indices=policy.indices + 8))
    assert cache.load(KEY, SOLVER.problem) is None and str(cache.path(KEY)) in caplog.text
    assert contents(cache.compiled(KEY, SOLVER.problem)) == contents(cache.load(KEY)) == contents(policy)


@pytest.mark.parametrize("source", ["fixture", "large", "large, as released"])
def test_no_damage_gives_another_plan(tmp_path, source):
    cache = PlanCache(tmp_path)
    path = shutil.copy(FIXTURE, cache.path("fixture"))
    if source != "fixture":
        moves = np.random.default_rng(0).integers(0, 3000, (3000, 3), np.int32)
        cache.save("fixture", Policy(moves[:, 0] < 1000, moves[:, 0], moves[:, 1:]))
    if source == "large, as released":
        as_released(path)
    original = contents(cache.load("fixture"))
    for damage in damaged_copies(path):
        policy = cache.load("fixture")
        assert policy is None or contents(policy) == original, damage


def test_a_cache_that_cannot_be_written_still_plans(tmp_path, caplog):
    (tmp_path / "file").touch()
    assert len(PlanCache(tmp_path / "file").compiled(KEY, SOLVER.problem)) >= 8
    assert "not cached" in caplog.text


def test_format_1_stays_readable(tmp_path):
    cache = PlanCache(tmp_path)
    shutil.copy(FIXTURE, cache.path("fixture"))
    policy = cache.load("fixture")
    assert policy.lookup([]) == Move("ask", 4)
    assert policy.lookup([Step(Move("ask", 4), 1)]) == Move("guess", 2)
    assert policy.lookup([Step(Move("ask", 3), 1)]) is None


def test_a_newer_format_asks_for_a_newer_wilkins(tmp_path, caplog):
    cache = PlanCache(tmp_path)
    replace(PLAN_FORMAT, version=99).write(cache.path(KEY), {"key": KEY}, {"new": np.ones(1)})
    assert cache.load(KEY) is None and "plan format 99: it needs a newer Wilkins" in caplog.text
