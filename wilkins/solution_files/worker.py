"""The child's side: it loads a file among the organisers' modules, and builds its class."""

import gc
import multiprocessing
import os
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from wilkins.contests.ioai import organisers
from wilkins.contests.ioai.organisers.borrowing import Borrowing, SharesModel
from wilkins.contests.ioai.organisers.contest import Contest
from wilkins_shared.errors import InvalidInput
from wilkins_shared.interactors import RelayedInteractor
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table
from wilkins_shared.user_code import UserCode
from wilkins_shared.worker import Solve, Worker


@dataclass(frozen=True)
class Brief:
    """All that the child is told. It never learns which item a game hides."""

    code: UserCode
    pools: Pools
    table: Table | None  # answers the Interactors that the solution makes; without it the parent is asked
    splits: dict[str, list[str]]
    model_name: str | None = None  # of the model that the parent can lend
    workplace: Path | None = None  # a notebook's working folder


class _Game(RelayedInteractor, SharesModel):
    pass


class FileWorker(Worker):
    game_kind = _Game

    def __init__(self, brief: Brief) -> None:
        super().__init__(brief.pools, brief.table)
        self._brief = brief

    def build(self) -> Solve:
        brief, code = self._brief, self._brief.code
        oracle = partial(self._request, "cell")
        contest = Contest(brief.pools, brief.table, oracle, brief.splits, code.folder, self._own_game)
        borrowing = Borrowing(brief.model_name, partial(self._request, "loan"))
        organisers.install(contest, borrowing)
        self._prepare_process()
        solution = code.load()
        if isinstance(solution, type):
            with code.blamed(f"{code.name}(animals_pool, questions_pool) in {code.path} failed"):
                solution = solution(*contest.pool_lists())
        solve = getattr(solution, "solve", solution)
        if not callable(solve):
            raise InvalidInput(f"{code.name} in {code.path} has no solve(interactor), and is no function.")
        has_own_model = _holds_a_model(besides=vars(borrowing).get("model"))
        self._request("built", contest.cells_asked, borrowing.passes, borrowing.tokens, has_own_model)
        return solve

    def _prepare_process(self) -> None:
        os.dup2(2, 1)  # stdout is kept for the result
        sys.stdout, sys.argv = sys.stderr, [str(self._brief.code.path)]
        multiprocessing.set_start_method(None, force=True)  # a solution's own pool starts as in a script
        if self._brief.workplace:
            os.chdir(self._brief.workplace)


def _holds_a_model(besides: object) -> bool:
    """One that it has thrown away leaves its architecture's module behind."""
    if besides is None:
        return any(
            name.startswith("transformers.models.") and _is_architecture(name) for name in list(sys.modules)
        )
    return any(type(each) is type(besides) and each is not besides for each in gc.get_objects())


def _is_architecture(module: str) -> bool:
    return ".modeling_" in module and ".auto." not in module
