"""A model's facts as text, for the terminal and the report."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from occupancy.terminal import print_table, some_names

Facts = dict[str, Any]

NOT_ENERGY = (
    "Savings are against plain design airflow. With its 30%, a well-filled class gets more than "
    "that, so a saving may be negative. This is outdoor air, not measured energy."
)
_SCORES = ("Meetings", "Pinball loss", "Error of mean", "Covered", "Short", "Air / design")


class Table(NamedTuple):
    title: str
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]


def _scores(title: str, first: str, scores: Facts) -> Table:
    rows = [
        (
            name,
            f"{s['rows']:,}",
            f"{s['pinball']:.2f}",
            f"{s['mae']:.1f}",
            *(f"{s[k]:.1%}" for k in ("cover", "short", "air")),
        )
        for name, s in scores.items()
    ]
    return Table(title, (first, *_SCORES), list(rows))


def score_tables(scores: Facts, title: str) -> Iterator[Table]:
    if scores:
        yield _scores(title, "Forecast", scores["overall"])
    for key, groups in scores.items():
        if key.startswith("by_"):
            yield _scores(f"Roomcast by {key[3:]}", key[3:].capitalize(), groups)


def air_table(air: Facts) -> Table:
    rows = [
        (
            name,
            *(f"{ways[way]:,.0f}" for way in ("design_all_day", "timetable_all_seats", "roomcast")),
            f"{ways['fallback_share']:.0%}",
            f"{1 - ways['roomcast'] / ways['design_all_day']:.0%}",
        )
        for name, ways in air["by_building"].items()
    ]
    header = (
        "Building",
        "Design airflow",
        "Design when booked",
        "Roomcast",
        "At full air",
        "Saved",
    )
    title = f"Mean cfm in the fan hours of {air['days']} days of {air['term']}"
    return Table(title, header, list(rows))


def print_fit(facts: Facts) -> None:
    clusters = facts["size_clusters"]
    print(
        f"Size clusters: {', '.join(clusters['labels'])} (silhouette {clusters['silhouette']:.2f})"
    )
    for name, found in facts["regressions"].items():
        theta = f"{found['theta']:.2f}" if found["theta"] else "infinite (Poisson)"
        print(
            f"{name.upper()} regression: {found['rows']:,} rows, "
            f"theta {theta}, AIC {found['aic']:,.0f}"
        )
    if overall := facts["scores"]["backtest"].get("overall"):
        own, seats = overall["Roomcast"], overall["all seats"]
        print(
            f"Backtest: covers {own['cover']:.1%} of {own['rows']:,} unseen meetings with "
            f"{own['air']:.0%} of the seats' design air; pinball loss {own['pinball']:.2f}, "
            f"against {seats['pinball']:.2f} for all seats"
        )
    if days := facts["data"]["dead_sensor_days"]:
        print(f"Counts stayed flat on {days:,} room-days, which teach nothing.")
    for part, verdict in facts["counts"].items():
        print(f"{part.replace('_', ' ').capitalize()} is {verdict}.")
    if unproven := facts["unproven_counters"]:
        print(f"Three hand counts each would prove the counters of {some_names(unproven, 40)}.")


def print_evaluation(facts: Facts) -> None:
    print_fit(facts)
    scores = facts["scores"]
    for table in (
        *score_tables(scores["backtest"], "Enrolment, forecast before registration"),
        *score_tables(scores["shadow"], "Counted meetings, against what was forecast beforehand"),
    ):
        print_table(*table)
    if not (scores["backtest"] or scores["shadow"]):
        print("There are too few settled or counted meetings for a backtest.")
    if scores["air"]:
        print_table(*air_table(scores["air"]))
        print(NOT_ENERGY)
    else:
        print("\nAir over a term needs `timezone` and the term's dates in campus.toml (--campus).")
