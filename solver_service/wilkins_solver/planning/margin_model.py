"""What a table's known cells say about its unknown ones.

    margin[item, question] = factors[item] · loadings[question] + normal noise

An item's first factor is 1, so a question's first loading is its mean margin. The other factors are hidden.
The fit is mean-field variational Bayes (Bishop, "Variational principal components", 1999), which also tells
how unsure each factor and loading is. A cell with no margin counts as a typical margin on its answer's side.
"""

import numpy as np
from numpy.typing import NDArray

Moments = NDArray[np.float64]

HIDDEN_FACTORS = 5
FIRST_FIT_STEPS = 30
WIDEST_MARGIN = 4.0  # in median margins, the unit throughout: a few huge ones must not set the scale
FIRST_NOISE = 0.3  # a variance; it counts as one question's
NOISE_CELLS = 4.0  # the noise of a typical question counts as this many cells of each
LOCAL_CELLS = 10.0  # a group needs this many cells to be half believed, where they depart from the model
FACTOR_NUDGE = 0.05  # a factor that is 0 for every item would stay so, whatever cells came


class MarginModel:
    """It keeps `answers` and `margins`, not copies, and `refit` takes in the cells filled since."""

    def __init__(self, answers: NDArray[np.int8], margins: NDArray[np.float32] | None) -> None:
        self._answers, self._margins = answers, margins
        items, questions = answers.shape
        hidden = np.arange(HIDDEN_FACTORS + 1) > 0
        self._known = np.zeros(answers.shape, np.float32)
        self._values = np.zeros(answers.shape, np.float32)
        self._factors = np.tile(1.0 - hidden, (items, 1))
        self._factor_covariance = np.tile(np.diag(1.0 * hidden), (items, 1, 1))
        self._nudge = FACTOR_NUDGE * hidden * np.random.RandomState(0).normal(size=self._factors.shape)
        self._noise = np.full(questions, FIRST_NOISE)
        # What the questions have in common, which is the prior of each.
        self._usual_loadings, self._variance_of_means = np.zeros(len(hidden)), 1.0
        self._usual_noise = FIRST_NOISE
        self.refit(FIRST_FIT_STEPS if (answers >= 0).any() else 1)

    def refit(self, steps: int = 1) -> None:
        self._read_cells()
        for _ in range(steps):
            self._fit_questions()
            self._fit_items()

    def chances(self, rows: slice) -> NDArray[np.float32]:
        """[item, question]: the chance of yes, were the cell unknown."""
        factors = self._factors[rows]
        variance = _flat(self._factor_covariance[rows]) @ _flat(_outer(self._loadings)).T
        variance += _flat(_outer(factors) + self._factor_covariance[rows]) @ _flat(self._loading_covariance).T
        return _normal_cdf(factors @ self._loadings.T / np.sqrt(variance + self._noise)).astype(np.float32)

    def group_rates(self, rows: NDArray[np.intp]) -> tuple[Moments, Moments]:
        """[question]: the rate of yes in the unknown cells of `rows`, and its sureness, in cells."""
        factors, known, loadings = self._factors[rows], self._known[rows], self._loadings
        centre = factors.mean(axis=0)
        offsets = factors - centre
        scatter = offsets.T @ offsets / len(rows) + self._factor_covariance[rows].mean(axis=0)
        cells = known.sum(axis=0)
        known_lead = np.einsum("qt,qt->q", known.T @ offsets, loadings)  # over the group's mean, summed
        mean = loadings @ centre
        surprise = self._values[rows].sum(axis=0) - cells * mean - known_lead
        mean += surprise / (cells + LOCAL_CELLS) - known_lead / np.maximum(len(rows) - cells, 1)

        unsure = _flat(self._loading_covariance)
        between_items = self._noise + np.einsum("qt,qt->q", loadings @ scatter, loadings)
        between_items += unsure @ scatter.ravel()
        of_mean = (LOCAL_CELLS / (cells + LOCAL_CELLS)) ** 2 * (unsure @ np.outer(centre, centre).ravel())
        of_mean += self._noise / (cells + LOCAL_CELLS)
        probit = mean / np.sqrt(between_items)
        of_scale = probit**2 / (2 * (self._counts + NOISE_CELLS))
        return _as_rate(probit, of_mean / between_items + of_scale)

    def _read_cells(self) -> None:
        cells = np.flatnonzero(self._answers >= 0)
        sizes = np.ones(len(cells), np.float32)
        if self._margins is not None:
            widths = np.abs(self._margins.take(cells))
            if len(usable := widths[(widths > 0) & (widths < np.inf)]):
                sizes = np.nan_to_num(np.minimum(widths / np.median(usable), WIDEST_MARGIN), nan=1)
        self._known.put(cells, 1)
        self._values.put(cells, sizes * (2 * self._answers.take(cells) - 1))
        self._counts = self._known.sum(axis=0)
        self._squares = np.einsum("iq,iq->q", self._values, self._values)

    def _fit_questions(self) -> None:
        """A Bayesian regression for each question, then the prior that they share."""
        factors, noise = self._factors + self._nudge, self._noise[:, np.newaxis]
        gram = _summed(self._known.T, _outer(factors) + self._factor_covariance)
        pull = _summed(self._values.T, factors)
        shares = np.arange(1, HIDDEN_FACTORS + 1) ** -0.5
        shares /= shares.sum()  # beforehand, the factors together explain as much as the noise
        prior = 1 / np.column_stack([np.full_like(noise, self._variance_of_means), noise * shares])
        covariance = np.linalg.inv(
            gram / noise[..., np.newaxis] + prior[..., np.newaxis] * np.eye(len(prior.T))
        )
        loadings = np.einsum("qtu,qu->qt", covariance, pull / noise + prior * self._usual_loadings)
        self._loadings, self._loading_covariance = loadings, covariance

        seen, trust = self._counts > 0, self._counts / (self._counts + NOISE_CELLS)
        self._usual_loadings = loadings[seen].sum(axis=0) / (seen.sum() + 2)
        departures = (loadings - self._usual_loadings) ** 2 + np.einsum("qtt->qt", covariance)
        self._variance_of_means = (departures[seen, 0].sum() + 2) / (seen.sum() + 2)
        misfit = self._squares - 2 * np.einsum("qt,qt->q", loadings, pull)
        misfit += np.einsum("qtu,qtu->q", _outer(loadings) + covariance, gram)
        misfit = np.maximum(misfit, 0) + departures[:, 1:] @ (1 / shares) + NOISE_CELLS * self._usual_noise
        self._noise = misfit / (self._counts + HIDDEN_FACTORS + NOISE_CELLS)
        self._usual_noise = (trust @ self._noise + FIRST_NOISE) / (trust.sum() + 1)

    def _fit_items(self) -> None:
        """A Bayesian regression for each item, with a standard normal prior."""
        products = _outer(self._loadings) + self._loading_covariance
        gram = _summed(self._known, products / self._noise[:, np.newaxis, np.newaxis])
        pull = _summed(self._values, self._loadings / self._noise[:, np.newaxis])
        covariance = np.linalg.inv(gram[:, 1:, 1:] + np.eye(HIDDEN_FACTORS))
        self._factors[:, 1:] = np.einsum("itu,iu->it", covariance, pull[:, 1:] - gram[:, 1:, 0])
        self._factor_covariance[:, 1:, 1:] = covariance


