"""Times the transformers engine against its peers, on one model, at one precision, in one run.

python benchmarks/engines.py            the prefix-caching peer, on whole rows and on a budgeted build's cells
python benchmarks/engines.py --others   batched `generate`; vLLM if installed; llama.cpp with --llama-server

Ours and a peer answer the same cells by turns, so that a change in the machine's speed meets both.
"""

import argparse
import importlib.util
import json
import random
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import torch
from engine_models import write_gguf
from engine_servers import llama_server
from prefix_peer import PrefixPeer

from wilkins.bundled import bundled_table
from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.models.checkpoint import Checkpoint
from wilkins_oracle.engines.models.devices import choose_device, choose_dtype, device_name
from wilkins_oracle.engines.reference import ReferenceEngine
from wilkins_oracle.engines.remote import RemoteEngine
from wilkins_oracle.engines.transformers import TransformersEngine
from wilkins_oracle.engines.tree.projections import Projection, best_projection
from wilkins_shared.cells import Cell, CellSource, Verdict
from wilkins_shared.tables.pools import Pools
from wilkins_solver.building.budgeted import budgeted_rounds

CELLS_PER_ITEM = 16
PEER_PASSES = {"cpu": (16, 32, 64, 128), "cuda": (256, 512, 1024)}


class Race:
    """Asks ours in the oracle's batches, and gives the peer each round whole, which suits it best."""

    def __init__(self, ours: Any, peer: CellSource) -> None:
        self.ours, self.peer = ours, peer
        self.our_seconds = self.peer_seconds = 0.0
        self.pairs: list[tuple[Verdict, Verdict]] = []
        self._nodes_before = ours.generator.nodes_computed

    def answer(self, cells: Sequence[Cell]) -> list[Verdict]:
        started, size, ordered = time.perf_counter(), self.ours.batch_size, sorted(cells)
        batches = (ordered[at : at + size] for at in range(0, len(cells), size))
        ours = dict(zip(ordered, (v for batch in batches for v in self.ours.answer(batch)), strict=True))
        between = time.perf_counter()
        self.pairs += zip(ours.values(), self.peer.answer(ordered), strict=True)
        self.our_seconds += between - started
        self.peer_seconds += time.perf_counter() - between
        return [ours[cell] for cell in cells]

    def summary(self, config: dict[str, Any], peak: float) -> dict[str, float]:
        cells, tokens = len(self.pairs), self.ours.generator.nodes_computed - self._nodes_before
        gaps = [abs(a.margin - b.margin) for a, b in self.pairs if None not in (a.margin, b.margin)]
        return {
            "cells": cells,
            "our_tokens_per_cell": round(tokens / cells, 1),
            "our_cells_per_second": round(cells / self.our_seconds, 2),
            "peer_cells_per_second": round(cells / self.peer_seconds, 2),
            "ratio": round(self.peer_seconds / self.our_seconds, 2),
            "our_share_of_peak": round(operations(config, tokens, cells) / self.our_seconds / peak, 2),
            "answers_that_differ": sum(a.yes != b.yes for a, b in self.pairs),
            "largest_margin_difference": round(max(gaps, default=0), 5),
        }


def operations(config: dict[str, Any], tokens: int, cells: int) -> float:
    """In linear layers alone, less those that the last layer skips."""
    width = config["hidden_size"]
    memory = 2 * width * width * config["num_key_value_heads"] // config["num_attention_heads"]
    rest = 2 * width * width + 3 * width * config["intermediate_size"]
    per_token = config["num_hidden_layers"] * (memory + rest) - rest
    return 2 * (tokens * per_token + cells * (rest + width * config["vocab_size"]))


def matmul_peaks(config: dict[str, Any], options: ModelOptions) -> dict[str, float]:
    """The best operations a second, over tries, on the model's widest layer."""
    device, dtype = torch.device(options.device), getattr(torch, options.dtype)
    sizes = config["hidden_size"], config["intermediate_size"]
    linear = torch.nn.Linear(*sizes, bias=False, device=device, dtype=dtype)
    rows = torch.randn(16384 if device.type == "cuda" else 512, sizes[0], device=device, dtype=dtype)
    peaks = {}
    for name, kind in (("torch's default", Projection), ("ours", best_projection(device, dtype))):
        project, seconds = kind(linear), []
        for _ in range(60):
            started = time.perf_counter()
            project(rows)[0, 0].item()
            seconds.append(time.perf_counter() - started)
        peaks[name] = 2 * rows.numel() * sizes[1] / min(seconds)
    return peaks


def tune(peer: PrefixPeer, cells: list[Cell], sizes: Iterable[int]) -> None:
    """Give the peer the size of pass that is quickest on these cells."""

    def seconds(size: int) -> float:
        peer.rows_per_pass, started = size, time.perf_counter()
        peer.answer(cells)
        return time.perf_counter() - started

    peer.answer(cells[:8])
    peer.rows_per_pass = min(sizes, key=seconds)


