"""Answers as CSV, for the routes that give a table."""

from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import quote

from fastapi import Request, Response

from occupancy.spreadsheet import csv_text

CSV_RESPONSE: dict[int | str, dict[str, Any]] = {200: {"content": {"text/csv": {}}}}
"""For a route's `responses`, so that /docs shows that it can give CSV."""


def wants_csv(request: Request, asked_format: str | None) -> bool:
    """Whether the query's `format` asks for CSV or, without one, the Accept header does."""
    if asked_format:
        return asked_format == "csv"
    return "text/csv" in request.headers.get("accept", "")


def csv_response(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Response:
    """A table as a download, which a browser saves as `name`.csv."""
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}.csv"
    headers = {"Content-Disposition": disposition}
    return Response(csv_text(header, rows), headers=headers, media_type="text/csv")
