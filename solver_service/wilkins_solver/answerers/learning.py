"""A new version of a table, from games whose item is known."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.cases import Cases
from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.table import UNKNOWN, Manifest, Table
from wilkins_shared.tables.traits import Choice, Measure
from wilkins_solver.answerers.ranges import Ranges
from wilkins_solver.answerers.styles import ANSWERS, GRADES, LEAST_SLIP, STYLES, answer_chances, cell_levels

CELL_STRENGTH = 2.0  # a cell of the table counts for this many answers, so one player cannot overturn it
PRIOR_STRENGTHS = 2.0 ** np.arange(-2, 8)  # the old priors count for this many games an item
SLIPS = np.arange(LEAST_SLIP, 0.3, 0.01).round(2)
SLIP_EVIDENCE = 100  # answers; fewer leave the rate as it was


class ConfirmedGame(NamedTuple):
    item: str
    answers: dict[str, str]  # by question


class _Answers(NamedTuple):
    """Every answer of every game, side by side."""

    games: NDArray[np.int64]
    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    outcomes: NDArray[np.int64]


@dataclass(frozen=True)
class Lesson:
    table: Table
    games: int
    answers: int
    overturned: int  # cells that went from yes to no or back, or were unknown
    added: list[str]
    absent: dict[str, int]  # the other named items that the table lacks, with their games; commonest first


def learn_from(table: Table, games: Sequence[ConfirmedGame], add_items_after: int | None = None) -> Lesson:
    """Move cells towards the players' answers, and priors towards their choices. Measure their slips."""
    absent = _absent_items(table, games)
    added = [name for name, count in absent.items() if add_items_after and count >= add_items_after]
    table = table.with_items(added)
    used = [game for game in games if game.item in table.item_pool]
    if not used:
        raise InvalidInput(f"None of the {len(games)} confirmed games is about an item of this table.")
    said = _gather(table, used)
    chances = _updated_chances(table, said)
    decided = np.where(chances > 0.5, 1, np.where(chances < 0.5, 0, table.answers))
    labelled = table.model_labelled
    enough = len(said.games) >= SLIP_EVIDENCE
    learned = replace(
        table,
        answers=decided.astype(np.int8),
        probabilities=chances,
        # A model's answer that the players overturned is now theirs.
        model_labelled=None if labelled is None else labelled & (decided == table.answers),
        traits=tuple(
            _stretched(table, each, used) if isinstance(each, Measure) else each for each in table.traits
        ),
        priors=_updated_priors(table, used),
        cases=_with_games(table, table.cases, used, said) if table.cases else None,
        # No oracle gave these answers, so the new table must not pass for an exact one.
        manifest=Manifest(
            source=f"table {table.digest} and {len(used)} confirmed games",
            noise=_likeliest_slip(table, said) if enough else table.manifest.noise,
        ),
    )
    overturned = int(np.count_nonzero(learned.answers != table.answers))
    others = {name: count for name, count in absent.items() if name not in added}
    return Lesson(learned, len(used), len(said.games), overturned, added, others)


def _absent_items(table: Table, games: Sequence[ConfirmedGame]) -> dict[str, int]:
    spellings: dict[str, str] = {}
    names = (game.item for game in games if game.item not in table.item_pool)
    return dict(Counter(spellings.setdefault(name_key(name), name) for name in names).most_common())


def _as_yes_no(table: Table, answers: dict[str, str]) -> Iterator[tuple[str, str]]:
    """To choose a state is to say yes to its question, and no to those of the others."""
    for text, reply in answers.items():
        trait = table.trait_named(text) if text in table.askable_pool else None
        if isinstance(trait, Choice) and reply in trait.options:
            yield from zip(
                trait.questions, ("yes" if each == reply else "no" for each in trait.options), strict=True
            )
        elif text in table.question_pool and reply in ANSWERS:
            yield text, reply


