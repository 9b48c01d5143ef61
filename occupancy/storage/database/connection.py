"""Transactions on SQLite or PostgreSQL. None waits long, and every failure is a `StorageError`."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import sqlalchemy as sql
from sqlalchemy.dialects import postgresql, sqlite

from occupancy.errors import BadInput, StorageError
from occupancy.storage.database.tables import FORMAT, STATE
from occupancy.storage.store import SQLITE_FILE

_SQLITE_WAIT_SECONDS = 10
_POSTGRESQL_WAIT_SECONDS = 3
_PASSWORD = re.compile(r"^([\w+]+://[^:/]*:)(.*?)(?=@[^@?]*(\?\w+=.*)?$)")
# Set in each transaction, since a pooler such as PgBouncer passes on no options of a connection.
_POSTGRESQL_LIMITS = sql.select(
    sql.func.set_config("lock_timeout", f"{_POSTGRESQL_WAIT_SECONDS}s", True),
    sql.func.set_config("idle_in_transaction_session_timeout", "20s", True),
)


class State(NamedTuple):
    """The one row by which a reader tells what has changed."""

    revision: int
    """A number that rises with every write."""
    overrides_revision: int
    """The revision of the last write of an override."""
    removal_revision: int
    """The revision of the last deletion of readings."""
    database_id: str


class Connector:
    """Gives transactions on one database. Nothing is opened until it is used."""

    def __init__(self, store: Path, url: str) -> None:
        self._engine = _engine(store, url)
        self.backend = self._engine.name
        self.is_sqlite = self.backend == "sqlite"
        self.file = Path(self._engine.url.database or "") if self.is_sqlite else None
        self.insert = sqlite.insert if self.is_sqlite else postgresql.insert

    @contextmanager
    def transaction(self, **options: str) -> Iterator[sql.Connection]:
        if self.file and not self.file.exists():  # SQLite would make an empty one
            raise StorageError(f"The database {self.file} does not exist.")
        try:
            with (
                self._engine.connect() as connection,
                connection.execution_options(**options).begin(),
            ):
                if not self.is_sqlite:
                    connection.execute(_POSTGRESQL_LIMITS)
                yield connection
        except sql.exc.SQLAlchemyError as error:
            cause = " ".join(str(getattr(error, "orig", error)).split())
            raise StorageError(f"The database cannot be used: {cause}.") from None

    @contextmanager
    def snapshot(self) -> Iterator[sql.Connection]:
        """A long transaction in which all reads are of one moment, and which holds up no writer."""
        if self.file:  # SQLite's readers do hold up writers, so a copy is read
            with TemporaryDirectory(prefix=".roomcast-", dir=self.file.parent) as folder:
                with self.transaction() as connection:
                    connection.exec_driver_sql("VACUUM INTO ?", (f"{folder}/{SQLITE_FILE}",))
                with Connector(Path(folder), "").transaction() as connection:
                    yield connection
            return
        with self.transaction(isolation_level="REPEATABLE READ") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[tuple[sql.Connection, int]]:
        """A transaction with its own revision. Other writers wait until it ends."""
        with self.transaction() as connection:
            connection.execute(STATE.update().values(revision=STATE.c.revision + 1))
            yield connection, read_state(connection).revision

    def close(self) -> None:
        self._engine.dispose()


def read_state(connection: sql.Connection) -> State:
    query = sql.select(STATE.c.format_version, *STATE.c[State._fields])
    format_version, *state = connection.execute(query).one()
    check_format(format_version)
    return State(*state)


def revision_beyond(*revisions: int) -> int:
    """A revision that no process has seen yet, for a database that was replaced.

    A running service may have seen a later one than these, but none as high as the present
    microsecond.
    """
    return max(*revisions, time.time_ns() // 1000)


def check_format(format_version: int) -> None:
    if format_version > FORMAT:
        raise StorageError("A later release of Roomcast wrote the database. Upgrade this one.")


def _escaped(url: str) -> str:
    """A URL with each @ in its password escaped, lest the rest be logged as the host."""
    return _PASSWORD.sub(lambda found: found[1] + found[2].replace("@", "%40"), url)


def _engine(store: Path, url: str) -> sql.Engine:
    try:
        address = sql.make_url(
            _escaped(url) or sql.URL.create("sqlite", database=str(store / SQLITE_FILE))
        )
        if address.get_backend_name() == "sqlite":
            # No pool: a connection kept to a deleted file would accept writes and lose them.
            waiting = {"timeout": _SQLITE_WAIT_SECONDS}
            return sql.create_engine(address, poolclass=sql.NullPool, connect_args=waiting)
        if address.get_backend_name() in ("postgresql", "postgres"):
            return sql.create_engine(
                address.set(drivername="postgresql+psycopg"),
                pool_pre_ping=True,
                pool_timeout=_POSTGRESQL_WAIT_SECONDS,
                connect_args={
                    "connect_timeout": _POSTGRESQL_WAIT_SECONDS,
                    "tcp_user_timeout": 10_000,
                    "prepare_threshold": None,  # a pooler may give the next query another session
                },
            )
    except ImportError:
        raise BadInput("PostgreSQL needs Roomcast's `postgres` extra. Install it.") from None
    except (sql.exc.ArgumentError, ValueError):
        pass  # the URL may hold a password, so it is not echoed
    raise BadInput("ROOMCAST_DATABASE_URL must read like postgresql://user:password@host/name.")
