"""A table of each kind that the player treats in its own way."""

from dataclasses import replace

import numpy as np

from tests.solver.games.playing import small_table
from wilkins import Table
from wilkins_shared.tables.traits import NO_NUMBER


def plain(folder):
    return small_table()


def graded(folder, items=170, questions=240):
    """Its questions repeat each other, so there is a second opinion, and it is too long to weigh whole."""
    rng, table = np.random.default_rng(1), small_table(items, questions)
    leaning = rng.normal(size=(items, 5)) @ rng.normal(size=(5, questions))
    chances = np.round(4 / (1 + np.exp(-leaning))) / 4
    return replace(table, answers=np.where(chances == 0.5, -1, chances > 0.5), probabilities=chances)


def blanks(folder):
    """With rows that are the same."""
    table = small_table(30, 12)
    answers = np.where(np.random.default_rng(2).random(table.shape) < 0.3, -1, table.answers)
    return replace(table, answers=answers[np.arange(30) % 24])


def priced(folder):
    """With priors and costs."""
    rng = np.random.default_rng(3)
    return replace(small_table(), priors=1 / np.arange(1, 41), costs=rng.choice([0.3, 1, 1.5, 4], 60))


def key(folder):
    """Choices, one with many states and one of bare codes, and numbers of every kind."""
    rng = np.random.default_rng(4)
    lines = [
        "name,prior,colour,habitat,code,legs,length,weight,depth,winged,striped",
        "unit,,,,,,mm,g,m,,",
        "after,,,winged,,,colour,,,,",
        "cost,,1,2,,0.5,1.5,,,,",
        "type,,choice,choice,choice,number,number,number,number,,",
    ]
    for number in range(80):
        length, depth = rng.integers(5, 400), rng.integers(-20, 60)
        cells = [
            "; ".join(rng.choice(["red", "green", "dark blue"], rng.integers(1, 3), replace=False)),
            f"the {rng.choice(list('abcdefghijklmno'))} lands",
            rng.choice(["a", "b", "c"]),
            rng.choice([0, 2, 4, 6, 8]),
            rng.choice([f"{length}-{length + rng.integers(1, 40)}", f">{length}"], p=[0.9, 0.1]),
            f"{rng.lognormal():.2f}",
            rng.choice([f"{depth}", f"<{depth}"], p=[0.9, 0.1]),
            *rng.choice(["yes", "no"], 2),
        ]
        cells = ["" if rng.random() < 0.1 else str(cell) for cell in cells]
        lines.append(",".join([f"Taxon {number}", f"{rng.uniform(1, 3):.3f}", *cells]))
    (folder / "key.csv").write_text("\n".join(lines))
    return Table.load(folder / "key.csv")


def dependent(folder):
    """A length that waits for a colour, and that the items of one colour lack."""
    table = key(folder)
    colour, length = table.trait_named("colour"), table.trait_named("length")
    has_it = table.answers[:, table.question_pool.index(colour.questions[-1])] == 1
    low, high = (np.where(has_it, *ends) for ends in zip(NO_NUMBER, (length.low, length.high), strict=True))
    lacking = replace(length, low=low, high=high, unless=colour.options[-1:])
    return replace(table, traits=tuple(lacking if each is length else each for each in table.traits))


def single(folder):
    return small_table(1, 2)


def long(folder):
    """Both players weigh a sample of its items, many of which are equally likely."""
    return small_table(700, 60)
