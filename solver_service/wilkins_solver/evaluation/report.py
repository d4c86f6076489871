"""One HTML page about an evaluation, or about several. It has no script and loads nothing."""

from html import escape

from wilkins_shared.failures import Failure
from wilkins_shared.phrases import listed, noun_for
from wilkins_solver.evaluation.curves import NoiseCurves
from wilkins_solver.evaluation.losses import Loss
from wilkins_solver.evaluation.plots import moves_plot, noise_plot, tree_plot
from wilkins_solver.evaluation.scores import Row

WORST_GAMES = 10
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: white;
       max-width: 58rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
section { margin-top: 3rem; border-top: 2px solid #1a1a1a }
h2 { margin-top: 2.5rem }
p { margin: 0.4rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin-bottom: 1rem;
        display: block; overflow-x: auto; white-space: nowrap }
th, td { padding: 0.3rem 0.8rem; text-align: right; border-bottom: 1px solid #ddd }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
figure { margin: 1rem 0; overflow-x: auto }
svg { max-width: 100%; min-width: 36rem; height: auto }
summary { cursor: pointer }
mark { background: #ffe3cc; padding: 0 0.3rem }
"""


def page(title: str, body: str) -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>Wilkins {title.lower()}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>\n{body}\n</html>\n"
    )


def section(title: str, body: str) -> str:
    return f"<section><h1>{escape(title)}</h1>\n{body}</section>"


def games_html(rows: list[Row], losses: list[Loss], curves: NoiseCurves | None = None) -> str:
    """The plots of one solution's games, every game that it lost, and the worst of those that it won."""
    parts = [figure("Moves in a game", "", moves_plot(rows).svg)]
    if curves is not None:
        games = next(iter(curves.scores.values()))[0].n
        caption = (
            f"Each point is {games} games against the table with cells flipped at random; bands are 95% "
            "intervals. The ceiling bounds the expected score, so a lucky sample can lie just above it."
        )
        parts.append(figure("Score against noise", caption, noise_plot(curves).svg))
    parts.append(figure("The top of the decision tree", "As these games went.", tree_plot(rows).svg))
    loss_in = {loss.game: loss for loss in losses}
    if lost := [_game(row, loss_in.get(game)) for game, row in enumerate(rows) if not row["solved"]]:
        caption = "One item is ahead of another if fewer answers contradict its row of the table."
        parts += ["<h2>The lost games</h2>", f"<p>{caption}</p>" if losses else "", *lost]
    if won := sorted((row for row in rows if row["solved"]), key=lambda row: row["score"]):
        parts += ["<h2>The longest wins</h2>", *(_game(row, None) for row in won[:WORST_GAMES])]
    return "\n".join(parts)


def figure(title: str, caption: str, svg: str) -> str:
    return f'<h2>{title}</h2><p>{caption}</p><figure role="img" aria-label="{title}">{svg}</figure>'


def _game(row: Row, loss: Loss | None) -> str:
    ending = "solved in" if row["solved"] else "not solved after"
    heading = f"{row['item']}: {ending} {row['queries_used']} moves, score {row['score']:.2f}"
    turns = "".join(
        f"<li>{kind} {escape(text)} <b>{reply}</b>{_marks(move, loss) if loss else ''}</li>"
        for move, (kind, text, reply) in enumerate(row["history"], start=1)
    )
    notes = [_verdict(loss)] if loss else []
    notes += [str(Failure(row["error"], row["error_at"]))] if row["error"] else []
    said = "".join(f"<p>{escape(note)}</p>" for note in notes)
    return f"<details><summary>{escape(heading)}</summary>{said}<ol>{turns}</ol></details>"


def _marks(move: int, loss: Loss) -> str:
    marks = ["differs from the table"] if move in loss.differing else []
    marks += [f"{loss.item} fell behind here"] if move == loss.fell_behind else []
    return "".join(f" <mark>{escape(mark)}</mark>" for mark in marks)


def _verdict(loss: Loss) -> str:
    moves = [str(move) for move in loss.differing]
    answers = "No answer differed from the table."
    if moves:
        where = f"{noun_for(len(moves), 'move')} {listed(moves, len(moves))}"
        answers = f"The answer differed from the table at {where}."
    course = f"fell behind at move {loss.fell_behind}" if loss.fell_behind else "never fell behind"
    if loss.ahead:
        end = f"with {loss.ahead:,} ahead of it"
    else:
        end = f"level in the lead with {loss.level:,} more" if loss.level else "alone in the lead, unguessed"
    return f"{answers} The hidden item {course}, and ended {end}."
