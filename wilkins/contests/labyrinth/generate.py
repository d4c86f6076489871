"""Writes a synthetic Labyrinth as a folder of files."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path

import numpy as np

from wilkins.contests.labyrinth.contract import COLOURS, Contract
from wilkins.contests.labyrinth.instance import Cases, Floats
from wilkins.contests.labyrinth.synthetic import make_world
from wilkins_shared.errors import InvalidInput
from wilkins_shared.storage.files import atomic_write

Columns = Mapping[str, Iterable[object]]


def generate_dataset(
    folder: Path, seed: int, physics: str, final_cases: int, contract: Contract, *, overwrite: bool = False
) -> list[str]:
    """Returns the names of the files. `final_cases` is the number in each of the two final splits."""
    files = {name: _csv(columns) for name, columns in _tables(seed, physics, final_cases, contract).items()}
    files["contract.json"] = (json.dumps(asdict(contract), indent=2) + "\n").encode()
    for name, data in files.items():
        if not overwrite and (folder / name).is_file() and (folder / name).read_bytes() != data:
            raise InvalidInput(
                f"{folder / name} exists. Choose another folder, or pass --force to replace it."
            )
    for name, data in files.items():
        with atomic_write(folder / name) as file:
            file.write(data)
    return list(files)


def _tables(seed: int, physics: str, final_cases: int, contract: Contract) -> dict[str, Columns]:
    rng = np.random.default_rng(seed)
    world = make_world(rng, physics, contract)
    calibration = world.calibration(rng)
    dev, dev_receivers = world.dev_cases(rng)
    final = world.final_cases(rng, final_cases)
    return {
        "candidates.csv": {
            "candidate_id": range(contract.candidates),
            "family": world.candidates.families,
            **_features(world.candidates.features),
        },
        "probes.csv": {
            "probe_id": range(contract.probes),
            "cost": world.probes.costs,
            "channel": world.probes.channels,
            **_features(world.probes.features),
        },
        "calibration.csv": {
            "receiver_id": calibration.receivers,
            "candidate_id": calibration.candidates,
            "probe_id": calibration.probes,
            "response": np.take(COLOURS, calibration.colours),
        },
        "dev_cases.csv": _cases(dev, {"receiver_id": dev_receivers}),
        "final_cases.csv": _cases(final, {"split": final.splits}),
    }


def _features(features: Floats) -> Columns:
    return {f"f{number}": column for number, column in enumerate(features.T)}


def _cases(cases: Cases, labels: Columns) -> Columns:
    readings = {f"probe_{probe}": np.take(COLOURS, column) for probe, column in enumerate(cases.colours.T)}
    return {"case_id": range(len(cases.targets)), "candidate_id": cases.targets, **labels, **readings}


def _csv(columns: Columns) -> bytes:
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows).encode()
