"""How far to trust a table against a given Interactor."""

from typing import NamedTuple, Protocol

from wilkins_shared.tables.table import Table

SAFE_NOISE = 0.02
SAFE_MARGIN_NOISE = 0.15  # twice what bf16 does to fp32's margins


class Noise(NamedTuple):
    noise: float
    margin_noise: float


class HasOrigin(Protocol):
    @property
    def oracle_id(self) -> str | None: ...

    @property
    def store_id(self) -> str | None: ...


def is_from_store_of(table: Table, origin: HasOrigin | None) -> bool:
    """Whether the table and `origin` read from one answer store, and so cannot differ."""
    ours = table.manifest.oracle_id, table.manifest.store_id
    return origin is not None and None not in ours and ours == (origin.oracle_id, origin.store_id)


def assumed_noise(
    table: Table,
    origin: HasOrigin | None = None,
    noise: float | None = None,
    margin_noise: float | None = None,
) -> Noise:
    """None for an exact table. Otherwise the rates given, or those measured for it, or a safe default."""
    if is_from_store_of(table, origin):
        return Noise(0.0, 0.0)
    for rates in ((noise, margin_noise), (table.manifest.noise, table.manifest.margin_noise)):
        if rates != (None, None):
            return Noise(rates[0] or 0.0, rates[1] or 0.0)
    return Noise(SAFE_NOISE, 0.0 if table.margins is None else SAFE_MARGIN_NOISE)
