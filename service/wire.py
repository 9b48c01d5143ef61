"""How JSON is read from a request, written to a response and described in OpenAPI.

Bodies are validated as raw bytes, whatever their content type: BMS clients often set none, and
FastAPI's own parsing fails on `NaN` and on broken Unicode.
"""

import codecs
from typing import Any, Generic, TypeVar

from fastapi import Request, Response
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from service.problems import Problem, invalid

MAX_BATCH = 10_000
SMALL_BYTES = 64_000
BATCH_BYTES = 10_000_000
_MAX_VALUES = 40 * MAX_BATCH

EXAMPLE_ROOM, EXAMPLE_BUILDING, EXAMPLE_ZONE = "<room>", "<building>", "<zone>"
"""In the served OpenAPI spec, names from the loaded campus take the place of these."""

Shape = TypeVar("Shape")


class Body(Generic[Shape]):
    """One kind of request body."""

    def __init__(self, shape: type[Shape], example: object, most_bytes: int = SMALL_BYTES) -> None:
        self._adapter, self._most_bytes = TypeAdapter(shape), most_bytes
        schema = self._adapter.json_schema()
        parts = schema.pop("$defs", {})
        self._fields = [name for part in (schema, *parts.values()) for name in part["properties"]]
        content = {"application/json": {"schema": _inlined(schema, parts), "example": example}}
        self.openapi = {"requestBody": {"required": True, "content": content}}

    async def receive(self, request: Request) -> bytes:
        """The body's bytes. Reading stops as soon as they pass the limit."""
        chunks, size, more = [], 0, True
        while more:
            message = await request.receive()
            if message["type"] != "http.request":
                raise Problem(400, "The body was cut short. Send it again.")
            chunks.append(message.get("body", b""))
            size, more = size + len(chunks[-1]), message.get("more_body", False)
            if size > self._most_bytes:
                raise too_large(self._most_bytes)
        return b"".join(chunks)

    def parse(self, content: bytes) -> Shape:
        # Parsed, a tiny value takes a hundred times its bytes, so values are limited too.
        if len(content) > SMALL_BYTES and sum(map(content.count, b",[")) > _MAX_VALUES:
            raise Problem(413, f"The body holds too much. Send at most {MAX_BATCH:,} items.")
        try:
            return self._adapter.validate_json(content.removeprefix(codecs.BOM_UTF8))
        except ValidationError as error:
            errors = error.errors(include_url=False, include_context=False, include_input=False)
            raise invalid(errors, self._fields) from None


def too_large(most_bytes: int) -> Problem:
    return Problem(413, f"The body is over {most_bytes:,} bytes. Send less at a time.")


def json_response(content: object) -> Response:
    return Response(to_json(content), media_type="application/json")


def _inlined(schema: Any, parts: dict[str, Any]) -> Any:
    """A schema with each reference replaced by the part that it names."""
    if isinstance(schema, list):
        return [_inlined(each, parts) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _inlined(parts[schema["$ref"].rpartition("/")[2]], parts)
    return {key: _inlined(value, parts) for key, value in schema.items()}
