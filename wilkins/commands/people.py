"""`wilkins play` and `wilkins table learn`."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from wilkins.commands.common import BudgetOption, IdentifyFlag, JsonFlag, NoiseOption, TableOption, report
from wilkins.commands.serve import DATA_DIR, DatabaseOption, DataDirOption
from wilkins_shared.errors import InvalidInput
from wilkins_shared.phrases import counted

NAMES_SHOWN = 10


def play(
    table: TableOption = None,
    budget: BudgetOption = 20,
    noise: NoiseOption = None,
    data_dir: Annotated[Path | None, Option(help="Keep the game here, for `wilkins table learn`.")] = None,
    identify: IdentifyFlag = False,
) -> None:
    """Think of something, and let Wilkins find it. Or let it identify what you cannot name."""
    from wilkins.bundled import bundled_table
    from wilkins.terminal import play_in_terminal
    from wilkins_shared.game import Rules
    from wilkins_shared.tables.table import Table
    from wilkins_solver.settings import SolverSettings

    rules, played = Rules(budget), Table.load(table) if table else bundled_table()
    with TemporaryDirectory() as scratch:
        settings = SolverSettings(data_dir or Path(scratch), rules=rules, noise=noise, lookahead=False)
        play_in_terminal(played, settings, identify)


def learn(
    out: Annotated[Path, Option(help="The new table. Only .npz keeps the measured noise.")],
    table: TableOption = None,
    data_dir: DataDirOption = DATA_DIR,
    database_url: DatabaseOption = None,
    all_games: Annotated[bool, Option("--all-games", help="Also those played on other tables.")] = False,
    add_items_after: Annotated[
        int | None, Option(min=1, help="Add an item that the table lacks once this many games name it.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a new version of a table from the games that players have confirmed."""
    from wilkins.bundled import bundled_table
    from wilkins_shared.storage.database import Database
    from wilkins_shared.storage.files import is_same_file
    from wilkins_shared.tables.table import Table
    from wilkins_solver.answerers.learning import learn_from
    from wilkins_solver.games.confirmed import ConfirmedGames
    from wilkins_solver.service import DATABASE_FILE

    if table and is_same_file(out, table):
        raise InvalidInput(f"Give --out another name than {table}, so that the old version is kept.")
    if not database_url and not (data_dir / DATABASE_FILE).exists():
        raise InvalidInput(f"{data_dir} holds no games. Give the solver's --data-dir or --database-url.")
    old = Table.load(table) if table else bundled_table()
    with closing(Database.open(database_url, data_dir / DATABASE_FILE)) as database:
        games = ConfirmedGames(database).read(None if all_games else old.digest)
    if not games:
        hint = "" if all_games else f" on table {old.digest}. --all-games takes those on any table"
        raise InvalidInput(f"No game has been confirmed{hint}.")
    lesson = learn_from(old, games, add_items_after)
    lesson.table.save(out)
    counts = {name: value for name, value in vars(lesson).items() if name != "table"}
    noise = lesson.table.manifest.noise
    lines = [
        f"Wrote {out} from {counted(lesson.games, 'game')} and {counted(lesson.answers, 'answer')}.",
        f"Cells overturned or filled in: {lesson.overturned:,}.",
        *([f"Noise, from slips and disagreement: {noise:.0%}."] if noise is not None else []),
        *([f"Added: {', '.join(lesson.added)}."] if lesson.added else []),
    ]
    if absent := list(lesson.absent.items())[:NAMES_SHOWN]:
        lines.append(f"Named but not in the table: {', '.join(f'{name} ({n})' for name, n in absent)}.")
    facts = {"out": str(out), "digest": lesson.table.digest, "noise": noise, **counts}
    report(as_json, facts, "\n".join(lines))
