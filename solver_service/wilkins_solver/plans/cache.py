"""Plans on disk: the file format, and a cache that spares a restart the planning."""

import io
import json
import logging
import zipfile
import zlib
from pathlib import Path

import numpy as np

from wilkins_shared.errors import InvalidInput, StorageFailure
from wilkins_shared.storage.files import atomic_write
from wilkins_solver.planning.policy import Policy
from wilkins_solver.planning.problem import Problem

PLAN_FORMAT = 1
UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)

log = logging.getLogger(__name__)


def plan_to_bytes(policy: Policy, key: str) -> bytes:
    """A `.npz` of the policy's arrays and a JSON header, with no pickles."""
    header = np.frombuffer(json.dumps({"format": PLAN_FORMAT, "key": key}).encode(), np.uint8)
    file = io.BytesIO()
    np.savez_compressed(
        file, header=header, guesses=policy.guesses, indices=policy.indices, children=policy.children
    )
    return file.getvalue()


def plan_from_bytes(data: bytes, key: str) -> Policy:
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            if header["format"] > PLAN_FORMAT:
                raise InvalidInput(f"The plan has format {header['format']}: it needs a newer Wilkins.")
            if header["key"] != key:
                raise InvalidInput("The plan was made for another table, or with other settings.")
            return Policy(arrays["guesses"], arrays["indices"], arrays["children"])
    except InvalidInput:
        raise
    except UNREADABLE as error:
        raise InvalidInput(f"The plan is cut short, damaged or not a Wilkins plan ({error}).") from error


class PlanCache:
    """A folder of plans, each named by its key. Several processes may share it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.plan.npz"

    def load(self, key: str) -> Policy | None:
        """The stored plan, or None if it is missing or damaged."""
        try:
            return plan_from_bytes(self.path(key).read_bytes(), key)
        except FileNotFoundError:
            return None
        except (InvalidInput, OSError) as error:
            log.warning("Ignoring %s: %s", self.path(key), error)
            return None

    def save(self, key: str, policy: Policy) -> None:
        with atomic_write(self.path(key)) as file:
            file.write(plan_to_bytes(policy, key))

    def compiled(self, key: str, problem: Problem) -> Policy:
        """The problem's plan, which is compiled and stored unless it is here already."""
        policy = self.load(key)
        if policy is None or not policy.fits(problem):
            from wilkins_solver.planning.tree.compiler import compile_policy

            policy = compile_policy(problem)
            try:
                self.save(key, policy)
            except StorageFailure as error:
                log.warning("The plan is not cached: %s", error)
        return policy
