import numpy as np

from wilkins import Table


def named_table(answers, **fields):
    items, questions = np.shape(answers)
    names = [f"item {row}" for row in range(items)], [f"question {column}?" for column in range(questions)]
    return Table(*names, np.asarray(answers), **fields)


def random_table(items, questions, yes=0.5, seed=0):
    return named_table(np.random.default_rng(seed).random((items, questions)) < yes)


def binary_table(bits):
    """Every pattern of answers once, so that each question splits evenly."""
    return named_table(np.arange(2**bits)[:, None] >> np.arange(bits) & 1)
