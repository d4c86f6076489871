"""A program written against a release keeps working."""

import pytest

from tests.release.surface import read_manual, surface
from tests.support.paths import FIXTURES

RELEASES = ["13efa39", "b5564aa"]


@pytest.fixture(params=RELEASES)
def released(request):
    return set((FIXTURES / f"surface-{request.param}.txt").read_text().splitlines())


def test_every_name_argument_option_and_route_is_still_there(released):
    assert {fact for fact in released if " requires " not in fact} - set(surface()) == set()


def test_the_manual_still_shows_what_the_last_release_showed():
    shown = set((FIXTURES / f"surface-{RELEASES[-1]}.txt").read_text().splitlines())
    assert {fact for fact in shown if " requires " not in fact} - set(surface(read_manual())) == set()


def test_nothing_released_requires_more_than_it_did(released):
    def owner(fact):
        return fact.partition(" requires ")[0].removesuffix(" body")

    assert {fact for fact in surface() if " requires " in fact and owner(fact) in released} <= released
