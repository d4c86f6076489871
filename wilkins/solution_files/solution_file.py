"""The parent's side: what a file may ask for besides its moves, and what its set-up came to."""

import tempfile
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from wilkins.solution_files.entries import mentions_borrowing
from wilkins.solution_files.notebooks.notebook import Notebook
from wilkins.solution_files.worker import Brief, FileWorker
from wilkins_shared.cells import CellSource
from wilkins_shared.tables.names import name_key
from wilkins_solver.evaluation.set_up import LeftOut, SetUpCost
from wilkins_solver.evaluation.supervisor import SetUpFailed, Supervisor, TimeLimits

NO_MODEL = "Interactor._model and _tokenizer are None unless the command is given --model."


class SolutionFile(Supervisor):
    """`cleanup` ends its process, and removes a notebook's working folder."""

    def __init__(
        self, brief: Brief, oracle: CellSource | None, loan: object, limits: TimeLimits, cleanup: ExitStack
    ) -> None:
        self._code, self._oracle, self._lent = brief.code, oracle, loan
        self.cost: SetUpCost | None = None
        self.left_out: LeftOut | None = None
        if isinstance(brief.code, Notebook):
            self.left_out = LeftOut(*brief.code.left_out)
            folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="wilkins-notebook-"))
            brief = replace(brief, workplace=_furnished(Path(folder), brief))
        super().__init__(FileWorker(brief), str(brief.code.path), limits)
        cleanup.callback(self.close)

    def set_up(self) -> float:
        try:
            return super().set_up()
        except SetUpFailed as error:
            notes = self.left_out.notes("It") if self.left_out else []
            notes += [NO_MODEL] * (self._lent is None and mentions_borrowing(self._code))
            raise SetUpFailed("\n  ".join([error.message, *notes])) from None

    def _cell(self, item: str, question: str) -> bool:
        assert self._oracle is not None  # without one, the child has the table
        return self._oracle.answer([(item, question)])[0].yes

    def _loan(self) -> object:
        return self._lent

    def _built(self, cells: int, passes: int, tokens: int, has_own_model: bool) -> None:
        self.cost = self.cost or SetUpCost(
            cells, passes, tokens, has_own_model
        )  # a later one may find a cache


def _furnished(folder: Path, brief: Brief) -> Path:
    """As on Colab, it holds the pools. What one entry saves there cannot reach the next."""
    for name, pool in (("animals", brief.pools.items), ("questions", brief.pools.questions)):
        lines = "".join(f"{name_key(each)}\n" for each in pool.names)
        (folder / f"{name}_pool.txt").write_text(lines, encoding="utf-8")
    for beside in brief.code.folder.iterdir():
        with suppress(OSError):  # it is one of the pools, or Windows allows no links
            (folder / beside.name).symlink_to(beside)
    return folder
