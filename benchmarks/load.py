"""Load on loopback, as ratios to an empty FastAPI route served by the same uvicorn in the same run."""

import argparse
import asyncio
import json
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice, product
from pathlib import Path
from typing import Any

import psutil
import uvloop

from wilkins import bundled_table
from wilkins.launch import launch

CONNECTIONS = 16
BATCH_SECONDS = 0.2
TABLE = bundled_table()
DICE = random.Random(0)
EMPTY_APP = """
import sys, fastapi, uvicorn
app = fastapi.FastAPI()
@app.post("/empty")
async def empty():
    return {}
uvicorn.run(app, fd=int(sys.argv[1]), log_level="error", access_log=False, proxy_headers=False)
"""


class Connection:
    """Bare HTTP/1.1: httpx takes longer to send a request than these services take to answer it."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer
        self.seconds: list[float] = []

    @classmethod
    async def to(cls, url: str) -> "Connection":
        return cls(*await asyncio.open_connection("127.0.0.1", int(url.rpartition(":")[2])))

    async def post(self, path: str, body: Any, timed: bool = True) -> Any:
        data, started = json.dumps(body), time.perf_counter()
        head = f"POST {path} HTTP/1.1\r\nhost: x\r\ncontent-type: application/json"
        self.writer.write(f"{head}\r\ncontent-length: {len(data)}\r\n\r\n{data}".encode())
        headers = await self.reader.readuntil(b"\r\n\r\n")
        reply = await self.reader.readexactly(int(headers.split(b"content-length: ")[1].split(b"\r")[0]))
        if not headers.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"{path}: {reply!r}")
        if timed:
            self.seconds.append(time.perf_counter() - started)
        return json.loads(reply)


def percentiles(seconds: list[float]) -> dict[str, float]:
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    return {"p50_ms": round(1000 * cuts[49], 2), "p99_ms": round(1000 * cuts[98], 2)}


async def drive(
    url: str, jobs: list[Any], work: Callable[[Connection, Any], Awaitable[Any]]
) -> dict[str, float]:
    """Share `jobs` among the connections, and time the requests."""
    connections, remaining = [await Connection.to(url) for _ in range(CONNECTIONS)], iter(jobs)

    async def keep_busy(connection: Connection) -> None:
        for job in remaining:
            await work(connection, job)
        connection.writer.close()

    started = time.perf_counter()
    await asyncio.gather(*map(keep_busy, connections))
    seconds = [each for connection in connections for each in connection.seconds]
    return {"per_second": round(len(seconds) / (time.perf_counter() - started)), **percentiles(seconds)}


async def start_many(url: str, path: str, count: int) -> list[Any]:
    connection = await Connection.to(url)
    states = [await connection.post(path, {}) for _ in range(count)]
    connection.writer.close()
    return states


async def relay(connection: Connection, job: tuple[dict[str, Any], str]) -> None:
    """Play a session to its end, answering for a hidden item.

    It opens with two facts drawn at random, so that later moves miss the solver's cache of positions.
    """
    state, item = job
    row = TABLE.answers[TABLE.item_pool.index(item)]
    for column in DICE.sample(range(len(row)), 2):
        fact = {
            "turn": state["turn"],
            "question": TABLE.questions[column],
            "answer": ("no", "yes")[row[column]],
        }
        state = await connection.post(f"/solve/sessions/{state['id']}/facts", fact)
    while not state["done"]:
        kind, text = state["move"]["kind"], state["move"]["text"]
        yes = row[TABLE.question_pool.index(text)] if kind == "ask" else text == item
        answer = {"turn": state["turn"], "answer": "yes" if yes else "no"}
        state = await connection.post(f"/solve/sessions/{state['id']}/answers", answer)


async def throughput(empty: str, oracle: str, solver: str, rounds: int) -> dict[str, Any]:
    cells = [
        {"item": item, "question": question} for item, question in product(TABLE.items[:10], TABLE.questions)
    ]
    runs: dict[str, list[dict[str, float]]] = {"empty": [], "stored_ask": [], "session_turn": []}
    for _ in range(1 + rounds):  # the first round warms up, and stores the answers
        sessions = list(zip(await start_many(solver, "/solve/sessions", 200), cycle(TABLE.items)))
        runs["empty"].append(await drive(empty, cells * 8, lambda c, cell: c.post("/empty", cell)))
        runs["stored_ask"].append(await drive(oracle, cells * 8, lambda c, cell: c.post("/ask", cell)))
        runs["session_turn"].append(await drive(solver, sessions, relay))
    medians = {
        name: {key: statistics.median(run[key] for run in each[1:]) for key in each[0]}
        for name, each in runs.items()
    }
    peer = medians["empty"]["per_second"]
    return {
        name: figures | {"ratio": round(figures["per_second"] / peer, 2)} for name, figures in medians.items()
    }


async def open_games(url: str, pid: int) -> dict[str, Any]:
    """Hold 1,000 games open, and give each a turn in each of 14 rounds."""
    games, megabytes = await start_many(url, "/games", 1000), []
    for question in TABLE.questions[:14]:
        moves = [(f"/games/{game['id']}/ask", {"question": question}) for game in games]
        figures = await drive(url, moves, lambda connection, move: connection.post(*move))
        megabytes.append(psutil.Process(pid).memory_info().rss // 2**20)
    return figures | {"megabytes_by_round": megabytes}


async def turns_during_a_build(url: str) -> dict[str, Any]:
    """A turn costs the rest of the running batch and one of its own, which this stub makes as slow."""
    builder, player = await Connection.to(url), await Connection.to(url)
    build = asyncio.create_task(
        builder.post("/ask/grid", {"items": TABLE.items[1:], "questions": TABLE.questions})
    )
    game = await player.post("/games", {"item": TABLE.items[0], "budget": 30}, timed=False)
    for number, question in enumerate(islice(TABLE.questions, 20)):
        await asyncio.sleep(BATCH_SECONDS * (1 + number / 20))
        await player.post(f"/games/{game['id']}/ask", {"question": question})
    if build.done():
        raise RuntimeError("The build ended before the turns did.")
    await build
    waited = [seconds - BATCH_SECONDS for seconds in player.seconds]
    return {
        "batch_ms": round(1000 * builder.seconds[0] / (TABLE.answers[1:].size / 1024 + 20)),
        "wait": percentiles(waited),
    }


@contextmanager
def empty_service() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        command = [sys.executable, "-c", EMPTY_APP, str(listener.fileno())]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as process:
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    with ExitStack() as stack:
        folder, other = (Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2))
        script = other / "script.json"
        script.write_text(json.dumps({"delay": BATCH_SECONDS}))
        empty = stack.enter_context(empty_service())
        oracle = stack.enter_context(launch("oracle", folder, "--engine", "recorded"))
        solver = stack.enter_context(launch("solver", folder, "--no-lookahead"))
        slow = stack.enter_context(launch("oracle", other, "--engine", "stub", "--stub-script", script))
        for service in (oracle, solver, slow):
            service.wait_until_ready()
        results = uvloop.run(throughput(empty, oracle.url, solver.url, rounds))
        results["open_games"] = uvloop.run(open_games(oracle.url, oracle.pid))
        results["turns_during_a_build"] = uvloop.run(turns_during_a_build(slow.url))
    for name, figures in results.items():
        print(f"{name:<22}{json.dumps(figures)}")


if __name__ == "__main__":
    main()
