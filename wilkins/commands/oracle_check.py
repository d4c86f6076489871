"""`wilkins oracle check`."""

import os
import sys
import tempfile
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from wilkins.commands.common import JsonFlag, PoolsOption, report
from wilkins.commands.oracle import (
    DeviceOption,
    DtypeOption,
    EngineName,
    ModelOption,
    RemoteKeyOption,
    RemoteUrlOption,
)
from wilkins_shared.errors import InvalidInput


def check_oracle(
    engine: Annotated[EngineName | None, Option(help="vllm if it is installed, else transformers.")] = None,
    model: ModelOption = "Qwen/Qwen2.5-3B-Instruct",
    dtype: DtypeOption = "auto",
    device: DeviceOption = "auto",
    remote_url: RemoteUrlOption = None,
    remote_key: RemoteKeyOption = None,
    pools: PoolsOption = None,
    seconds: Annotated[float, Option(min=0.1, max=3600, help="The time for each of three steps.")] = 30,
    as_json: JsonFlag = False,
) -> None:
    """Try an engine on this machine: its answers, its speed, and the time for the official table."""
    from wilkins.bundled import bundled_table
    from wilkins_oracle.check.trial import check_engine
    from wilkins_oracle.engines.base import ModelOptions
    from wilkins_oracle.settings import OracleSettings
    from wilkins_shared.tables.pools import Pools

    if engine is EngineName.recorded:
        raise InvalidInput(
            "The recorded engine runs no model. To check its table, use `wilkins table check`."
        )
    os.environ.setdefault("VLLM_LOGGING_STREAM", "ext://sys.stderr")  # stdout is for the report
    with tempfile.TemporaryDirectory() as folder:
        settings = OracleSettings(
            engine.value if engine else "vllm" if find_spec("vllm") else "transformers",
            Pools.load(pools) if pools else Pools.from_table(bundled_table()),
            Path(folder),
            model=ModelOptions(model, dtype=dtype, device=device, url=remote_url, api_key=remote_key),
        )
        found = check_engine(settings, seconds, partial(print, file=sys.stderr))
    report(as_json, asdict(found) | {"passed": found.passed}, str(found))
    if not found.passed:
        raise Exit(1)
