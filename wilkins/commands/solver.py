"""`wilkins solver serve`."""

from typing import Annotated

from typer import Option

from wilkins.commands.build import CellsPerItemOption, OraclesOption, TimeLimitOption
from wilkins.commands.common import (
    BudgetOption,
    MarginNoiseOption,
    MoveCostOption,
    NoiseOption,
    PoolsOption,
    TableOption,
    TokenOption,
)
from wilkins.commands.serve import (
    DATA_DIR,
    SECONDS_PER_HOUR,
    DatabaseOption,
    DataDirOption,
    HostOption,
    KeepHoursOption,
    MaxFinishedOption,
    MaxOpenOption,
    PortOption,
)
from wilkins_shared.errors import InvalidInput


def serve_solver(
    oracle: OraclesOption = None,
    table: TableOption = None,
    pools: PoolsOption = None,
    interactor: Annotated[list[str] | None, Option(help="NAME=URL of another host of games.")] = None,
    noise: NoiseOption = None,
    margin_noise: MarginNoiseOption = None,
    lookahead: Annotated[bool, Option(help="Compile a better plan in the background.")] = True,
    cells_per_item: CellsPerItemOption = None,
    time_limit: TimeLimitOption = None,
    budget: BudgetOption = 15,
    move_cost: MoveCostOption = 0.02,
    data_dir: DataDirOption = DATA_DIR,
    database_url: DatabaseOption = None,
    host: HostOption = "127.0.0.1",
    port: PortOption = 8001,
    token: TokenOption = None,
    max_open_games: MaxOpenOption = 100_000,
    max_finished_games: MaxFinishedOption = 1_000_000,
    keep_hours: KeepHoursOption = 168,
) -> None:
    """Play from a table: the one given, one built from the oracle, or the bundled animals."""
    from wilkins.bundled import bundled_table
    from wilkins_shared.game import Rules
    from wilkins_shared.logs import log_as_json
    from wilkins_shared.storage.ledger import Retention
    from wilkins_shared.tables.pools import Pools
    from wilkins_shared.tables.table import Table
    from wilkins_shared.web.server import serve
    from wilkins_solver.api.app import solver_app
    from wilkins_solver.games.pool_match import narrow
    from wilkins_solver.settings import SolverSettings

    log_as_json()  # so that what is said of the table is in the log
    chosen = Pools.load(pools) if pools else None
    played = Table.load(table) if table else None if oracle else bundled_table()
    if played and chosen:
        played = narrow(played, chosen)
    settings = SolverSettings(
        data_dir=data_dir,
        database_url=database_url,
        table=played,
        pools=chosen,
        oracles=tuple(oracle or ()),
        interactors=dict(map(_named_url, interactor or ())),
        token=token,
        rules=Rules(budget, move_cost),
        noise=noise,
        margin_noise=margin_noise,
        lookahead=lookahead,
        cells_per_item=cells_per_item,
        time_limit=time_limit,
        retention=Retention(max_open_games, keep_hours * SECONDS_PER_HOUR, max_finished_games),
    )
    serve(*solver_app(settings), host, port)


def _named_url(text: str) -> tuple[str, str]:
    name, _, url = text.partition("=")
    if not (name and url):
        raise InvalidInput(f"--interactor takes NAME=URL, not {text!r}.")
    return name, url
