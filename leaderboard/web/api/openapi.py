"""The OpenAPI description, arranged for people to read. It is rendered on the server, like every page."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from benchmark.dialogue import Json
from leaderboard.web import API_PREFIX

MAX_DEPTH = 3


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    required: bool
    description: str


@dataclass(frozen=True)
class Operation:
    id: str
    method: str
    path: str
    description: str
    tables: list[tuple[str, list[Field]]]  # parameters, bodies and answers, each under its title


@cache
def document() -> Json:
    """Made once, since that inspects every view and serializer."""
    made: Json = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    return made


class SchemaView(SpectacularJSONAPIView):
    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        return Response(document())


@cache
def sections() -> dict[str, list[Operation]]:
    reader, found = _Reader(document()["components"]["schemas"]), dict[str, list[Operation]]()
    for route, methods in document()["paths"].items():
        for method, described in methods.items():
            tables = list(reader.tables(described))
            operation = Operation(
                described["operationId"], method.upper(), route, described.get("description", ""), tables
            )
            found.setdefault(route.removeprefix(API_PREFIX).partition("/")[0], []).append(operation)
    return dict(sorted(found.items(), key=lambda section: (section[0] == "staff", section[0])))


class _Reader:
    def __init__(self, components: Json) -> None:
        self._components = components

    def tables(self, operation: Json) -> Iterator[tuple[str, list[Field]]]:
        if given := [p for p in operation.get("parameters", ()) if p["in"] != "path"]:
            yield (
                "Parameters",
                [self._field(p["name"], p["schema"] | p, p.get("required", False)) for p in given],
            )
        for media, body in operation.get("requestBody", {}).get("content", {}).items():
            yield f"Body, as {media}", list(self._fields(body["schema"], omit="readOnly"))
        for status, answer in operation["responses"].items():
            for media, body in answer.get("content", {}).items():
                yield f"Answer {status}, as {media}", list(self._fields(body["schema"], omit="writeOnly"))

    def _fields(self, schema: Json, *, omit: str, path: tuple[str, ...] = ()) -> Iterator[Field]:
        schema = self._resolved(schema)
        if "items" in schema:
            schema, path = self._resolved(schema["items"]), (*path[:-1], "".join(path[-1:]) + "[]")
        for name, member in schema.get("properties", {}).items():
            if not member.get(omit):
                required = omit == "readOnly" and name in schema.get("required", ())
                yield self._field(".".join((*path, name)), member, required)
                if len(path) + 1 < MAX_DEPTH:
                    yield from self._fields(member, omit=omit, path=(*path, name))

    def _field(self, name: str, schema: Json, required: bool) -> Field:
        schema = self._resolved(schema)
        choices = [str(choice) for choice in schema.get("enum", ()) if choice]
        kind = " | ".join(choices) or schema.get("format") or schema.get("type", "JSON")
        kind = {"double": "number", "int64": "integer", "binary": "file"}.get(kind, kind)
        # The generator lists an enum's choices again in its description, after a star.
        description = schema.get("description", "").partition("* `")[0].strip()
        return Field(name, kind + " or null" * schema.get("nullable", False), required, description)

    def _resolved(self, schema: Json) -> Json:
        if "$ref" in schema:
            return self._resolved(self._components[schema["$ref"].rpartition("/")[2]])
        if alternatives := schema.get("allOf") or schema.get("oneOf"):
            return self._resolved(alternatives[0]) | {k: v for k, v in schema.items() if not k.endswith("Of")}
        return schema
