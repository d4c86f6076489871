"""A model alone against Wilkins with that model, on llama.cpp, with another model as the judge.

python benchmarks/arena.py ../shared/data/things/big_bench.txt --state ../arena

Other options go to `wilkins arena`. Stop it at any time: the same command goes on from the `--state` folder.
"""

import argparse
import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

from engine_models import write_gguf
from engine_servers import llama_server

from wilkins.launch import WILKINS, launch

PRECISION, CONTEXT_TOKENS = "Q8_0", 1536


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("things", type=Path)
    parser.add_argument("--state", type=Path, required=True)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("--judge", default="HuggingFaceTB/SmolLM3-3B")
    given, others = parser.parse_known_args()
    given.state.mkdir(parents=True, exist_ok=True)
    with ExitStack() as running:

        def serve(model: str) -> str:
            weights = given.state / f"{Path(model).name}.{PRECISION}.gguf"
            if not weights.exists():
                write_gguf(model, weights, PRECISION)
            program, log = os.environ.get("LLAMA_SERVER", "llama-server"), weights.with_suffix(".log")
            return running.enter_context(llama_server(program, weights, model, log, "f16", CONTEXT_TOKENS))

        remote = "--engine", "remote", "--model", given.judge, "--remote-url", serve(given.judge)
        judge = running.enter_context(launch("oracle", given.state, *remote, "--engine-timeout", "600"))
        judge.wait_until_ready()
        player, out = f"{given.model}@{serve(given.model)}", given.state / given.things.stem
        options = "--oracle", judge.url, "--player", player, "--wilkins", player, "--out", out
        subprocess.run([*WILKINS, "arena", given.things, *options, *others], check=True)


if __name__ == "__main__":
    main()
