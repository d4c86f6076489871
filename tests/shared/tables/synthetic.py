"""Synthetic tables shaped like a model's answers about animals, and a build that reads from one."""

from itertools import chain, islice, pairwise

import numpy as np

from wilkins_shared.tables.table import Table
from wilkins_solver.building.budgeted import budgeted_rounds


def synthetic_table(items, questions, seed):
    """Correlated, mostly-no columns: items are families and genera in a space of traits, questions cut it."""
    random = np.random.default_rng(seed)
    traits = 24
    families, genera = random.normal(size=(12, traits)), random.normal(size=(max(1, items // 12), traits))
    sizes = 1 / np.arange(1, 13)
    genera = families[random.choice(12, len(genera), p=sizes / sizes.sum())] + 0.7 * genera
    places = genera[random.integers(len(genera), size=items)] + 0.5 * random.normal(size=(items, traits))
    scores = places @ (random.normal(size=(traits, questions)) / np.sqrt(np.arange(1, traits + 1))[:, None])
    scores = scores / scores.std(axis=0) + 0.35 * random.normal(size=scores.shape)
    rates = np.clip(random.beta(0.6, 4, questions), 0.003, 0.95)
    cuts = [np.quantile(column, 1 - rate) for column, rate in zip(scores.T, rates, strict=True)]
    return named_table(margins=5 * (scores - cuts))


def named_table(answers=None, **arrays):
    """A table with numbered names, from answers or from margins."""
    rows, columns = np.shape(arrays["margins"] if answers is None else answers)
    names = [f"item {row}" for row in range(rows)], [f"question {column}?" for column in range(columns)]
    return Table.from_margins(*names, **arrays) if answers is None else Table(*names, answers, **arrays)


def build_from(truth, cell_budget, start=None, priors=None, stop_after=None, overlap=True):
    """Run a budgeted build with `truth` as the oracle. Returns the table and the size of each round."""
    answers, margins = np.full(truth.shape, -1, np.int8), np.full(truth.shape, np.nan, np.float32)
    if start is not None:
        answers[:], margins[:] = start.answers, start.margins
    rounds = budgeted_rounds(answers, margins, cell_budget, priors, overlap=overlap)
    if overlap:
        rounds = (cells for cells, _ in pairwise(chain(rounds, [None])) if len(cells[0]))
    sizes = []
    for rows, columns in islice(rounds, stop_after):
        assert len(rows) and (np.diff(rows * truth.shape[1] + columns) > 0).all()
        assert (answers[rows, columns] == -1).all()
        answers[rows, columns] = truth.answers[rows, columns]
        if truth.margins is not None:
            margins[rows, columns] = truth.margins[rows, columns]
        sizes.append(len(rows))
    return Table(truth.items, truth.questions, answers, margins, priors=priors), sizes
