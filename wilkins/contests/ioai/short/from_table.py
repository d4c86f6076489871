"""The solution that carries its answers."""

import base64
import json
import lzma
import warnings
from collections.abc import Iterable

import numpy as np

from wilkins.contests.ioai.short.player import Player, tidy


def table_player(packed: str, noise: float, animals: Iterable[str], questions: Iterable[str]) -> Player:
    """`packed` is compressed JSON: the names, how likely each animal is, the table and the plan."""
    data = json.loads(lzma.decompress(base64.b64decode(packed)))
    animals, questions = tidy(animals), tidy(questions)
    # The pools that we are given need not be the table's, so look each name up.
    row_of = {name: row for row, name in enumerate(data["animals"])}
    column_of = {name: column for column, name in enumerate(data["questions"])}
    questions = tuple(name for name in questions if name in column_of)
    new = [name for name in animals if name not in row_of]
    if not questions or len(new) == len(animals):
        raise ValueError("The table was made for other pools: it has none of these animals or questions.")
    if new:
        warnings.warn(f"The table has no answers for: {', '.join(new)}.", stacklevel=2)

    # A new animal gets an extra last row, in which every answer is a coin toss.
    rows = [row_of.get(name, -1) for name in animals]
    yes = np.array([*data["yes"], [0.5] * len(column_of)])[rows][:, [column_of[name] for name in questions]]
    # The plan may name any of the table's animals and questions, so it is only safe if the pools have all.
    plan_fits = set(row_of) <= set(animals) and set(column_of) <= set(questions)
    player = Player(animals, questions, yes, noise, data["plan"] if plan_fits else {})
    player.prior = np.array([*data["prior"], np.median(data["prior"])])[rows]
    return player
