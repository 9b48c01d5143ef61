"""Structured logs: one JSON object a line, on standard error."""

import datetime as dt
import json
import logging
from contextvars import ContextVar

LOG = logging.getLogger("roomcast")
REQUEST_ID: ContextVar[str] = ContextVar("request_id", default="")


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        when = dt.datetime.fromtimestamp(record.created, dt.UTC)
        line = {
            "time": when.isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            "process": record.process,
            **getattr(record, "facts", {}),
        }
        if request_id := REQUEST_ID.get():
            line["request_id"] = request_id
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


def start_logging(level: str) -> None:
    """Send all logging to standard error as JSON lines.

    Only Roomcast's own lines go below `info`: libraries' debug lines may hold secrets.
    """
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    LOG.setLevel(level.upper())
    logging.getLogger("uvicorn").setLevel(max(LOG.level, logging.INFO))
    logging.getLogger("uvicorn.error").addFilter(_is_worth_logging)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """False for uvicorn's warning of an offer of HTTP/2, which Java makes in every request."""
    return not str(record.msg).startswith(("Unsupported upgrade", "No supported WebSocket"))


def log(event: str, level: int = logging.INFO, **facts: object) -> None:
    LOG.log(level, event, extra={"facts": facts})


def log_fault(event: str, **facts: object) -> None:
    """Log the exception that is being handled."""
    LOG.exception(event, extra={"facts": facts})
