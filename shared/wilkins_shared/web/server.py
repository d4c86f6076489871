"""Runs a service until it is told to stop, or until its start-up fails."""

import asyncio
import gc
import signal
import socket
from typing import Any

import uvicorn
from fastapi import FastAPI

from wilkins_shared.errors import InvalidInput
from wilkins_shared.logs import log_as_json, log_event
from wilkins_shared.startup import Startup

DRAIN_SECONDS = 25  # compose allows 30
GRACE_SECONDS = 5  # of those, before work that its caller can resume is cut short
KEEP_ALIVE_SECONDS = 75  # longer than clients keep an idle connection, so that they are the ones to close it


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, service: Startup[Any]) -> None:
        super().__init__(config)
        self._service = service

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.stopping.set()
        asyncio.get_running_loop().call_later(GRACE_SECONDS, self._service.interruptions.close)
        await super().shutdown(sockets)


def serve(app: FastAPI, startup: Startup[Any], host: str, port: int) -> None:
    """On SIGTERM or Ctrl-C, finishes the requests in hand and returns."""
    log_as_json()
    gc.set_threshold(50_000)  # a bulk request makes many small objects, and no cycles
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=DRAIN_SECONDS,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
    )
    server = _Server(config, startup)

    def stop(*_: object) -> None:
        server.should_exit = True

    # Uvicorn raises the signal again after draining. With these handlers that is a clean exit.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    with _listen(host, port) as listener, startup.resources, startup.interruptions:
        startup.begin(on_failure=stop)
        if startup.failure is None:
            log_event("listening", url=f"http://{host}:{listener.getsockname()[1]}")
            server.run([listener])
    if startup.failure is not None:
        raise startup.failure


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InvalidInput(f"Cannot listen on {host}:{port}: {error.strerror}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
