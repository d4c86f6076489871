"""From the options of `wilkins evaluate` to an oracle, a table and the results of some solutions."""

import logging
import time
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from wilkins.bundled import bundled_table
from wilkins.progress import progress_bar
from wilkins.solution_files.supervisor import SetUpFailed, SolutionFile, TimeLimits, find_solution
from wilkins.solution_files.worker import Brief
from wilkins_shared.client import OracleClient, OracleLike
from wilkins_shared.errors import InvalidInput
from wilkins_shared.game import Rules
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table
from wilkins_shared.user_code import UserCode
from wilkins_solver.answerers.assumed_noise import Noise, assumed_noise
from wilkins_solver.evaluation.baselines import POOL_BASELINES, TABLE_BASELINES
from wilkins_solver.evaluation.comparison import Comparison
from wilkins_solver.evaluation.fitting import fit_table
from wilkins_solver.evaluation.games import AnySolution
from wilkins_solver.evaluation.opponents import mismatched
from wilkins_solver.evaluation.results import Evaluation
from wilkins_solver.evaluation.runner import Interrupted, evaluate
from wilkins_solver.evaluation.splits import resolve_splits
from wilkins_solver.evaluation.time_limit import check_time_limit
from wilkins_solver.plans.cache import PlanCache
from wilkins_solver.plans.strategy import Strategy
from wilkins_solver.solver import Solver

SOLVERS = ("wilkins", "greedy-bayes")
BUILT_IN = (*SOLVERS, *TABLE_BASELINES, *POOL_BASELINES)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Arena:
    """What all the solutions of one command share."""

    against: Table | OracleLike
    oracle: OracleLike | None
    given_table: Table | None
    pools: Pools
    splits: dict[str, list[str]] | None  # None is every item of the table, weighted by its priors
    rules: Rules

    @cached_property
    def table(self) -> Table:
        """The one that built-in solutions play from."""
        return _table_for(self.given_table, self.pools, self.oracle)


