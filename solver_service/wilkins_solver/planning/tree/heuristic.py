"""The quick choice of a move that rollouts follow, and the short list that the search tries.

A question is good if it leaves few pairs of items confused: it minimises the Bhattacharyya overlap of all
pairs. Items count not by probability but by volume, the share of the remaining tree that they will take up.
As in Berlekamp's analysis of liar games, that grows more slowly than probability, and is 0 for an item that
the moves left cannot reach.
"""

from typing import NamedTuple

import numpy as np

from wilkins_solver.planning.tree.arena import Arena, Terms, guess_of, item_row, kernel, largest

USEFUL_GAIN = 1e-4
MIDGAME = 7.0  # moves left
LIGHTEST = 1e-4  # beside the leader, an item lighter than this has no volume


class Style(NamedTuple):
    """The heuristic's settings at MIDGAME, and their growth with each further move left."""

    power: float  # volume grows as probability to this power
    power_growth: float
    reach: float  # log of the probability below which an item has no volume
    reach_growth: float
    patience: float  # log of the leader's share of the volume, over the best gain, at which it is guessed
    patience_growth: float
    thrift: float = 0.0  # log of how strongly a question's cost counts against it


@kernel
def list_moves(terms: Terms, style: Style, arena: Arena, depth: int, groups: int, width: int) -> int:
    """Put the heuristic's choice first in `moves`, then up to `width` − 1 others. Returns their number."""
    frame, moves = arena.frames[depth], arena.moves[depth]
    beyond = min((frame["left"] - terms.guess_cost) / terms.pace + 1 - MIDGAME, 20.0)
    leader = largest(arena.masses, groups)
    volume = _weigh(style, arena, groups, leader, frame["mass"], beyond)
    _rate_questions(terms, style, arena, depth, groups, volume)
    question = largest(arena.gains, len(arena.gains))
    gain = arena.gains[question]
    patience = np.exp(style.patience + style.patience_growth * beyond) * terms.guess_cost / terms.pace
    guess = guess_of(terms, arena, depth, leader)
    asks = gain > USEFUL_GAIN and arena.volumes[leader] < patience * gain * volume
    moves[0] = question if asks else guess
    if width == 1:
        return 1
    count = _add_questions(terms, arena, depth, groups, np.int64(not asks), np.int64(2))
    count = _add_guesses(terms, arena, depth, groups, count, 1 + width // 8)
    return _add_questions(terms, arena, depth, groups, count, width)


@kernel
def _weigh(style: Style, arena: Arena, groups: int, leader: int, mass: float, beyond: float) -> float:
    """Fill `volumes`, and return their sum."""
    power = np.float32(min(max(style.power + style.power_growth * beyond, 0.02), 1.2))
    top = arena.masses[leader]
    runner_up = np.float32(0)
    for group in range(groups):
        runner_up = max(runner_up, arena.masses[group] if group != leader else np.float32(0))
    floor = max(mass * np.exp(style.reach + style.reach_growth * beyond), LIGHTEST * top)
    floor = min(floor, runner_up / 2)
    offset = np.float32(floor / top) ** power
    total = 0.0
    for group in range(groups):
        weight = arena.masses[group]
        arena.volumes[group] = (weight / top) ** power - offset if weight > floor else 0
        total += arena.volumes[group]
    return total


@kernel
def _rate_questions(terms: Terms, style: Style, arena: Arena, depth: int, groups: int, volume: float) -> None:
    """Fill `gains` with about the bits of overlap that each question removes, for what it costs."""
    sums, gains = arena.lanes[0], arena.gains
    sums.fill(0)
    for group in range(groups):
        if arena.volumes[group] > 0:
            row, share = (
                terms.roots[item_row(terms, arena, depth, group)],
                np.float32(arena.volumes[group] / volume),
            )
            for lane in range(len(row)):
                sums[lane] += share * row[lane]
    arena.meter[0]["work"] += 8 * len(sums) + 100 * groups

    gains.fill(0)
    for outcome in range(terms.outcomes):
        lanes = sums[outcome * len(gains) :]
        for question in range(len(gains)):
            gains[question] += lanes[question] * lanes[question]
    one, left = np.float32(1), np.float32(arena.frames[depth]["left"])
    pace, thrift = np.float32(terms.pace), np.float32(np.exp(style.thrift))
    for question in range(len(gains)):
        overlap = gains[question]
        bits = np.float32(3) * (one - overlap) / (one + overlap)  # close to −log2, and it vectorises
        cost = terms.costs[question] / pace
        price = max(one + thrift * (cost - one), cost * cost / (one + cost))
        gains[question] = bits / price * arena.unasked[question] * np.float32(terms.needs[question] <= left)


@kernel
def _add_questions(terms: Terms, arena: Arena, depth: int, groups: int, count: int, width: int) -> int:
    """Append the best questions, passing over any that divides the items as an earlier one does."""
    for _ in range(4 * width):
        question = largest(arena.gains, len(arena.gains))
        if count >= width or arena.gains[question] <= USEFUL_GAIN:
            break
        arena.gains[question] = 0
        mark = _fingerprint(terms, arena, depth, groups, question)
        is_new = True
        for earlier in range(count):
            is_new &= arena.moves[depth, earlier] < 0 or abs(arena.marks[earlier] - mark) > 1e-9 * mark
        if is_new:
            arena.moves[depth, count], arena.marks[count] = question, mark
            count += 1
    return count


@kernel
def _fingerprint(terms: Terms, arena: Arena, depth: int, groups: int, question: int) -> float:
    """The same for questions that differ only in the order of outcomes, or on items with no volume."""
    mark = np.float64(terms.costs[question])
    for outcome in range(terms.outcomes):
        column, projection = outcome * len(terms.costs) + question, 0.0
        for group in range(groups):
            if arena.volumes[group] > 0:
                member = np.int64(arena.members[depth, arena.starts[group]])
                projection += terms.roots[member, column] * (
                    1 + ((member + 7) ** 3 * 40503 & 0xFFFF) / 0xFFFF
                )
        mark += projection * projection
    arena.meter[0]["work"] += 100 * groups + 15 * len(arena.gains)
    return mark


@kernel
def _add_guesses(terms: Terms, arena: Arena, depth: int, groups: int, count: int, limit: int) -> int:
    """Append the heaviest items, unless they are too unlikely to be worth a move."""
    enough = max(arena.masses[largest(arena.masses, groups)] / 2, arena.frames[depth]["mass"] / 16)
    for _ in range(limit):
        group = largest(arena.masses, groups)
        if arena.masses[group] < enough:
            break
        arena.masses[group] = 0
        guess = guess_of(terms, arena, depth, group)
        if guess != arena.moves[depth, 0]:
            arena.moves[depth, count] = guess
            count += 1
    return count
