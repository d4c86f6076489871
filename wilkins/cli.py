"""The `wilkins` command: mounts the others, and turns an error into one line."""

import io
import logging
import os
import sys
from collections.abc import Iterator
from typing import Any

import typer

from wilkins.commands.arena import arena
from wilkins.commands.build import build
from wilkins.commands.cases import play_cases
from wilkins.commands.demo import demo
from wilkins.commands.evaluate import evaluate
from wilkins.commands.fill import fill
from wilkins.commands.interactor import serve_interactor
from wilkins.commands.ioai import export_ioai, fetch_pools
from wilkins.commands.kaggle import export_kaggle, match
from wilkins.commands.key import export_key
from wilkins.commands.labyrinth import app as labyrinth
from wilkins.commands.oracle import serve_oracle
from wilkins.commands.oracle_check import check_oracle
from wilkins.commands.page import export_page
from wilkins.commands.people import learn, play
from wilkins.commands.solver import serve_solver
from wilkins.commands.suggest import suggest
from wilkins.commands.tables import check, convert, diff
from wilkins_shared.errors import WilkinsError, may_pass
from wilkins_shared.storage.files import sign_as

ERROR_STATUS = 2

app = typer.Typer(
    help="Find a hidden item in as few questions as possible.", no_args_is_help=True, add_completion=False
)


def _group(name: str, summary: str, **commands: Any) -> None:
    group = typer.Typer(help=summary, no_args_is_help=True)
    for command_name, function in commands.items():
        group.command(command_name)(function)
    app.add_typer(group, name=name)


app.command()(demo)
app.command()(evaluate)
app.command()(arena)
app.command()(play)
_group(
    "oracle", "The service that answers questions and hosts games.", serve=serve_oracle, check=check_oracle
)
_group("interactor", "The service that hosts games for your own Interactor class.", serve=serve_interactor)
_group("solver", "The service that finds the hidden item.", serve=serve_solver)
_group(
    "table",
    "Build, convert, check, compare and improve tables.",
    build=build,
    suggest=suggest,
    fill=fill,
    convert=convert,
    check=check,
    test=play_cases,
    diff=diff,
    learn=learn,
)
_group(
    "export",
    "Write a key or a page to publish, or a self-contained contest entry.",
    key=export_key,
    page=export_page,
    ioai=export_ioai,
    kaggle=export_kaggle,
)
_group("pools", "Get a contest's pools.", fetch=fetch_pools)
_group("kaggle", "Open-vocabulary Twenty Questions.", match=match)
app.add_typer(labyrinth, name="labyrinth")


def main() -> None:
    for console in (sys.stdin, sys.stdout):  # its code page may lack a sign, or the letters of a name
        if isinstance(console, io.TextIOWrapper):
            console.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(levelname)s: %(message)s")
    logging.getLogger("wilkins.tables").setLevel(logging.INFO)  # the line on how each file was understood
    command = typer.main.get_command(app)
    _read_options_from_environment(command)
    sign_as(" ".join(_subcommand(command, sys.argv[1:])))
    # Docker can be told to restart on failure, but not on which. So the compose files make this 0.
    on_mistake = 0 if os.environ.get("WILKINS_MISTAKE_STATUS") == "0" else ERROR_STATUS
    try:
        command(prog_name="wilkins")
    except SystemExit as stop:  # typer has already said what is wrong with an option
        sys.exit(on_mistake if stop.code == ERROR_STATUS else stop.code)
    except WilkinsError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.unraisablehook = lambda _: None  # a half-written workbook would repeat the error as it is freed
        sys.exit(ERROR_STATUS if may_pass(error) else on_mistake)


def _subcommand(command: Any, arguments: list[str]) -> Iterator[str]:
    """The words that name it, such as "table" and "convert"."""
    for word in arguments:
        if not (command := getattr(command, "commands", {}).get(word)):
            return
        yield word


def _read_options_from_environment(command: Any) -> None:
    """--data-dir is WILKINS_DATA_DIR, whichever command it belongs to."""
    for option in command.params:
        if option.param_type_name == "option":
            flag = next(name for name in option.opts if name.startswith("--"))
            option.envvar = "WILKINS_" + flag.removeprefix("--").replace("-", "_").upper()
            option.show_envvar = False
    for subcommand in getattr(command, "commands", {}).values():
        _read_options_from_environment(subcommand)
