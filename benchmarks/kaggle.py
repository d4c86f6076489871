"""The Kaggle agent in self-play, and its table player beside the model-only player."""

import argparse
import json
import random
import tempfile
import time
from functools import cache, partial
from pathlib import Path
from typing import Any

from kaggle_episodes import Environment

from wilkins.contests.kaggle.agent import Agent
from wilkins.contests.kaggle.assembly import agent_table
from wilkins.contests.kaggle.export import export_agent
from wilkins.contests.kaggle.matches import AgentFunction, play_episode, summarise
from wilkins.contests.kaggle.model_player import ModelPlayer
from wilkins.contests.kaggle.table_player import TablePlayer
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


def compare(options: argparse.Namespace, nouns: list[str]) -> None:
    """No handshake, and the model answers."""
    from kaggle_batches import Batcher, StoredChat, play_together

    from wilkins_oracle.engines.models.local_chat import LocalChat

    stored = json.loads(options.replies.read_text()) if options.replies and options.replies.exists() else {}
    replies = stored.setdefault(options.model, {})
    model = ModelPlayer(StoredChat(replies))
    model_only, table = (
        Agent(model=model, spells=False),
        _remembering(Agent(table=TablePlayer(agent_table()))),
    )
    teams = {
        "table player, model answering": (table, model_only),
        "table player, spelling rules and model answering": (table, Agent(model=model)),
        "model-only player, model answering": (model_only, model_only),
    }
    words = random.Random(0).sample(nouns, options.games)
    games = [partial(play_episode, *team, word) for team in teams.values() for word in words]
    ended = play_together(games, Batcher(LocalChat(options.model, "bfloat16")), replies, options.seconds)
    if options.replies:
        options.replies.write_text(json.dumps(stored))
    for number, name in enumerate(teams):
        episodes = [ended.get(number * len(words) + game) for game in range(len(words))]
        finished = [episode for episode in episodes if episode]
        print(
            f"{name}: {summarise(finished) if all(episodes) else f'{len(finished)} games ended; run again'}"
        )


def _remembering(agent: Agent) -> AgentFunction:
    """Games are replayed after every reply, and the planner need not think twice."""
    move = cache(lambda text: agent(json.loads(text)))
    return lambda obs, cfg: move(json.dumps(obs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tasks: dict[str, Any] = {"self-play": self_play, "compare": compare}
    parser.add_argument("task", choices=tasks, nargs="?", default="self-play")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--real-every", type=int, default=10, help="1 plays all keywords in the environment")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("--games", type=int, default=24)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop the comparison after this")
    parser.add_argument("--replies", type=Path, help="keep the model's replies here, to resume from")
    options = parser.parse_args()
    start = time.perf_counter()
    tasks[options.task](options, Table.load(options.data / "intel218.csv").items)
    print(f"{time.perf_counter() - start:.0f} s, {time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
