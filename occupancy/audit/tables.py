"""An audit's findings as tables of text, with the worst first."""

from collections.abc import Callable, Sequence
from heapq import nlargest
from typing import NamedTuple, TypeVar

from occupancy.audit import words
from occupancy.audit.findings import Audit, Finding, Shortfall

Found = TypeVar("Found", bound=Finding)


class FindingTable(NamedTuple):
    title: str
    explanation: str
    extent: str
    """How many findings there are, and how many are shown."""
    header: tuple[str, ...]
    rows: list[tuple[object, ...]]


def finding_tables(audit: Audit, most: int) -> list[FindingTable]:
    def table(
        title: str,
        explanation: str,
        findings: Sequence[Found],
        severity: Callable[[Found], tuple[int, ...]],
        columns: dict[str, Callable[[Found], object]],
    ) -> FindingTable:
        rows = [
            (
                each.room_id,
                words.clock(each.start, audit.zone),
                words.length(each.end - each.start),
                *(cell(each) for cell in columns.values()),
            )
            for each in nlargest(most, findings, key=severity)
        ]
        extent = f"the worst {most:,} of " * (len(findings) > most) + f"{len(findings):,}"
        return FindingTable(title, explanation, extent, ("Room", "From", "Lasted", *columns), rows)

    def shortfalls(title: str, explanation: str, findings: Sequence[Shortfall]) -> FindingTable:
        return table(
            title,
            explanation,
            findings,
            lambda each: ((each.headcount - each.design_headcount) * (each.end - each.start),),
            {
                "People counted": lambda each: each.headcount,
                "Air was for": lambda each: each.design_headcount,
                "Booked": lambda each: "yes" if each.booked else "no",
            },
        )

    return [
        shortfalls(
            "Shortfalls",
            "More people were counted than the room was ventilated for. A count that reaches the "
            "service raises the air at once, so such a shortfall is brief. One from a file is not.",
            audit.shortfalls,
        ),
        table(
            "CO2 over the limit",
            "From the first reading over the room's limit to the first that was back under it. "
            "Twelve hours or more is more likely a stuck sensor than a full room.",
            audit.co2_exceedances,
            lambda each: (not each.is_stuck, each.peak_ppm - each.limit_ppm),
            {
                "Peak ppm": lambda each: f"{each.peak_ppm:,}",
                "Limit ppm": lambda each: f"{each.limit_ppm:,}",
                "Sensor": lambda each: "stuck?" if each.is_stuck else "",
            },
        ),
        table(
            "Use with no booking",
            "More people than the allowance for informal use, CO2 rising over the limit, or a "
            "quarter of an hour of motion or of twice as many Wi-Fi devices, when no class or "
            "booking was known. Use that repeats each week points to a calendar that Roomcast is "
            "not given.",
            audit.unbooked_use,
            lambda each: (each.headcount, each.end - each.start),
            {
                "Seen by": lambda each: words.SENSOR_NAMES[each.sensor],
                "People counted": lambda each: each.headcount or "",
                "Air was for": lambda each: each.design_headcount,
            },
        ),
        shortfalls(
            "Shortfalls that a building on trial would have had",
            "What it would have been given, had it been declared complete.",
            audit.trial_shortfalls,
        ),
    ]


def airflow_table(audit: Audit) -> FindingTable:
    rows: list[tuple[object, ...]] = []
    for each in audit.airflow:
        runs = each.short_runs
        latest = (
            f"{len(runs):,}, the last on {words.clock(runs[-1].start, audit.zone)}" if runs else ""
        )
        rows.append((each.room_id or f"Zone {each.zone}", each.verdict, each.reason, latest))
    explanation = (
        "Measured outdoor air, against what was asked. An economiser gives more than is asked, so "
        "that a damper ignores Roomcast is said only after weeks."
    )
    header = "Place", "Verdict", "Why", "Runs that were short"
    return FindingTable("Did the air arrive?", explanation, f"{len(rows):,}", header, rows)
