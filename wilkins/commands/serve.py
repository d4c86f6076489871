"""`wilkins oracle serve` and `wilkins solver serve`."""

from enum import StrEnum
from pathlib import Path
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
from wilkins_shared.errors import InvalidInput

DATA_DIR = Path("wilkins-data")
SECONDS_PER_HOUR = 3600


class EngineName(StrEnum):
    vllm = "vllm"
    transformers = "transformers"
    remote = "remote"
    recorded = "recorded"
    stub = "stub"


DataDirOption = Annotated[Path, Option(help="Where the service keeps its state.")]
DatabaseOption = Annotated[str | None, Option(help="A PostgreSQL URL, for replicas. Default: SQLite.")]
HostOption = Annotated[str, Option(help="The address to listen on.")]
PortOption = Annotated[int, Option(min=0, max=65535, help="0 takes a free port, and logs it.")]
MaxOpenOption = Annotated[int, Option(min=1, help="The most unfinished games or sessions.")]
KeepHoursOption = Annotated[float, Option(min=0, help="How long a game or session is kept.")]


def serve_oracle(
    engine: Annotated[EngineName, Option(help="What answers. The stub is for tests.")] = EngineName.vllm,
    model: Annotated[str, Option(help="A Hugging Face name or a folder.")] = "Qwen/Qwen2.5-3B-Instruct",
    revision: Annotated[str | None, Option(help="The model's commit, branch or tag.")] = None,
    dtype: Annotated[str, Option(help="auto, float32, bfloat16 or float16.")] = "auto",
    device: Annotated[str, Option(help="auto, cpu or cuda.")] = "auto",
    template: Annotated[str | None, Option(help="A prompt with {item} and {question}.")] = None,
    remote_url: Annotated[str | None, Option(help="The remote engine's OpenAI-compatible server.")] = None,
    remote_key: Annotated[str | None, Option(help="That server's API key.")] = None,
    prefix_memory: Annotated[
        float | None, Option(min=0, help="Gigabytes in which the transformers engine keeps items' prefixes.")
    ] = None,
    pools: PoolsOption = None,
    table: TableOption = None,
    budget: BudgetOption = 15,
    move_cost: MoveCostOption = 0.02,
    data_dir: DataDirOption = DATA_DIR,
    database_url: DatabaseOption = None,
    host: HostOption = "127.0.0.1",
    port: PortOption = 8000,
    token: TokenOption = None,
    max_open_games: MaxOpenOption = 100_000,
    keep_hours: KeepHoursOption = 168,
    cache_cells: Annotated[int, Option(min=1, help="Answers kept for text outside the pools.")] = 100_000,
    queue_cells: Annotated[int, Option(min=10_000, help="The most cells that may wait.")] = 200_000,
    engine_timeout: Annotated[float, Option(min=0.01, help="Seconds allowed for one batch.")] = 120,
    stub_seed: Annotated[int, Option(help="Varies the stub's answers.")] = 0,
    stub_script: Annotated[Path | None, Option(help="A JSON file of faults for the stub.")] = None,
) -> None:
    """Answer yes/no questions and host games."""
    from wilkins.bundled import bundled_table
    from wilkins_oracle.api.app import oracle_app
    from wilkins_oracle.engines.base import ModelOptions
    from wilkins_oracle.settings import OracleSettings
    from wilkins_shared.game import Rules
    from wilkins_shared.storage.ledger import Retention
    from wilkins_shared.tables.pools import Pools
    from wilkins_shared.tables.table import Table
    from wilkins_shared.web.server import serve

    recorded = Table.load(table) if table else bundled_table()
    settings = OracleSettings(
        engine=engine.value,
        pools=Pools.load(pools) if pools else Pools.from_table(recorded),
        data_dir=data_dir,
        database_url=database_url,
        model=ModelOptions(model, revision, dtype, device, template, remote_url, remote_key, prefix_memory),
        table=recorded,
        stub_seed=stub_seed,
        stub_script=stub_script,
        rules=Rules(budget, move_cost),
        retention=Retention(max_open_games, keep_hours * SECONDS_PER_HOUR),
        cache_cells=cache_cells,
        queue_cells=queue_cells,
        engine_timeout=engine_timeout,
    )
    serve(*oracle_app(settings, token), host, port)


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
    keep_hours: KeepHoursOption = 168,
) -> None:
    """Play from a table: the one given, one built from the oracle, or the bundled animals."""
    from wilkins.bundled import bundled_table
    from wilkins_shared.game import Rules
    from wilkins_shared.storage.ledger import Retention
    from wilkins_shared.tables.pools import Pools
    from wilkins_shared.tables.table import Table
    from wilkins_shared.web.server import serve
    from wilkins_solver.api.app import solver_app
    from wilkins_solver.settings import SolverSettings

    chosen = Pools.load(pools) if pools else None
    played = Table.load(table) if table else None if oracle else bundled_table()
    if played and chosen:
        played = played.select(chosen.items.names, chosen.questions.names)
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
        retention=Retention(max_open_games, keep_hours * SECONDS_PER_HOUR),
    )
    serve(*solver_app(settings), host, port)


def _named_url(text: str) -> tuple[str, str]:
    name, _, url = text.partition("=")
    if not (name and url):
        raise InvalidInput(f"--interactor takes NAME=URL, not {text!r}.")
    return name, url
