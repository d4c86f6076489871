"""`wilkins export kaggle` and `wilkins kaggle match`."""

import random
from dataclasses import asdict, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wilkins.commands.common import JsonFlag, TableOption, report
from wilkins.progress import progress_bar
from wilkins_shared.errors import InvalidInput

if TYPE_CHECKING:
    from wilkins.contests.kaggle.timed_model import TimedModel

ModelName = Annotated[
    str | None, typer.Option("--model", help="A chat model: a Hugging Face name or a folder.")
]
SUMMARY = "Won {wins} of {games} games ({win_rate:.1%}), mean reward {mean_reward:.2f}, {forfeits} forfeits."


class GuesserKind(StrEnum):
    FULL = "full"
    TABLE = "table"
    MODEL = "model"


class AnswererKind(StrEnum):
    FULL = "full"
    NO_HANDSHAKE = "no-handshake"
    MODEL = "model"


def export_kaggle(
    out: Annotated[
        Path, typer.Option("--out", help="FILE.py, or FILE.tar.gz to pack the model's weights too.")
    ],
    table: TableOption = None,
    model: ModelName = None,
    as_json: JsonFlag = False,
) -> None:
    """Write a self-contained agent for Kaggle's LLM 20 Questions."""
    from wilkins.contests.kaggle.assembly import agent_table
    from wilkins.contests.kaggle.export import export_agent
    from wilkins.export.notice import origin

    export_agent(out, played := agent_table(table), model)
    size = out.stat().st_size
    facts = {"out": str(out), "bytes": size, "model": model, "origin": origin(played)}
    report(as_json, facts, f"Wrote {out} ({size / 1e6:,.1f} MB). {origin(played)}")


def match(
    keywords: Annotated[
        Path | None, typer.Option("--keywords", help="One keyword a line. By default, the table's items.")
    ] = None,
    games: Annotated[
        int | None,
        typer.Option("--games", min=1, help="Play a sample. By default all keywords, or 100 items."),
    ] = None,
    guesser: Annotated[
        GuesserKind, typer.Option("--guesser", help="Who asks and guesses.")
    ] = GuesserKind.FULL,
    answerer: Annotated[AnswererKind, typer.Option("--answerer", help="Who answers.")] = AnswererKind.FULL,
    table: TableOption = None,
    model: ModelName = None,
    url: Annotated[
        str | None, typer.Option("--url", help="An OpenAI-compatible server for the model.")
    ] = None,
    api_key: Annotated[str | None, typer.Option("--api-key", help="That server's key.")] = None,
    seed: Annotated[int, typer.Option("--seed", help="Chooses the sample.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Play games by Kaggle's rules, and print the win rate and the mean reward."""
    from wilkins.contests.kaggle.agent import Agent
    from wilkins.contests.kaggle.alphabetical import AlphabeticalPlayer
    from wilkins.contests.kaggle.assembly import agent_table, bundled_vocabulary
    from wilkins.contests.kaggle.matches import play_episode, summarise
    from wilkins.contests.kaggle.table_player import TablePlayer
    from wilkins_shared.tables.formats import read_names

    if model is None and (url or "model" in (guesser, answerer)):
        raise InvalidInput("The model player and --url both need --model.")
    table_player = TablePlayer(agent_table(table))
    words = read_names(keywords) if keywords else table_player.table.items
    if not words:
        raise InvalidInput(f"{keywords} has no keywords.")
    if games or not keywords:
        words = random.Random(seed).sample(words, min(games or 100, len(words)))

    model_player = _model_player(model, url, api_key) if model else None
    alphabet = AlphabeticalPlayer(bundled_vocabulary()) if guesser == "full" else None
    full = Agent(alphabet, table_player, model_player)
    team = {
        "full": full,
        "table": Agent(table=table_player),
        "model": Agent(model=model_player, spells=False),
        "no-handshake": replace(full, shakes_hands=False),
    }
    episodes = []
    with progress_bar("Playing") as update:
        for word in words:
            episodes.append(play_episode(team[guesser], team[answerer], word))
            update(len(episodes), len(words))
    summary = summarise(episodes)
    report(as_json, {**summary, "episodes": list(map(asdict, episodes))}, SUMMARY.format(**summary))


def _model_player(name: str, url: str | None, api_key: str | None) -> "TimedModel":
    """Tries the model now: an agent would play on without it, and the result would mislead."""
    from wilkins.contests.kaggle.game import MOVE_SECONDS
    from wilkins.contests.kaggle.timed_model import TimedModel
    from wilkins.players.model import Messages
    from wilkins.players.served import served_model
    from wilkins_oracle.engines.models.local_chat import LocalChat

    if url:
        api, _ = served_model(name, url, api_key, MOVE_SECONDS)

        def served(messages: Messages, tokens: int, temperature: float, seconds: float) -> str:
            return replace(api, timeout=seconds).write(messages, tokens, temperature).text

        return TimedModel(lambda: served)
    chat = LocalChat(name)
    chat([{"role": "user", "content": "Hello"}], 1, 0.0, MOVE_SECONDS)
    return TimedModel(lambda: chat)