@dataclass(frozen=True)
class Trial:
    table_path: Path | None
    oracle_url: str | None
    model: str | None
    pools_folder: Path | None
    noise: float | None
    margin_noise: float | None
    seed: int
    budget: int | None
    move_cost: float | None
    data_dir: Path | None
    token: str | None
    limits: TimeLimits

    @contextmanager
    def run(self, names: list[str], split_files: list[Path] | None) -> Iterator[Comparison]:
        """Whatever is quick to check comes before a table is built or a plan is made.

        The last solution can still play inside the block, as the report of a single one needs.
        """
        for seconds in self.limits:
            check_time_limit(seconds)
        files = {name: _file_named(name) for name in names if name not in BUILT_IN}
        results, failures, interrupted = {}, {}, False
        with ExitStack() as cleanup, ExitStack() as running:
            arena = self._arena(split_files, cleanup)
            for name in names:
                running.close()  # two solutions' models may not fit side by side
                try:
                    results[name] = self._play(name, files.get(name), arena, running)
                except SetUpFailed as error:
                    failures[name] = error.message
                except KeyboardInterrupt as interrupt:
                    if isinstance(interrupt, Interrupted):
                        results[name] = interrupt.result
                    elif not results:
                        raise
                    interrupted = True
                    break
            if not results:
                raise InvalidInput("\n".join(failures.values()))
            unplayed = [name for name in names if name not in results and name not in failures]
            yield Comparison(results, failures | dict.fromkeys(unplayed, "Interrupted."), interrupted)

    def _arena(self, split_files: list[Path] | None, cleanup: ExitStack) -> Arena:
        table, pools = self._table_and_pools()
        oracle = self._open_oracle(pools, cleanup)
        if oracle is None:
            table = _within(table or bundled_table(), pools)
            splits = resolve_splits(split_files, table.item_pool) if split_files else None
            return Arena(table, None, table, Pools.from_table(table), splits, self._rules(None))
        hosted = oracle.pools()
        pools = _playable(pools, hosted)
        splits = resolve_splits(split_files, hosted.items if split_files else pools.items)
        return Arena(oracle, oracle, table, pools, splits, self._rules(oracle))

    def _play(self, name: str, code: UserCode | None, arena: Arena, running: ExitStack) -> Evaluation:
        solution: AnySolution
        if code is None:
            started = time.monotonic()
            solution = self._built_in(name, arena)
            seconds, cells = time.monotonic() - started, None
        else:
            solution = file = SolutionFile(self._brief(code, arena), arena.oracle, self.limits)
            running.callback(file.close)
            seconds, cells = file.set_up(), file.set_up_cells

        def completed(result: Evaluation) -> Evaluation:
            reference = result.reference or arena.given_table
            return replace(result, reference=reference, setup_seconds=seconds, setup_cells=cells)

        flips = Noise(0.0, 0.0) if arena.oracle else self._flips()
        with progress_bar(f"Playing {name}") as progress:
            options = {**flips._asdict(), "seed": self.seed, "rules": arena.rules, "progress": progress}
            try:
                return completed(evaluate(solution, arena.against, arena.splits, **options))
            except Interrupted as interrupt:
                raise Interrupted(completed(interrupt.result)) from None

    def _brief(self, code: UserCode, arena: Arena) -> Brief:
        """A file sees the table before any flips, as a built-in solution does."""
        table = mismatched(arena.against, 0, seed=self.seed) if isinstance(arena.against, Table) else None
        return Brief(code, arena.pools, table, arena.splits or resolve_splits(None, arena.pools.items))

    def _table_and_pools(self) -> tuple[Table | None, Pools | None]:
        table = Table.load(self.table_path) if self.table_path else None
        if self.pools_folder:
            return table, Pools.load(self.pools_folder)
        return table, None if table is None else Pools.from_table(table)

    def _open_oracle(self, pools: Pools | None, cleanup: ExitStack) -> OracleLike | None:
        if self.oracle_url and self.model:
            raise InvalidInput("Games are played against --oracle or --model, not both.")
        if self.oracle_url:
            return cleanup.enter_context(OracleClient(self.oracle_url, self.token))
        if self.model:
            from wilkins.local import LocalOracle

            return cleanup.enter_context(LocalOracle(self.model, pools=pools, data_dir=self.data_dir))
        return None

    def _rules(self, oracle: OracleLike | None) -> Rules:
        usual = Rules() if oracle is None else oracle.info()
        return Rules(
            usual.budget if self.budget is None else self.budget,
            usual.move_cost if self.move_cost is None else self.move_cost,
        )

    def _flips(self) -> Noise:
        return Noise(self.noise or 0.0, self.margin_noise or 0.0)

    def _built_in(self, name: str, arena: Arena) -> AnySolution:
        if name in POOL_BASELINES:
            return POOL_BASELINES[name](arena.pools.items.names)
        table, oracle, rules = arena.table, arena.oracle, arena.rules
        if name in TABLE_BASELINES:
            return TABLE_BASELINES[name](table)
        told = assumed_noise(table, oracle.info(), self.noise, self.margin_noise) if oracle else self._flips()
        solver = Solver(table, *told, rules=rules, lookahead=name == "wilkins")
        if solver.lookahead and self.data_dir:
            key = Strategy(table.digest, *told, rules.budget, rules.move_cost).plan_key
            return solver.with_policy(PlanCache(self.data_dir / "plans").compiled(key, solver.problem))
        return solver.with_policy(solver.policy)  # compiled now, so that it counts as set-up


def _file_named(name: str) -> UserCode:
    if "." not in name and ":" not in name:
        raise InvalidInput(f"No solution is called {name!r}: use FILE.py:Class, or {', '.join(BUILT_IN)}.")
    return find_solution(name)


def _playable(pools: Pools | None, hosted: Pools) -> Pools:
    """An oracle refuses moves outside its own pools."""
    if pools is None:
        return hosted
    kept = []
    for ours, theirs in ((pools.items, hosted.items), (pools.questions, hosted.questions)):
        kept.append([name for name in ours.names if name in theirs])
        if not kept[-1]:
            raise InvalidInput(f"The oracle has none of these {ours.kind}s, such as {ours.names[0]!r}.")
        if left_out := len(ours) - len(kept[-1]):
            log.warning("Leaving out %d of %d %ss, which the oracle lacks.", left_out, len(ours), ours.kind)
    return Pools.of(*kept)


def _within(table: Table, pools: Pools | None) -> Table:
    return table if pools is None else table.select(pools.items.names, pools.questions.names)


def _table_for(table: Table | None, pools: Pools, oracle: OracleLike | None) -> Table:
    if table is not None:
        with warnings.catch_warnings(record=True) as caught:
            fitted = fit_table(table, pools.items.names, pools.questions.names)
        for warning in caught:
            log.warning("%s", warning.message)
        return fitted
    from wilkins_solver.building.builder import build_table

    assert oracle is not None  # without one, the bundled table was taken
    with progress_bar("Building the table") as progress:
        return build_table(oracle, pools, on_progress=progress)
