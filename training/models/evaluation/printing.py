"""A model's facts as text, for the terminal and the report."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from occupancy.terminal import print_table, some_names
from training.models.evaluation.air import TermAir, saved_share
from training.models.evaluation.scores import Score, Scorecard
from training.models.facts import ModelFacts

_NOT_ENERGY = (
    "Savings are against plain design airflow. With its 30%, a well-filled class gets more than "
    "that, so a saving may be negative. This is outdoor air, not measured energy."
)
_SCORES = ("Meetings", "Pinball loss", "Error of mean", "Covered", "Short", "Air / design")
_AIR = ("Design airflow", "Design when booked", "Roomcast", "At full air", "Saved")


class TextTable(NamedTuple):
    """A table whose cells are ready to be shown."""

    title: str
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


def _score_table(title: str, first_column: str, scores: dict[str, Score]) -> TextTable:
    rows = [
        (
            name,
            f"{score.rows:,}",
            f"{score.pinball:.2f}",
            f"{score.mae:.1f}",
            *(f"{share:.1%}" for share in (score.cover, score.short, score.air)),
        )
        for name, score in scores.items()
    ]
    return TextTable(title, (first_column, *_SCORES), rows)


def score_tables(card: Scorecard | None, title: str) -> Iterator[TextTable]:
    """A table of the methods, under `title`, and then one for each way of grouping."""
    if card:
        yield _score_table(title, "Forecast", card.overall)
        for way, scores in card.groups.items():
            yield _score_table(f"Roomcast by {way}", way.capitalize(), scores)


def _air_table(air: TermAir) -> TextTable:
    rows = [
        (
            name,
            f"{mean['design_all_day']:,.0f}",
            f"{mean['timetable_all_seats']:,.0f}",
            f"{mean['roomcast']:,.0f}",
            f"{mean['fallback_share']:.0%}",
            f"{saved_share(mean):.0%}",
        )
        for name, mean in air["by_building"].items()
    ]
    title = f"Mean cfm in the fan hours of {air['days']} days of {air['term']}"
    return TextTable(title, ("Building", *_AIR), rows)


def print_fit(facts: ModelFacts) -> None:
    """Prints the summary that follows a fit."""
    clusters = facts.size_clusters
    print(f"Size clusters: {', '.join(clusters.labels)} (silhouette {clusters.silhouette:.2f})")
    for name, found in facts.regressions.items():
        theta = f"{found.theta:.2f}" if found.theta else "infinite (Poisson)"
        print(
            f"{name.upper()} regression: {found.rows:,} rows, theta {theta}, AIC {found.aic:,.0f}"
        )
    if facts.backtest:
        own, seats = facts.backtest.roomcast, facts.backtest.all_seats
        print(
            f"Backtest: covers {own.cover:.1%} of {own.rows:,} unseen meetings with "
            f"{own.air:.0%} of the seats' design air; pinball loss {own.pinball:.2f}, "
            f"against {seats.pinball:.2f} for all seats"
        )
    if days := facts.data.dead_sensor_days:
        print(f"Counts stayed flat on {days:,} room-days, which teach nothing.")
    for part, verdict in facts.counts.items():
        print(f"{part.replace('_', ' ').capitalize()} is {verdict}.")
    if unproven := facts.unproven_counters:
        print(f"Three hand counts each would prove the counters of {some_names(unproven, 40)}.")


def print_evaluation(facts: ModelFacts) -> None:
    """Prints a fit's summary, and then every table of scores."""
    print_fit(facts)
    for table in (
        *score_tables(facts.backtest, "Enrolment, forecast before registration"),
        *score_tables(facts.shadow, "Counted meetings, against what was forecast beforehand"),
    ):
        print_table(*table)
    if not (facts.backtest or facts.shadow):
        print("There are too few settled or counted meetings for a backtest.")
    if facts.air:
        print_table(*_air_table(facts.air))
        print(_NOT_ENERGY)
    else:
        print("\nAir over a term needs `timezone` and the term's dates in campus.toml (--campus).")
