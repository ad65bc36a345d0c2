"""The OpenAPI document, generated from the routes. `scripts/openapi` rewrites the copy in `shared/`."""

import inspect
import json
import re
from importlib.metadata import version
from typing import Any

import flask
import msgspec

from keykin.core.routes.api import CONTENT_TYPE, Problem, operations
from keykin.core.settings import SHARED

DOCUMENT = SHARED / "openapi.json"
_SCHEMAS = "#/components/schemas/{name}"


def openapi_document(app: flask.Flask) -> dict[str, Any]:
    paths: dict[str, dict[str, Any]] = {}
    schemas: dict[str, Any] = {}

    def content(kind: Any, content_type: str = "application/json") -> dict[str, Any]:
        if kind is flask.Response:
            return {"content": {"text/plain": {"schema": {"type": "string"}}}}
        (schema,), named = msgspec.json.schema_components([kind], ref_template=_SCHEMAS)
        schemas.update(named)
        return {"content": {content_type: {"schema": schema}}}

    for endpoint, operation in operations(app).items():
        (rule,) = app.url_map.iter_rules(endpoint)
        described: dict[str, Any] = {
            "operationId": operation.name,
            "summary": inspect.getdoc(app.view_functions[endpoint]),
            "security": [{"token": list(operation.roles)}] if operation.roles else [],
            "parameters": [
                {"name": name, "in": "path", "required": True, "schema": {"type": "string", "format": "uuid"}}
                for name in sorted(rule.arguments)
            ],
            "responses": {
                "200": {"description": "Done", **content(operation.answer)},
                "default": {"description": "Refused or failed", **content(Problem, CONTENT_TYPE)},
            },
        }
        if operation.body:
            described["requestBody"] = {"required": True, **content(operation.body)}
        (method,) = (rule.methods or set()) - {"HEAD", "OPTIONS"}
        paths.setdefault(re.sub(r"<\w+:(\w+)>", r"{\1}", rule.rule), {})[method.lower()] = described

    return {
        "openapi": "3.1.0",
        "info": {"title": "Keykin", "version": version("keykin")},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def write_document(app: flask.Flask) -> None:
    DOCUMENT.write_text(json.dumps(openapi_document(app), indent=2) + "\n")
