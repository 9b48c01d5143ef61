"""Reads a list of rooms."""

import pandas as pd

from occupancy.errors import BadInput
from occupancy.ventilation.room import LS_PER_CFM
from training.inputs.report import Outcome
from training.inputs.tables.categories import constant, distinct, texts
from training.inputs.tables.cells.numbers import read_amount
from training.inputs.tables.rows import Rows

_DESIGN_AIR = ("design_outdoor_air_cfm", "design_outdoor_air_ls")


def read_room_list(rows: Rows) -> pd.DataFrame:
    rows.read_rooms()
    rows.numbers("fixed_headcount")
    for name in _DESIGN_AIR:
        rows.numbers(name, lambda text: float(read_amount(text)))
    cfm, ls = (rows.table[name] for name in _DESIGN_AIR)
    rows.table["design_outdoor_air_cfm"] = cfm.where(cfm > 0, ls / LS_PER_CFM)
    table = rows.table.assign(campus_of_room=True, term=constant("", len(rows.table)))
    places, codes = distinct(table, ["building", "room"])
    buildings = {building for building, room in places if room}
    # A building with no other row, such as a chapel, is one room.
    places = [(b, room) if room or b in buildings else ("", b) for b, room in places]
    table["building"], table["room"] = (texts(names, codes) for names in zip(*places, strict=True))
    named, is_wanted = (table["room"] != "").to_numpy(), table["names_a_room"].to_numpy()
    if not named.any():
        raise BadInput(f"{rows.layout.sheet} names no room. Check its columns.")
    broken = rows.broken(is_wanted)
    rows.account(
        {Outcome.BROKEN: broken, Outcome.NO_ROOM: ~is_wanted, Outcome.UNKNOWN_PLACE: ~named}
    )
    return table[named & ~rows.is_damaged]
