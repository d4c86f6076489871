"""What all commands share. It imports little, since `wilkins --help` loads it."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

import typer


def _reachable(path: Path | None) -> Path | None:
    """Under Compose, a .. in the table's path may pass through a folder that only the host has."""
    return path if path is None or os.path.lexists(path) else Path(os.path.normpath(path))


# The root command gives every option its WILKINS_… environment variable.
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
TableOption = Annotated[
    Path | None, typer.Option("--table", callback=_reachable, help="A table: .npz, CSV, TSV or .xlsx.")
]
PoolsOption = Annotated[
    Path | None, typer.Option("--pools", help="A folder with animals_pool.txt and questions_pool.txt.")
]
HeadingOption = Annotated[
    bool | None, typer.Option("--header/--no-header", help="Whether the first line is a heading.")
]
OracleOption = Annotated[str | None, typer.Option("--oracle", help="The oracle's URL.")]
TokenOption = Annotated[str | None, typer.Option("--token", help="The services' bearer token.")]
BudgetOption = Annotated[int, typer.Option("--budget", help="Moves in a game, guesses included.")]
MoveCostOption = Annotated[float, typer.Option("--move-cost", help="Score lost for each move.")]
NoiseOption = Annotated[
    float | None, typer.Option("--noise", help="Chance that an answer differs from the table.")
]
IdentifyFlag = Annotated[
    bool,
    typer.Option("--identify", help="For a player who cannot confirm a name: end with the likely items."),
]
MarginNoiseOption = Annotated[
    float | None,
    typer.Option("--margin-noise", help="Standard deviation of the real margins around the table's."),
]


def report(as_json: bool, facts: dict[str, Any], text: str) -> None:
    """Print a command's result on stdout, for a program or for a person."""
    print(json.dumps(facts) if as_json else text)
