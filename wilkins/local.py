"""An oracle in this process, for notebooks and scripts that want no server."""

import tempfile
import weakref
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from wilkins.bundled import bundled_table
from wilkins_oracle.engines.base import DEFAULT_MODEL, ModelOptions
from wilkins_oracle.metrics import OracleMetrics
from wilkins_oracle.service import open_oracle
from wilkins_oracle.settings import OracleSettings
from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table
from wilkins_shared.wire import OracleInfo


class LocalOracle:
    """The service's engine and store. With a `data_dir` its answers outlive the process.

    Given a `table`, it serves that instead of a model. Pools default to the table's, or the bundled animals'.
    `loaded` is a copy of `model` that is in memory already. It is used as it is, and left whole.
    """

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        *,
        engine: str | None = None,
        table: Table | None = None,
        pools: Pools | None = None,
        data_dir: str | Path | None = None,
        dtype: str = "auto",
        device: str = "auto",
        template: str | None = None,
        loaded: Any = None,
    ) -> None:
        with ExitStack() as resources:
            settings = OracleSettings(
                engine or ("transformers" if table is None else "recorded"),
                pools or Pools.from_table(table or bundled_table()),
                Path(data_dir or resources.enter_context(tempfile.TemporaryDirectory())),
                model=ModelOptions(model, dtype=dtype, device=device, template=template),
                loaded=loaded,
                table=table,
            )
            self._oracle = open_oracle(settings, OracleMetrics(), resources).oracle
            self._release = weakref.finalize(self, resources.pop_all().close)

    def answer(self, cells: Sequence[Cell]) -> list[Verdict]:
        return self._oracle.answer(cells)

    def info(self) -> OracleInfo:
        return self._oracle.info()

    def pools(self) -> Pools:
        return self._oracle.pools()

    def close(self) -> None:
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
