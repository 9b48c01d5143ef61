"""Puts the HTTP service together from its parts."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from operator import attrgetter

from fastapi import Depends, FastAPI

from service.api import docs_text
from service.api.routes import (
    audit,
    docs,
    doubts,
    overrides,
    points,
    predict,
    readings,
    rooms,
    status,
    totals,
)
from service.console import pages
from service.console.upload import Upload
from service.settings import Settings
from service.state.live import LiveState
from service.web.access import Keys, closed_by_default
from service.web.errors import HANDLED, error_response
from service.web.middleware import RequestMiddleware

_EXPIRE_UPLOAD_SECONDS = 60
_ROUTE_MODULES = (
    predict,
    rooms,
    doubts,
    totals,
    overrides,
    readings,
    audit,
    points,
    status,
    docs,
    pages,
)


def create_app(settings: Settings, live: LiveState) -> FastAPI:
    """Build the app. It follows the store and the database for as long as it runs."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with live.running(*_chores(settings, live)):
            yield

    app = FastAPI(
        title="Roomcast",
        summary="How many people to ventilate each classroom for.",
        version=version("roomcast"),
        description=docs_text.description(),
        openapi_tags=docs_text.TAGS,
        generate_unique_id_function=attrgetter("name"),
        # Traces would hold each request's path, which is the caller's text and may hold a key.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        lifespan=lifespan,
        openapi_url=None,
        dependencies=[Depends(closed_by_default)],
        exception_handlers=dict.fromkeys(HANDLED, error_response),
    )
    app.state.live = live
    app.state.settings = settings
    app.state.keys = Keys(settings)
    app.state.error_page = pages.error_page
    if settings.oidc_issuer:
        from service.web.sign_in import add_sign_in  # its libraries are slow to load

        add_sign_in(app, settings)
    app.add_middleware(RequestMiddleware)
    for module in _ROUTE_MODULES:
        for router in module.ROUTERS:
            app.include_router(router)
    return app


def _chores(settings: Settings, live: LiveState) -> Iterator[tuple[Callable[[], None], float]]:
    """The jobs that the service repeats, each with the seconds between its runs."""
    yield Upload(live.store).expire, _EXPIRE_UPLOAD_SECONDS
    if settings.notify:
        from service.notifications.notifier import ROUND_SECONDS, Notifier

        yield Notifier(settings, live).work, ROUND_SECONDS
