"""Everything that a program written against Wilkins may use, as one fact a line.

At a release, keep the part that the manual shows:

    python -m tests.release.surface > tests/fixtures/surface-COMMIT.txt
"""

import ast
import inspect
import json
import re
from enum import Enum

import typer

import wilkins
from tests.support.paths import CHECKOUT
from wilkins import pytest_fixtures, testing
from wilkins.cli import app

OPENAPI = CHECKOUT / "docs" / "openapi"
# The manual has these words, but for other things.
NAMESAKES = {
    "LocalInteractor": ["rules"],
    "OracleClient": ["game", "move", "url"],
    "RemoteInteractor": ["game_id", "oracle_id", "rules", "store_id"],
    "Rules": ["score"],
    "Script": ["path"],
    "Service": ["env"],
    "Solver": ["lookahead", "margin_noise", "noise", "rules", "table"],
    "Table": ["folder", "notes", "traits"],
}


def surface(manual=None):
    """Given the `manual`, the Python names are only those that it shows."""
    facts = [*python_facts(manual), *command_facts("wilkins", typer.main.get_command(app))]
    for path in sorted(OPENAPI.glob("*.json")):
        facts += route_facts(path.stem, json.loads(path.read_text()))
    return list(dict.fromkeys(facts))


def read_manual():
    pages = [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md"), *CHECKOUT.glob("examples/*.ipynb")]
    return "\n".join(page.read_text("utf-8") for page in pages if page.name != "architecture.md")


def python_facts(manual):
    def shows(pattern):
        return manual is None or bool(re.search(pattern, manual))

    yield from (f"testing fixture {name}" for name in dir(pytest_fixtures) if name.startswith("wilkins_"))
    for module, prefix in ((wilkins, ""), (testing, "testing.")):
        for word in module.__all__:
            name, thing = prefix + word, getattr(module, word)
            yield name
            is_called = shows(rf"\b{word}\(")
            yield from (fact for fact in call_facts(name, thing, shows) if is_called or " requires " in fact)
            for member in members(thing) if inspect.isclass(thing) else ():
                is_namesake = manual and member in NAMESAKES.get(word, ())
                if shows(rf"\.{member}\b|`{member}[`(]") and not is_namesake:
                    yield f"{name}.{member}"
                    yield from call_facts(f"{name}.{member}", getattr(thing, member, None), shows)


def members(kind):
    """With its fields, and the attributes that its methods set."""
    names = {*dir(kind), *getattr(kind, "__dataclass_fields__", ())}
    for base in kind.__mro__:
        if base.__module__.startswith("wilkins"):
            nodes = ast.walk(ast.parse(inspect.getsource(base)))
            targets = (node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store))
            names |= set(re.findall(r"\bself\.(\w+)", " ".join(map(ast.unparse, targets))))
    return sorted(name for name in names - set(dir(Exception)) if not name.startswith("_"))


def call_facts(name, thing, shows):
    for place, each in enumerate(inspect.signature(thing).parameters.values() if callable(thing) else ()):
        is_required = each.default is each.empty and each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
        flag = f"|--{each.name.replace('_', '-')}\\b" * (name == "Table.load")  # it takes convert's options
        if each.name == "self" or not (is_required or shows(rf"[(`,] ?{each.name}[=,)`]{flag}")):
            continue
        yield f"{name}({each.name})"
        if each.kind is each.POSITIONAL_OR_KEYWORD:
            yield f"{name}({each.name}) is argument {place}"
        if is_required:
            yield f"{name} requires {each.name}"
        elif isinstance(each.default, str | int | float):
            yield f"{name}({each.name}) defaults to {each.default!r}"


def command_facts(name, command):
    yield name
    for place, parameter in enumerate(command.params):
        if parameter.param_type_name == "argument":
            yield f"{name} takes argument {place}"
        else:
            for flag in (*parameter.opts, *parameter.secondary_opts):
                yield f"{name} {flag}"
                if isinstance(parameter.default, Enum):
                    yield from (f"{name} {flag} {choice.value}" for choice in type(parameter.default))
        if parameter.required:
            yield f"{name} requires {parameter.opts[0]}"
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from command_facts(f"{name} {word}", subcommand)


def route_facts(service, openapi):
    def fields(schema, prefix, is_request):
        if "$ref" in schema:
            schema = openapi["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        yield from (f"{prefix} may be {value}" for value in schema.get("enum", ()))
        yield from (f"{prefix} requires {name}" for name in schema.get("required", ()) if is_request)
        for inner in (*schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
            yield from fields(inner, prefix, is_request)
        for name, inner in schema.get("properties", {}).items():
            yield f"{prefix}.{name}"
            yield from fields(inner, f"{prefix}.{name}", is_request)

    for path, methods in openapi["paths"].items():
        for method, operation in methods.items():
            route = f"{service} {method.upper()} {path}"
            yield route
            yield from (f"{route} {each['in']} {each['name']}" for each in operation.get("parameters", ()))
            parts = {"body": operation.get("requestBody", {}), "reply": operation["responses"]["200"]}
            for part, described in parts.items():
                schema = described.get("content", {}).get("application/json", {}).get("schema", {})
                yield from fields(schema, f"{route} {part}", is_request=part == "body")


if __name__ == "__main__":
    print("\n".join(surface(read_manual())))