def _with_games(table: Table, cases: Cases, games: Sequence[ConfirmedGame], said: _Answers) -> Cases:
    """Each game is one more case, blank wherever it was not asked."""
    answers = np.full((len(games), len(table.questions)), UNKNOWN, np.int8)
    grades = GRADES[said.outcomes]
    answers[said.games, said.columns] = np.where(grades == 0.5, UNKNOWN, grades > 0.5)
    ranges = np.full((len(games), len(table.measures), 2), np.nan)
    for place, measure in enumerate(table.measures):
        reader = Ranges(measure)
        for number, game in enumerate(games):
            with suppress(InvalidInput):
                ranges[number, place] = reader.bounds(game.answers.get(measure.text, ""))
    items = np.array([table.item_pool.index(game.item) for game in games])
    added = Cases(items, answers, ranges, np.zeros(answers.shape, np.bool_)).arrays
    joined: dict[str, Any] = {name: np.concatenate([old, added[name]]) for name, old in cases.arrays.items()}
    return replace(cases, **joined)


def _stretched(table: Table, measure: Measure, games: Sequence[ConfirmedGame]) -> Measure:
    """An answer outside an item's range draws the nearer end towards it, or fills in an unknown range."""
    ranges, low, high = Ranges(measure), measure.low.copy(), measure.high.copy()
    for game in games:
        with suppress(InvalidInput):  # the question was not asked, or not known
            least, most = ranges.bounds(game.answers.get(measure.text, ""))
            row = table.item_pool.index(game.item)
            if np.isnan(low[row]):
                low[row], high[row] = least, most
            elif most < low[row]:
                low[row] += (most - low[row]) / (1 + CELL_STRENGTH)
            elif least > high[row]:
                high[row] += (least - high[row]) / (1 + CELL_STRENGTH)
    if ranges.is_whole:
        low, high = low.round(), high.round()
    return replace(measure, low=low, high=high)


def _gather(table: Table, games: Sequence[ConfirmedGame]) -> _Answers:
    answers = [
        (number, table.item_pool.index(game.item), table.question_pool.index(question), ANSWERS.index(answer))
        for number, game in enumerate(games)
        for question, answer in _as_yes_no(table, game.answers)
    ]
    return _Answers(*np.array(answers, np.int64).reshape(-1, 4).T)


def _updated_chances(table: Table, said: _Answers) -> NDArray[np.float32]:
    """[item, question]: the mean of the old cell and the answers. NaN where nothing is new or graded."""
    chances = np.full(table.shape, np.nan, np.float32)
    if table.probabilities is not None:
        chances[:] = table.probabilities
    cells, cell_of_answer = np.unique(said.rows * table.shape[1] + said.columns, return_inverse=True)
    graded, plain = chances.flat[cells], table.answers.flat[cells]
    unknown = np.isnan(graded) & (plain == UNKNOWN)
    old = np.where(unknown, 0.5, np.where(np.isnan(graded), plain, graded))
    strength = np.where(unknown, CELL_STRENGTH / 4, CELL_STRENGTH)
    total = strength * old + np.bincount(cell_of_answer, GRADES[said.outcomes])
    chances.flat[cells] = total / (strength + np.bincount(cell_of_answer))
    return chances


def _updated_priors(table: Table, games: Sequence[ConfirmedGame]) -> NDArray[np.float64]:
    """The old priors weigh as much as best explains the players' choices (a Dirichlet-multinomial fit)."""
    from scipy.special import gammaln  # slow to import, and the service never needs it

    old = np.ones(len(table.items)) if table.priors is None else table.priors / table.priors.mean()
    chosen = np.bincount([table.item_pool.index(game.item) for game in games], minlength=len(old))

    def evidence(strength: float) -> float:
        counts = strength * old
        each = gammaln(counts + chosen) - gammaln(counts)
        return float(each.sum() - gammaln(counts.sum() + len(games)) + gammaln(counts.sum()))

    # One game is explained equally well at any strength, and then the old priors should stand.
    return max(PRIOR_STRENGTHS[::-1], key=lambda strength: round(evidence(strength), 6)) * old + chosen


def _likeliest_slip(table: Table, said: _Answers) -> float:
    """Judged on the table that the players met, since the new one has already seen their answers."""
    levels = cell_levels(table)[said.rows, said.columns]
    log_shares = np.log([[style.share] for style in STYLES])

    def evidence(slip: float) -> float:
        by_answer = np.log(answer_chances(slip))[:, levels, said.outcomes]  # [style, answer]
        by_game = np.stack([np.bincount(said.games, each) for each in by_answer])
        return float(np.logaddexp.reduce(log_shares + by_game, 0).sum())

    return float(max(SLIPS, key=evidence))
