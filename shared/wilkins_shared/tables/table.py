"""The table of items × questions that a solver plays from."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.cases import Cases
from wilkins_shared.tables.names import Pool
from wilkins_shared.tables.traits import Choice, Measure, Notes, select_traits

YES, NO, UNKNOWN = 1, 0, -1
MAX_CELLS = 100_000_000
RARE_IN_CASES = 0.1
OPTIONAL_ARRAYS = ("margins", "probabilities", "priors", "costs", "model_labelled")
# What each array of [item, question] holds where nothing is known.
BLANK_CELL = {"answers": UNKNOWN, "margins": np.nan, "probabilities": np.nan, "model_labelled": False}


@dataclass(frozen=True)
class Manifest:
    """Where a table's answers came from, and how far to trust them."""

    source: str | None = None  # in words, such as "model-labelled"
    oracle_id: str | None = None
    store_id: str | None = None
    engine: str | None = None
    model: str | None = None
    unparsed: int = 0  # replies with neither yes nor no: no for the contest, else unknown
    noise: float | None = None  # measured against another oracle or against players
    margin_noise: float | None = None

    @property
    def is_model_labelled(self) -> bool:
        """Whether a model gave every answer."""
        return (self.source or "").endswith("model-labelled")


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    items: list[str]
    questions: list[str]
    answers: NDArray[np.int8]  # [item, question]: 1 yes, 0 no, -1 unknown
    margins: NDArray[np.float32] | None = None  # [item, question]: logit of yes less no, NaN where none
    probabilities: NDArray[np.float32] | None = None  # [item, question]: graded chance of yes, NaN where none
    priors: NDArray[np.float64] | None = None  # [item]: relative weights
    costs: NDArray[np.float64] | None = None  # [question]: in moves
    manifest: Manifest = field(default_factory=Manifest)
    traits: tuple[Choice | Measure, ...] = ()
    notes: Notes = field(default_factory=Notes)
    folder: Path | None = None  # that it was loaded from, where its pictures are
    model_labelled: NDArray[np.bool_] | None = None  # [item, question]: a model gave the answer
    cases: Cases | None = None  # that the cells were counted from

    def __post_init__(self) -> None:
        check_size(len(self.items), len(self.questions))
        object.__setattr__(self, "items", self.item_pool.names)
        object.__setattr__(self, "questions", self.question_pool.names)
        answers = _as_array("answers", self.answers, self.shape)
        if not ((answers == YES) | (answers == NO) | (answers == UNKNOWN)).all():
            raise InvalidInput("A table's answers must be 1 (yes), 0 (no) or -1 (unknown).")
        object.__setattr__(self, "answers", answers.astype(np.int8, copy=False))
        self._coerce("margins", self.shape, np.float32)
        self._coerce("probabilities", self.shape, np.float32)
        self._coerce("priors", self.shape[:1], np.float64)
        self._coerce("costs", self.shape[1:], np.float64)
        self._coerce("model_labelled", self.shape, np.bool_)
        if self.model_labelled is not None:  # a blank is nobody's
            object.__setattr__(self, "model_labelled", self.model_labelled & (self.answers != UNKNOWN))
        if self.probabilities is not None and ((self.probabilities < 0) | (self.probabilities > 1)).any():
            raise InvalidInput("A table's probabilities must lie between 0 and 1.")
        for name, weights in (("priors", self.priors), ("costs", self.costs)):
            if weights is not None and not (np.isfinite(weights) & (weights > 0)).all():
                raise InvalidInput(f"A table's {name} must be numbers above 0.")
        for trait in self.traits:
            if not all(name in self.question_pool for name in trait.questions) or not trait.questions:
                raise InvalidInput(f"The table lacks the yes/no questions of {trait.text!r}.")
            if isinstance(trait, Measure) and trait.low.shape != self.shape[:1]:
                raise InvalidInput(f"{trait.text!r} needs a range for each item.")
        if self.cases is not None and not self.cases.fit(*self.shape, len(self.measures)):
            raise InvalidInput("A table's cases must be about its own items and questions.")
        _ = self.askable_pool  # no trait may share its text with another question

    def _coerce(self, name: str, shape: tuple[int, ...], dtype: type) -> None:
        if (values := getattr(self, name)) is not None:
            object.__setattr__(self, name, _as_array(name, values, shape).astype(dtype, copy=False))

    @classmethod
    def from_margins(cls, items: Sequence[str], questions: Sequence[str], margins: ArrayLike) -> "Table":
        """Yes where the margin is positive, unknown where it is NaN."""
        values = _as_array("margins", margins, (len(items), len(questions))).astype(np.float32)
        answers = np.where(np.isnan(values), np.int8(UNKNOWN), (values > 0).astype(np.int8))
        return cls(list(items), list(questions), answers, margins=values)

    @classmethod
    def load(cls, path: str | Path, **options: Any) -> "Table":
        """Read a `.npz`, a sheet, JSON records or an SDD key.

        The options are those of `wilkins table convert`, such as `sheet="Birds"`, `merge_rows=True` and
        `column={"Latin": "second-name"}`.
        """
        from wilkins_shared.tables.formats import ReadOptions, read_table

        return read_table(Path(path), ReadOptions.of(**options))[0]

    def save(self, path: str | Path) -> None:
        """Write the format that the file's ending names. Only `.npz` keeps every margin and the manifest."""
        from wilkins_shared.tables.formats import write_table

        write_table(self, Path(path))

    @cached_property
    def item_pool(self) -> Pool:
        return Pool(self.items, "item")

    @cached_property
    def question_pool(self) -> Pool:
        return Pool(self.questions, "question")

    @cached_property
    def askable_pool(self) -> Pool:
        """The yes/no questions, and then the traits."""
        texts = [trait.text for trait in self.traits]
        return Pool([*self.questions, *texts], "question") if texts else self.question_pool

    def trait_named(self, text: str) -> Choice | Measure | None:
        position = self.askable_pool.index(text) - len(self.questions)
        return self.traits[position] if position >= 0 else None

    @property
    def measures(self) -> list[Measure]:
        return [trait for trait in self.traits if isinstance(trait, Measure)]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.items), len(self.questions)

    @property
    def known_cells(self) -> int:
        return int(np.count_nonzero(self.answers != UNKNOWN))

    @property
    def blanks(self) -> NDArray[np.bool_]:
        """[item, question]: the cell has neither an answer nor a grade."""
        unknown = self.answers == UNKNOWN
        return unknown if self.probabilities is None else unknown & np.isnan(self.probabilities)

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """The arrays that this table has, by field name."""
        fields = {name: getattr(self, name) for name in ("answers", *OPTIONAL_ARRAYS)}
        return {name: values for name, values in fields.items() if values is not None}

    @cached_property
    def digest(self) -> str:
        """Names the yes/no contents, whatever file they came from."""
        content = hashlib.sha256(json.dumps([self.items, self.questions]).encode())
        for name, values in self.arrays.items():
            content.update(name.encode())
            content.update(np.ascontiguousarray(values).data)
        return content.hexdigest()[:16]

    @cached_property
    def edition(self) -> str:
        """Names the contents with the traits and the cases. Without any, it is the digest."""
        if not self.traits and self.cases is None:
            return self.digest
        stated = [dict(vars(trait)) for trait in self.traits]
        for fields in stated:
            if not fields["unless"]:  # stored games name editions from before that field
                del fields["unless"]
        traits = json.dumps(stated, default=np.ndarray.tolist)
        content = hashlib.sha256((self.digest + traits).encode())
        for values in self.cases.arrays.values() if self.cases else ():
            content.update(values.tobytes())
        return content.hexdigest()[:16]

    def chances(self, cells: Any = ...) -> NDArray[np.float32]:
        """The chance of yes in these cells, NaN where unknown. A grade counts if it fits the answer."""
        answers = self.answers[cells]
        plain = np.where(answers == UNKNOWN, np.float32("nan"), answers)
        if self.probabilities is None:
            return plain
        grades = self.probabilities[cells]
        agrees = (answers != UNKNOWN) & ~np.isnan(grades) & ((grades > 0.5) == (answers == YES))
        return np.where(agrees, grades, plain)

    def allows(self, question: int, yes: bool) -> NDArray[np.bool_]:
        """[item]: its cell is unknown or gives that answer, or enough of its cases did."""
        if self.cases is None:
            return self.answers[:, question] != (NO if yes else YES)
        chances = self.chances((slice(None), question))
        return ~((chances if yes else 1 - chances) < RARE_IN_CASES)

    def may_lack(self, measure: Measure) -> NDArray[np.bool_]:
        """[item]: some or all of its specimens have nothing to measure."""
        first = next((trait for trait in self.traits if trait.text == measure.after), None)
        states = zip(first.options, first.questions, strict=True) if isinstance(first, Choice) else ()
        columns = [self.question_pool.index(text) for option, text in states if option in measure.unless]
        return measure.is_inapplicable | (self.chances((slice(None), columns)) > 0).any(axis=1)

    def cost_of(self, kind: str, text: str) -> float:
        """What an "ask" or a "guess" takes from the budget."""
        if kind == "guess" or self.costs is None:
            return 1
        trait = self.trait_named(text)
        return float(self.costs[self.question_pool.index(trait.questions[0] if trait else text)])

    def select(self, items: Sequence[str] | None = None, questions: Sequence[str] | None = None) -> "Table":
        """The named rows and columns, in the order given."""
        rows = [self.item_pool.index(name) for name in (self.items if items is None else items)]
        columns = [
            self.question_pool.index(name) for name in (self.questions if questions is None else questions)
        ]
        kept = [self.questions[column] for column in columns]
        axes: dict[str, Any] = {"priors": rows, "costs": columns}
        traits = select_traits(self.traits, rows, kept)
        texts = {trait.text for trait in traits}
        measures = [place for place, measure in enumerate(self.measures) if measure.text in texts]
        return replace(
            self,
            items=[self.items[row] for row in rows],
            questions=kept,
            traits=traits,
            cases=self.cases.select(rows, columns, measures) if self.cases else None,
            **{name: values[axes.get(name, np.ix_(rows, columns))] for name, values in self.arrays.items()},
        )

    def with_items(self, names: Sequence[str]) -> "Table":
        """The table with more rows, each blank and of the median prior."""
        if not names:
            return self
        after = 0, len(names)
        arrays: dict[str, Any] = {
            name: np.pad(values, (after, (0, 0)), constant_values=BLANK_CELL[name])
            for name, values in self.arrays.items()
            if name in BLANK_CELL
        }
        gaps = np.full(len(names), np.nan)
        traits = tuple(
            replace(each, low=np.append(each.low, gaps), high=np.append(each.high, gaps))
            if isinstance(each, Measure)
            else each
            for each in self.traits
        )
        priors = None if self.priors is None else np.pad(self.priors, after, "median")
        return replace(self, items=[*self.items, *names], priors=priors, traits=traits, **arrays)

    def __repr__(self) -> str:
        return f"<Table of {len(self.items)} items × {len(self.questions)} questions, {self.digest}>"


def check_size(items: int, questions: int) -> None:
    if items * questions > MAX_CELLS:
        raise TooLarge(f"A table of {items:,} × {questions:,} is over the limit of {MAX_CELLS:,} cells.")


def _as_array(name: str, values: ArrayLike, shape: tuple[int, ...]) -> NDArray[Any]:
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biuf":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"A table's {name} must be an array of numbers: {error}") from error
    if array.shape != shape:
        raise InvalidInput(f"A table's {name} must have shape {shape}, not {array.shape}.")
    return array
