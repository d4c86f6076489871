"""Labyrinths small enough to plan in seconds."""

from contextlib import nullcontext

from wilkins.contests.labyrinth.contract import Contract
from wilkins.contests.labyrinth.generate import generate_dataset

SMALL = Contract(candidates=72, probes=48, budget=12, max_nodes=600)


def small_dataset(folder, physics="gated", contract=SMALL):
    generate_dataset(folder, 3, physics, 1000, contract)
    return folder


def no_progress(label):
    return nullcontext(lambda done, total: None)
