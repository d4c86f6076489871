"""The players, ranked over the same games."""

from collections import Counter
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from wilkins.arena.review import Worth
from wilkins.players.model import Clue
from wilkins_solver.evaluation.layout import Line
from wilkins_solver.evaluation.scores import Difference, Outcome, Summary, paired_difference, summarise

FREE_TURNS, TURN_COST = 5, 0.02  # of the Entity-Deduction Arena's score


@dataclass(frozen=True)
class Game:
    thing: str
    moves: list[Clue]
    worths: list[Worth]  # one for each move, unless the moves were not weighed

    @property
    def found(self) -> bool:
        return any(move.reply == "correct" for move in self.moves)

    @property
    def score(self) -> float:
        return self.found * (1 - TURN_COST * max(0, len(self.moves) - FREE_TURNS))

    def to_dict(self) -> dict[str, Any]:
        moves = [move._asdict() for move in self.moves]
        for move, worth in zip(moves, self.worths, strict=False):
            move |= asdict(worth)
        return {"thing": self.thing, "found": self.found, "score": self.score, "moves": moves}


@dataclass(frozen=True)
class Entry:
    name: str
    identity: str
    games: list[Game]

    @cached_property
    def rows(self) -> list[Outcome]:
        return [
            Outcome(solved=game.found, queries_used=len(game.moves), score=game.score, weight=1)
            for game in self.games
        ]

    @cached_property
    def summary(self) -> Summary:
        summary = summarise(self.rows)
        (low, high), (fewest, most) = summary.score_interval, summary.solved_interval
        if high - low > 1e-9:
            return summary
        # Equal scores have no spread, but other games might still be won or lost.
        return replace(summary, score_interval=(fewest * low, high or most))

    def bits(self, turns: slice = slice(None)) -> tuple[float, float] | None:
        """What its mean question in these turns was expected to give, and what the best one known was."""
        weighed = [
            pair for game in self.games for pair in zip(game.moves[turns], game.worths[turns], strict=False)
        ]
        asked = [worth for move, worth in weighed if move.kind == "ask"]
        return (fmean(w.expected_bits for w in asked), fmean(w.best_bits for w in asked)) if asked else None

    @cached_property
    def flags(self) -> Counter[str]:
        return Counter(flag for game in self.games for worth in game.worths for flag in worth.flags)


@dataclass(frozen=True)
class Standings:
    judge: str
    things: int
    entries: list[Entry]

    @cached_property
    def ranked(self) -> list[tuple[int, Entry, Difference | None]]:
        """Each with its rank, which equal scores share, and with how far it is behind the first."""
        scores = {entry.name: round(entry.summary.mean_score, 9) for entry in self.entries}
        first, *others = sorted(self.entries, key=lambda entry: -scores[entry.name])
        return [(1, first, None)] + [
            (
                1 + sum(score > scores[each.name] for score in scores.values()),
                each,
                paired_difference(first.rows, each.rows),
            )
            for each in others
        ]

    def to_dict(self) -> dict[str, Any]:
        players = [
            {
                "player": entry.name,
                "rank": rank,
                "plays_as": entry.identity,
                **asdict(entry.summary),
                "behind": behind and asdict(behind),
                **dict(zip(("expected_bits", "best_bits"), entry.bits() or (None, None), strict=True)),
                "flags": dict(entry.flags),
                "games": [game.to_dict() for game in entry.games],
            }
            for rank, entry, behind in self.ranked
        ]
        return {"judge": self.judge, "things": self.things, "players": players}

    def contents(self) -> tuple[Line, list[Line], list[str]]:
        """A table's headings and lines, and the notes below it."""
        lines = [_figures(rank, entry) for rank, entry, _ in self.ranked]
        games = len(self.entries[0].games)
        notes = [
            f"Each played for {games:,} of the list's {self.things:,} things. The judge was {self.judge}."
        ]
        for _, entry, behind in self.ranked:
            if behind:
                lead = "{:.3f} ({:.3f} to {:.3f})".format(behind.mean, *behind.interval)
                notes.append(f"Game by game, the lead over {entry.name} is {lead}.")
        return tuple(lines[0]), [tuple(line.values()) for line in lines], notes


def _figures(rank: int, entry: Entry) -> dict[str, str]:
    summary, bits = entry.summary, entry.bits()
    figures = {
        "player": f"{rank}. {entry.name}",
        "score (95%)": "{:.3f} ({:.2f}-{:.2f})".format(summary.mean_score, *summary.score_interval),
        "found (95%)": "{:.0%} ({:.0%}-{:.0%})".format(summary.solved_rate, *summary.solved_interval),
        "turns": f"{summary.mean_queries:.1f}",
    }
    if entry.games[0].worths:
        figures["bits/best"] = "{:.2f}/{:.2f}".format(*bits) if bits else ""
        figures |= {flag: str(entry.flags[flag]) for flag in ("repeated", "ruled out")}
    return figures
