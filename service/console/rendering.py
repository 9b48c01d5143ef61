"""Fills in the templates, with what every page needs."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from markupsafe import Markup, escape

from occupancy.campus.moments import ONE_DAY
from occupancy.forecast import warnings
from occupancy.names import slug
from occupancy.wording import counted, full_day, short_day
from service.console import formats, words
from service.web.access import person_of

if TYPE_CHECKING:
    from jinja2 import Environment

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "script-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'self'",
    "Cache-Control": "private, no-cache",
    "X-Content-Type-Options": "nosniff",
}


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    state = request.app.state
    campus, now = state.live.snapshot.planner.campus, int(state.live.clock())
    shown = formats.Formats.of(campus)
    common = {
        "home": _home(request),
        "campus": campus,
        "show": shown,
        "now": now,
        "today": shown.date(now),
        "writes_are_on": state.keys.may_write(request),
        "person": person_of(request),
        "signs_in": state.keys.signs_in,
        "is_store_writable": state.live.store.is_writable,
        "query": dict(request.query_params),
    }
    html = _templates().get_template(f"{template}.html").render(common | values)
    return HTMLResponse(html, status, _HEADERS)


def form_page(
    request: Request,
    template: str,
    values: Mapping[str, str],
    errors: Mapping[str, str],
    /,
    **shown: Any,
) -> HTMLResponse:
    """A page with a form, and the value and any error of each box. With an error it is a 422."""
    return page(request, template, 422 if errors else 200, values=values, errors=errors, **shown)


def stored_page(html: bytes) -> HTMLResponse:
    """A whole page that a command wrote."""
    return HTMLResponse(html, headers=_HEADERS)


def redirect(request: Request, path: str, **query: object) -> RedirectResponse:
    """Send the browser on to another page, as after a write, so that a reload writes nothing."""
    return RedirectResponse(f"{_home(request)}{path}?{urlencode(query)}", 303)


def _home(request: Request) -> str:
    """The way back to the first page. Links are relative, so that they work under a prefix."""
    depth: int = request.scope["raw_path"].partition(b"?")[0].count(b"/")
    return "../" * (depth - 1) or "./"


def _with_code(text: str) -> Markup:
    """Show as code what Roomcast's own sentences put in backticks: a command or a setting."""
    parts = map(escape, text.split("`"))
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(part) if at % 2 else part for at, part in enumerate(parts))


def _changed_query(query: dict[str, str], **changes: object) -> str:
    """The page's own query with some values changed. An empty value is left out."""
    changed = query | {"done": "", "id": "", "page": ""} | changes
    return "?" + urlencode({name: value for name, value in changed.items() if value})


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("service.console"),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    templates.globals |= {
        "words": words,
        "described": words.described,
        "place_of": words.place_of,
        "WARNINGS": warnings.WARNINGS,
        "CAUSES": warnings.CAUSES,
        "ONE_DAY": ONE_DAY,
    }
    templates.filters |= {
        "against": formats.against,
        "as_options": lambda names: [(name, name) for name in names],
        "capital_first": formats.capital_first,
        "changed": _changed_query,
        "counted": counted,
        "duration": formats.duration,
        "full_day": full_day,
        "listed": words.listed,
        "long_day": formats.long_day,
        "month": formats.month,
        "paired": lambda first, second: list(zip(first, second, strict=False)),
        "roughly": formats.roughly,
        "percent": "{:.0%}".format,
        "short_day": short_day,
        "slug": slug,
        "whole": formats.whole,
        "with_code": _with_code,
    }
    return templates
