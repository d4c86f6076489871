"""What `evaluate` returns, and how it reads in a terminal, a notebook and JSON."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wilkins_shared.errors import InvalidInput
from wilkins_shared.failures import Failure
from wilkins_shared.game import Rules
from wilkins_shared.phrases import counted, listed
from wilkins_shared.storage.files import atomic_write
from wilkins_shared.tables.table import Table
from wilkins_solver.evaluation.curves import noise_curves
from wilkins_solver.evaluation.games import AnySolution, Progress
from wilkins_solver.evaluation.gap import Gap, find_gap
from wilkins_solver.evaluation.layout import as_html, as_text
from wilkins_solver.evaluation.losses import Loss, explain_loss
from wilkins_solver.evaluation.scores import Row, Summary, summarise
from wilkins_solver.evaluation.set_up import LeftOut, SetUpCost, method_notes
from wilkins_solver.solver import Solver

if TYPE_CHECKING:
    from wilkins_solver.evaluation.plots import Plot

MISMATCH_NOISE = 0.02
MAX_ITEMS_FOR_GAP = 5000  # it walks the whole decision tree
HEADINGS = ("split", "n", "mean_score", "95% interval", "solved_rate", "mean_queries")
ERRORS_SHOWN = 3


@dataclass(frozen=True, repr=False)
class Evaluation:
    """`n`, `mean_score`, `solved_rate` and `mean_queries` cover every game; `splits` and `final`, parts."""

    rows: list[Row]
    against: str
    rules: Rules
    solution: AnySolution
    table: Table | None = None  # the one played against, or else the solution's
    noise: float = 0.0  # the share of its cells that were flipped
    exact: bool = False  # every answer was that table's
    own_oracle: bool = False  # the answers were the very ones in the solution's table
    mismatched: Summary | None = None  # the same games with MISMATCH_NOISE of that table's cells flipped
    reference: Table | None = None  # the table by which lost games are explained
    interrupted: bool = False  # by Ctrl-C, so the later games were not played
    time_limit: float | None = None  # for a game, if the solution was built in this process
    play_seconds: float = 0.0  # like the next, without the time spent waiting for answers
    setup_seconds: float | None = None
    setup_cost: SetUpCost | None = None  # of a file
    left_out: LeftOut | None = None  # of a notebook

    @property
    def setup_cells(self) -> int | None:
        return self.setup_cost.cells if self.setup_cost else None

    @cached_property
    def overall(self) -> Summary:
        return summarise(self.rows)

    @property
    def n(self) -> int:
        return self.overall.n

    @property
    def mean_score(self) -> float:
        return self.overall.mean_score

    @property
    def solved_rate(self) -> float:
        return self.overall.solved_rate

    @property
    def mean_queries(self) -> float:
        return self.overall.mean_queries

    @cached_property
    def splits(self) -> dict[str, Summary]:
        names = dict.fromkeys(row["split"] for row in self.rows)
        return {name: summarise([row for row in self.rows if row["split"] == name]) for name in names}

    @cached_property
    def final(self) -> Summary | None:
        """The task's FINAL: every game of the splits whose names start with "test"."""
        rows = [row for row in self.rows if row["split"].lower().startswith("test")]
        return summarise(rows) if rows else None

    @property
    def errors(self) -> int:
        """The games in which the solution raised, or was stopped."""
        return sum(row["error"] is not None for row in self.rows)

    @cached_property
    def gap(self) -> Gap | None:
        """The table's ceiling, and where the score went. None without a table, or for a huge one."""
        table, solution = self.table, self.solution
        if table is None or len(table.items) > MAX_ITEMS_FOR_GAP:
            return None
        solver = solution if isinstance(solution, Solver) else None
        return find_gap(table, self.rules, self.noise, self.mean_score, solver)

    @cached_property
    def losses(self) -> list[Loss]:
        """Why each lost game was lost, if a table has its item."""
        table = self.reference
        return [
            explain_loss(game, row, table)
            for game, row in enumerate(self.rows)
            if table is not None and not row["solved"] and row["item"] in table.item_pool
        ]

    def plot_tree(self, depth: int = 4) -> "Plot":
        """A picture of the first `depth` moves of these games."""
        from wilkins_solver.evaluation.plots import tree_plot

        return tree_plot(self.rows, depth)

    def save_report(self, path: str | Path, progress: Progress | None = None) -> None:
        """Write one HTML page. Given a table, its noise curves play the solution again at each level."""
        from wilkins_solver.evaluation.report import games_html, page

        check_report_name(Path(path))
        curves = None
        if self.table and not self.interrupted and not any(row["timed_out"] for row in self.rows):
            curves = noise_curves(self.solution, self.table, self.rules, progress, self.time_limit)
        body = self._repr_html_() + games_html(self.rows, self.losses, curves)
        write_report(Path(path), page("Evaluation", body))

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `wilkins evaluate --json` prints it."""
        parts = {
            "final": self.final,
            "mismatched": self.mismatched,
            "gap": self.gap,
            "left_out": self.left_out,
        }
        return {
            **asdict(self.overall),
            "against": self.against,
            "own_oracle": self.own_oracle,
            "errors": self.errors,
            "splits": {name: asdict(summary) for name, summary in self.splits.items()},
            **{name: None if part is None else asdict(part) for name, part in parts.items()},
            **{name: self[name] for name in ("interrupted", "setup_seconds", "setup_cells", "play_seconds")},
            "setup_cost": self.setup_cost and self.setup_cost.to_dict(),
            "losses": [asdict(loss) for loss in self.losses],
            "rows": self.rows,
        }

    def __getitem__(self, name: str) -> Any:
        """The organisers' evaluator returns a dict, so `result["mean_score"]` works too."""
        return getattr(self, name)

    def set_up_notes(self, name: str) -> list[str]:
        return [note for part in (self.left_out, self.setup_cost) if part for note in part.notes(name)]

    def failure_notes(self, name: str) -> list[str]:
        """Whether the run was cut short, and the commonest errors, each with its place and its items."""
        items_of: dict[Failure, list[str]] = {}
        for row in self.rows:
            if row["error"]:
                items_of.setdefault(Failure(row["error"], row["error_at"]), []).append(row["item"])
        commonest = sorted(items_of.items(), key=lambda pair: -len(pair[1]))[:ERRORS_SHOWN]
        return [
            *([f"{name} was interrupted after {counted(self.n, 'game')}."] if self.interrupted else []),
            *([f"{name} failed in {self.errors} of {counted(self.n, 'game')}:"] if commonest else []),
            *(f"  {len(items)} × {failure}, hiding {listed(items)}" for failure, items in commonest),
        ]

    def __repr__(self) -> str:
        return as_text(HEADINGS, self._lines(), self._notes())

    def _repr_html_(self) -> str:
        return as_html(HEADINGS, self._lines(), self._notes())

    def _lines(self) -> list[tuple[str, ...]]:
        named = [*self.splits.items(), *([("FINAL", self.final)] if self.final else [])]
        return [
            (
                name,
                str(summary.n),
                f"{summary.mean_score:.4f}",
                "{:.3f} to {:.3f}".format(*summary.score_interval),
                f"{summary.solved_rate:.1%}",
                f"{summary.mean_queries:.2f}",
            )
            for name, summary in named
        ]

    def _notes(self) -> list[str]:
        label = ": the table's own oracle, which never disagrees with it" if self.own_oracle else ""
        notes = [f"Against {self.against}{label}."]
        if self.exact and not self.own_oracle:
            notes.append(
                "If the solution was made from this table, that is its own oracle: add noise to test it."
            )
        if self.mismatched:
            notes.append(
                f"Mismatched, with {MISMATCH_NOISE:.0%} of cells flipped, the same solution scores "
                f"{self.mismatched.mean_score:.4f} and solves {self.mismatched.solved_rate:.1%}."
            )
        if self.gap:
            notes += self._gap_notes(self.gap)
        if any(row["weight"] != 1 for row in self.rows):
            notes.append("Games are weighted by the table's priors.")
        if self.setup_cells is not None:
            notes.append(
                f"Set-up took {self.setup_seconds:.1f} s and asked {self.setup_cells:,} cells. "
                f"Play took {self.play_seconds:.1f} s."
            )
        notes += self.set_up_notes("The solution") + method_notes([self.setup_cost])
        return notes + self.failure_notes("The solution")

    def _gap_notes(self, gap: Gap) -> list[str]:
        assert self.table is not None  # a gap has one
        blanks = " and unknown cells" if self.table.known_cells < self.table.answers.size else ""
        causes = [] if self.exact else ["wrong answers"]
        causes += [] if isinstance(self.solution, Solver) and causes else ["the solution's choices"]
        causes += [] if self.n == len(self.table.items) else ["the luck of the split"]
        losses = {
            "identical rows": gap.identical_rows,
            f"uneven splits{blanks}": gap.uneven_splits,
            listed(causes): gap.rest,
        }
        return [
            f"Ceiling for this table{' and noise' if self.noise else ''}: {gap.ceiling:.4f}.",
            f"Ideal questions with no wrong answers would score {gap.ideal:.4f}. The difference went to:",
            *(f"  {round(loss, 4) + 0.0:7.4f}  {cause}" for cause, loss in losses.items()),
        ]


def write_report(path: Path, html: str) -> None:
    check_report_name(path)
    with atomic_write(path) as file:
        file.write(html.encode(errors="replace"))


def check_report_name(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise InvalidInput(f"The report is a web page, so its name must end in .html, unlike {path}.")
