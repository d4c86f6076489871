"""A transposition table: rollouts keep reaching the same beliefs, by the same moves in another order."""

import numpy as np

from wilkins_solver.planning.tree.arena import Arena, kernel

SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


@kernel
def recall(arena: Arena, depth: int) -> bool:
    """Set the frame's value, if this belief has been searched at its level or above."""
    frame = arena.frames[depth]
    frame["key"], frame["draws"] = _belief_key(arena, depth), arena.meter[0]["draws"]
    entry = arena.memory[frame["key"] % len(arena.memory)]
    if entry["key"] != frame["key"] or entry["level"] < frame["level"]:
        return False
    frame["best"] = entry["value"] * frame["mass"]
    return True


@kernel
def remember(arena: Arena, depth: int) -> None:
    """Keep the frame's value, unless it rests on samples. The latest entry takes the slot."""
    frame = arena.frames[depth]
    if frame["draws"] == arena.meter[0]["draws"]:
        entry = arena.memory[frame["key"] % len(arena.memory)]
        entry["key"], entry["level"], entry["value"] = (
            frame["key"],
            frame["level"],
            frame["best"] / frame["mass"],
        )


@kernel
def _belief_key(arena: Arena, depth: int) -> int:
    """Hashes the budget left and each hypothesis's rounded share. A new era forgets all that went before."""
    frame = arena.frames[depth]
    scale = np.float32(2**16 / frame["mass"])
    key = scrambled(arena.meter[0]["era"] << 32 | np.int64(frame["left"] * 1000 + 0.5))
    for position in range(frame["size"]):
        share = np.int64(arena.weights[depth, position] * scale + np.float32(0.3))
        key ^= scrambled(-(share << 32 | arena.members[depth, position]) - 1)
    return int(np.int64(key >> np.uint64(1)))


@kernel
def scrambled(number: int) -> np.uint64:
    bits = np.uint64(number) * SCRAMBLE
    return (bits ^ bits >> np.uint64(29)) * SCRAMBLE
