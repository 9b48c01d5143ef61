"""JSON bodies, from HTTP or MQTT: their limits, and how they are read."""

import codecs
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from service.requests.problems import Problem, invalid, wrong_field

MAX_BATCH = 10_000
SMALL_BYTES = 64_000
BATCH_BYTES = 10_000_000
_MAX_VALUES = 40 * MAX_BATCH

Shape = TypeVar("Shape")


def decode_json(content: bytes) -> Any:
    """Parse a JSON body. Unlike `json.loads`, this refuses broken Unicode and deep nesting."""
    # Parsed, a tiny value takes a hundred times its bytes, so values are limited too.
    if len(content) > SMALL_BYTES and sum(map(content.count, b",[")) > _MAX_VALUES:
        raise Problem(413, f"The body holds too much. Send at most {MAX_BATCH:,} items.")
    try:
        return from_json(content.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        raise wrong_field("body", f"Invalid JSON: {error}.") from None


def validated(shape: TypeAdapter[Shape], value: object) -> Shape:
    """Check a value that no route has checked, with the errors that a route would give."""
    try:
        return shape.validate_python(value)
    except ValidationError as error:
        errors = error.errors(include_url=False, include_context=False, include_input=False)
        raise invalid(errors, field_names(shape)) from None


def field_names(shape: TypeAdapter[Any]) -> list[str]:
    """The names of a shape's fields at every depth, to match a misspelt one against."""
    schema = shape.json_schema()
    parts = [schema, *schema.get("$defs", {}).values()]
    return [name for part in parts for name in part.get("properties", ())]
