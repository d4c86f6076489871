"""Tells work in a thread that its caller has hung up."""

import asyncio
import threading
from collections.abc import Callable
from typing import TypeVar

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

Result = TypeVar("Result")


async def while_wanted(request: Request, work: Callable[[threading.Event], Result]) -> Result:
    """Run `work(gone)` in a thread, and set `gone` if the connection closes. The body must have been read."""
    gone = threading.Event()

    async def listen() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        gone.set()

    listener = asyncio.create_task(listen())
    try:
        return await run_in_threadpool(work, gone)
    finally:
        listener.cancel()
