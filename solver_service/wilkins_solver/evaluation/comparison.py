"""Several solutions that played the same games, ranked."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from wilkins_solver.evaluation.layout import Line, as_html, as_text
from wilkins_solver.evaluation.results import Evaluation, write_report
from wilkins_solver.evaluation.scores import Difference, paired_difference
from wilkins_solver.evaluation.set_up import method_notes


@dataclass(frozen=True)
class Standing:
    name: str
    rank: int  # equal scores share one
    result: Evaluation
    behind: Difference | None  # the first solution's score less this one's; None for the first


@dataclass(frozen=True, repr=False)
class Comparison:
    results: dict[str, Evaluation]  # at least one
    failures: dict[str, str]  # why each of the other solutions played no game
    interrupted: bool = False

    @cached_property
    def standings(self) -> list[Standing]:
        """One that was interrupted comes last, since its mean is over other games."""
        keys = {name: (each.interrupted, -round(each.mean_score, 9)) for name, each in self.results.items()}
        first, *others = sorted(keys, key=keys.__getitem__)
        best = self.results[first]
        return [Standing(first, 1, best, None)] + [
            Standing(
                name,
                1 + sum(key < keys[name] for key in keys.values()),
                self.results[name],
                paired_difference(best.rows, self.results[name].rows),
            )
            for name in others
        ]

    def to_dict(self) -> dict[str, Any]:
        solutions = [
            {"solution": each.name, "rank": each.rank, "behind": each.behind and asdict(each.behind)}
            | each.result.to_dict()
            for each in self.standings
        ]
        return {"solutions": solutions, "failures": self.failures, "interrupted": self.interrupted}

    def save_report(self, path: str | Path) -> None:
        """Write one HTML page. No game is played again for it."""
        from wilkins_solver.evaluation.report import games_html, page, section

        parts = [self._repr_html_()]
        for each in self.standings:
            body = each.result._repr_html_() + games_html(each.result.rows, each.result.losses)
            parts.append(section(f"{each.rank}. {each.name}", body))
        write_report(Path(path), page("Comparison", "\n".join(parts)))

    def __repr__(self) -> str:
        return as_text(*self._contents())

    def _repr_html_(self) -> str:
        return as_html(*self._contents())

    def _contents(self) -> tuple[Line, list[Line], list[str]]:
        best = self.standings[0].result
        lines = [_figures(each, with_final=best.final is not None) for each in self.standings]
        notes = [f"Against {best.against}."]
        if best.exact:
            notes.append("A solution made from this table meets its own oracle here: add noise to test it.")
        for each in self.standings:
            notes += each.result.set_up_notes(each.name) + each.result.failure_notes(each.name)
        notes += method_notes([each.setup_cost for each in self.results.values()])
        notes += [f"{name} played no game: {why}" for name, why in self.failures.items()]
        return tuple(lines[0]), [tuple(line.values()) for line in lines], notes


def _figures(standing: Standing, with_final: bool) -> dict[str, str]:
    result, behind = standing.result, standing.behind
    final = {"FINAL": f"{result.final.mean_score:.4f}" if result.final else ""} if with_final else {}
    return {
        "solution": f"{standing.rank}. {standing.name}",
        "n": str(result.n),
        "mean_score": f"{result.mean_score:.4f}",
        **final,
        "behind": f"{behind.mean:.4f}" if behind else "",
        "95% interval": "{:.3f} to {:.3f}".format(*behind.interval) if behind else "",
        "solved": f"{result.solved_rate:.1%}",
        "set-up": f"{result.setup_seconds or 0:.1f} s",
        "cells": "" if result.setup_cells is None else f"{result.setup_cells:,}",
        "play": f"{result.play_seconds:.1f} s",
    }
