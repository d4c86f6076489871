"""Puts the Kaggle agent together from the bundled data, the solver's players and a chat model."""

import io
import json
import lzma
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from wilkins.bundled import bundled_table
from wilkins.contests.kaggle.agent import Agent
from wilkins.contests.kaggle.alphabetical import AlphabeticalPlayer
from wilkins.contests.kaggle.table_player import TablePlayer
from wilkins.contests.kaggle.timed_model import ChatModel, TimedModel
from wilkins.contests.kaggle.vocabulary import Vocabulary
from wilkins_shared.errors import TooLarge
from wilkins_shared.tables.table import NO, UNKNOWN, YES, Manifest, Table

DATA_FOLDER = Path(__file__).parents[2] / "data"
TRUE_OF_ANIMALS = ("Is it a living thing?", "Is it an animal?")
ANIMAL_SHARE = 0.1  # of the default table's prior
MOST_AGENT_CELLS, MOST_AGENT_ITEMS = 20_000_000, 200_000  # so that a move takes a second or two at most


def packed_vocabulary() -> bytes:
    return (DATA_FOLDER / "vocabulary.xz").read_bytes()


def bundled_vocabulary() -> Vocabulary:
    return Vocabulary.parse(lzma.decompress(packed_vocabulary()))


def agent_table(path: Path | None = None) -> Table:
    """The user's table, or else the bundled things, places and animals as one."""
    if path is None:
        return _with_animals(Table.load(DATA_FOLDER / "things.npz"), bundled_table())
    table = Table.load(path)
    if table.answers.size > MOST_AGENT_CELLS or len(table.items) > MOST_AGENT_ITEMS:
        raise TooLarge(
            f"{path} is over an agent's limit of {MOST_AGENT_ITEMS:,} items or {MOST_AGENT_CELLS:,} cells."
        )
    return table


def _with_animals(things: Table, animals: Table) -> Table:
    things = things.select([name for name in things.items if name not in animals.item_pool])
    of_animals = np.where(np.isin(things.questions, TRUE_OF_ANIMALS), YES, NO)
    answers = np.block(
        [
            [things.answers, np.full((len(things.items), len(animals.questions)), UNKNOWN)],
            [np.tile(of_animals, (len(animals.items), 1)), animals.answers],
        ]
    )
    weights = np.ones(len(things.items)) if things.priors is None else things.priors
    priors = [
        (1 - ANIMAL_SHARE) * weights / weights.sum(),
        [ANIMAL_SHARE / len(animals.items)] * len(animals.items),
    ]
    questions = things.questions + animals.questions
    manifest = Manifest(source="bundled things and animals, model-labelled")
    return Table(
        things.items + animals.items, questions, answers, priors=np.concatenate(priors), manifest=manifest
    )


def pack_table(table: Table) -> bytes:
    """What `unpack_agent` needs of a table."""
    names = json.dumps([table.items, table.questions]).encode()
    arrays: dict[str, Any] = {name: values for name, values in table.arrays.items() if name != "margins"}
    file = io.BytesIO()
    np.savez(file, names=np.frombuffer(names, np.uint8), **arrays)
    return file.getvalue()


def unpack_agent(vocabulary: bytes, table: bytes, load_model: Callable[[], ChatModel] | None) -> Agent:
    arrays = dict(np.load(io.BytesIO(table)))
    items, questions = json.loads(arrays.pop("names").tobytes())
    return Agent(
        AlphabeticalPlayer(Vocabulary.parse(vocabulary)),
        TablePlayer(Table(items, questions, **arrays)),
        TimedModel(load_model) if load_model else None,
    )
