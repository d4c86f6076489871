"""How much each question is expected to tell."""

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.planning.problem import Problem, entropy_bits

NEGLIGIBLE_SHARE = 1e-7  # of the leading hypothesis's probability
SHORTLIST_CELLS = 30_000
SHORTEST_LIST = 128


def information(problem: Problem, belief: NDArray[np.float64]) -> NDArray[np.float64]:
    """[question]: the bits that its answer is expected to give about the hypothesis.

    Where the likelihood is computed on demand, they are about the item, and come from a shortlist.
    """
    if not problem.is_dense:
        size = max(SHORTEST_LIST, SHORTLIST_CELLS // problem.questions)
        items, weights = shortlist(problem.by_item(belief), size)
        problem = Problem(problem.item_rows(items, belief), weights, problem.question_costs)
        belief = problem.prior
    matters = belief > NEGLIGIBLE_SHARE * belief.max()
    live = np.flatnonzero(matters)
    rows = live if 8 * len(live) < len(belief) else slice(None)  # copying rows pays only when they are few
    shares = np.where(matters, belief, 0)[rows].astype(np.float32)
    later = (shares @ problem.later_outcomes[rows]).reshape(problem.questions, -1)
    bits = entropy_bits(np.column_stack([np.maximum(shares.sum(dtype=float) - later.sum(axis=1), 0), later]))
    return np.maximum(bits - problem.noise_bits(shares, rows), 0)


def shortlist(chances: NDArray[np.float64], size: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The leading items, and an even sample of the others that carries their weight."""
    rounded = chances.astype(np.float32)  # so that the last bit of the arithmetic does not order equal items
    order = np.argsort(-rounded, kind="stable")[: np.count_nonzero(rounded)]
    if len(order) <= size:
        return order, chances[order]
    leaders, others = order[: size // 4], order[size // 4 :]
    draws = size - len(leaders)
    running = np.cumsum(chances[others])
    drawn = np.searchsorted(running, (np.arange(draws) + 0.5) / draws * running[-1])
    drawn, counts = np.unique(drawn, return_counts=True)
    weights = np.concatenate([chances[leaders], counts * running[-1] / draws])
    return np.concatenate([leaders, others[drawn]]), weights
