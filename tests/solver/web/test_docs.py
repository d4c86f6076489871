"""The API's own page, on the services that `make demo` starts."""

import re

import pytest

from tests.solver.web.driving import expect

pytestmark = pytest.mark.timeout(180)


@pytest.fixture(scope="module")
def demo(module_services):
    oracle = module_services.oracle(engine="recorded")
    return {"oracle": oracle, "solver": module_services.solver("--oracle", oracle.url)}


def examples(service):
    """By path, then by title. A body with none would get one that Swagger UI makes up."""
    paths = service.call("/openapi.json")["paths"]
    bodies = {path: each["post"]["requestBody"] for path, each in paths.items() if "post" in each}
    return {
        path: {
            title: each["value"] for title, each in body["content"]["application/json"]["examples"].items()
        }
        for path, body in bodies.items()
    }


def test_every_example_of_the_oracle_works(demo):
    oracle = demo["oracle"]
    offered = examples(oracle)
    assert len(offered) >= 6
    for path, bodies in offered.items():
        for body in [*bodies.values()] * 2:  # people press the button twice
            game = oracle.call("/games", offered["/games"]["Hide the octopus"])
            oracle.call(path.format(game_id=game["id"]), body)


def test_every_example_of_the_solver_works_where_its_title_says(demo):
    solver = demo["solver"]
    offered = examples(solver)
    assert len(offered) >= 8
    (answer,) = offered["/solve/sessions/{id}/answers"].values()
    for path, bodies in offered.items():
        for title, body in bodies.items():
            id = None
            if "{id}" in path:
                id = solver.call("/solve/sessions", offered["/solve/sessions"][title.split('"')[1]])["id"]
            if "after one answer" in title:
                solver.call(f"/solve/sessions/{id}/answers", answer)
            for _ in range(2):
                solver.call(path.format(id=id), body)


@pytest.mark.parametrize(
    ("name", "route", "reply"), [("oracle", "ask", "yes"), ("solver", "solve", "octopus")]
)
def test_it_sends_an_example_with_no_request_elsewhere(visit, demo, name, route, reply):
    page = visit(demo[name], path="docs")
    operation = page.locator(f"[id^=operations-][id$=-{route}]")
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Execute").click()
    response = operation.locator(".live-responses-table tbody")
    expect(response).to_contain_text(re.compile(f'^200.*"{reply}"', re.DOTALL))
