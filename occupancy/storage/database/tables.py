"""The tables of database format 3. Moments are seconds since 1970.

Each write advances one revision number, which puts all writers in a single order. A reader that
has seen a revision has therefore seen every earlier write, and asks only for later ones.
"""

import sqlalchemy as sql

from occupancy.sensors.readings import Kind

FORMAT = 3
TABLES = sql.MetaData()


def _required(name: str, kind: type[sql.types.TypeEngine]) -> sql.Column:  # type: ignore[type-arg]
    return sql.Column(name, kind, nullable=False)


def _revision() -> sql.Column[int]:
    return sql.Column("revision", sql.BigInteger, nullable=False, index=True, server_default="0")


def _sensor() -> sql.Column[str]:
    return sql.Column("sensor", sql.Text, primary_key=True, server_default="")  # empty if unnamed


def _readings(name: str, kind: Kind) -> sql.Table:
    return sql.Table(
        name,
        TABLES,
        sql.Column("room_id", sql.Text, primary_key=True),
        sql.Column("at", sql.BigInteger, primary_key=True),
        _sensor(),
        sql.Column(kind, sql.Integer, nullable=False, key="value"),
        _revision(),
        sqlite_with_rowid=False,
    )


STATE = sql.Table(
    "roomcast_state",
    TABLES,
    sql.Column("id", sql.Integer, primary_key=True),
    _required("format_version", sql.Integer),
    _required("revision", sql.BigInteger),
    _required("overrides_revision", sql.BigInteger),
    # The last deletion of readings, after which a reader loads them again.
    sql.Column("removal_revision", sql.BigInteger, nullable=False, server_default="0"),
    sql.Column("database_id", sql.Text, nullable=False, server_default=""),
)
DAYS = sql.Table(
    "roomcast_days",  # those on which the database was in use, in days since 1970
    TABLES,
    sql.Column("day", sql.Integer, primary_key=True, autoincrement=False),
    _required("first_revision", sql.BigInteger),
)
READINGS: dict[Kind, sql.Table] = {
    "headcount": _readings("roomcast_counts", "headcount"),
    "co2_ppm": _readings("roomcast_co2", "co2_ppm"),
    "motion": _readings("roomcast_motion", "motion"),
    "devices": _readings("roomcast_devices", "devices"),
    "outdoor_air_cfm": _readings("roomcast_airflow", "outdoor_air_cfm"),
}
MISTIMED = sql.Table(
    "roomcast_mistimed",
    TABLES,
    sql.Column("room_id", sql.Text, primary_key=True),
    sql.Column("kind", sql.Text, primary_key=True),
    sql.Column("at", sql.BigInteger, primary_key=True),
    sql.Column("value", sql.Integer, primary_key=True),
    _sensor(),
    _required("seconds_late", sql.BigInteger),
    _revision(),
)
MEETINGS = sql.Table(
    "roomcast_counted_meetings",
    TABLES,
    sql.Column("room_id", sql.Text, primary_key=True),
    # On the campus's clock, so that it holds whichever time zone is set later.
    sql.Column("starts", sql.DateTime, primary_key=True),
    _sensor(),
    _required("headcount", sql.Integer),
    _required("facts", sql.JSON),
    _revision(),
)
OVERRIDES = sql.Table(
    "roomcast_overrides",
    TABLES,
    sql.Column("id", sql.Text, primary_key=True),
    _required("room_id", sql.Text),
    _required("start", sql.BigInteger),
    _required("end", sql.BigInteger),
    _required("headcount", sql.Integer),
    _required("closed", sql.Boolean),
    sql.Column("building", sql.Text, nullable=False, server_default=""),
    sql.Column("zone", sql.Text, nullable=False, server_default=""),
    sql.Column("full_air", sql.Boolean, nullable=False, server_default=sql.false()),
    sql.Column("excepted", sql.JSON, nullable=False, server_default="[]"),
    sql.Column("reached", sql.JSON, nullable=False, server_default="[]"),
    sql.Column("known", sql.JSON, nullable=False, server_default="[]"),
    sql.Column("author", sql.Text, nullable=False, server_default=""),
    sql.Column("made", sql.BigInteger, nullable=False, server_default="0"),
    sql.Column("reason", sql.Text, nullable=False, server_default=""),
    # A deleted override stays for a while, so that every reader learns of its deletion.
    sql.Column("deleted", sql.Boolean, nullable=False, server_default=sql.false()),
    _revision(),
)
HISTORY = sql.Table(
    "roomcast_history",
    TABLES,
    sql.Column("revision", sql.BigInteger, primary_key=True, autoincrement=False),
    _required("made", sql.BigInteger),
    _required("author", sql.Text),
    _required("what", sql.Text),
    _required("override", sql.Text),  # as JSON, before and after
)
NOTICES = sql.Table(
    "roomcast_notices",
    TABLES,
    sql.Column("address", sql.Text, primary_key=True),
    sql.Column("key", sql.Text, primary_key=True),
    _required("title", sql.Text),
    _required("seen", sql.BigInteger),
    sql.Column("is_sent", sql.Boolean, nullable=False, server_default=sql.false()),
    sql.Column("claimed", sql.BigInteger, nullable=False, server_default="0"),
)
SPANS = sql.Table(
    "roomcast_spans",
    TABLES,
    sql.Column("start", sql.BigInteger, primary_key=True, autoincrement=False),
    _required("end", sql.BigInteger),
    _revision(),
)
SERVED = sql.Table(
    "roomcast_served",
    TABLES,
    sql.Column("room_id", sql.Text, primary_key=True),
    sql.Column("start", sql.BigInteger, primary_key=True),
    _required("basis", sql.Text),
    _required("mean_headcount", sql.Double),
    _required("design_headcount", sql.Integer),
    _required("outdoor_air_cfm", sql.Double),
    _required("occupied", sql.Boolean),
    _required("booked", sql.Boolean),
    _required("building", sql.Text),
    _required("co2_limit_ppm", sql.Integer),
    _required("informal_headcount", sql.Integer),
    sql.Column("trial_headcount", sql.Integer),
    sql.Column("seats", sql.Integer, nullable=False, server_default="0"),
    _revision(),
    sqlite_with_rowid=False,
)


def distinct_rooms(table: sql.Table) -> sql.CTE:
    """A table's room ids as `id`, and one null.

    They are found by hopping along the key, so the cost does not grow with the rows kept.
    """
    rows = table.alias()
    rooms = sql.select(sql.func.min(rows.c.room_id).label("id")).cte(recursive=True)
    following = sql.select(sql.func.min(rows.c.room_id)).where(rows.c.room_id > rooms.c.id)
    return rooms.union_all(sql.select(following.scalar_subquery()).where(rooms.c.id.isnot(None)))
