"""The Kaggle agent in self-play, on two held-out lists of keywords."""

import argparse
import tempfile
import time
from pathlib import Path

from kaggle_episodes import Environment

from wilkins.contests.kaggle.assembly import agent_table
from wilkins.contests.kaggle.export import export_agent
from wilkins.contests.kaggle.matches import play_episode, summarise
from wilkins_shared.tables.table import Table


def self_play(options: argparse.Namespace, nouns: list[str]) -> None:
    """The exported file plays every keyword under our referee, and some in the slower real environment."""
    environment = Environment()
    with tempfile.TemporaryDirectory() as folder:
        export_agent(Path(folder, "main.py"), agent_table())
        agent = environment.load(f"{folder}/main.py")
    lists = {"intel218": [{"keyword": noun} for noun in nouns], "environment": environment.keywords()}
    for name, words in lists.items():
        ours = [play_episode(agent, agent, word["keyword"], word.get("alts", ())) for word in words]
        print(f"{name}: {summarise(ours)}", flush=True)
        every = slice(None, None, options.real_every)
        real = [environment.play([agent] * 4, **word) for word in words[every]]
        forfeits = sum(set(game["statuses"]) != {"DONE"} for game in real)
        differing = sum(
            game["rewards"] != [own.reward] * 4 for game, own in zip(real, ours[every], strict=True)
        )
        print(
            f"  {len(real)} real episodes: {forfeits} forfeits, {differing} with another reward, "
            f"slowest move {max(game['slowest_move'] for game in real):.2f} s",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--real-every", type=int, default=10, help="1 plays all keywords in the environment")
    options = parser.parse_args()
    start = time.perf_counter()
    self_play(options, Table.load(options.data / "intel218.csv").items)
    print(f"{time.perf_counter() - start:.0f} s, {time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
