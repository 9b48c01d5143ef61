"""Fills in the audit's template: one file that needs no network, and can be printed or mailed."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from occupancy.audit import words
from occupancy.audit.findings import Audit
from occupancy.audit.tables import airflow_table, finding_tables
from occupancy.wording import counted

_SHOWN = 200
_TEMPLATES = Environment(
    loader=PackageLoader("training.reports.audit", "."), autoescape=True, undefined=StrictUndefined
)


def audit_page(audit: Audit) -> str:
    return _TEMPLATES.get_template("audit.html").render(
        audit=audit,
        words=words,
        counted=counted,
        tables=[airflow_table(audit), *finding_tables(audit, _SHOWN)],
    )
