"""What someone other than the table's author would say of each cell.

People differ on the doubtful cells, and a table shows which those are: they go against the item's other
cells. Each cell is predicted from the rest of its row by ridge regression, for all questions at once (Steck,
"Embarrassingly shallow autoencoders", 2019). The constants were fitted on the Leuven norms' artefacts.
"""

import numpy as np
from numpy.typing import NDArray

SAMPLED_ITEMS, RANK = 512, 192  # so that a large table takes seconds
RIDGE_PER_QUESTION = 0.2
# The log-odds of a yes. A yes in a common column counts for less, since such a question is often vague.
BASE, OWN_CELL, PREDICTION, COMMON_YES = -4.1, 2.5, 4.5, -1.5

Cells = NDArray[np.float32]  # [item, question]: chance of yes


class SecondOpinion:
    def __init__(self, sample: Cells) -> None:
        """`sample` holds the rows from which to learn how the questions go together."""
        items, questions = sample.shape
        self._means = sample.mean(axis=0)
        centred = sample - self._means
        strengths, mixtures = np.linalg.eigh((centred @ centred.T).astype(np.float64))
        shrinking = 1 / np.sqrt(np.maximum(strengths[-RANK:], 0) + RIDGE_PER_QUESTION * questions)
        self._patterns = (mixtures[:, -RANK:] * shrinking).T.astype(np.float32) @ centred
        self._own_share = (self._patterns**2).sum(axis=0)  # of a cell in its own reconstruction
        spreads = (centred**2).sum(axis=0, dtype=np.float64)
        shared = ((strengths**2).sum() - spreads @ spreads) / max(
            spreads.sum() ** 2 - spreads @ spreads, 1e-9
        )
        # How many other questions repeat a typical one: its squared correlations, less those of chance.
        self.echoes = float((questions - 1) * (shared - 1 / max(items - 1, 1)))

    def predict(self, cells: Cells) -> Cells:
        """Each cell from the other cells of its row."""
        centred = cells - self._means
        rebuilt = centred @ self._patterns.T @ self._patterns
        return self._means + (rebuilt - self._own_share * centred) / (1 - self._own_share)

    def chances_of_yes(self, cells: Cells) -> Cells:
        support = PREDICTION * np.sqrt(np.clip(self.predict(cells), 0, 1))
        return 1 / (1 + np.exp(-(BASE + (OWN_CELL + COMMON_YES * np.sqrt(self._means)) * cells + support)))
