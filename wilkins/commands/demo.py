"""`wilkins demo`."""

import json
import sys
from typing import Annotated

from typer import Option

from wilkins.commands.common import JsonFlag, PoolsOption


def demo(
    model: Annotated[str | None, Option(help="Ask this model, in place of the recorded table.")] = None,
    pools: PoolsOption = None,
    serve: Annotated[bool, Option("--serve", help="Keep both services running afterwards.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Start both services, build a table, play, and print the scores."""
    from wilkins.demo import Demo

    def say(line: str) -> None:
        print(line, file=sys.stderr if as_json else sys.stdout, flush=True)

    facts = Demo(say, model, pools).run(keep_serving=serve)
    if as_json:
        print(json.dumps(facts))
