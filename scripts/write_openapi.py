"""Writes both services' OpenAPI files to docs/openapi/. A test checks that they are current."""

import json
from pathlib import Path

from wilkins import Pools
from wilkins_oracle.api.app import oracle_app
from wilkins_oracle.settings import OracleSettings
from wilkins_solver.api.app import solver_app
from wilkins_solver.settings import SolverSettings

folder = Path(__file__).parents[1] / "docs" / "openapi"
apps = {
    "oracle": oracle_app(OracleSettings("stub", Pools.of(["item"], ["question"]), Path()), None),
    "solver": solver_app(SolverSettings(Path())),
}
for name, (app, _) in apps.items():
    (folder / f"{name}.json").write_text(json.dumps(app.openapi(), indent=1) + "\n")
