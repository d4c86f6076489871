"""Loads a user's solution from `FILE.py:Name`."""

from typing import Any

from wilkins_shared.tables.names import name_key
from wilkins_shared.tables.pools import Pools
from wilkins_shared.user_code import UserCode

DEFAULT_NAME = "MySolution"


def load_solution(reference: str, pools: Pools) -> Any:
    """A class is built once, with lowercased pools as the organisers give them. A function is used as is."""
    code = UserCode.find(reference, DEFAULT_NAME)
    found = code.load()
    if not isinstance(found, type):
        return found
    with code.blamed(f"{code.name}(animals_pool, questions_pool) failed"):
        return found(list(map(name_key, pools.items.names)), list(map(name_key, pools.questions.names)))
