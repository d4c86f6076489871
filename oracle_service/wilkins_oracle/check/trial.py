"""Runs the steps of a check, with one copy of the model in memory at a time."""

import gc
import random
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, count, islice, product

from wilkins_oracle.check.agreement import FEWEST_CELLS, Agreement, answer_singly
from wilkins_oracle.check.report import Report
from wilkins_oracle.check.speed import measure_speed
from wilkins_oracle.engine_factory import open_engine
from wilkins_oracle.engines.base import DEFAULT_MODEL, ModelOptions
from wilkins_oracle.metrics import OracleMetrics
from wilkins_oracle.oracle import Oracle
from wilkins_oracle.settings import OracleSettings
from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.errors import InvalidInput, needs_extra
from wilkins_shared.storage.database import Database
from wilkins_shared.tables.pools import Pools

LOCAL_ENGINES = ("vllm", "transformers")
RANDOM_MODEL = "RANDOM WEIGHTS in Qwen2.5-3B's shape, since Qwen's own could not be had"
SAMPLE_CELLS = 256

Say = Callable[[str], None]


def check_engine(settings: OracleSettings, seconds: float, say: Say) -> Report:
    """`seconds` is the time for each of three steps. The data folder is used as scratch."""
    is_local = settings.engine in LOCAL_ENGINES
    stand_in = _stand_in(settings, say) if is_local else None
    settings = replace(settings, model=stand_in or settings.model)
    metrics = OracleMetrics()

    say(f"Loading the {settings.engine} engine.")
    with closing(Database.open(None, settings.data_dir / "oracle.db")) as database:
        engine = open_engine(settings)
        with closing(Oracle(engine, database, settings, metrics)) as oracle:
            say("Timing whole rows.")
            speed = measure_speed(oracle, metrics, _rows(settings.pools), engine.batch_size, seconds)
            say("Asking cells singly and in batches.")
            sample = _sample(settings.pools, max(speed.cells, FEWEST_CELLS))
            singly = answer_singly(oracle.watchdog, sample, seconds / 2)
            batched = oracle.answer(sample[: len(singly)])  # the store has those of the timed batches
    gc.collect()

    dtype, device, against_generate = engine.identity.dtype, None, None
    if is_local:
        say("Asking plain generate.")
        plain, device = _plain_generate(settings.model, sample[: len(batched)], seconds)
        against_generate = Agreement.of(batched, plain, dtype)
    return Report(
        settings.engine,
        RANDOM_MODEL if stand_in else engine.identity.model,
        stand_in is not None,
        dtype,
        device,
        engine.batch_size,
        against_generate,
        Agreement.of(singly, batched, dtype),
        speed,
        oracle.info().notices,
    )


def _stand_in(settings: OracleSettings, say: Say) -> ModelOptions | None:
    """Only the default model is replaced, so that a misspelt name stays an error."""
    if settings.model.model != DEFAULT_MODEL:
        return None
    with needs_extra(settings.engine):
        from wilkins_oracle.engines.models.random_weights import check_room_for_qwen, write_qwen_stand_in
        from wilkins_oracle.engines.models.weights import model_files
    check_room_for_qwen(settings.model)
    try:
        model_files(DEFAULT_MODEL)
    except InvalidInput:
        say(f"{DEFAULT_MODEL} cannot be downloaded. Making random weights in its shape.")
        folder, pools = settings.data_dir / "model", settings.pools
        texts = [f" {name.lower()}" for name in (*pools.items.names, *pools.questions.names)]
        write_qwen_stand_in(folder, texts, settings.model)
        return replace(settings.model, model=str(folder))
    return None


def _sample(pools: Pools, timed: int) -> list[Cell]:
    """By turns, a cell of the `timed` rows and one from anywhere, as a budgeted build would ask."""
    chance = random.Random(0)
    in_rows = chance.sample(list(islice(_rows(pools), timed)), min(timed, SAMPLE_CELLS // 2))
    scattered = [(chance.choice(pools.items.names), chance.choice(pools.questions.names)) for _ in in_rows]
    return list(dict.fromkeys(chain(*zip(in_rows, scattered, strict=True))))


def _rows(pools: Pools) -> Iterator[Cell]:
    """A GPU soon runs out of a small pool's items, so they come round again with a number."""
    for turn in count():
        items = (f"{item} {turn}" if turn else item for item in pools.items.names)
        yield from product(items, pools.questions.names)


def _plain_generate(options: ModelOptions, cells: list[Cell], seconds: float) -> tuple[list[Verdict], str]:
    """Its answers, and the name of the device."""
    from wilkins_oracle.engines.models.devices import choose_device, device_name
    from wilkins_oracle.engines.reference import ReferenceEngine

    with closing(ReferenceEngine(options)) as reference:
        return answer_singly(reference, cells, seconds), device_name(choose_device(options.device))
