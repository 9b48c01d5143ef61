"""Prints an audit's headlines, its hours and its worst findings."""

from occupancy.audit import words
from occupancy.audit.findings import Audit
from occupancy.audit.tables import airflow_table, finding_tables
from occupancy.terminal import print_table
from occupancy.wording import counted

_SHOWN = 10


def print_audit(audit: Audit) -> None:
    print(f"Audit of {counted(len(audit.rooms), 'room')}, {words.period(audit)}\n")
    print(*(line.text for line in words.headlines(audit)), sep="\n")
    hours = audit.hours_by_basis.items()
    rows = [(basis, f"{n:,.1f}", words.HOURS_MEANING.get(basis, "")) for basis, n in hours]
    print_table("What was served", ("Basis", "Room-hours", "Meaning"), rows)
    for table in (airflow_table(audit), *finding_tables(audit, _SHOWN)):
        if table.rows:
            print_table(f"{table.title} ({table.extent})", table.header, table.rows)
    for building, own in audit.on_trial().items():
        print(f"\n{building} is on trial. {words.trial_verdict(own).text}")
    print(f"\n{words.CAUTION}")
