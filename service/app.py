"""Puts the HTTP service together from its parts."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from occupancy.errors import RoomcastError
from service.access import Access
from service.dashboard import pages
from service.gateway import Gateway
from service.problems import as_response
from service.routes import points, predict, rooms, spec, status, writes
from service.settings import Settings
from service.state.live import LiveState


def create_app(settings: Settings, live: LiveState) -> Gateway:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with live.running():
            yield

    app = FastAPI(
        title="Roomcast",
        summary="How many people to ventilate each classroom for.",
        version=version("roomcast"),
        lifespan=lifespan,
        openapi_url=None,
        exception_handlers=dict.fromkeys(
            (RoomcastError, HTTPException, RequestValidationError, Exception), _problem
        ),
    )
    app.state.live, app.state.settings = live, settings
    for routes in (rooms, predict, writes, status, points, spec, pages):
        app.include_router(routes.router)
    app.mount("/docs", StaticFiles(packages=[("fastapi_offline", "static")]))
    busiest = (predict.predict, rooms.forecast, rooms.get_forecast)
    direct = [
        route
        for route in (*predict.router.routes, *rooms.router.routes)
        if isinstance(route, APIRoute) and route.endpoint in busiest
    ]
    return Gateway(app, Access(settings), direct)


async def _problem(_: Request, error: Exception) -> Response:
    return as_response(error)
