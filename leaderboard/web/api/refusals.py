"""Adds to the OpenAPI description the refusals that every route shares."""

from benchmark.dialogue import Json

# drf-spectacular lets a serializer add only `x-` keys to its schema, so this stands in for the standard key.
REFUSES_UNKNOWN_FIELDS = "x-refuses-unknown-fields"
SCHEMAS: Json = {
    "Refusal": {
        "type": "object",
        "required": ["detail"],
        "properties": {
            "detail": {"type": "string", "description": "The cause, and what to do about it."},
            "next_allowed_at": {"type": "string", "format": "date-time", "description": "Of a quota."},
        },
    },
    "FieldErrors": {
        "type": "object",
        "description": "What is wrong with each field, nested as the fields are.",
        "additionalProperties": {
            "oneOf": [
                {"type": "array", "items": {"type": "string"}},
                {"$ref": "#/components/schemas/FieldErrors"},
            ]
        },
    },
}
ANSWERS = {
    "400": ("Invalid", "The request is malformed.", ["Refusal", "FieldErrors"]),
    "4XX": ("Refused", "Not allowed, found or possible now. A 429 has Retry-After.", ["Refusal"]),
    "5XX": ("Unavailable", "A service is down (503) or the disk is full (507). Try again.", ["Refusal"]),
}


def describe_refusals(result: Json, **_: object) -> Json:
    components = result["components"]
    for schema in components["schemas"].values():
        if schema.pop(REFUSES_UNKNOWN_FIELDS, False):
            schema["additionalProperties"] = False
    components["schemas"] |= SCHEMAS
    for status, (name, description, shapes) in ANSWERS.items():
        schema = {"anyOf": [{"$ref": f"#/components/schemas/{shape}"} for shape in shapes]}
        answer = {"description": description, "content": {"application/json": {"schema": schema}}}
        components.setdefault("responses", {})[name] = answer
        for methods in result["paths"].values():
            for operation in methods.values():
                operation["responses"][status] = {"$ref": f"#/components/responses/{name}"}
    return result
