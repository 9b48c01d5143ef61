"""Reading exports of growing size, in three layouts, beside pandas' own reading of each."""

import numpy as np
import pandas as pd

from benchmarks.measure import best_seconds, show
from occupancy.campus.settings.campus import CampusSettings
from tests.shared_data import shared
from training.inputs.records import read_records

# A file, and the columns that get a mark of their own in each copy of it.
EXPORTS = {
    "standard columns": ("data/sections/uva.csv", ["room"]),
    "Banner": ("exports/uvm/2025 Fall.csv", ["Bldg", "Comp Numb", "Title"]),
    "four meetings a row": ("exports/uva/2018_fall.csv", ["Room1", "ClassNumber"]),
}
MAX_COPIES_OF_A_ROOM = 50


def main(folder):
    for name, (source, marked) in EXPORTS.items():
        for rows in (50_000, 500_000):
            path = _enlarged(shared(source), marked, rows, folder / "2025 Fall.csv")
            own = best_seconds(lambda p=path: read_records([p], None, [], CampusSettings()), 2)
            pandas = best_seconds(lambda p=path: pd.read_csv(p, dtype=str), 2)
            figures = f"{own:.2f} s, {own / pandas:.1f}x pandas' {pandas:.2f} s"
            show(f"{name}, {rows:,} rows", figures)


def _enlarged(source, marked, rows, path):
    table = pd.read_csv(source, dtype=str)
    copy = np.arange(rows) // len(table)
    table = table.iloc[np.arange(rows) % len(table)].reset_index(drop=True)
    room, *others = marked
    is_numbered = table[room].str.contains(r"\d") | (room == "Bldg")
    marks = pd.Series(copy % MAX_COPIES_OF_A_ROOM).astype(str)
    table[room] = table[room].mask(is_numbered, table[room] + "X" + marks)
    for name in others:
        table[name] += pd.Series(copy).astype(str)
    table.to_csv(path, index=False)
    return path
