"""The exact value of a position with room for one more question at most."""

import numpy as np

from wilkins_solver.planning.tree.arena import Arena, Terms, guess_of, item_row, kernel, largest, payoff_with


@kernel
def is_endgame(terms: Terms, left: float) -> bool:
    """After any move there is nothing left to do but guess."""
    return left - min(terms.cheapest, terms.guess_cost) < terms.least_need


@kernel
def solve_endgame(terms: Terms, arena: Arena, depth: int, groups: int) -> None:
    """Set the frame's best move and its value: guess down the list now, or after the best question."""
    frame = arena.frames[depth]
    question, asking = 0, 0.0
    if groups > 1 and frame["left"] >= terms.least_need:
        _value_last_questions(terms, arena, depth, groups)
        question = largest(arena.gains, len(arena.gains))
        asking = arena.gains[question]
    guess = guess_of(terms, arena, depth, largest(arena.masses, groups))
    guessing = _guess_list_value(terms, arena, groups, frame["left"])
    frame["best"] = max(asking, guessing)
    frame["best_move"] = question if asking > guessing else guess


@kernel
def _guess_list_value(terms: Terms, arena: Arena, groups: int, left: float) -> float:
    value = 0.0
    for _ in range(min(groups, int(left / terms.guess_cost + 1e-6))):
        leader = largest(arena.masses, groups)
        left -= terms.guess_cost
        value += arena.masses[leader] * payoff_with(terms, left)
        arena.masses[leader] = 0
    return value


@kernel
def _value_last_questions(terms: Terms, arena: Arena, depth: int, groups: int) -> None:
    """At most two guesses can follow, so each outcome is worth its two heaviest items. Fills `gains`."""
    first, second, gains = arena.lanes[0], arena.lanes[1], arena.gains
    first.fill(0)
    second.fill(0)
    for group in range(groups):
        row, mass = terms.roots[item_row(terms, arena, depth, group)], arena.masses[group]
        for lane in range(len(row)):
            weight = mass * row[lane] * row[lane]
            second[lane] = max(second[lane], min(first[lane], weight))
            first[lane] = max(first[lane], weight)
    arena.meter[0]["work"] += len(first) * (groups + 6)

    left = np.float32(arena.frames[depth]["left"])
    guess_cost, move_cost = np.float32(terms.guess_cost), np.float32(terms.move_cost)
    gains.fill(0)
    for outcome in range(terms.outcomes):
        firsts, seconds = first[outcome * len(gains) :], second[outcome * len(gains) :]
        for question in range(len(gains)):
            spare = left - terms.costs[question] - guess_cost
            payoff = np.float32(terms.last_payoff) + move_cost * spare
            value = firsts[question] * payoff
            value += (
                seconds[question]
                * (payoff - move_cost * guess_cost)
                * np.float32(spare > guess_cost - np.float32(1e-5))
            )
            gains[question] += value * arena.unasked[question] * np.float32(terms.needs[question] <= left)
