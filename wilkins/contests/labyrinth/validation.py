"""The contest's rules for `strategy.json`. Each refusal names the node at fault."""

import json
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from typing import Any

from wilkins.contests.labyrinth.contract import COLOURS, Contract
from wilkins.contests.labyrinth.instance import Ints
from wilkins.contests.labyrinth.strategy import Ask, Guess, Strategy
from wilkins_shared.errors import InvalidInput, TooLarge

_FIELDS = {"ask": ("type", "probe", *COLOURS), "guess": ("type", "candidates")}


class _Pairs(tuple[tuple[str, Any], ...]):
    """A JSON object as it was written, so that a repeated key can be blamed on its node."""


def parse_strategy(data: bytes, contract: Contract) -> Strategy:
    """Check every rule that concerns one value alone."""
    document = _fields(_load(data, contract), "strategy.json")
    _expect_fields(document, ("schema", "dataset_revision", "root", "nodes"), "strategy.json")
    for field in ("schema", "dataset_revision"):
        if document[field] != (wanted := getattr(contract, field)):
            raise InvalidInput(f"strategy.json: {field} must be {wanted!r}, not {_shown(document[field])}.")
    nodes = document["nodes"]
    if type(nodes) is not list or not nodes:
        raise InvalidInput("strategy.json: nodes must be a list of at least one node.")
    if len(nodes) > contract.max_nodes:
        raise TooLarge(f"strategy.json has {len(nodes):,} nodes, over the limit of {contract.max_nodes:,}.")
    root = _index(document["root"], len(nodes), "strategy.json: root")
    return Strategy([_node(node, f"Node {at}", len(nodes), contract) for at, node in enumerate(nodes)], root)


def check_routes(strategy: Strategy, costs: Ints, contract: Contract) -> int:
    """Check for cycles, stray nodes and overspending. Returns the cost of the dearest route."""
    nodes = strategy.nodes
    edges = {at: node.children if isinstance(node, Ask) else () for at, node in enumerate(nodes)}
    try:
        children_first = list(TopologicalSorter(edges).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        shown = " → ".join(map(str, cycle[:12])) + " → …" * (len(cycle) > 12)
        raise InvalidInput(f"Node {cycle[0]} is on a cycle: {shown}.") from error
    arrival, dearest = {strategy.root: 0}, 0
    for at in reversed(children_first):
        node = nodes[at]
        if at not in arrival:
            raise InvalidInput(f"Node {at} is unreachable from the root, node {strategy.root}.")
        own = int(costs[node.probe]) if isinstance(node, Ask) else contract.guess_cost * len(node.candidates)
        total = arrival[at] + own
        if total > contract.budget:
            raise InvalidInput(
                f"Node {at} is over the budget of {contract.budget}: "
                f"the dearest route to it costs {arrival[at]}, and it adds {own}."
            )
        arrival.update({child: max(total, arrival.get(child, 0)) for child in edges[at]})
        dearest = max(dearest, total)
    return dearest


def _load(data: bytes, contract: Contract) -> Any:
    # A node is one object and at most one list. Counting brackets spares building millions of them.
    if data.count(b"{") + data.count(b"[") > 4 * contract.max_nodes + 100:
        raise TooLarge(
            f"strategy.json is nested too deeply, or over the limit of {contract.max_nodes:,} nodes."
        )
    try:
        return json.loads(data.decode(), object_pairs_hook=_Pairs)
    except RecursionError as error:
        raise InvalidInput("strategy.json is nested too deeply.") from error
    except ValueError as error:
        raise InvalidInput(f"strategy.json is not valid JSON in UTF-8: {error}.") from error


def _node(value: Any, name: str, nodes: int, contract: Contract) -> Ask | Guess:
    node = _fields(value, name)
    kind = node.get("type")
    if kind not in ("ask", "guess"):
        found = f"not {_shown(kind)}" if "type" in node else "but is missing"
        raise InvalidInput(f'{name}: the field "type" must be "ask" or "guess", {found}.')
    _expect_fields(node, _FIELDS[kind], name)
    if kind == "ask":
        children = tuple(_index(node[colour], nodes, f"{name}: {colour}") for colour in COLOURS)
        return Ask(_index(node["probe"], contract.probes, f"{name}: probe"), children)
    if type(node["candidates"]) is not list or not node["candidates"]:
        raise InvalidInput(f"{name}: candidates must be a list that is not empty.")
    candidates: dict[int, None] = {}
    for candidate in node["candidates"]:
        if _index(candidate, contract.candidates, f"{name}: a candidate") in candidates:
            raise InvalidInput(f"{name} repeats candidate {candidate}.")
        candidates[candidate] = None
    return Guess(tuple(candidates))


def _fields(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, _Pairs):
        raise InvalidInput(f"{name} must be an object, not {_shown(value)}.")
    fields = dict(value)
    if len(fields) < len(value):
        [(key, _)] = Counter(key for key, _ in value).most_common(1)
        raise InvalidInput(f"{name} has the duplicate key {_shown(key)}.")
    return fields


def _expect_fields(fields: dict[str, Any], expected: tuple[str, ...], name: str) -> None:
    for key in fields:
        if key not in expected:
            raise InvalidInput(f"{name} has the unknown field {_shown(key)}.")
    for key in expected:
        if key not in fields:
            raise InvalidInput(f"{name} is missing the field {_shown(key)}.")


def _index(value: Any, count: int, name: str) -> int:
    if type(value) is not int or not 0 <= value < count:
        raise InvalidInput(f"{name} must be an integer from 0 to {count - 1}, not {_shown(value)}.")
    return value


def _shown(value: Any) -> str:
    if isinstance(value, _Pairs | list):
        return "a list" if isinstance(value, list) else "an object"
    kind = {bool: "the boolean ", float: "the float "}.get(type(value), "")
    return kind + json.dumps(value)[:80]
