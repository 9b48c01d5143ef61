"""An estimate as one self-contained page, for whoever decides on the project."""

import datetime as dt
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from occupancy.replay.air_use import PURPOSES
from occupancy.wording import counted
from training.reports.savings import formatting
from training.reports.savings.case import Case, Grouping, SavingRow
from training.reports.savings.design_air_reasons import explained

TOP = 10
MAX_PLACES = 8


class Bar(NamedTuple):
    """A bar's place in a chart, in percent of the chart's width."""

    left: float
    width: float
    zero: float
    is_negative: bool


class Ranking(NamedTuple):
    title: str
    kind: str
    rows: list[SavingRow]
    out_of: int
    share: float | None
    """The share of the campus's saving that these rows make. None if there is none to share."""


def case_page(case: Case) -> str:
    return _TEMPLATES.get_template("case.html").render(
        case=case,
        headline=formatting.headline(case),
        period=formatting.period(case),
        columns=formatting.columns(case),
        amount=partial(formatting.amount, case),
        amount_range=partial(formatting.amount_range, case),
        measures=lambda savings: list(map(case.measure, savings)),
        saves=bool(round(case.measure(case.campus.saving))),
        rankings=_rankings(case),
        design_air=explained(case.design_air_shares),
        max_places=MAX_PLACES,
        cautions=formatting.cautions(case),
        purposes=PURPOSES,
    )


def _bars(values: Sequence[float]) -> list[Bar]:
    """A bar from zero to each value, all on one scale."""
    least, most = min([0, *values]), max([0, *values])
    scale = 100 / ((most - least) or 1)
    return [
        Bar((min(value, 0) - least) * scale, abs(value) * scale, -least * scale, value < 0)
        for value in values
    ]


def _rankings(case: Case) -> list[Ranking]:
    """The best zones, buildings and rooms. Zones are left out if they repeat the buildings."""
    kinds: dict[Grouping, str] = {"zone": "air handlers", "building": "buildings", "room": "rooms"}
    if not case.has_zones:
        del kinds["zone"]
    whole = case.measure(case.campus.saving)
    rankings = []
    for grouping, plural in kinds.items():
        ranked = case.ranked(grouping)
        if len(ranked) > 1 or grouping == "room":
            top = ranked[:TOP]
            part = sum(case.measure(row.saving) for row in top)
            share = part / whole if 0 < part <= whole else None
            rankings.append(Ranking(plural, plural[:-1], top, len(ranked), share))
    return rankings


def _with_code(text: str) -> Markup:
    """Sets what stands between backticks as code."""
    parts = map(escape, text.split("`"))
    return Markup().join(
        Markup("<code>{}</code>").format(part) if odd % 2 else part
        for odd, part in enumerate(parts)
    )


def _month_name(month: str) -> str:
    return f"{dt.date.fromisoformat(f'{month}-01'):%b %Y}"


_TEMPLATES = Environment(
    loader=PackageLoader("training.reports.savings", "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["bars"] = _bars
_TEMPLATES.filters |= {
    "code": _with_code,
    "counted": counted,
    "marked": formatting.marked,
    "month_name": _month_name,
    "percent": formatting.percent,
    "rounded": formatting.rounded,
}
