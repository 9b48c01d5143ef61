"""The body of a model's stored report, from this release or an earlier one."""

import re
from typing import NamedTuple

from occupancy.storage.store import REPORT, Store

_BODY = re.compile(r'<article class="report" data-set-up="(\w+)">(.*)</article>', re.DOTALL)
_BODY_OF_FORMAT_1 = re.compile(r"(<h2>Data</h2>.*)</html>", re.DOTALL)
_AIR_OF_FORMAT_1 = re.compile(r"<h2>Outdoor air</h2>.*?(?=<h2>|$)", re.DOTALL)


class ReportBody(NamedTuple):
    html: str
    set_up: str
    """The `set_up_digest` that it was made under. Without one, it has no figures of air."""


def report_body(store: Store, version: int) -> ReportBody:
    """Empty if it has none. Format 1 measured air against another baseline, so that is cut."""
    page = store.models.read(version, REPORT).decode()
    if found := _BODY.search(page):
        return ReportBody(found[2], found[1])
    html = _AIR_OF_FORMAT_1.sub("", found[1]) if (found := _BODY_OF_FORMAT_1.search(page)) else ""
    return ReportBody(html.replace('class="wide"', 'class="wide" tabindex="0"'), "")
