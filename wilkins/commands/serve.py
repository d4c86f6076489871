"""The options that every service has."""

from pathlib import Path
from typing import Annotated

from typer import Option

DATA_DIR = Path("wilkins-data")
SECONDS_PER_HOUR = 3600


DataDirOption = Annotated[Path, Option(help="Where the service keeps its state.")]
DatabaseOption = Annotated[str | None, Option(help="A PostgreSQL URL, for replicas. Default: SQLite.")]
HostOption = Annotated[str, Option(help="The address to listen on.")]
PortOption = Annotated[int, Option(min=0, max=65535, help="0 takes a free port, and logs it.")]
MaxOpenOption = Annotated[int, Option(min=1, help="The most unfinished games or sessions.")]
MaxFinishedOption = Annotated[int, Option(min=1, help="The most finished games or sessions that are kept.")]
KeepHoursOption = Annotated[float, Option(min=0, help="How long a game or session is kept.")]
