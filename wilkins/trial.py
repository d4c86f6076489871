"""From the options of `wilkins evaluate` to an oracle, a table and a solution."""

import logging
import warnings
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from wilkins.bundled import bundled_table
from wilkins.progress import progress_bar
from wilkins_shared.client import OracleClient, OracleLike
from wilkins_shared.errors import InvalidInput
from wilkins_shared.game import Rules
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.assumed_noise import Noise, assumed_noise
from wilkins_solver.evaluation.baselines import POOL_BASELINES, TABLE_BASELINES
from wilkins_solver.evaluation.fitting import fit_table
from wilkins_solver.evaluation.games import AnySolution
from wilkins_solver.evaluation.loading import load_solution
from wilkins_solver.evaluation.results import Evaluation
from wilkins_solver.evaluation.runner import evaluate
from wilkins_solver.evaluation.splits import resolve_splits
from wilkins_solver.plans.cache import PlanCache
from wilkins_solver.plans.strategy import Strategy
from wilkins_solver.solver import Solver

SOLVERS = ("wilkins", "greedy-bayes")
BUILT_IN = (*SOLVERS, *TABLE_BASELINES, *POOL_BASELINES)

log = logging.getLogger(__name__)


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

    def run(self, name: str, split_files: list[Path] | None) -> Evaluation:
        """Whatever is quick to check comes before a table is built or a plan is made."""
        if name not in BUILT_IN and "." not in name and ":" not in name:
            raise InvalidInput(
                f"No solution is called {name!r}: use FILE.py:Class, or {', '.join(BUILT_IN)}."
            )
        with ExitStack() as cleanup:
            table, pools = self._table_and_pools()
            oracle = self._open_oracle(pools, cleanup)
            against: Table | OracleLike
            if oracle is None:
                against = table = _within(table or bundled_table(), pools)
                pools, flips = Pools.from_table(table), self._flips()
                splits = resolve_splits(split_files, pools.items) if split_files else None
            else:
                against, hosted = oracle, oracle.pools()
                pools, flips = _playable(pools, hosted), Noise(0.0, 0.0)
                splits = resolve_splits(split_files, hosted.items if split_files else pools.items)
            rules = self._rules(oracle)
            solution = self._solution(name, table, pools, oracle, rules)
            progress = cleanup.enter_context(progress_bar("Playing"))
            return evaluate(
                solution, against, splits, **flips._asdict(), seed=self.seed, rules=rules, progress=progress
            )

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

    def _solution(
        self, name: str, table: Table | None, pools: Pools, oracle: OracleLike | None, rules: Rules
    ) -> AnySolution:
        if name in POOL_BASELINES:
            return POOL_BASELINES[name](pools.items.names)
        if name not in BUILT_IN:
            return load_solution(name, pools)
        table = _table_for(table, pools, oracle)
        if name in TABLE_BASELINES:
            return TABLE_BASELINES[name](table)
        told = assumed_noise(table, oracle.info(), self.noise, self.margin_noise) if oracle else self._flips()
        solver = Solver(table, *told, rules=rules, lookahead=name == "wilkins")
        if solver.lookahead and self.data_dir:
            key = Strategy(table.digest, *told, rules.budget, rules.move_cost).plan_key
            return solver.with_policy(PlanCache(self.data_dir / "plans").compiled(key, solver.problem))
        return solver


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
