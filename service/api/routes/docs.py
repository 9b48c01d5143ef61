"""/docs, and the OpenAPI spec behind it, with examples that run on the loaded campus."""

import json

from fastapi import Request, Response
from fastapi.openapi.docs import get_swagger_ui_html

from service.api.examples import placeholder_values
from service.web.access import Access
from service.web.dependencies import Live, Now
from service.web.errors import ProblemDetails
from service.web.routing import add_static_files, api_router

router = api_router(Access.READ, "Status")
ROUTERS = (router,)

add_static_files(router, "/docs", "fastapi_offline")


@router.get("/docs", include_in_schema=False)
def docs() -> Response:
    """Swagger UI, served from here, since BMS networks seldom reach the internet."""
    return get_swagger_ui_html(
        openapi_url="openapi.json",
        title="Roomcast API",
        swagger_js_url="docs/swagger-ui-bundle.js",
        swagger_css_url="docs/swagger-ui.css",
        swagger_favicon_url="docs/favicon.png",
        swagger_ui_parameters={
            "validatorUrl": None,
            "tryItOutEnabled": True,
            "defaultModelRendering": "model",
        },
    )


@router.get(
    "/openapi.json",
    # Naming the model once puts it among the schemas that every error refers to.
    responses={"default": {"model": ProblemDetails, "description": "Any other error."}},
)
def get_openapi(request: Request, live: Live, now: Now) -> Response:
    """This description of the API, for tools. Its examples are dated now."""
    text = json.dumps(request.app.openapi())
    for placeholder, value in placeholder_values(live.snapshot, now).items():
        text = text.replace(json.dumps(placeholder), json.dumps(value))
    return Response(text, media_type="application/json", headers={"Cache-Control": "no-store"})
