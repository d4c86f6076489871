"""Wilkins finds a hidden item in as few questions as possible."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wilkins.bundled import bundled_table as bundled_table
    from wilkins.local import LocalOracle as LocalOracle
    from wilkins_shared.client import OracleClient as OracleClient
    from wilkins_shared.errors import WilkinsError as WilkinsError
    from wilkins_shared.game import Rules as Rules
    from wilkins_shared.interactors import LocalInteractor as LocalInteractor
    from wilkins_shared.interactors import RemoteInteractor as RemoteInteractor
    from wilkins_shared.tables.pools import Pools as Pools
    from wilkins_shared.tables.table import Table as Table
    from wilkins_solver.building.builder import build_table as build_table
    from wilkins_solver.evaluation import evaluate as evaluate
    from wilkins_solver.solver import Solver as Solver

# Each name is imported on first use, so that the command line starts without NumPy.
_HOMES = {
    "LocalInteractor": "wilkins_shared.interactors",
    "LocalOracle": "wilkins.local",
    "OracleClient": "wilkins_shared.client",
    "Pools": "wilkins_shared.tables.pools",
    "RemoteInteractor": "wilkins_shared.interactors",
    "Rules": "wilkins_shared.game",
    "Solver": "wilkins_solver.solver",
    "Table": "wilkins_shared.tables.table",
    "WilkinsError": "wilkins_shared.errors",
    "build_table": "wilkins_solver.building.builder",
    "bundled_table": "wilkins.bundled",
    "evaluate": "wilkins_solver.evaluation",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wilkins' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
