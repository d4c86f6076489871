"""Everything that a program written against Wilkins may use, as one fact a line.

At a release, keep it:  python -m tests.release.surface > tests/fixtures/surface-COMMIT.txt
"""

import dataclasses
import inspect
import json
from enum import Enum

import typer

import wilkins
from tests.support.paths import CHECKOUT
from wilkins.cli import app

OPENAPI = CHECKOUT / "docs" / "openapi"


def surface():
    facts = [*python_facts(), *command_facts("wilkins", typer.main.get_command(app))]
    for path in sorted(OPENAPI.glob("*.json")):
        facts += route_facts(path.stem, json.loads(path.read_text()))
    return list(dict.fromkeys(facts))


def python_facts():
    for name in wilkins.__all__:
        thing = getattr(wilkins, name)
        yield from call_facts(name, thing)
        if inspect.isclass(thing):
            fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
            yield from (f"{name}.{field.name}" for field in fields)
            for member in sorted(set(dir(thing)) - set(dir(Exception))):
                if not member.startswith("_"):
                    yield from call_facts(f"{name}.{member}", getattr(thing, member))


def call_facts(name, thing):
    yield name
    for place, each in enumerate(inspect.signature(thing).parameters.values() if callable(thing) else ()):
        yield f"{name}({each.name})"
        if each.kind is each.POSITIONAL_OR_KEYWORD:
            yield f"{name}({each.name}) is argument {place}"
        if each.default is each.empty and each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL):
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
    print("\n".join(surface()))
