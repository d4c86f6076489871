"""Times an oracle on whole rows, with its queue and its store."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from wilkins_oracle.metrics import OracleMetrics
from wilkins_oracle.oracle import Oracle
from wilkins_shared.cells import Cell

OFFICIAL_CELLS = 1472 * 559
MOST_CELLS = 200_000
GPU_SAMPLER = [
    "nvidia-smi",
    "--query-gpu=index,utilization.gpu",
    "--format=csv,noheader,nounits",
    "-lms",
    "200",
]


@dataclass(frozen=True)
class Speed:
    cells: int
    cells_per_second: float
    idle_share: float  # of the time, in which the engine had no batch
    gpu_idle_share: float | None  # in which the busiest GPU ran no kernel, where its driver tells
    official_table_seconds: float  # at this speed


def measure_speed(
    oracle: Oracle, metrics: OracleMetrics, cells: Iterator[Cell], first: int, seconds: float
) -> Speed:
    """The `first` few cells warm the engine up, and tell how many will fill the time."""
    started = time.monotonic()
    oracle.answer(list(islice(cells, first)))
    count = min(max(round(first * seconds / (time.monotonic() - started)), first), MOST_CELLS)
    timed, busy_before = list(islice(cells, count)), _busy_seconds(metrics)
    with _gpu_use() as percents:
        started = time.monotonic()
        oracle.answer(timed)
        taken = time.monotonic() - started
    return Speed(
        len(timed),
        len(timed) / taken,
        1 - (_busy_seconds(metrics) - busy_before) / taken,
        1 - max(map(fmean, percents.values())) / 100 if percents else None,
        OFFICIAL_CELLS * taken / len(timed),
    )


def _busy_seconds(metrics: OracleMetrics) -> float:
    return metrics.registry.get_sample_value("wilkins_batch_seconds_sum") or 0


@contextmanager
def _gpu_use() -> Iterator[dict[str, list[int]]]:
    """Each GPU's use while the block runs. It is filled in at the end, and stays empty without a driver."""
    percents: dict[str, list[int]] = {}
    if not shutil.which(GPU_SAMPLER[0]):
        yield percents
        return
    sampler = subprocess.Popen(GPU_SAMPLER, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    try:
        yield percents
    finally:
        sampler.terminate()
        for line in sampler.communicate()[0].splitlines():
            gpu, _, percent = line.partition(", ")
            if percent.isdecimal():
                percents.setdefault(gpu, []).append(int(percent))
