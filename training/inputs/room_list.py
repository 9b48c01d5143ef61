"""Reads a list of rooms."""

import pandas as pd

from occupancy.errors import BadInput
from occupancy.ventilation.room import LS_PER_CFM
from training.inputs.report import RowOutcome
from training.inputs.tables.categories import constant, distinct, text_columns, texts
from training.inputs.tables.cells.numbers import read_amount
from training.inputs.tables.rows import Rows

_MAX_POINT_CHARACTERS = 500


def read_room_list(rows: Rows) -> pd.DataFrame:
    rows.read_rooms()
    rows.numbers("fixed_headcount")
    for name in ("design_outdoor_air", "minimum_outdoor_air"):
        for unit in ("cfm", "ls"):
            rows.numbers(f"{name}_{unit}", lambda text: float(read_amount(text)), are_airflows=True)
        cfm, ls = rows.table[f"{name}_cfm"], rows.table[f"{name}_ls"]
        rows.table[f"{name}_cfm"] = cfm.where(cfm > 0, ls / LS_PER_CFM)
    rows.table["bms_point"] = texts(*rows.read(["bms_point"], _point, ""))
    table = rows.table.assign(campus_of_room=True, term=constant("", len(rows.table)))
    places, codes = distinct(table, ["building", "room"])
    buildings = {building for building, room in places if room}
    # A building with no other row, such as a chapel, is one room.
    places = [(b, room) if room or b in buildings else ("", b) for b, room in places]
    table["building"], table["room"] = text_columns(places, codes)
    named, is_wanted = (table["room"] != "").to_numpy(), table["names_a_room"].to_numpy()
    if not named.any():
        raise BadInput(f"{rows.layout.sheet} names no room. Check its columns.")
    outcomes = {RowOutcome.BROKEN: rows.broken(is_wanted), RowOutcome.NO_ROOM: ~is_wanted}
    rows.account(outcomes | {RowOutcome.UNKNOWN_PLACE: ~named})
    return table[named & ~rows.is_damaged]


def _point(cell: str) -> str:
    """A BMS point's name on one line."""
    if len(cell) > _MAX_POINT_CHARACTERS:
        raise ValueError(f"it is over {_MAX_POINT_CHARACTERS} characters")
    return " ".join(cell.split())
