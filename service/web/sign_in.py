"""Signing in to the console with the campus's account, by OpenID Connect."""

import hmac
import logging
from typing import Any
from urllib.parse import urlsplit

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from fastapi import FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from joserfc.errors import JoseError
from starlette.middleware.sessions import SessionMiddleware

from service.logs import log
from service.requests.problems import Problem
from service.settings import Settings
from service.web.access import SESSION_KEY, Access, Person
from service.web.dependencies import Now, ServiceSettings
from service.web.routing import page_router

SESSION_SECONDS = 8 * 3600
_GROUP_CLAIMS = ("groups", "roles")
_FAILURES = (AuthlibBaseError, JoseError, LookupError, ValueError)

router, sign_out_router = page_router(Access.OPEN), page_router(Access.ASK)


def add_sign_in(app: FastAPI, settings: Settings) -> None:
    """Add the sign-in pages, and sessions in signed cookies.

    The cookies' key comes from the client secret, so replicas share it.
    """
    secret, public = settings.oidc_client_secret.get_secret_value(), urlsplit(settings.public_url)
    app.state.provider = OAuth().register(
        "campus",
        client_id=settings.oidc_client_id,
        client_secret=secret,
        server_metadata_url=f"{settings.oidc_issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"code_challenge_method": "S256", "scope": "openid", "timeout": 10},
    )
    app.add_middleware(
        SessionMiddleware,
        secret_key=hmac.new(secret.encode(), b"roomcast session", "sha256").hexdigest(),
        session_cookie="roomcast",
        max_age=SESSION_SECONDS,
        path=public.path or "/",
        https_only=public.scheme == "https" or bool(settings.ssl_certfile),
    )
    app.include_router(router)
    app.include_router(sign_out_router)


@router.get("/sign-in")
async def sign_in(request: Request, settings: ServiceSettings, to: str = "") -> Response:
    """Go to the provider. `to` is the page to come back to, under the console's own address."""
    provider = request.app.state.provider
    request.session.clear()
    request.session["to"] = to[:500]
    try:
        offered = (await provider.load_server_metadata()).get("scopes_supported") or ()
        scope = "openid profile email" + (" groups" if "groups" in offered else "")
        back = f"{_console(request, settings)}/signed-in"
        redirect: Response = await provider.authorize_redirect(request, back, scope=scope)
    except (httpx2.HTTPError, *_FAILURES) as error:
        raise _failed(503, "The sign-in service does not answer.", error) from None
    return redirect


@router.get("/signed-in")
async def signed_in(request: Request, settings: ServiceSettings, now: Now) -> Response:
    provider, to = request.app.state.provider, request.session.get("to", "")
    try:
        token = await provider.authorize_access_token(request)
        claims = dict(token["userinfo"])  # of the ID token, whose signature and dates are checked
        if (
            claims.keys().isdisjoint(_GROUP_CLAIMS)
            and "userinfo_endpoint" in provider.server_metadata
        ):
            more = await provider.userinfo(token=token)
            claims = {**more, **claims} if more.get("sub") == claims["sub"] else claims
    except (httpx2.HTTPError, *_FAILURES) as error:
        raise _failed(403, "The sign-in failed, or took too long.", error) from None
    finally:
        request.session.clear()
    name = str(claims.get("email") or claims.get("preferred_username") or claims["sub"])[:80]
    groups = sorted(_groups(claims) & {*settings.oidc_viewers, *settings.oidc_operators})
    log("signed_in", name=name, groups=groups)
    if not groups:
        raise Problem(403, "Your account is in no group that may use Roomcast.")
    request.session[SESSION_KEY] = Person(name, groups, now + SESSION_SECONDS)
    return RedirectResponse(f"{_console(request, settings)}/{to}", 303)


@sign_out_router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    request.session.clear()
    page: Response = request.app.state.error_page(request, Problem(401, "You are signed out."))
    return page


def _console(request: Request, settings: Settings) -> str:
    return (settings.public_url or str(request.base_url)).rstrip("/")


def _groups(claims: dict[str, Any]) -> set[str]:
    given = (claims.get(name) or [] for name in _GROUP_CLAIMS)
    return {str(group) for own in given for group in (own if isinstance(own, list) else [own])}


def _failed(status: int, detail: str, error: Exception) -> Problem:
    """Log a failed sign-in. The error's text is left out, since it may hold a code or a token."""
    kind = str(getattr(error, "error", type(error).__name__))[:80]
    log("sign_in_failed", logging.WARNING, reason=kind)
    return Problem(status, detail)
