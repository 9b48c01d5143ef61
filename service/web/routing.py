"""Routers that declare their access, and routes that read bodies as BMS clients send them."""

from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response, Security, params
from fastapi.routing import APIRoute
from fastapi.staticfiles import StaticFiles

from service.requests.bodies import SMALL_BYTES, decode_json
from service.requests.problems import Problem
from service.web.access import READ_KEY, WRITE_KEY, Access
from service.web.errors import PAGES, documented

_SCHEMES = {Access.READ: READ_KEY, Access.ASK: READ_KEY, Access.WRITE: WRITE_KEY}


class _LimitedRequest(Request):
    max_bytes: int

    async def stream(self) -> AsyncGenerator[bytes, None]:
        """Read the body, and stop at the limit. FastAPI's own limit would answer in plain text."""
        self._check_size(int(self.headers.get("content-length", 0)))
        size = 0
        async for chunk in super().stream():
            size += len(chunk)
            self._check_size(size)
            yield chunk

    async def json(self) -> Any:
        """Parse the body. A problem is returned, not raised, so a wrong key is reported first."""
        try:
            return decode_json(await self.body())
        except Problem as problem:
            return problem

    def _check_size(self, size: int) -> None:
        if size > self.max_bytes:
            detail = f"The body is over {self.max_bytes:,} bytes. Send less at a time."
            raise HTTPException(413, detail)


class _Route(APIRoute):
    """Limits the body, and reads it as JSON whatever its content type, unless it is a form's."""

    access: Access
    max_bytes: int

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        takes_json = self.body_field and not isinstance(self.body_field.field_info, params.Form)

        async def handle_limited(request: Request) -> Response:
            scope = request.scope
            if takes_json:
                scope["headers"] = [each for each in scope["headers"] if each[0] != b"content-type"]
            limited = _LimitedRequest(scope, request.receive)
            limited.max_bytes = self.max_bytes
            return await handle(limited)

        return handle_limited


def api_router(access: Access, tag: str, max_bytes: int = SMALL_BYTES) -> APIRouter:
    """A router whose routes are listed under `tag` in /docs, with the errors that all can give."""
    errors = () if access is Access.OPEN else (401, 403, 422, 503)
    return _router(access, max_bytes, tags=[tag], responses=documented(*errors))


def page_router(access: Access, max_bytes: int = SMALL_BYTES) -> APIRouter:
    """A router of HTML pages: they are left out of /docs, and their errors are pages too."""
    return _router(access, max_bytes, tags=[PAGES], include_in_schema=False)


def add_static_files(router: APIRouter, prefix: str, package: str) -> None:
    """Serve a package's static files with the router's access, which a mounted app would lack."""
    files = StaticFiles(packages=[(package, "static")])

    @router.get(prefix + "/{name:path}", include_in_schema=False)
    async def static_file(request: Request, name: str) -> Response:
        return await files.get_response(name, request.scope)


def _router(access: Access, max_bytes: int, **options: Any) -> APIRouter:
    return APIRouter(
        route_class=type("Route", (_Route,), {"access": access, "max_bytes": max_bytes}),
        dependencies=[Security(_SCHEMES[access])] if access in _SCHEMES else [],
        strict_content_type=False,
        **options,
    )
