"""What a service's OpenAPI schema, and so its /docs, says beyond its routes: the token, and examples."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI

Examples = Mapping[str, Mapping[str, Any]]  # by a route's name, then by a title that says when to send it


def describe(app: FastAPI, examples: Examples) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        schema = generate()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{}, {"token": []}]  # optional, but it gives /docs its Authorize button
        for operation in (each for path in schema["paths"].values() for each in path.values()):
            if bodies := examples.get(operation["operationId"]):
                content = operation["requestBody"]["content"]["application/json"]
                content["examples"] = {title: {"value": body} for title, body in bodies.items()}
        return schema

    app.openapi = openapi  # type: ignore[method-assign]  # FastAPI's documented way to extend a schema
