"""The exported page in Chromium: its size, the time that a move takes, and whether it moves as Python does.

A timed move runs from a click until the page is drawn and laid out. Its answer is random, which keeps many
items in play. Processor time is that of the page's thread, so other work on the machine changes it little.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.export.page.test_twin import TIE
from tests.export.page.twins import Turn, twin_game, worth
from tests.solver.games.playing import small_table
from wilkins import Table
from wilkins.export.page.document import MAX_CELLS, MAX_ITEMS, MAX_QUESTIONS, static_page
from wilkins_solver.games.actions import Actions, local_actions

MOVE = """async (luck) => {
  const offered = [...document.querySelectorAll("#begin, #answers button, #options > button")];
  const shown = offered.filter((button) => button.checkVisibility() && button.ariaKeyShortcuts !== "+");
  const button = shown[Math.floor(luck * shown.length)] ?? document.getElementById("again");
  const start = performance.now();
  await new Promise((drawn) => {
    new MutationObserver((_, observer) => document.body.ariaBusy === "false" && drawn(observer.disconnect()))
      .observe(document.body, { attributes: true });
    button.click();
  });
  document.body.getBoundingClientRect();
  return button.id === "again" ? null : performance.now() - start;
}"""


def move_times(page: Page, moves: int) -> np.ndarray:
    """[move, wall or processor], in milliseconds."""
    tools, rng, times = page.context.new_cdp_session(page), np.random.default_rng(0), []
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    while len(times) < moves:
        before = busy()
        if (wall := page.evaluate(MOVE, rng.random())) is not None:
            times.append((wall, busy() - before))
    return np.array(times)


def is_tie(actions: Actions, turn: Turn) -> bool:
    """Whether the two moves differ, and are worth the same but for rounding."""
    ours, theirs = turn.session.advice.move, turn.page_move
    if turn.agrees or not (ours and theirs and ours.kind == theirs.kind):
        return False
    return abs(worth(actions, turn.session, ours) - worth(actions, turn.session, theirs)) < TIE


def measure(page: Page, name: str, table: Table, folder: Path, games: int, moves: int) -> None:
    size = (folder / "page.html").write_bytes(static_page(table).html.encode())
    page.goto((folder / "page.html").as_uri())
    page.wait_for_selector("#begin")
    times, rng = move_times(page, moves), np.random.default_rng(0)
    with local_actions(table) as actions:
        turns = [turn for _ in range(games) for turn in twin_game(page, actions, table, rng)]
        same, ties = sum(turn.agrees for turn in turns), sum(is_tie(actions, turn) for turn in turns)
    wall, processor = (f"{np.median(each):3.0f}, at most {each.max():3.0f}" for each in times.T)
    print(
        f"{name:22}{table.shape!s:14}{size / 1e6:.2f} MB   ms a move: processor {processor}; wall {wall}   "
        f"same moves: {same} of {len(turns)}, and {ties} tied",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--games", type=int, default=30, help="played beside Python")
    parser.add_argument("--moves", type=int, default=100, help="timed")
    parser.add_argument("--limits", action="store_true", help="random yes/no tables, up to the limits")
    options = parser.parse_args()
    with sync_playwright() as driver, tempfile.TemporaryDirectory() as scratch:
        if options.limits:
            shapes = (MAX_ITEMS, MAX_CELLS // MAX_ITEMS), (MAX_CELLS // MAX_QUESTIONS, MAX_QUESTIONS)
            named = [("random", small_table(*shape)) for shape in shapes]
        else:
            names = ("intel218_graded.csv", "zoo.csv", "keys/genetta.sdd.xml")
            named = [(name, Table.load(options.data / name)) for name in names]
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for name, table in named:
            with browser.new_page(reduced_motion="reduce") as page:
                measure(page, name, table, Path(scratch), options.games, options.moves)


if __name__ == "__main__":
    main()
