"""`wilkins interactor serve`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wilkins.commands.common import TokenOption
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


def serve_interactor(
    reference: Annotated[
        str, Argument(metavar="FILE.py:Class", help="A class with the organisers' Interactor interface.")
    ],
    pools: Annotated[Path, Option(help="A folder with animals_pool.txt and questions_pool.txt.")],
    data_dir: DataDirOption = DATA_DIR,
    database_url: DatabaseOption = None,
    host: HostOption = "127.0.0.1",
    port: PortOption = 8002,
    token: TokenOption = None,
    max_open_games: MaxOpenOption = 100_000,
    max_finished_games: MaxFinishedOption = 1_000_000,
    keep_hours: KeepHoursOption = 168,
    max_instances: Annotated[
        int, Option(min=1, help="Instances kept alive. Other games are replayed.")
    ] = 256,
    call_timeout: Annotated[float, Option(min=0.01, max=1e6, help="Seconds allowed for one call.")] = 120,
    load_timeout: Annotated[
        float, Option(min=0.01, max=1e6, help="Seconds allowed for the import and the first instance.")
    ] = 3600,
) -> None:
    """Host games in which your own Interactor class replies."""
    from wilkins_oracle.api.app import interactor_app
    from wilkins_oracle.settings import InteractorSettings
    from wilkins_shared.storage.ledger import Retention
    from wilkins_shared.tables.pools import Pools
    from wilkins_shared.user_code import UserCode
    from wilkins_shared.web.server import serve

    settings = InteractorSettings(
        code=UserCode.find(reference, "Interactor"),
        pools=Pools.load(pools),
        data_dir=data_dir,
        database_url=database_url,
        retention=Retention(max_open_games, keep_hours * SECONDS_PER_HOUR, max_finished_games),
        max_instances=max_instances,
        call_timeout=call_timeout,
        load_timeout=load_timeout,
    )
    serve(*interactor_app(settings, token), host, port)
