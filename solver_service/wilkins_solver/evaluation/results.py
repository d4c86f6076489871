"""What `evaluate` returns, and how it reads in a terminal, a notebook and JSON."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import cached_property
from html import escape
from typing import Any

from wilkins_shared.rules import Rules
from wilkins_solver.evaluation.scores import Row, Summary, summarise

MISMATCH_NOISE = 0.02
HEADINGS = ("split", "n", "mean_score", "95% interval", "solved_rate", "mean_queries")
ERRORS_SHOWN = 3


@dataclass(frozen=True, repr=False)
class Evaluation:
    """`n`, `mean_score`, `solved_rate` and `mean_queries` cover every game; `splits` and `final`, parts."""

    rows: list[Row]
    against: str
    rules: Rules
    own_oracle: bool = False  # the answers were the very ones in the solution's table
    mismatched: Summary | None = None  # the same games with MISMATCH_NOISE of that table's cells flipped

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

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `wilkins evaluate --json` prints it."""
        parts = {"final": self.final, "mismatched": self.mismatched}
        return {
            **asdict(self.overall),
            "against": self.against,
            "own_oracle": self.own_oracle,
            "errors": sum(row["error"] is not None for row in self.rows),
            "splits": {name: asdict(summary) for name, summary in self.splits.items()},
            **{name: None if part is None else asdict(part) for name, part in parts.items()},
            "rows": self.rows,
        }

    def __getitem__(self, name: str) -> Any:
        """The organisers' evaluator returns a dict, so `result["mean_score"]` works too."""
        return self.to_dict()[name]

    def __repr__(self) -> str:
        lines = [HEADINGS, *self._lines()]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        table = [
            "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])])
            for name, *figures in lines
        ]
        return "\n".join([*table, "", *self._notes()])

    def _repr_html_(self) -> str:
        def line(tag: str, cells: tuple[str, ...]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        body = "".join(line("td", cells) for cells in self._lines())
        notes = "".join(f"<p>{escape(note)}</p>" for note in self._notes())
        return f"<table><thead>{line('th', HEADINGS)}</thead><tbody>{body}</tbody></table>{notes}"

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
        if self.mismatched:
            notes.append(
                f"Mismatched, with {MISMATCH_NOISE:.0%} of cells flipped, the same solution scores "
                f"{self.mismatched.mean_score:.4f} and solves {self.mismatched.solved_rate:.1%}."
            )
        if any(row["weight"] != 1 for row in self.rows):
            notes.append("Games are weighted by the table's priors.")
        errors = Counter(row["error"] for row in self.rows if row["error"])
        if errors:
            notes.append(f"The solution raised an error in {errors.total()} of {self.n} games:")
            notes += [f"  {count} × {error}" for error, count in errors.most_common(ERRORS_SHOWN)]
        return notes
