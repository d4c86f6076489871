"""The arrays that the compiled search works in, and the step from one belief to the next.

A belief here is a short list of hypotheses with weights that are not normalised: each is the probability of
being true and of reaching this point. The value of a tree is then the plain sum over its correct guesses.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.game import COST_TOLERANCE
from wilkins_solver.planning.machine_code import machine_code
from wilkins_solver.planning.problem import Problem

# Nothing allocates, so reference counting is off: on these tuples of arrays it would double the time.
kernel = machine_code(nogil=True, error_model="numpy", _nrt=False)

MAX_DEPTH = 256
MAX_WIDTH = 64
HASTE = 1e-4  # the least move cost: of two plans that find as much, take the shorter
SPARE_ROOM = 1.25  # items kept for each guess that the rest of the tree could hold
SIBLING_ROOM = 5.0  # the same, where a heavy item can be made of light hypotheses
DUST = 1e-5  # the share of a belief that may be dropped at each move
MEMORY_SLOTS = 2_000_003
BINS = 64  # of half an octave of weight each

FRAME = np.dtype(
    [
        ("size", np.int64),  # hypotheses in the belief
        ("mass", np.float64),
        ("left", np.float64),  # budget
        ("level", np.int64),  # of nesting: 0 follows the heuristic
        ("moves", np.int64),  # candidates
        ("tried", np.int64),
        ("move", np.int64),  # being valued: a question, or ~item for a guess
        ("outcome", np.int64),  # the next to follow
        ("total", np.float64),  # of `move` so far
        ("best", np.float64),
        ("best_move", np.int64),
        ("key", np.int64),  # in the memory
        ("draws", np.int64),  # on the meter when the frame was opened
        ("pool", np.int64),  # the depth of the frame whose `carry` gathers this one's light branches
        ("carry", np.float64),
    ]
)
METER = np.dtype([("work", np.float64), ("draws", np.int64), ("samples", np.int64), ("era", np.int64)])
MEMORY = np.dtype([("key", np.int64), ("level", np.int32), ("value", np.float32)])


class Terms(NamedTuple):
    """The problem, laid out for the search. Each item's hypotheses lie side by side."""

    roots: NDArray[np.float32]  # [hypothesis, outcome × question]: square root of the likelihood
    owners: NDArray[np.int32]  # [hypothesis]
    costs: NDArray[np.float32]  # [question]
    needs: NDArray[np.float32]  # [question]
    outcomes: int
    room: float  # hypotheses kept for each guess that the rest of the tree could hold
    guess_cost: float
    cheapest: float  # question
    least_need: float
    pace: float  # what a question that gets asked tends to cost
    budget: float
    move_cost: float
    last_payoff: float  # with no budget left


class Arena(NamedTuple):
    """One frame for each move along the path being searched, and scratch space for the deepest."""

    frames: NDArray[np.void]  # [depth]
    members: NDArray[np.int32]  # [depth, position]: hypothesis
    weights: NDArray[np.float32]  # [depth, position]
    moves: NDArray[np.int64]  # [depth, candidate]
    unasked: NDArray[np.float32]  # [question]: 1 or 0
    starts: NDArray[np.int32]  # [group]: the position of an item's first hypothesis
    masses: NDArray[np.float32]  # [group]: that item's weight
    volumes: NDArray[np.float32]  # [group]
    lanes: NDArray[np.float32]  # [2, outcome × question]
    gains: NDArray[np.float32]  # [question]
    marks: NDArray[np.float64]  # [candidate]: fingerprints
    bins: NDArray[np.int32]
    meter: NDArray[np.void]  # [1]
    memory: NDArray[np.void]  # [slot]


def lay_out(problem: Problem) -> tuple[Terms, Arena, NDArray[np.intp]]:
    """Also returns the problem's hypotheses in the order that the search numbers them."""
    order = np.argsort(problem.item_of, kind="stable")
    roots = np.zeros((problem.hypotheses + 1, problem.outcomes, problem.questions), np.float32)
    for row, hypothesis in zip(roots[:-1], order, strict=True):
        np.sqrt(problem.dense[hypothesis].T, out=row)
    move_cost = max(problem.move_cost, HASTE / problem.guess_cost)
    budget = min(problem.budget, 1 / move_cost)
    siblings = int(np.bincount(problem.item_of).max())
    slack = 1 - 1e-6  # so that rounding to float32 makes nothing unaffordable
    terms = Terms(
        roots=roots.reshape(len(roots), -1),
        owners=problem.item_of[order].astype(np.int32),
        costs=problem.question_costs.astype(np.float32),
        needs=(problem.question_needs * slack).astype(np.float32),
        outcomes=problem.outcomes,
        room=SPARE_ROOM if siblings == 1 else SIBLING_ROOM * siblings,
        guess_cost=float(problem.guess_cost),
        cheapest=float(problem.question_costs.min()),
        least_need=float(problem.question_needs.min() * slack),
        pace=float(np.quantile(problem.question_costs, 0.25)),
        budget=float(budget + COST_TOLERANCE),
        move_cost=float(move_cost),
        last_payoff=float(1 - move_cost * budget),
    )
    return terms, _arena(problem, terms), order


