"""Reads a list of rooms."""

import pandas as pd

from occupancy.errors import BadInput
from occupancy.ventilation.room import LS_PER_CFM
from training.inputs.tables.categories import constant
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
    named = (table["room"] != "").to_numpy()
    if not named.any():
        raise BadInput(f"{rows.layout.sheet} names no room. Check its columns.")
    rows.broken(table["names_a_room"].to_numpy())
    rows.summary.leave_out("no room", table[~table["names_a_room"]])
    return table[named & ~rows.is_damaged]
