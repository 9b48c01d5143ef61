"""An estimate as text for a terminal, with the answer first."""

from occupancy.replay.air_use import PURPOSES
from occupancy.terminal import print_table, some_names
from training.reports.savings.case import Case, Grouping, SavingRow
from training.reports.savings.design_air_reasons import explained
from training.reports.savings.formatting import (
    RANGE_DIGITS,
    amount,
    amount_range,
    cautions,
    columns,
    headline,
    marked,
    percent,
    period,
    rounded,
)

MAX_ROWS = 10
NOT_MEASURED = "This is an estimate from an hourly heat balance, and not a measurement."


def print_case(case: Case, by: Grouping) -> None:
    saving = case.campus.saving
    print(f"{headline(case)}, against design airflow.")
    if case.swings:
        print(f"The uncertain inputs give a range of {amount_range(case, case.low, case.high)}.")
    for sentence in cautions(case):
        print(sentence)
    print(f"{case.campus.rooms:,} rooms, {period(case)}, in the weather of {case.weather}.")
    print(NOT_MEASURED, *case.notes, sep="\n")
    print_table(
        "Saved",
        ["", "Estimate", "Low", "High"],
        [
            [
                f"{column.label}, {column.unit}",
                column.text(saving),
                *(column.text(end, RANGE_DIGITS) for end in (case.low, case.high)),
            ]
            for column in columns(case)
        ],
    )
    print(
        f"  From {percent(case.campus.outdoor_air_share)} less outdoor air: "
        f"{rounded(saving.heating_kwh)} kWh of heating and {rounded(saving.cooling_kwh)} of "
        f"cooling at the coils, and {rounded(saving.fan_kwh)} of fans."
    )

    ranked = case.ranked(by)
    some = f" ({MAX_ROWS} of {len(ranked):,}; --out FILE.csv has all)" * (len(ranked) > MAX_ROWS)
    best = [row._replace(name=marked(row)) for row in ranked[:MAX_ROWS]]
    _print_rows(case, f"Where to start{some}", by.title(), best)
    if len(case.by_seats) > 1:
        _print_rows(case, "By how the seats are known", "Rooms", list(case.by_seats.values()))
    _print_rows(case, "By month", "Month", case.months)
    ways = [way.row._replace(name=way.name) for way in case.ranked_ways()]
    _print_rows(case, "Beside the alternatives, on the same hours", "", ways)
    _print_what_is_left(case)
    print_table(
        "What moves the estimate",
        ["Input", "Also tried", "Down", "Up", "To settle it"],
        [
            [
                *each.input[:2],
                *(amount(case, end, RANGE_DIGITS) for end in (each.down, each.up)),
                each.input.settled_by,
            ]
            for each in case.ranked_swings()
        ],
    )
    print("\nAssumptions", *case.assumptions, sep="\n  ")


def _print_rows(case: Case, title: str, first_column: str, rows: list[SavingRow]) -> None:
    shown = columns(case)
    print_table(
        title,
        [first_column, *(f"{each.label}, {each.unit}" for each in shown), "Outdoor air"],
        [
            [row.name, *(each.text(row.saving) for each in shown), percent(row.outdoor_air_share)]
            for row in rows
        ],
    )


def _print_what_is_left(case: Case) -> None:
    if case.remaining_air:
        print("\nWhere the remaining air goes, as shares of design airflow")
    for key, share in case.remaining_air.items():
        name, setting, risk = PURPOSES[key]
        print(f"  {share:6.1%}  {name}. Set by: {setting}.\n          If lowered: {risk}.")
    if case.design_air_shares:
        print_table(
            "Room-hours that stay at design airflow",
            ["Share", "Why"],
            [[percent(share), cause] for cause, share in explained(case.design_air_shares)],
        )
    if case.opportunities:
        print("\nStill to be had")
    for each in case.opportunities:
        names = [name for name, _ in case.ranked_places(each)]
        print(f"  {each.step.title}: {amount_range(case, each.low, each.high)}.")
        print(f"    {each.step.how}\n    Where: {some_names(names)}.")
