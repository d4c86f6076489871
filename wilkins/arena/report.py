"""One HTML page of an arena: the ranking, its plots and every game."""

import math
from collections.abc import Callable
from html import escape
from itertools import cycle
from statistics import fmean

from wilkins.arena.record import TURNS
from wilkins.arena.standings import Entry, Game, Standings
from wilkins_solver.evaluation.layout import Line, as_html
from wilkins_solver.evaluation.plots import BLUE, GREEN, GREY, ORANGE, PINK, WIDTH, drawing
from wilkins_solver.evaluation.report import figure, page, section

HEADINGS = ("move", "reply", "left", "bits", "expected", "best", "flags", "best question known")
EXPLANATION = (
    "A win scores 1, less 0.02 for each turn after the fifth, and a loss in 20 turns scores 0. "
    "A thing is left while the judge's answers about it match the game's. One bit halves the things left."
)
BITS_CAPTION = "The mean of what each question was expected to give. Dashes show the best question known."

Curve = Callable[[Entry, int], float]  # of a player, at a turn counted from 1


def arena_page(standings: Standings) -> str:
    entries = [entry for _, entry, _ in standings.ranked]
    parts = [
        "<style>body { max-width: 76rem }</style>",  # its tables are wide
        as_html(*standings.contents()),
        f"<p>{EXPLANATION}</p>",
        figure("Things found", "By the end of each turn.", _plot(entries, "share found", _found)),
    ]
    if entries[0].games[0].worths:
        parts += [
            figure("Things left", "In the mean game, after each turn.", _plot(entries, "things left", _left)),
            figure("Bits of a question", BITS_CAPTION, _plot(entries, "bits", _bits(0), _bits(1))),
        ]
    for rank, entry, _ in standings.ranked:
        games = "\n".join(map(_transcript, entry.games))
        parts.append(section(f"{rank}. {entry.name}", f"<p>{escape(entry.identity)}.</p>{games}"))
    return page("Arena", "\n".join(parts))


def _found(entry: Entry, turn: int) -> float:
    return fmean(game.found and len(game.moves) <= turn for game in entry.games)


def _left(entry: Entry, turn: int) -> float:
    return fmean(game.worths[:turn][-1].left for game in entry.games)


def _bits(which: int) -> Curve:
    return lambda entry, turn: (entry.bits(slice(turn - 1, turn)) or (math.nan, math.nan))[which]


def _plot(entries: list[Entry], label: str, solid: Curve, dashed: Curve | None = None) -> str:
    turns, lines = range(1, TURNS + 1), []
    with drawing(WIDTH, 3.4) as (plot, axes):
        for entry, colour, mark in zip(entries, cycle((BLUE, ORANGE, GREEN, PINK, GREY)), cycle("os^D")):
            lines += axes.plot(
                turns, [solid(entry, at) for at in turns], marker=mark, markersize=4, color=colour
            )
            if dashed:
                axes.plot(turns, [dashed(entry, at) for at in turns], "--", color=colour, linewidth=1)
        axes.set(xlabel="turn", ylabel=label, xticks=turns, ylim=(0, max(1.02, axes.get_ylim()[1])))
        axes.grid(axis="y", alpha=0.3)
        names = [entry.name.replace("$", r"\$") for entry in entries]
        axes.figure.legend(lines, names, frameon=False, loc="outside lower center", ncols=2)
    return plot.svg


def _transcript(game: Game) -> str:
    ending = "found in" if game.found else "not found after"
    heading = f"{game.thing}: {ending} turn {len(game.moves)}, score {game.score:.2f}"
    lines: list[Line] = [
        (f"{turn}. {text}" if kind == "ask" else f"{turn}. {kind}: {text[:80]}", reply)
        for turn, (kind, text, reply) in enumerate(game.moves, 1)
    ]
    for at, worth in enumerate(game.worths):
        bits = (f"{each:.2f}" for each in (worth.bits, worth.expected_bits, worth.best_bits))
        lines[at] += (str(worth.left), *bits, ", ".join(worth.flags), worth.best_question or "")
    table = as_html(HEADINGS[: len(lines[0])], lines, [])
    return f"<details><summary>{escape(heading)}</summary>{table}</details>"
