"""One HTML page about an evaluation. It has no script and loads nothing."""

from collections.abc import Sequence
from html import escape

from wilkins_solver.evaluation.curves import NoiseCurves
from wilkins_solver.evaluation.plots import moves_plot, noise_plot, tree_plot
from wilkins_solver.evaluation.scores import Row

WORST_GAMES = 10
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: white;
       max-width: 58rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.5rem }
p { margin: 0.4rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin-bottom: 1rem;
        display: block; overflow-x: auto; white-space: nowrap }
th, td { padding: 0.3rem 0.8rem; text-align: right; border-bottom: 1px solid #ddd }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
figure { margin: 1rem 0; overflow-x: auto }
svg { max-width: 100%; min-width: 36rem; height: auto }
summary { cursor: pointer }
"""


def report_page(summary_html: str, rows: Sequence[Row], curves: NoiseCurves | None) -> str:
    sections = [summary_html, _figure("Moves in a game", "", moves_plot(rows).svg)]
    if curves is not None:
        games = next(iter(curves.scores.values()))[0].n
        caption = (
            f"Each point is {games} games against the table with cells flipped at random; bands are 95% "
            "intervals. The ceiling bounds the expected score, so a lucky sample can lie just above it."
        )
        sections.append(_figure("Score against noise", caption, noise_plot(curves).svg))
    sections.append(_figure("The top of the decision tree", "As these games went.", tree_plot(rows).svg))
    sections.append("<h2>The worst games</h2>")
    sections += map(_game, sorted(rows, key=lambda row: row["score"])[:WORST_GAMES])
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>Wilkins evaluation</title>\n<style>{STYLE}</style>\n<h1>Evaluation</h1>\n"
        + "\n".join(sections)
        + "\n</html>\n"
    )


def _figure(title: str, caption: str, svg: str) -> str:
    return f'<h2>{title}</h2><p>{caption}</p><figure role="img" aria-label="{title}">{svg}</figure>'


def _game(row: Row) -> str:
    ending = "solved in" if row["solved"] else "not solved after"
    heading = f"{row['item']}: {ending} {row['queries_used']} moves, score {row['score']:.2f}"
    turns = "".join(f"<li>{kind} {escape(text)} <b>{reply}</b></li>" for kind, text, reply in row["history"])
    error = f"<p>{escape(row['error'])}</p>" if row["error"] else ""
    return f"<details><summary>{escape(heading)}</summary><ol>{turns}</ol>{error}</details>"