def _as_rate(probit: Moments, variance: Moments) -> tuple[Moments, Moments]:
    """The mean and the concentration of a beta distribution like that of Φ(a normal variable)."""
    probit = np.clip(probit / np.sqrt(1 + variance), -3.5, 3.5)
    rate, shared = _normal_cdf(probit), variance / (1 + variance)
    # The covariance of two answers, from the first terms of the tetrachoric series.
    covariance = np.exp(-(probit**2)) / (2 * np.pi) * (np.arcsin(shared) + (shared * probit) ** 2 / 2)
    return rate, 1 / np.minimum(covariance / (rate * (1 - rate)), 0.9) - 1


def _normal_cdf(deviations: Moments) -> Moments:
    """To within 0.0002. NumPy has no erf."""
    return 0.5 + 0.5 * np.tanh(deviations * (0.7979 + 0.0357 * deviations**2))


def _summed(weights: NDArray[np.float32], terms: Moments) -> Moments:
    """`weights @ terms` for terms of any shape, without a float64 copy of the weights."""
    return (weights @ _flat(terms).astype(np.float32)).reshape(-1, *terms.shape[1:]).astype(np.float64)


def _outer(vectors: Moments) -> Moments:
    return vectors[:, :, np.newaxis] * vectors[:, np.newaxis, :]


def _flat(matrices: Moments) -> Moments:
    return matrices.reshape(len(matrices), -1)
