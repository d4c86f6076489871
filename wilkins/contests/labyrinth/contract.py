"""`contract.json`: the sizes, labels and budget of one Labyrinth."""

import json
import logging
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from wilkins.contests.labyrinth.records import bare
from wilkins_shared.errors import InvalidInput, TooLarge
from wilkins_shared.tables.formats import read_bytes

COLOURS = ("red", "amber", "green")
SCORE_PER_COST = 0.0125

_SPELLINGS = {
    "schema": ("schema", "policyschema", "strategyschema", "submissionschema"),
    "dataset_revision": ("datasetrevision", "revision"),
    "candidates": ("candidates", "ncandidates", "numcandidates", "candidatecount"),
    "probes": ("probes", "nprobes", "numprobes", "probecount"),
    "responses": ("responses", "labels", "responselabels"),
    "budget": ("budget", "costbudget", "totalbudget", "maxcost", "maxtotalcost"),
    "guess_cost": ("guesscost",),
    "max_nodes": ("maxnodes", "nodelimit", "maxpolicynodes"),
}
_LIMITS = {"candidates": 1_000, "probes": 500, "budget": 60, "guess_cost": 60, "max_nodes": 100_000}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Contract:
    """The defaults are the contest's."""

    schema: str = "ioai-2026-noisy-oracle-policy-v1"
    dataset_revision: str = "noisy-oracle-labyrinth-2026.07.21.1"
    candidates: int = 384
    probes: int = 144
    responses: tuple[str, ...] = COLOURS
    budget: int = 20
    guess_cost: int = 2
    max_nodes: int = 60_000


def read_contract(path: Path) -> Contract:
    """Whatever the file leaves out is as in the contest."""
    if not path.exists():
        log.warning("%s is missing, so the contest's sizes and budget are assumed.", path)
        return Contract()
    try:
        document = json.loads(read_bytes(path, 1_000_000))
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InvalidInput(f"{path} is not valid JSON: {error}.") from error
    if not isinstance(document, dict):
        raise InvalidInput(f"{path} must hold a JSON object.")
    sections = [*(value for value in document.values() if isinstance(value, dict)), document]
    given = {
        bare(key): value for part in sections for key, value in part.items() if not isinstance(value, dict)
    }
    fields = asdict(Contract())
    for field, names in _SPELLINGS.items():
        for name in given.keys() & names:
            fields[field] = _checked(field, given[name], path)
    contract = Contract(**fields)
    if contract.guess_cost > contract.budget:
        raise InvalidInput(f"{path}: the budget of {contract.budget} does not cover one guess.")
    return contract


def _checked(field: str, value: Any, path: Path) -> Any:
    if field == "responses":
        if not isinstance(value, list) or sorted(bare(str(label)) for label in value) != sorted(COLOURS):
            raise InvalidInput(f"{path}: the responses must be red, amber and green, not {value!r:.80}.")
        return tuple(map(bare, value))
    if field not in _LIMITS:
        if not isinstance(value, str):
            raise InvalidInput(f"{path}: {field} must be text, not {value!r:.80}.")
        return value
    if type(value) not in (int, float) or not value >= 1 or value % 1:
        raise InvalidInput(f"{path}: {field} must be a whole number above 0, not {value!r:.80}.")
    if value > _LIMITS[field]:
        raise TooLarge(f"{path}: {field} is over the limit of {_LIMITS[field]:,}.")
    return int(value)
