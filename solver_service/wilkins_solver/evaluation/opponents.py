"""What a solution plays against: a table, with or without flipped cells, or an oracle."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral

import numpy as np

from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.client import OracleClient, OracleLike
from wilkins_shared.errors import InvalidInput
from wilkins_shared.game import Rules
from wilkins_shared.interactors import BaseInteractor, LocalInteractor, RemoteInteractor
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table
from wilkins_shared.wire import Origin
from wilkins_solver.answerers.assumed_noise import is_from_store_of
from wilkins_solver.answerers.yes_no import yes_no_problem
from wilkins_solver.solver import check_noise

Against = Table | str | OracleLike


@dataclass(frozen=True)
class Opponent:
    description: str
    pools: Pools
    rules: Rules
    new_game: Callable[[str], BaseInteractor]  # takes the item to hide
    table: Table | None = None  # before any cell is flipped
    noise: float = 0.0
    margin_noise: float = 0.0
    origin: Origin | None = None

    def is_known_to_match(self, table: Table) -> bool:
        """Whether every answer is known to be the one in `table`."""
        if self.origin is not None:
            return is_from_store_of(table, self.origin)
        if self.table is None or self.noise or self.margin_noise:
            return False
        names_match = (table.items, table.questions) == (self.table.items, self.table.questions)
        return names_match and np.array_equal(table.answers, self.table.answers)


def table_opponent(
    table: Table, rules: Rules, noise: float = 0.0, margin_noise: float = 0.0, seed: int = 0
) -> Opponent:
    if margin_noise and table.margins is None:
        raise InvalidInput("Margin noise needs a table with margins: a .npz built from a model.")
    pools, answers = Pools.from_table(table), _TableAnswers(mismatched(table, noise, margin_noise, seed))

    def new_game(item: str) -> BaseInteractor:
        return LocalInteractor(item, pools, answers, rules, prices=table.cost_of)

    changes = [
        *([f"{100 * noise:g}% of its cells flipped"] if noise else []),
        *([f"its margins moved by {margin_noise:g}"] if margin_noise else []),
        *(["its unknown cells drawn at random"] if table.known_cells < table.answers.size else []),
    ]
    description = f"the table with {' and '.join(changes)} (seed {seed})" if changes else "the table"
    return Opponent(description, pools, rules, new_game, table, noise, margin_noise)


def oracle_opponent(oracle: OracleLike, rules: Rules | None) -> Opponent:
    """A service hosts its own games, so only its budget can be changed."""
    info, pools = oracle.info(), oracle.pools()
    played = rules or Rules(info.budget, info.move_cost)
    description = f"the {info.engine} oracle ({info.model})"
    if not isinstance(oracle, OracleClient):
        hide = partial(
            LocalInteractor, pools=pools, source=oracle, rules=played, reads_words=info.reads_words
        )
        return Opponent(description, pools, played, hide, origin=info)
    if played.move_cost != info.move_cost:
        raise InvalidInput(f"The oracle charges {info.move_cost:g} a move, not {played.move_cost:g}.")
    return Opponent(
        f"{description} at {oracle.url}",
        pools,
        played,
        lambda item: RemoteInteractor(oracle, item=item, budget=played.budget),
        origin=info,
    )


def mismatched(table: Table, noise: float, margin_noise: float = 0.0, seed: int = 0) -> Table:
    """The answers of an oracle that differs from `table` as a Solver with these settings expects it to."""
    check_noise(noise, margin_noise)
    if not (isinstance(seed, Integral) and int(seed) >= 0):
        raise InvalidInput(f"The seed must be a whole number of at least 0, not {seed!r}.")
    yes = yes_no_problem(table.answers, table.margins, noise=noise, margin_noise=margin_noise).dense[..., 1]
    draws = np.random.default_rng(seed).random(table.shape, np.float32)
    return replace(table, answers=(draws < yes).astype(np.int8), margins=None, probabilities=None)


class _TableAnswers:
    def __init__(self, table: Table) -> None:
        self._table = table

    def answer(self, cells: Sequence[Cell]) -> list[Verdict]:
        row, column = self._table.item_pool.index, self._table.question_pool.index
        return [Verdict(bool(self._table.answers[row(item), column(question)])) for item, question in cells]
