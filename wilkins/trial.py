"""From the options of `wilkins evaluate` to an oracle, a table and the results of some solutions."""

import logging
import tempfile
import time
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from wilkins.bundled import bundled_table
from wilkins.progress import progress_bar
from wilkins.solution_files.entries import find_solution, mentions_borrowing, read_if_notebook
from wilkins.solution_files.solution_file import SolutionFile
from wilkins.solution_files.worker import Brief
from wilkins_shared.client import OracleClient, OracleLike
from wilkins_shared.errors import InvalidInput, NotInPool, needs_extra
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
from wilkins_solver.evaluation.supervisor import SetUpFailed, TimeLimits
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
    loan: object = None  # of the oracle's model, if a solution may want it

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
        files, failures = _read_files([name for name in names if name not in BUILT_IN])
        if len(failures) == len(names):
            raise InvalidInput("\n".join(failures.values()))
        results, interrupted = {}, False
        with ExitStack() as cleanup, ExitStack() as running:
            arena = self._arena(split_files, list(files.values()), cleanup)
            for name in [name for name in names if name not in failures]:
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

    def _arena(self, split_files: list[Path] | None, files: list[UserCode], cleanup: ExitStack) -> Arena:
        if self.oracle_url and self.model:
            raise InvalidInput("Games are played against --oracle or --model, not both.")
        table, pools = self._table_and_pools()
        if self.oracle_url:
            client = cleanup.enter_context(OracleClient(self.oracle_url, self.token))
            hosted = client.pools()
            pools = _playable(pools, hosted)
            splits = self._splits(split_files, hosted if split_files else pools)
            return Arena(client, client, table, pools, splits, self._rules(client))
        if self.model:
            pools = pools or Pools.from_table(bundled_table())
            splits = self._splits(split_files, pools)  # before a slow load
            loan = self._loan(self.model, cleanup) if any(map(mentions_borrowing, files)) else None
            oracle = self._local_oracle(self.model, pools, loan, cleanup)
            return Arena(oracle, oracle, table, pools, splits, self._rules(oracle), loan)
        table = self._within(table or bundled_table(), pools)
        pools = Pools.from_table(table)
        splits_given = self._splits(split_files, pools) if split_files else None
        return Arena(table, None, table, pools, splits_given, self._rules(None))

    def _splits(self, files: list[Path] | None, pools: Pools) -> dict[str, list[str]]:
        try:
            return resolve_splits(files, pools.items)
        except NotInPool as error:
            used = f"The pools have {len(pools.items):,} items, and are {self._origin_of_pools()}"
            raise NotInPool(f"{error} {used}", **error.details) from error

    def _origin_of_pools(self) -> str:
        if self.oracle_url:
            return "those of the oracle. To choose others, start it with --pools DIR."
        if self.pools_folder:
            return f"those in {self.pools_folder}. Choose others with --pools DIR."
        origin = f"those of {self.table_path}" if self.table_path else "the bundled animals"
        if self.model:
            return f"{origin}. Choose others with --pools DIR."
        return f"{origin}. Choose others with --pools DIR and --model NAME, or with --table FILE."

    def _within(self, table: Table, pools: Pools | None) -> Table:
        try:
            return table if pools is None else table.select(pools.items.names, pools.questions.names)
        except NotInPool as error:
            name = self.table_path or "the bundled table"
            raise NotInPool(
                f"{error} The pools in {self.pools_folder} go beyond {name}, which would give the answers. "
                "Give --model, --oracle, or a --table that has them."
            ) from error

    def _loan(self, model: str, cleanup: ExitStack) -> Any:
        with needs_extra("transformers"):
            from wilkins_oracle.engines.base import ModelOptions
            from wilkins_oracle.engines.models.lending import Loan

        folder = tempfile.TemporaryDirectory(prefix="wilkins-model-", ignore_cleanup_errors=True)
        return Loan.of(ModelOptions(model), Path(cleanup.enter_context(folder)))

    def _local_oracle(self, model: str, pools: Pools, loan: Any, cleanup: ExitStack) -> OracleLike:
        from wilkins.local import LocalOracle

        loaded = loan and loan.model()
        return cleanup.enter_context(LocalOracle(model, pools=pools, data_dir=self.data_dir, loaded=loaded))

    def _play(self, name: str, code: UserCode | None, arena: Arena, running: ExitStack) -> Evaluation:
        solution: AnySolution
        if code is None:
            started = time.monotonic()
            solution = self._built_in(name, arena)
            set_up: dict[str, Any] = {"setup_seconds": time.monotonic() - started}
        else:
            solution = file = SolutionFile(
                self._brief(code, arena), arena.oracle, arena.loan, self.limits, running
            )
            set_up = {"setup_seconds": file.set_up(), "setup_cost": file.cost, "left_out": file.left_out}

        def completed(result: Evaluation) -> Evaluation:
            return replace(result, reference=result.reference or arena.given_table, **set_up)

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
        splits = arena.splits or resolve_splits(None, arena.pools.items)
        return Brief(code, arena.pools, table, splits, self.model if arena.loan else None)

    def _table_and_pools(self) -> tuple[Table | None, Pools | None]:
        table = Table.load(self.table_path) if self.table_path else None
        if self.pools_folder:
            return table, Pools.load(self.pools_folder)
        return table, None if table is None else Pools.from_table(table)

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


def _read_files(names: list[str]) -> tuple[dict[str, UserCode], dict[str, str]]:
    """A wrong name stops the command. A notebook that cannot be used stops no other solution."""
    files, failures = {}, {}
    for name in names:
        if "." not in name and ":" not in name:
            raise InvalidInput(
                f"No solution is called {name!r}: use FILE.py:Class, or {', '.join(BUILT_IN)}."
            )
        code = find_solution(name)
        try:
            files[name] = read_if_notebook(code)
        except InvalidInput as error:
            failures[name] = error.message
    return files, failures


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
    return Pools.of(kept[0], kept[1])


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
