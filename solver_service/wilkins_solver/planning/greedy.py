"""The next move from the belief alone, with no plan and nothing but NumPy."""

from collections.abc import Collection, Sequence
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.game import COST_TOLERANCE
from wilkins_solver.planning.belief import belief_after
from wilkins_solver.planning.information import NEGLIGIBLE_SHARE, information
from wilkins_solver.planning.problem import NO_ITEM, TINY, Move, Problem, Step, entropy_bits, is_solved

USEFUL_BITS = 1e-4
WORTH_A_MOVE = 0.05  # bits
LAST_GUESSES = 4  # so many may end a game, unless a question would find more
LAST_QUESTION_ITEMS = 32


def greedy_move(
    problem: Problem,
    steps: Sequence[Step],
    budget: float | None = None,
    barred: Collection[int] = (),
    belief: NDArray[np.float64] | None = None,  # after `steps`, if the caller has it
) -> Move | None:
    """The move after `steps`, on `budget` if given, and asking no `barred` question. None at the end."""
    if is_solved(steps):
        return None
    asked = [*barred, *(move.index for move, _ in steps if move.kind == "ask")]
    guessed = [move.index for move, _ in steps if move.kind == "guess"]
    spent = problem.spent(steps)
    left = (problem.budget if budget is None else budget) - spent + COST_TOLERANCE
    untried = np.ones(problem.items + 1, np.bool_)
    untried[[*guessed, NO_ITEM]] = False
    belief = belief_after(problem, steps) if belief is None else belief
    belief = np.where(untried[problem.item_of], np.maximum(belief, TINY), 0.0)
    if left < problem.guess_cost or not belief.any():
        return None
    belief /= belief.sum()
    askable = problem.question_needs <= left
    askable[asked] = False
    if not askable.any():
        question = None
    elif left - min(problem.guess_cost, problem.question_costs.min()) < problem.question_needs.min():
        question = _last_question(problem, belief, askable, spent, left)
    else:
        misses = sum(1 for _ in takewhile(lambda step: step.move.kind == "guess", reversed(steps)))
        # Wrong guesses cast doubt on earlier answers, and a question can bring back what those pushed away.
        is_lost = misses >= problem.tactics.most_misses
        question = _last_question(problem, belief, askable, spent, left) if is_lost else None
        if question is None:
            must_ask = is_lost and left > LAST_GUESSES + 0.5
            question = _telling_question(problem, belief, askable, left, must_ask)
    if question is not None:
        return Move("ask", question)
    return Move("guess", int(np.argmax(np.round(problem.by_item(belief), 12))))


def most_telling(
    problem: Problem, weights: NDArray[np.float64], askable: NDArray[np.bool_]
) -> tuple[int | None, float]:
    """The question with the most bits for its cost, unless none tells anything, and those bits."""
    bits = information(problem, weights) * askable
    question = int(np.argmax(np.round(bits / problem.question_costs, 5)))  # rounding keeps ties in order
    return question if bits[question] >= USEFUL_BITS else None, float(bits[question])


def _telling_question(
    problem: Problem, belief: NDArray[np.float64], askable: NDArray[np.bool_], left: float, must_ask: bool
) -> int | None:
    """The question that tells most about the items within reach, or None if guessing the leader does more."""
    chances = problem.by_item(belief)
    volumes = _item_volumes(chances, left / problem.question_costs.min(), problem.tactics.volume_power)
    weights = belief * (volumes / np.maximum(chances, TINY))[problem.item_of]
    question, bits = most_telling(problem, weights, askable)
    if question is None or (must_ask and bits >= WORTH_A_MOVE):
        return question
    # A guess is a question too, and one that saves the last move if it is right.
    lead = float(chances.max())
    rival = bits * problem.guess_cost / problem.question_costs[question]
    is_quicker = entropy_bits(np.array([lead, 1 - lead])) + lead * rival >= rival
    # Under noise, a wrong guess also uses up the slack that would have put a wrong answer right.
    noise_bits = float(weights @ entropy_bits(problem.column(question).T))
    slack = (left / max(left, problem.tactics.closing_moves)) ** 2
    is_safe = lead >= problem.tactics.guess_at * slack * min(1, 10 * noise_bits) * min(1, 1.5 * bits)
    return None if is_quicker and is_safe else question


def _item_volumes(chances: NDArray[np.float64], moves: float, power: float) -> NDArray[np.float64]:
    """Each item's share of the tree that is left: flatter than its chance, and 0 if it is out of reach."""
    runner_up = np.partition(chances, -2)[-2] if len(chances) > 1 else 0.0
    reach = min(0.1 * 0.55**moves, runner_up / 2)
    volumes = np.maximum(chances**power - reach**power, 0)
    volumes[chances < NEGLIGIBLE_SHARE * chances.max()] = 0
    return volumes / volumes.sum()


def _last_question(
    problem: Problem, belief: NDArray[np.float64], askable: NDArray[np.bool_], spent: float, left: float
) -> int | None:
    """The best question if only guesses follow, by its exact value. None if guessing at once is as good."""
    chances = problem.by_item(belief)
    leaders = np.argsort(-chances, kind="stable")[:LAST_QUESTION_ITEMS]
    joint = chances[leaders, None, None] * problem.item_rows(leaders, belief)  # [leader, question, outcome]
    ranked = -np.sort(-joint, axis=0).sum(axis=2)  # [place in the guess list, question]

    def payoffs(costs: NDArray[np.floating]) -> NDArray[np.floating]:
        return np.where(costs <= left, np.maximum(1 - problem.move_cost * (spent + costs), USEFUL_BITS), 0)

    guess_costs = problem.guess_cost * np.arange(1, len(leaders) + 1)
    values = (ranked * payoffs(guess_costs[:, np.newaxis] + problem.question_costs)).sum(axis=0) * askable
    question = int(np.argmax(np.round(values, 9)))
    guessing = float(np.dot(chances[leaders], payoffs(guess_costs)))
    return question if values[question] > guessing + 1e-6 else None
