"""The value of a move, by nested rollouts (Bertsekas's rollout algorithm, nested as by Cazenave).

At level 0 the heuristic plays out the whole tree below the move. At level n each node tries a few moves at
level n − 1, and goes on with the best. The recursion runs on the arena's frames, because numba cannot safely
cache a function that calls itself.
"""

import numpy as np
from numpy.typing import NDArray

from wilkins_solver.planning.tree.arena import Arena, Terms, follow, group_by_item, kernel, prune
from wilkins_solver.planning.tree.endgame import is_endgame, solve_endgame
from wilkins_solver.planning.tree.heuristic import Style, list_moves
from wilkins_solver.planning.tree.transpositions import recall, remember, scrambled

ABANDONED = -1.0
ROOT = np.int64(0)  # for a plain 0, numba would compile each callee a second time


@kernel
def open_root(
    terms: Terms, style: Style, arena: Arena, belief: NDArray[np.float32], left: float, width: int
) -> int:
    """Make `belief`, which sums to 1, the root of the search. Returns how many moves it lists there."""
    root = arena.frames[0]
    for member in range(len(belief)):
        arena.members[0, member], arena.weights[0, member] = member, belief[member]
    root["size"], root["mass"], root["left"] = len(belief), 1.0, left
    if not _open(terms, style, arena, ROOT, width):
        arena.moves[0, 0], root["moves"] = root["best_move"], 1
    return root["moves"]


@kernel
def move_value(
    terms: Terms, style: Style, arena: Arena, move: int, level: int, width: int, grain: float, limit: float
) -> float:
    """The expected score of `move` at the root, or ABANDONED once the meter passes `limit`.

    Branches lighter than `grain` are sampled, so that a tree of any depth can be valued.
    """
    depth, root = ROOT, arena.frames[0]
    arena.meter[0]["samples"], root["carry"] = 0, grain / 2
    root["level"], root["moves"], root["tried"], root["best"] = level, 1, 1, 0.0
    _begin(arena, depth, move)
    while True:
        frame = arena.frames[depth]
        is_late = arena.meter[0]["work"] > limit
        if not is_late and frame["outcome"] < (terms.outcomes if frame["move"] >= 0 else 1):
            depth += _descend(terms, style, arena, depth, width, grain)
            continue
        if frame["move"] >= 0:
            arena.unasked[frame["move"]] = 1
        if frame["total"] > frame["best"]:
            frame["best"], frame["best_move"] = frame["total"], frame["move"]
        if not is_late and _try_next(arena, depth):
            continue
        if depth == 0:
            return ABANDONED if is_late else frame["best"]
        if not is_late:
            remember(arena, depth)
        depth -= 1
        arena.frames[depth]["total"] += frame["best"]


@kernel
def _open(terms: Terms, style: Style, arena: Arena, depth: int, width: int) -> bool:
    """List the frame's moves. Returns False if its value is known without a search."""
    frame = arena.frames[depth]
    prune(terms, arena, depth)
    groups = group_by_item(terms, arena, depth)
    if groups == 1 or is_endgame(terms, frame["left"]) or depth + 1 == len(arena.frames):
        solve_endgame(terms, arena, depth, groups)
        return False
    if depth > 0 and recall(arena, depth):
        return False
    frame["moves"] = list_moves(terms, style, arena, depth, groups, width)
    return True


@kernel
def _descend(terms: Terms, style: Style, arena: Arena, depth: int, width: int, grain: float) -> bool:
    """Follow the next outcome of the frame's move. Returns True if the child has to be searched."""
    frame, child = arena.frames[depth], arena.frames[depth + 1]
    frame["total"] += follow(terms, arena, depth, frame["move"], frame["outcome"])
    frame["outcome"] += 1
    child["pool"] = frame["pool"]
    if child["mass"] < grain and not _is_sampled(arena, depth + 1, grain):
        return False
    is_trial = frame["tried"] <= frame["moves"] and frame["moves"] > 1
    child["level"] = frame["level"] - is_trial
    if not _open(terms, style, arena, depth + 1, width if child["level"] else 1):
        frame["total"] += child["best"]
        return False
    child["tried"], child["best"], child["best_move"] = 0, 0.0, arena.moves[depth + 1, 0]
    return _try_next(arena, depth + 1)


@kernel
def _is_sampled(arena: Arena, depth: int, grain: float) -> bool:
    """Systematic sampling: light branches pool their mass, and the one that fills a grain stands for all.

    It then starts a pool of its own, at random. Otherwise every choice below it would fall the same way.
    """
    frame, meter = arena.frames[depth], arena.meter[0]
    pool = arena.frames[frame["pool"]]
    meter["draws"] += frame["mass"] > 0
    pool["carry"] += frame["mass"]
    if pool["carry"] < grain or frame["mass"] == 0:
        return False
    pool["carry"] -= grain
    meter["samples"] += frame["pool"] == 0
    frame["pool"], frame["carry"] = depth, grain * (scrambled(meter["draws"]) / 2.0**64)
    for position in range(frame["size"]):
        arena.weights[depth, position] *= grain / frame["mass"]
    frame["mass"] = grain
    return True


@kernel
def _try_next(arena: Arena, depth: int) -> bool:
    """Begin the next candidate; after the last of several, the best again at the frame's own level."""
    frame = arena.frames[depth]
    if frame["tried"] < frame["moves"]:
        _begin(arena, depth, arena.moves[depth, frame["tried"]])
    elif frame["tried"] == frame["moves"] > 1:
        _begin(arena, depth, frame["best_move"])
    else:
        return False
    frame["tried"] += 1
    return True


@kernel
def _begin(arena: Arena, depth: int, move: int) -> None:
    frame = arena.frames[depth]
    frame["move"], frame["outcome"], frame["total"] = move, 0, 0.0
    if move >= 0:
        arena.unasked[move] = 0
