"""The fixtures of `wilkins.testing`. No entry point names them, so pytest loads them only when asked."""

from collections.abc import Iterator
from typing import Any

import pytest

from wilkins.testing import Pair, Services, stub_pair


@pytest.fixture
def wilkins_options() -> dict[str, Any]:
    """The arguments of `stub_pair` for `wilkins_pair`. Override this fixture, or parametrize it."""
    return {}


@pytest.fixture
def wilkins_pair(wilkins_options: dict[str, Any]) -> Iterator[Pair]:
    """A new stub oracle and solver, both ready."""
    with stub_pair(**wilkins_options) as pair:
        yield pair


@pytest.fixture
def wilkins_services(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Services]:
    """Starts oracles, solvers and interactors with any options, and kills them after the test."""
    with Services(tmp_path_factory.mktemp("wilkins")) as services:
        yield services
