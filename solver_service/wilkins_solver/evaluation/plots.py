"""The three pictures of an evaluation, as SVG."""

import io
import textwrap
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

from wilkins_shared.errors import InvalidInput, needs_extra
from wilkins_shared.phrases import counted
from wilkins_solver.evaluation.curves import NOISE_LEVELS, NoiseCurves
from wilkins_solver.evaluation.scores import Row

with needs_extra("plots"):
    from matplotlib import rc_context
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, PercentFormatter

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, GREY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#777777"
WIDTH = 9.5  # inches
MAX_TREE_DEPTH = 6


@dataclass
class Plot:
    """A notebook shows it as a picture."""

    svg: str = ""

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return "<Plot: its .svg is the picture>"


def moves_plot(rows: Sequence[Row]) -> Plot:
    with drawing(WIDTH, 3) as (plot, axes):
        won, lost = (Counter(row["queries_used"] for row in rows if row["solved"] == end) for end in (1, 0))
        moves = sorted(won | lost)
        below = [won[move] for move in moves]
        axes.bar(moves, below, color=BLUE, label="solved")
        if lost:
            axes.bar(moves, [lost[move] for move in moves], bottom=below, color=ORANGE, label="not solved")
        axes.set(xlabel="moves", ylabel="games", xlim=(min(moves[0], 1) - 0.6, moves[-1] + 0.6))
        axes.set_ylim(0, 1.05 * max((won + lost).values()))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(16 if axis is axes.xaxis else 6, integer=True))
        axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return plot


def noise_plot(curves: NoiseCurves) -> Plot:
    with drawing(WIDTH, 4) as (plot, axes):
        axes.plot(NOISE_LEVELS, curves.ceilings, "--", color="black", label="ceiling")
        for (name, points), colour in zip(
            curves.scores.items(), (BLUE, GREEN, ORANGE, PINK, GREY), strict=True
        ):
            lows, highs = zip(*(point.score_interval for point in points), strict=True)
            axes.fill_between(NOISE_LEVELS, lows, highs, color=colour, alpha=0.1, linewidth=0)
            axes.plot(NOISE_LEVELS, [point.mean_score for point in points], "o-", color=colour, label=name)
        axes.set(xlabel="cells flipped", ylabel="mean score", xticks=NOISE_LEVELS, ylim=(0, 1))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.grid(axis="y", alpha=0.3)
        axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return plot


def tree_plot(rows: Sequence[Row], depth: int = 4) -> Plot:
    """The first moves of the games played. Where a solution varies, its commonest move is followed."""
    if not 1 <= depth <= MAX_TREE_DEPTH:
        raise InvalidInput(f"The tree is drawn from 1 to {MAX_TREE_DEPTH} moves deep, not {depth}.")
    with drawing(WIDTH * depth / 4, 1) as (plot, axes):
        lines = count()
        _draw_branch(axes, [row["history"] for row in rows], 0, depth, lines)
        height = next(lines)
        axes.set(xlim=(-0.4, depth - 0.6), ylim=(height - 0.5, -0.5))
        axes.set_axis_off()
        axes.figure.set_size_inches(WIDTH * depth / 4, 0.2 + 0.8 * height)  # type: ignore[union-attr]
    return plot


def _draw_branch(
    axes: Axes, histories: list[list[tuple[str, str, str]]], turn: int, depth: int, lines: Iterator[int]
) -> float:
    """Draws the move at `turn` and those after it. Returns its height, midway between its branches."""
    moves = Counter(history[turn][:2] for history in histories if len(history) > turn)
    (kind, text), games = moves.most_common(1)[0] if moves else (("stop", "no move"), len(histories))
    going_on = [each for each in histories if len(each) > turn + 1 and each[turn][:2] == (kind, text)]
    branches = {
        reply: _draw_branch(axes, group, turn + 1, depth, lines)
        for reply in ("yes", "no", "wrong")
        if turn + 1 < depth and (group := [each for each in going_on if each[turn][2] == reply])
    }
    height = sum(branches.values()) / len(branches) if branches else next(lines)
    for reply, end in branches.items():
        colour = BLUE if reply == "yes" else ORANGE
        corner = turn + 0.42
        axes.plot([turn, corner, corner, turn + 1], [height, height, end, end], color=colour, linewidth=1)
        axes.annotate(reply, (corner, end), (3, 3), textcoords="offset points", color=colour, fontsize=8)
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    words = textwrap.fill(f"guess {printable}" if kind == "guess" else printable, 24, max_lines=3)
    box = {
        "boxstyle": "round,pad=0.4",
        "edgecolor": GREY,
        "facecolor": "#e3f4ee" if kind == "guess" else "white",
    }
    label = f"{words}\n({counted(games, 'game')})"
    axes.text(turn, height, label, ha="center", va="center", fontsize=8.5, bbox=box, parse_math=False)
    return height


@contextmanager
def drawing(width: float, height: float) -> Iterator[tuple[Plot, Axes]]:
    """Text stays text, so the browser's fonts draw any script that matplotlib's lack."""
    plot = Plot()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "wilkins"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((width, height), layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        yield plot, axes
        file = io.StringIO()
        figure.savefig(file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    plot.svg = file.getvalue()[file.getvalue().index("<svg") :]
