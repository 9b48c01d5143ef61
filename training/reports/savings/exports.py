"""An estimate as JSON, for programs, and as CSV, for a spreadsheet."""

import json
from functools import partial

from occupancy.replay.air_use import PURPOSES
from occupancy.spreadsheet import csv_text
from training.reports.savings.case import Case, Grouping, SavingRow
from training.reports.savings.formatting import cautions, headline
from training.reports.savings.payback import Payback
from training.reports.savings.saving import Saving

NAME_KEYS: dict[Grouping, str] = {"room": "room_id", "zone": "zone", "building": "building"}


def as_json(case: Case, by: Grouping) -> str:
    figures = partial(_figures, case)
    content = {
        "headline": headline(case),
        "from": case.days[0].isoformat(),
        "to": case.days[-1].isoformat(),
        "days": len(case.days),
        "days_without_timetable": case.days_without_timetable,
        "answers": "served" if case.is_served else "replayed",
        "timetable_version": case.versions.timetable,
        **({"model_version": case.versions.model} if case.versions.model else {}),
        "weather": case.weather,
        "currency": case.currency,
        "saved": _of_row(case, case.campus),
        "by_seats": {
            key: {"rooms": row.rooms, **_of_row(case, row)} for key, row in case.by_seats.items()
        },
        **({"payback": _payback(case, case.payback)} if case.payback else {}),
        "range": {"low": figures(case.low), "high": figures(case.high)},
        "by": by,
        "rows": _rows(case, by),
        "months": [{"month": row.name, **_of_row(case, row)} for row in case.months],
        "alternatives": {each.key: _of_row(case, each.row) for each in case.alternatives},
        "opportunities": [
            {
                "step": each.step.key,
                "how": each.step.how,
                **({"low": figures(each.low)} if each.low else {}),
                "high": figures(each.high),
                "places": [
                    {"name": name, **figures(saving)} for name, saving in case.ranked_places(each)
                ],
            }
            for each in case.opportunities
        ],
        "uncertain_inputs": [
            {
                "input": each.input.name,
                "tried": each.input.tried,
                "down": figures(each.down),
                "up": figures(each.up),
            }
            for each in case.ranked_swings()
        ],
        "design_air_shares": {
            why: round(share, 4) for why, share in case.design_air_shares.items()
        },
        "remaining_air": [
            {"purpose": key, "share": round(share, 4), **PURPOSES[key]._asdict()}
            for key, share in case.remaining_air.items()
        ],
        "assumptions": list(map(str, case.assumptions)),
        "notes": [*cautions(case), *case.notes],
    }
    return json.dumps(content, indent=1, allow_nan=False)


def as_csv(case: Case, by: Grouping) -> str:
    """One line for each room, zone or building, the best first, and no total."""
    rows = _rows(case, by)
    return csv_text(list(rows[0]), [list(row.values()) for row in rows])


def _rows(case: Case, by: Grouping) -> list[dict[str, object]]:
    return [
        {NAME_KEYS[by]: row.name, **({} if by == "room" else {"rooms": row.rooms})}
        | _of_row(case, row)
        | {"rooms_with_guessed_seats": row.guessed_rooms}
        for row in case.ranked(by)
    ]


def _payback(case: Case, payback: Payback) -> dict[str, float]:
    """The cost, the share of it that is paid, and whichever paybacks in years can be given."""
    known = case.by_seats["known"].saving if "known" in case.by_seats else Saving()
    savings = {"years": case.campus.saving, "fewest_years": case.high, "most_years": case.low}
    years = {
        key: payback.years(each) for key, each in (savings | {"years_known_seats": known}).items()
    }
    paid = {"cost": payback.cost, "share_paid": round(payback.share(case.campus.saving), 4)}
    return paid | {key: round(each, 2) for key, each in years.items() if each is not None}


def _of_row(case: Case, row: SavingRow) -> dict[str, float]:
    return _figures(case, row.saving) | {"outdoor_air_share": round(row.outdoor_air_share, 4) + 0}


def _figures(case: Case, saving: Saving) -> dict[str, float]:
    """A saving's figures, rounded. One that is not known for the whole campus is left out."""
    names = [name for name in case.campus.saving.known() if name != "outdoor_air_cfm_hours"]
    return {name: round(getattr(saving, name), 2) + 0.0 for name in names}  # + 0.0: never -0.0
