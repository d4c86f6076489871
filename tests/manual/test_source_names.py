"""The files and folders that the pages on the code name are still there."""

import re

import pytest

from tests.support.paths import CHECKOUT

SOURCES = ("wilkins", "shared/wilkins_shared", "oracle_service", "solver_service", "benchmarks", "tests")
PATHS = [
    f"/{path.relative_to(CHECKOUT).as_posix()}{'/' * path.is_dir()}"
    for source in SOURCES
    for path in (CHECKOUT / source, *(CHECKOUT / source).rglob("*"))
]


@pytest.mark.parametrize(
    "page", ["CONTRIBUTING.md", "docs/architecture.md", "docs/budgeted-build.md", "docs/planner.md"]
)
def test_every_named_file_and_folder_exists(page):
    text = (CHECKOUT / page).read_text("utf-8")
    names = re.findall(r"(?<![\w/.])(?:\w+/)*(?:\w+\.(?:py|js)\b|\w+/(?![\w/]))", text)
    assert names
    assert [name for name in names if not any(path.endswith(f"/{name}") for path in PATHS)] == []
