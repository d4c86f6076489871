"""Compiles plans in a process of their own, so that serving never waits for the interpreter's lock."""

import logging
import multiprocessing
import os
import signal
import threading
from multiprocessing.process import BaseProcess
from pathlib import Path

from wilkins_shared.child_process import exit_with_parent
from wilkins_shared.logs import log_event
from wilkins_shared.tables.table import Table
from wilkins_solver.plans.cache import PlanCache
from wilkins_solver.plans.strategy import Strategy


class BackgroundPlanner:
    """Each plan is tried once, and appears in `plans` when it is done."""

    def __init__(self, plans: PlanCache) -> None:
        self._plans = plans
        self._processes: dict[str, BaseProcess] = {}
        self._is_closed = False
        self._lock = threading.Lock()

    def request(self, strategy: Strategy, table_path: Path) -> None:
        key = strategy.plan_key
        with self._lock:
            if key not in self._processes and not self._is_closed:
                arguments = (self._plans, strategy, table_path)
                process = multiprocessing.get_context("spawn").Process(
                    target=_plan, args=arguments, daemon=True
                )
                process.start()
                self._processes[key] = process
                threading.Thread(target=_watch, args=(key, process), daemon=True).start()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for process in self._processes.values():
                process.terminate()


def _watch(key: str, process: BaseProcess) -> None:
    log_event("planning", plan=key)
    process.join()
    if process.exitcode == 0:
        log_event("planned", plan=key)
    else:
        log_event("planning_stopped", logging.WARNING, plan=key, exit_code=process.exitcode)


def _plan(plans: PlanCache, strategy: Strategy, table_path: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the service's to handle
    if hasattr(os, "nice"):
        os.nice(10)
    exit_with_parent()
    plans.compiled(strategy.plan_key, strategy.problem(Table.load(table_path)))