def budgeted_build(race: Race, items: list[str], questions: list[str]) -> None:
    answers = np.full((len(items), len(questions)), -1, np.int8)
    margins = np.full(answers.shape, np.nan, np.float32)
    for rows, columns in budgeted_rounds(answers, margins, CELLS_PER_ITEM * len(items)):
        verdicts = race.answer([(items[row], questions[at]) for row, at in zip(rows, columns, strict=True)])
        answers[rows, columns] = [verdict.yes for verdict in verdicts]
        margins[rows, columns] = np.array([verdict.margin for verdict in verdicts], np.float32)


def against_prefix_peer(
    ours: Any, options: ModelOptions, items: list[str], questions: list[str], given: argparse.Namespace
) -> Iterator[tuple[str, Race]]:
    peer = PrefixPeer(options, ours.generator.decoder)
    sizes, rows, budgeted = given.peer_passes or PEER_PASSES[options.device], given.rows, given.items
    tune(peer, [(items[-1], question) for question in (questions * 9)[: sizes[-1]]], sizes)
    race = Race(ours, peer)
    for item in items[:rows]:
        race.answer([(item, question) for question in questions[: given.questions]])
    yield f"whole rows, peer's passes of {peer.rows_per_pass}", race
    race = Race(ours, peer)
    budgeted_build(race, items[rows : rows + budgeted], questions)
    yield f"a budgeted build of {budgeted} items", race


def other_peers(options: ModelOptions, llama_program: str | None) -> Iterator[tuple[str, CellSource]]:
    with closing(ReferenceEngine(options, 64)) as plain:
        yield "generate, in batches of 64", plain
    if importlib.util.find_spec("vllm"):
        from wilkins_oracle.engines.vllm import VllmEngine

        with closing(VllmEngine(options)) as vllm:
            yield "vllm", vllm
    if llama_program:
        with tempfile.TemporaryDirectory() as folder:
            weights = write_gguf(options.model, Path(folder, "model.gguf"))
            with (
                llama_server(llama_program, weights, options.model, Path(folder, "log")) as url,
                closing(RemoteEngine(ModelOptions(options.model, url=url))) as remote,
            ):
                yield "llama.cpp", remote


def against_others(
    ours: Any, peers: Iterable[tuple[str, CellSource]], items: list[str], questions: list[str]
) -> Iterator[tuple[str, Race]]:
    for item, (name, peer) in zip(items, peers, strict=False):
        race = Race(ours, peer)
        race.answer([(item, question) for question in questions])
        yield name, race


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="else the bundled animals")
    parser.add_argument("--dtype", default="auto")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--rows", type=int, default=2, help="items that are asked every question")
    parser.add_argument("--questions", type=int, help="cut those rows short, for a slow model")
    parser.add_argument("--peer-passes", type=int, nargs="+", help="the sizes of pass that the peer tries")
    parser.add_argument("--plain-layers", action="store_true", help="on a GPU, in place of the tuned ones")
    parser.add_argument("--items", type=int, default=64, help="items in the budgeted build")
    parser.add_argument("--others", action="store_true", help="time the slower peers instead")
    parser.add_argument("--sample", type=int, default=64, help="cells for each of those")
    parser.add_argument("--llama-server", help="the path of llama.cpp's server; for SmolLM2 in float32")
    given = parser.parse_args()

    official = given.data / "ioai"
    pools = Pools.load(official) if official.is_dir() else Pools.from_table(bundled_table())
    items, questions = random.Random(0).sample(pools.items.names, len(pools.items)), pools.questions.names
    device = choose_device(given.device)
    options = ModelOptions(
        given.model,
        dtype=choose_dtype(given.dtype, device),
        device=device.type,
        plain_layers=given.plain_layers,
    )
    config = Checkpoint(options).config
    peaks = matmul_peaks(config, options)
    gigaflops = {name: round(peak / 1e9) for name, peak in peaks.items()}
    print(json.dumps({"device": device_name(device), "dtype": options.dtype, "matmul_gflops": gigaflops}))

    ours = TransformersEngine(options)
    for notice in ours.notices:
        print(notice, file=sys.stderr)
    ours.answer([(items[-1], question) for question in questions[: given.sample]])
    if given.others:
        races = against_others(
            ours, other_peers(options, given.llama_server), items, questions[: given.sample]
        )
    else:
        races = against_prefix_peer(ours, options, items, questions, given)
    for name, race in races:
        print(json.dumps({"name": name} | race.summary(config, max(peaks.values()))), flush=True)


if __name__ == "__main__":
    main()
