"""`wilkins oracle serve`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from wilkins.commands.common import (
    BudgetOption,
    MoveCostOption,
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

ModelOption = Annotated[str, Option(help="A Hugging Face name, a folder, or a chat server's name for it.")]
DtypeOption = Annotated[str, Option(help="auto, float32, bfloat16 or float16.")]
DeviceOption = Annotated[str, Option(help="auto, cpu or cuda.")]
RemoteUrlOption = Annotated[str | None, Option(help="The remote or chat engine's model server.")]
RemoteKeyOption = Annotated[str | None, Option(help="That server's API key.")]


class EngineName(StrEnum):
    vllm = "vllm"
    transformers = "transformers"
    remote = "remote"
    chat = "chat"
    recorded = "recorded"
    stub = "stub"


def _about_pools(items: int, questions: int, source: Path | None) -> str:
    size = f"{items:,} items and {questions:,} questions"
    choose = "start it with --pools FOLDER, or set WILKINS_POOLS"
    if source:
        return f"The oracle has the pools of '{source.absolute().name}', {size}. For others, {choose}."
    return (
        f"The oracle has the bundled pools, {size}, which are not the contest's. "
        f"`wilkins pools fetch ioai --out FOLDER` gets those. Then {choose}."
    )


def serve_oracle(
    engine: Annotated[EngineName, Option(help="What answers. The stub is for tests.")] = EngineName.vllm,
    model: ModelOption = "Qwen/Qwen2.5-3B-Instruct",
    revision: Annotated[str | None, Option(help="The model's commit, branch or tag.")] = None,
    dtype: DtypeOption = "auto",
    device: DeviceOption = "auto",
    template: Annotated[str | None, Option(help="A prompt with {item} and {question}.")] = None,
    remote_url: RemoteUrlOption = None,
    remote_key: RemoteKeyOption = None,
    prefix_memory: Annotated[
        float | None, Option(min=0, help="Gigabytes in which the transformers engine keeps items' prefixes.")
    ] = None,
    plain_layers: Annotated[
        bool, Option("--plain-layers", help="Keep the transformers engine from its Triton kernels on a GPU.")
    ] = False,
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
    max_finished_games: MaxFinishedOption = 1_000_000,
    keep_hours: KeepHoursOption = 168,
    cache_cells: Annotated[int, Option(min=1, help="Answers kept for text outside the pools.")] = 100_000,
    queue_cells: Annotated[int, Option(min=10_000, help="The most cells that may wait.")] = 200_000,
    engine_timeout: Annotated[float, Option(min=0.01, help="Seconds allowed for one batch.")] = 120,
    engine_patience: Annotated[
        float, Option(min=1, help="Seconds for which the engine may be down or hung before the oracle exits.")
    ] = 30,
    stub_seed: Annotated[int, Option(help="Varies the stub's answers.")] = 0,
    stub_script: Annotated[Path | None, Option(help="A JSON file of faults for the stub.")] = None,
) -> None:
    """Answer yes/no questions and host games."""
    from wilkins.bundled import bundled_table
    from wilkins_oracle.api.app import oracle_app
    from wilkins_oracle.engines.base import ModelOptions
    from wilkins_oracle.settings import OracleSettings
    from wilkins_shared.game import Rules
    from wilkins_shared.logs import log_as_json, log_event
    from wilkins_shared.storage.ledger import Retention
    from wilkins_shared.tables.pools import Pools
    from wilkins_shared.tables.table import Table
    from wilkins_shared.web.server import serve

    log_as_json()  # so that what is said of the table is in the log
    recorded = Table.load(table) if table else bundled_table()
    served = Pools.load(pools) if pools else Pools.from_table(recorded)
    about = _about_pools(len(served.items), len(served.questions), pools or table)
    log_event("pools", message=about)
    settings = OracleSettings(
        engine=engine.value,
        pools=Pools.of(served.items.names, served.questions.names, about),
        data_dir=data_dir,
        database_url=database_url,
        model=ModelOptions(
            model, revision, dtype, device, template, remote_url, remote_key, prefix_memory, plain_layers
        ),
        table=recorded,
        stub_seed=stub_seed,
        stub_script=stub_script,
        rules=Rules(budget, move_cost),
        retention=Retention(max_open_games, keep_hours * SECONDS_PER_HOUR, max_finished_games),
        cache_cells=cache_cells,
        queue_cells=queue_cells,
        engine_timeout=engine_timeout,
        engine_patience=engine_patience,
    )
    serve(*oracle_app(settings, token), host, port)
