"""A table's blank cells, and what a model's replies make of them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.cells import Verdict
from wilkins_shared.tables.asking import ONE_OF_SEVERAL
from wilkins_shared.tables.labelling import with_model_cells
from wilkins_shared.tables.table import YES, Table
from wilkins_shared.tables.traits import Choice, Measure

Cells = NDArray[np.float32]


class Doubtful(NamedTuple):
    item: str
    question: str
    answer: str
    margin: float


class Blanks:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._answers, self._margins = np.full((2, *table.shape), np.nan, np.float32)
        self.asked = self.unparsed = 0

    def record(self, rows: NDArray[np.intp], columns: NDArray[np.intp], verdicts: list[Verdict]) -> None:
        yes, margins, parsed = zip(*verdicts, strict=True)
        self._answers[rows, columns] = np.where(parsed, yes, np.nan)
        self._margins[rows, columns] = np.array(margins, np.float32)  # None becomes NaN
        self.asked += len(verdicts)
        self.unparsed += parsed.count(False)

    def filled(self) -> Table:
        """The table with the replies so far. An item's choice or number is filled in whole, or not at all."""
        chances = self._answers.copy()
        traits = tuple(self._settle(trait, chances) for trait in self._table.traits)
        return replace(with_model_cells(self._table, chances, self._margins), traits=traits)

    def _settle(self, trait: Choice | Measure, chances: Cells) -> Choice | Measure:
        """Replace the separate replies about `trait` by those of the one value that fits them best."""
        cells = slice(None), list(map(self._table.question_pool.index, trait.questions))
        given, answers, margins = self._table.chances(cells), self._answers[cells], self._margins[cells]
        is_blank = np.isnan(given)
        leanings = np.nan_to_num(np.where(np.isnan(margins), 2 * answers - 1, margins))
        if isinstance(trait, Choice):
            values = np.eye(len(trait.questions), dtype=np.float32)
        else:  # yes and no cannot spell a number, so those of the other items are tried
            examples = np.flatnonzero(~is_blank.any(axis=1) & ~np.isnan(trait.low))
            values, firsts = np.unique(given[examples], axis=0, return_index=True)
            trait = replace(trait, low=trait.low.copy(), high=trait.high.copy())
        settled = np.full(given.shape, np.nan, np.float32)
        for row in np.flatnonzero(is_blank.any(axis=1) & ~(is_blank & np.isnan(answers)).any(axis=1)):
            best = _best_fits(values, given[row], leanings[row])
            if len(best) == 1:
                settled[row] = values[best[0]]
                if isinstance(trait, Measure) and np.isnan(trait.low[row]):
                    example = examples[firsts[best[0]]]
                    trait.low[row], trait.high[row] = trait.low[example], trait.high[example]
            elif isinstance(trait, Choice) and len(best) and (answers[row, best] == YES).all():
                settled[row] = ONE_OF_SEVERAL * values[best].sum(axis=0)
        chances[cells] = settled
        return trait


def _best_fits(values: Cells, given: Cells, leanings: Cells) -> NDArray[np.intp]:
    """Of the `values[value, question]` that the `given` cells allow, those that the replies favour most."""
    allowed = np.flatnonzero(~(abs(values - given) == 1).any(axis=1))
    fits = (values[allowed] * leanings).sum(axis=1)
    return allowed[fits == fits.max(initial=-np.inf)]


def least_certain(table: Table, count: int) -> list[Doubtful]:
    """The model-labelled cells whose margins give their answers least support, one for a choice or number."""
    if table.model_labelled is None or table.margins is None:
        return []
    rows, columns = np.nonzero(table.model_labelled & np.isfinite(table.margins))
    margins, is_yes = table.margins[rows, columns], table.answers[rows, columns] == YES
    wholes = {text: trait.text for trait in table.traits for text in trait.questions}
    found: dict[tuple[str, str], Doubtful] = {}
    for at in np.argsort(np.where(is_yes, margins, -margins), kind="stable"):
        if len(found) == count:
            break
        item, question = table.items[rows[at]], table.questions[columns[at]]
        cell = Doubtful(item, question, "yes" if is_yes[at] else "no", float(str(margins[at])))
        found.setdefault((item, wholes.get(question, question)), cell)
    return list(found.values())
