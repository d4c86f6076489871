"""Plans on disk: the file format, and a cache that spares a restart the planning."""

import logging
import os
from functools import partial
from pathlib import Path

from wilkins_shared.errors import InvalidInput, StorageFailure
from wilkins_shared.storage.archive import ArchiveFormat, Arrays, Header
from wilkins_shared.storage.files import adopt
from wilkins_solver.planning.policy import Policy
from wilkins_solver.planning.problem import Problem

PLAN_FORMAT = ArchiveFormat("plan", version=1, arrays=("guesses", "indices", "children"))

log = logging.getLogger(__name__)


class PlanCache:
    """A folder of plans, each named by its key. Several processes may share it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.plan.npz"

    def load(self, key: str, problem: Problem | None = None) -> Policy | None:
        """The stored plan, or None if it is missing or damaged, or does not fit `problem`."""
        if not os.access(self.path(key), os.F_OK):  # Path.exists raises for a folder that is shut
            return None
        try:
            return PLAN_FORMAT.read(self.path(key), partial(_policy, key, problem))
        except InvalidInput as error:
            log.warning("Ignoring a stored plan. %s", error)
            return None

    def save(self, key: str, policy: Policy) -> None:
        arrays = {name: getattr(policy, name) for name in PLAN_FORMAT.arrays}
        adopt(self.path(key))
        PLAN_FORMAT.write(self.path(key), {"key": key}, arrays)

    def compiled(self, key: str, problem: Problem) -> Policy:
        """The problem's plan, which is compiled and stored unless it is here already."""
        policy = self.load(key, problem)
        if policy is None:
            from wilkins_solver.planning.tree.compiler import compile_policy

            policy = compile_policy(problem)
            try:
                self.save(key, policy)
            except StorageFailure as error:
                log.warning("The plan is not cached: %s", error)
        return policy


def _policy(key: str, problem: Problem | None, header: Header, arrays: Arrays) -> Policy:
    if header["key"] != key:
        raise InvalidInput("It was made for another table, or with other settings.")
    policy = Policy(**arrays)
    if problem is not None and not policy.fits(problem):
        raise InvalidInput("It has moves that its table lacks.")
    return policy
