"""The token, the limits and the error shape."""

import httpx
import pytest

from tests.support.services import wilkins

TOKEN = {"WILKINS_TOKEN": "open-sesame"}
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def oracle(module_services):
    return module_services.oracle("--max-open-games", 3, "--queue-cells", 70_000, env=TOKEN)


@pytest.fixture(scope="module")
def solver(module_services, oracle):
    # A token as read from a file, and a proxy that would refuse what was sent to it.
    env = TOKEN | {"HTTP_PROXY": oracle.url}
    return module_services.solver(
        "--oracle", oracle.url, "--cells-per-item", 12, "--token", "open-sesame\n", env=env
    )


@pytest.fixture(params=["oracle", "solver"])
def service(request):
    return request.getfixturevalue(request.param)


def test_every_route_but_health_and_docs_needs_the_token(service):
    routes = httpx.get(f"{service.url}/openapi.json").json()["paths"]
    with httpx.Client(base_url=service.url) as stranger:
        for header in (b"", b"Bearer open", b"Basic open-sesame", "Bearer é".encode()):
            served = {
                path
                for path, methods in routes.items()
                for method in methods
                if stranger.request(method, path, headers={"Authorization": header}).status_code != 401
            }
            assert served - {"/"} == {"/healthz", "/readyz"}
        assert stranger.get("/docs").status_code == 200
        assert stranger.get("/static/docs/swagger-ui.css").status_code == 200
        assert stranger.get("/metrics").json()["code"] == "unauthorized"


def test_the_solver_passes_its_token_on_and_never_logs_it(solver, oracle):
    assert solver.call("/solve", {})["queries_used"] > 0
    assert "open-sesame" not in solver.log + oracle.log


def test_a_solver_with_the_wrong_token_says_so(oracle, tmp_path):
    result = wilkins("solver", "serve", "--oracle", oracle.url, "--port", 0, "--token", "no", cwd=tmp_path)
    assert result.returncode == 2 and "token is missing or wrong" in result.stderr


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_is_refused_with_the_limit(service, chunked):
    body = [b" " * 2**20] * 9
    reply = service.post("/ask", content=iter(body) if chunked else b"".join(body), headers=JSON)
    assert reply.status_code == 413 and f"{reply.json()['limit']:,} bytes" in reply.json()["message"]


def test_a_chunked_body_within_the_limit_is_read(oracle):
    assert oracle.post(
        "/ask", content=iter([b'{"item": "a", ', b'"question": "b"}']), headers=JSON
    ).is_success


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/ask", {"item": "x" * 1001, "question": "q"}, 422, "at most 1000 characters"),
        ("/ask", {"item": "  ", "question": "q"}, 422, "item: must not be blank"),
        ("/ask", {"item": 7, "question": "q"}, 422, "item: Input should be a valid string"),
        ("/ask", {"item": "a"}, 422, "question: Field required"),
        ("/ask/grid", {"items": ["a"] * 400, "questions": ["q"] * 400}, 413, "limit of 100,000"),
        ("/ask/grid", {"items": list(map(str, range(80_000))), "questions": ["q"]}, 413, "limit of 70,000"),
        ("/ask/batch", {"pairs": [{"item": "a", "question": "q"}] * 100_001}, 422, "at most 100000"),
        ("/games", {"itme": "lion"}, 422, "itme"),
        ("/games", {"budget": 201}, 422, "200"),
        ("/games/g/ask", {"question": "q", "turn": True}, 422, "turn"),
        ("/nowhere", {}, 404, "Not Found"),
        ("/info", {}, 405, "Not Allowed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(oracle, path, body, status, cause):
    error = oracle.call(path, body, status)
    assert cause in error["message"] and error["code"]


@pytest.mark.parametrize(
    ("content", "headers", "cause"),
    [
        (b'{"item": ', JSON, "not JSON"),
        (b"[" * 100_000, JSON, "parsing the body"),
        (b'{"item": "\\ud800", "question": "q"}', JSON, "unicode"),
        (b'{"item": "a", "question": "q"}', {"Content-Type": "text/plain"}, "Content-Type: application/json"),
    ],
    ids=["cut short", "deep", "lone surrogate", "no content type"],
)
def test_a_malformed_body_names_its_cause(oracle, content, headers, cause):
    reply = oracle.post("/ask", content=content, headers=headers)
    assert reply.status_code in (400, 422) and cause in reply.json()["message"]


def test_too_many_open_games_is_429(oracle):
    replies = [oracle.post("/games", json={"item": "lion"}) for _ in range(4)]
    assert (replies[-1].status_code, replies[-1].headers["Retry-After"]) == (429, "1")
    for reply in filter(lambda reply: reply.is_success, replies):
        oracle.call(f"/games/{reply.json()['id']}/guess", {"item": "lion"})
    assert oracle.call("/games", {})["id"]
