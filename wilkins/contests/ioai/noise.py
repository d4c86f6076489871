"""How far a hand-in should trust its table against the organisers' Interactor."""

from wilkins_oracle.engines.base import DEFAULT_MODEL
from wilkins_shared.tables.table import Table
from wilkins_solver.answerers.assumed_noise import SAFE_MARGIN_NOISE, Noise, assumed_noise

# Two copies of one model differ only near zero margin. The flat rate is a guard against surprises.
SAME_MODEL = Noise(0.002, SAFE_MARGIN_NOISE)


def contest_noise(table: Table, noise: float | None = None, margin_noise: float | None = None) -> Noise:
    """The rates given, or those measured for the table, or a default for the model that filled it."""
    manifest = table.manifest
    nothing_known = {noise, margin_noise, manifest.noise, manifest.margin_noise} == {None}
    if nothing_known and manifest.model == DEFAULT_MODEL and table.margins is not None:
        return SAME_MODEL
    return assumed_noise(table, None, noise, margin_noise)
