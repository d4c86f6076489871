"""Has numba compile a function, and keep the result for later runs where it can."""

from collections.abc import Callable
from typing import Any

from numba import njit


def machine_code(**options: object) -> Callable[[Any], Any]:
    def compile_function(function: Any) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # neither the package's folder nor the home folder can be written
            return njit(**options)(function)

    return compile_function
