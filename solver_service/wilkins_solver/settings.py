"""Everything an operator can choose about a solver."""

from dataclasses import dataclass, field
from pathlib import Path

from wilkins_shared.game import Rules
from wilkins_shared.storage.ledger import Retention
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table

DEFAULT_INTERACTOR = "oracle"


@dataclass(frozen=True)
class SolverSettings:
    data_dir: Path
    database_url: str | None = None
    table: Table | None = None  # without one, it is built from the oracles
    pools: Pools | None = None
    oracles: tuple[str, ...] = ()  # URLs; the first hosts the games
    interactors: dict[str, str] = field(default_factory=dict)  # other hosts of games: name to URL
    token: str | None = None
    rules: Rules = field(default_factory=Rules)
    noise: float | None = None
    margin_noise: float | None = None
    lookahead: bool = True
    cells_per_item: float | None = None
    time_limit: float | None = None  # seconds for the start-up build
    retention: Retention = field(default_factory=Retention)

    @property
    def hosts(self) -> dict[str, str]:
        """Everything that hosts games: name to URL."""
        return dict(zip([DEFAULT_INTERACTOR], self.oracles, strict=False)) | self.interactors