def _arena(problem: Problem, terms: Terms) -> Arena:
    depth = min(int(terms.budget / min(terms.cheapest, terms.guess_cost)), MAX_DEPTH) + 2
    return Arena(
        frames=np.zeros(depth, FRAME),
        members=np.zeros((depth, problem.hypotheses), np.int32),
        weights=np.zeros((depth, problem.hypotheses), np.float32),
        moves=np.zeros((depth, MAX_WIDTH), np.int64),
        unasked=np.ones(problem.questions, np.float32),
        starts=np.zeros(problem.hypotheses + 1, np.int32),
        masses=np.zeros(problem.hypotheses, np.float32),
        volumes=np.zeros(problem.hypotheses, np.float32),
        lanes=np.zeros((2, terms.roots.shape[1]), np.float32),
        gains=np.zeros(problem.questions, np.float32),
        marks=np.zeros(MAX_WIDTH),
        bins=np.zeros(BINS, np.int32),
        meter=np.zeros(1, METER),
        memory=np.zeros(MEMORY_SLOTS, MEMORY),
    )


@kernel
def payoff_with(terms: Terms, left: float) -> float:
    """What a correct guess pays if it leaves `left`; 0 if it cannot be afforded."""
    return terms.last_payoff + terms.move_cost * left if left > -1e-6 else 0.0


@kernel
def follow(terms: Terms, arena: Arena, depth: int, move: int, outcome: int) -> float:
    """Fill the next frame with the belief after `move`. Returns what a correct guess earns on the way."""
    frame, child = arena.frames[depth], arena.frames[depth + 1]
    members, weights = arena.members[depth], arena.weights[depth]
    column = outcome * len(terms.costs) + move
    found = mass = 0.0
    for position in range(frame["size"]):
        member, weight = members[position], weights[position]
        if move >= 0:
            weight *= terms.roots[member, column] * terms.roots[member, column]
        elif terms.owners[member] == ~move:
            found += weight
            weight = np.float32(0)
        arena.members[depth + 1, position] = member
        arena.weights[depth + 1, position] = weight
        mass += weight
    child["size"], child["mass"] = frame["size"], mass
    child["left"] = frame["left"] - (terms.costs[move] if move >= 0 else terms.guess_cost)
    arena.meter[0]["work"] += 100 * frame["size"] + 1000
    return found * payoff_with(terms, child["left"])


@kernel
def prune(terms: Terms, arena: Arena, depth: int) -> None:
    """Drop the dust, and the lightest hypotheses if the rest of the tree has no room to guess them.

    This is what makes a whole tree cheap: each level has twice the nodes, with half the hypotheses.
    """
    frame = arena.frames[depth]
    members, weights = arena.members[depth], arena.weights[depth]
    spare = max(frame["left"] - terms.guess_cost, 0.0)
    guesses = max(terms.outcomes ** min(spare / terms.cheapest, 30.0), 1 + spare / terms.guess_cost)
    room = terms.room * guesses
    floor = DUST * frame["mass"] / frame["size"]
    if frame["size"] > room:
        floor = max(floor, _weight_at_rank(arena, weights, frame["size"], room))
    kept = 0
    for position in range(frame["size"]):
        members[kept], weights[kept] = members[position], weights[position]
        kept += weights[kept] >= floor
    frame["size"] = kept


@kernel
def _weight_at_rank(arena: Arena, weights: NDArray[np.float32], size: int, rank: float) -> float:
    """At most half an octave below it. A float's leading bits are its logarithm, so nothing is sorted."""
    bits = weights.view(np.int32)
    top = 0
    for position in range(size):
        top = max(top, bits[position] >> 22)
    arena.bins.fill(0)
    for position in range(size):
        arena.bins[min(top - (bits[position] >> 22), BINS - 1)] += 1
    for below in range(min(BINS - 1, top)):
        rank -= arena.bins[below]
        if rank <= 0:
            arena.bins[0] = (top - below) << 22
            return arena.bins.view(np.float32)[0]
    return 0.0


@kernel
def group_by_item(terms: Terms, arena: Arena, depth: int) -> int:
    """Fill `starts` and `masses`, and return the number of items."""
    groups, owner = 0, -1
    for position in range(arena.frames[depth]["size"]):
        if terms.owners[arena.members[depth, position]] != owner:
            owner = terms.owners[arena.members[depth, position]]
            arena.starts[groups], arena.masses[groups] = position, 0
            groups += 1
        arena.masses[groups - 1] += arena.weights[depth, position]
    arena.starts[groups] = arena.frames[depth]["size"]
    return groups


@kernel
def guess_of(terms: Terms, arena: Arena, depth: int, group: int) -> int:
    return -1 - terms.owners[arena.members[depth, arena.starts[group]]]


@kernel
def largest(values: NDArray[np.float32], count: int) -> int:
    """The position of the largest of the first `count`."""
    best, top = 0, values[0]
    for position in range(1, count):
        if values[position] > top:
            best, top = position, values[position]
    return best


@kernel
def item_row(terms: Terms, arena: Arena, depth: int, group: int) -> int:
    """An item's row of `roots`. If it has several hypotheses, their mixture is put in the spare last row."""
    start, stop = arena.starts[group], arena.starts[group + 1]
    mixture = terms.roots[-1]
    arena.meter[0]["work"] += len(mixture) + 200
    if stop == start + 1:
        return arena.members[depth, start]
    arena.meter[0]["work"] += len(mixture) * (stop - start + 2)
    mixture.fill(0)
    for position in range(start, stop):
        row, share = (
            terms.roots[arena.members[depth, position]],
            arena.weights[depth, position] / arena.masses[group],
        )
        for lane in range(len(row)):
            mixture[lane] += share * row[lane] * row[lane]
    for lane in range(len(mixture)):
        mixture[lane] = np.sqrt(mixture[lane])
    return len(terms.roots) - 1
