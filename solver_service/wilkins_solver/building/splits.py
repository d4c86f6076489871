"""What a split of some items costs a solver, in moves."""

import math
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.game import Rules
from wilkins_solver.planning.problem import entropy_bits

BuildReals = NDArray[np.float64]

GUESSED_GROUP = 4  # so few items are found as quickly by guessing as by asking
IDEAL_SPLIT_WEIGHT = 0.3  # in a split's waste, against that of its lost bits
LIKELY_SPLITS = 16
LEAST_SPLIT_BITS = 0.6


@cache
def _least_moves(items: int) -> int:
    """Summed over the games for `items` items, with ideal questions."""
    if items <= GUESSED_GROUP:
        return items * (items + 1) // 2
    return items + _least_moves(items // 2) + _least_moves(items - items // 2)


@lru_cache(256)
def split_waste(items: int) -> BuildReals:
    """[yeses]: the moves that a split wastes. Entropy is blended in, since later splits are not ideal."""
    least = np.array([_least_moves(count) for count in range(items + 1)], np.float64)
    share = np.linspace(0, 1, items + 1)
    lost_bits = items * (1 - entropy_bits(np.stack([share, 1 - share], axis=-1)))
    lost_moves = items + least + least[::-1] - least[-1]
    waste = IDEAL_SPLIT_WEIGHT * lost_moves + (1 - IDEAL_SPLIT_WEIGHT) * lost_bits
    waste[[0, -1]] = items * (items + 1) / 2 - least[-1]  # no split at all: the items are guessed in turn
    return waste


def likely_split_bits(shares: BuildReals) -> float:
    """What each question below a node may tell, judged by the most even of its own `shares` of yes."""
    best = np.sort(np.minimum(shares, 1 - shares))[-LIKELY_SPLITS:]
    return max(float(entropy_bits(np.stack([best, 1 - best], axis=-1)).mean()), LEAST_SPLIT_BITS)


def cost_of_a_move(depth: int, questions_to_come: float) -> float:
    """In moves. It is more than 1 where games may run out of moves, and so lose their whole score."""
    rules = Rules()
    spare = max(rules.budget - depth - questions_to_come - GUESSED_GROUP + 1, 0)
    deviation = 0.3 + 0.5 * math.sqrt(questions_to_come + 1)  # of a game's length, taken to be normal
    on_the_edge = math.exp(-0.5 * (spare / deviation) ** 2) / (deviation * math.sqrt(math.tau))
    return 1 + on_the_edge * (1 / rules.move_cost - rules.budget)
