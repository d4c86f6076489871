"""Everything an operator can choose about an oracle, or about the proxy for an Interactor class."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wilkins_oracle.engines.base import ModelOptions
from wilkins_shared.game import Rules
from wilkins_shared.storage.ledger import Retention
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table
from wilkins_shared.user_code import UserCode


@dataclass(frozen=True)
class OracleSettings:
    engine: str
    pools: Pools
    data_dir: Path
    database_url: str | None = None
    model: ModelOptions = field(default_factory=ModelOptions)
    loaded: Any = None  # that model, if it is loaded already and must be left whole
    table: Table | None = None  # what the recorded engine serves
    stub_seed: int = 0
    stub_script: Path | None = None
    rules: Rules = field(default_factory=Rules)
    retention: Retention = field(default_factory=Retention)
    cache_cells: int = 100_000  # answers kept for text outside the pools
    queue_cells: int = 200_000
    engine_timeout: float = 120.0  # seconds for one batch
    engine_patience: float = 30.0  # seconds for which the engine may be down or hung before the service stops


@dataclass(frozen=True)
class InteractorSettings:
    code: UserCode
    pools: Pools
    data_dir: Path
    database_url: str | None = None
    retention: Retention = field(default_factory=Retention)
    max_instances: int = 256
    call_timeout: float = 120.0  # seconds
    load_timeout: float = 3600.0  # seconds for the import and the first instance, which may fetch a model
