"""Counts and overrides, in SQLite or PostgreSQL.

Each write first advances one revision number, which puts all writers in a single order. A reader
that has seen a revision has therefore seen every earlier write, and asks only for later ones.

Fresh counts travel as one value, not as rows: SQLite gives up the interpreter's lock at every row,
and in a busy worker it takes half a millisecond to come back.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sql
from sqlalchemy.dialects import postgresql, sqlite

from occupancy.bookings.overrides import Override
from occupancy.errors import BadInput, StorageError
from occupancy.sensors.readings import Count
from occupancy.storage.store import SQLITE_FILE

FORMAT = 1
_MICROSECONDS_A_DAY = 86_400 * 10**6

_TABLES = sql.MetaData()
_STATE = sql.Table(
    "roomcast_state",
    _TABLES,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("format_version", sql.Integer, nullable=False),
    # Microseconds since 1970, so a count's revision also says when it arrived.
    sql.Column("revision", sql.BigInteger, nullable=False),
    sql.Column("overrides_revision", sql.BigInteger, nullable=False),
)
_COUNTS = sql.Table(
    "roomcast_counts",
    _TABLES,
    sql.Column("room_id", sql.Text, primary_key=True),
    sql.Column("at", sql.BigInteger, primary_key=True),
    sql.Column("headcount", sql.Integer, nullable=False),
    sql.Column("revision", sql.BigInteger, nullable=False, index=True),
    sqlite_with_rowid=False,
)
_OVERRIDES = sql.Table(
    "roomcast_overrides",
    _TABLES,
    sql.Column("id", sql.Text, primary_key=True),
    sql.Column("room_id", sql.Text, nullable=False),
    sql.Column("start", sql.BigInteger, nullable=False),
    sql.Column("end", sql.BigInteger, nullable=False),
    sql.Column("headcount", sql.Integer, nullable=False),
    sql.Column("closed", sql.Boolean, nullable=False),
)
_SELECT_COUNTS = sql.select(*_COUNTS.c[Count._fields])


class Revision(NamedTuple):
    latest: int
    of_overrides: int


class Database:
    """Nothing is opened until it is used. Every failure is a `StorageError`."""

    def __init__(self, store: Path, url: str = "") -> None:
        self._engine = _engine(store, url)
        self._insert = sqlite.insert if self._engine.name == "sqlite" else postgresql.insert

    def exists(self) -> bool:
        """Whether a service has ever set it up. Asking creates nothing."""
        if self._engine.name == "sqlite" and not Path(self._engine.url.database or "").exists():
            return False
        with self._transaction() as connection:
            return sql.inspect(connection).has_table(_COUNTS.name)

    def set_up(self) -> None:
        first = self._insert(_STATE).values((1, FORMAT, 0, 0)).on_conflict_do_nothing()
        with self._transaction() as connection:
            if self._engine.name == "postgresql":  # replicas that start together take turns
                connection.execute(sql.select(sql.func.pg_advisory_xact_lock(0x526F6F6D)))
            else:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            _TABLES.create_all(connection)
            connection.execute(first)

    def revision(self) -> Revision:
        with self._transaction() as connection:
            state = connection.execute(_STATE.select()).one()
        if state.format_version > FORMAT:
            raise StorageError("A later release of Roomcast wrote the database. Upgrade this one.")
        return Revision(state.revision, state.overrides_revision)

    def add_counts(self, counts: Sequence[Count], keep_days: int) -> None:
        """Store all or none. Of two counts for one room and moment, the larger stays."""
        largest = list({count[:2]: count for count in sorted(counts)}.values())
        batch = sql.literal(largest, sql.JSON)
        each = sql.func.json_each if self._engine.name == "sqlite" else sql.func.json_array_elements
        row = each(batch).table_valued(sql.column("value", sql.JSON)).c.value
        cells = (row[0].as_string(), row[1].as_string().cast(sql.BigInteger), row[2].as_integer())
        rows = sql.select(*cells, _STATE.c.revision).join_from(_STATE, row.table, sql.true())
        # SQLite needs a WHERE between a join and ON CONFLICT.
        insert = self._insert(_COUNTS).from_select(_COUNTS.c.keys(), rows.where(_STATE.c.id == 1))
        upsert = insert.on_conflict_do_update(
            index_elements=_COUNTS.primary_key,
            set_={name: insert.excluded[name] for name in ("headcount", "revision")},
            where=insert.excluded.headcount > _COUNTS.c.headcount,
        )
        with self._transaction() as connection:
            revision = _advance(connection, _STATE.c.revision)
            expired = _COUNTS.c.revision < revision - keep_days * _MICROSECONDS_A_DAY
            connection.execute(_COUNTS.delete().where(expired))
            connection.execute(upsert)

    def counts(self, room_id: str | None = None, start: int = 0, end: int = 2**62) -> list[Count]:
        query = _SELECT_COUNTS.where(_COUNTS.c.at.between(start, end - 1))
        return self._counts(query.where(_COUNTS.c.room_id == room_id) if room_id else query)

    def counts_since(self, revision: int) -> list[Count]:
        """Fetched as one text, in which no room id holds a space."""
        room_id, at, people = (sql.cast(column, sql.Text) for column in _COUNTS.c[Count._fields])
        joined = sql.func.aggregate_strings(room_id + " " + at + " " + people, " ")
        with self._transaction() as connection:
            text = connection.scalar(sql.select(joined).where(_COUNTS.c.revision > revision))
        words = (text or "").split()
        return list(map(Count, words[::3], map(int, words[1::3]), map(int, words[2::3])))

    def last_counts(self, seconds: int) -> list[Count]:
        """Each room's counts from the `seconds` up to its newest.

        Rooms are found by hopping along the key, so the cost does not grow with the counts kept.
        """
        rooms = sql.select(sql.func.min(_COUNTS.c.room_id).label("id")).cte(recursive=True)
        following = sql.select(sql.func.min(_COUNTS.c.room_id)).where(
            _COUNTS.c.room_id > rooms.c.id
        )
        rooms = rooms.union_all(
            sql.select(following.scalar_subquery()).where(rooms.c.id.isnot(None))
        )
        same = _COUNTS.alias()
        newest = sql.select(sql.func.max(same.c.at)).where(same.c.room_id == rooms.c.id)
        recent = _COUNTS.c.at >= newest.scalar_subquery() - seconds
        return self._counts(_SELECT_COUNTS.where(_COUNTS.c.room_id == rooms.c.id, recent))

    def put_override(self, override: Override) -> None:
        with self._transaction() as connection:
            _remove_override(connection, override.id)
            connection.execute(_OVERRIDES.insert(), asdict(override))

    def delete_override(self, override_id: str) -> bool:
        """Whether there was one to delete."""
        with self._transaction() as connection:
            return _remove_override(connection, override_id)

    def overrides(self) -> list[Override]:
        with self._transaction() as connection:
            rows = connection.execute(_OVERRIDES.select().order_by(*_OVERRIDES.c["start", "id"]))
            return [Override(*row) for row in rows]

    def _counts(self, query: sql.Executable) -> list[Count]:
        with self._transaction() as connection:
            return list(map(Count._make, connection.execute(query).all()))

    @contextmanager
    def _transaction(self) -> Iterator[sql.Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except sql.exc.SQLAlchemyError as error:
            cause = " ".join(str(getattr(error, "orig", error)).split())
            raise StorageError(f"The database cannot be used: {cause}.") from None


def _advance(connection: sql.Connection, *revisions: sql.Column[int]) -> int:
    now, last = sql.literal(time.time_ns() // 1000, sql.BigInteger), _STATE.c.revision
    update = _STATE.update().values(
        dict.fromkeys(revisions, sql.case((last < now, now), else_=last + 1))
    )
    return int(connection.execute(update.returning(last)).scalar_one())


def _remove_override(connection: sql.Connection, override_id: str) -> bool:
    _advance(connection, _STATE.c.revision, _STATE.c.overrides_revision)
    return (
        connection.execute(_OVERRIDES.delete().where(_OVERRIDES.c.id == override_id)).rowcount > 0
    )


def _engine(store: Path, url: str) -> sql.Engine:
    try:
        address = sql.make_url(url or sql.URL.create("sqlite", database=str(store / SQLITE_FILE)))
        if address.get_backend_name() == "sqlite":
            # No pool: a connection kept to a deleted file would accept writes and lose them.
            return sql.create_engine(address, poolclass=sql.NullPool, connect_args={"timeout": 20})
        if address.get_backend_name() in ("postgresql", "postgres"):
            return sql.create_engine(
                address.set(drivername="postgresql+psycopg"),
                pool_pre_ping=True,
                connect_args={"connect_timeout": 3, "tcp_user_timeout": 10_000},
            )
    except ImportError:
        raise BadInput("PostgreSQL needs Roomcast's `postgres` extra. Install it.") from None
    except (sql.exc.ArgumentError, ValueError):
        pass  # the URL may hold a password, so it is not echoed
    raise BadInput("ROOMCAST_DATABASE_URL must read like postgresql://user:password@host/name.")
