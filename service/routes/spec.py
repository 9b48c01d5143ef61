"""The OpenAPI spec, with examples that run on the loaded campus."""

import json

from fastapi import APIRouter, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from pydantic import TypeAdapter

from service.lookup import state_of
from service.problems import MEDIA_TYPE, ProblemDetails
from service.wire import EXAMPLE_BUILDING, EXAMPLE_ROOM, EXAMPLE_ZONE

router = APIRouter(include_in_schema=False)

_SCHEMAS = "#/components/schemas/"
_PROBLEM = {
    "description": "A problem, with its cause and cure",
    "content": {MEDIA_TYPE: {"schema": {"$ref": f"{_SCHEMAS}ProblemDetails"}}},
}
_KEYS = {name: {"type": "http", "scheme": name} for name in ("bearer", "basic")}


@router.get("/docs")
def docs() -> Response:
    """Every file comes from this service, since BMS networks seldom reach the internet."""
    return get_swagger_ui_html(
        openapi_url="openapi.json",
        title="Roomcast API",
        swagger_js_url="docs/swagger-ui-bundle.js",
        swagger_css_url="docs/swagger-ui.css",
        swagger_favicon_url="docs/favicon.png",
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
    )


@router.get("/openapi.json")
def openapi(request: Request) -> Response:
    spec = request.app.openapi()
    problem = TypeAdapter(ProblemDetails).json_schema(ref_template=_SCHEMAS + "{model}")
    schemas = spec["components"]["schemas"]
    schemas |= problem.pop("$defs") | {"ProblemDetails": problem}
    for fastapis_own in ("HTTPValidationError", "ValidationError"):
        schemas.pop(fastapis_own, None)
    for methods in spec["paths"].values():
        for operation in methods.values():
            operation["responses"].pop("422", None)
            operation["responses"] |= {"4XX": _PROBLEM, "503": _PROBLEM}
    spec["components"]["securitySchemes"] = _KEYS
    spec["security"] = [{}, *({name: []} for name in _KEYS)]

    planner = state_of(request).snapshot.planner
    text = json.dumps(spec)
    for example, names in (
        (EXAMPLE_ROOM, planner.timetable.rooms),
        (EXAMPLE_BUILDING, planner.directory.buildings()),
        (EXAMPLE_ZONE, planner.directory.zones()),
    ):
        text = text.replace(json.dumps(example), json.dumps(next(iter(names), example)))
    return Response(text, media_type="application/json")
