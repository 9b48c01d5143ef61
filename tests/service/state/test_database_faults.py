"""A database that is lost, unreadable, stalled or old, and clocks that are wrong."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sql

from occupancy.bookings.overrides import Override
from occupancy.storage.database import Database
from occupancy.storage.database.overrides import as_row
from occupancy.storage.database.tables import OVERRIDES
from service.state.outage import MAX_OUTAGE_SECONDS
from tests.databases import empty_postgresql
from tests.running import AS_WRITER, until
from tests.sensing import now_in, sense
from tests.service.in_process import in_process
from training.cli.sensors import start_afresh

FORMAT_1 = Path(__file__).parents[2] / "released/format_1/store"
MORNING = {"start": "2025-09-08T09:00", "end": "2025-09-08T12:00"}
UNAVAILABLE = ("fallback", True)


def put(api, room_id="SCI-102", id="a", **what):
    body = {"room_id": room_id} | MORNING | (what or {"headcount": 200})
    return api.put(f"/v1/overrides/{id}", json=body, headers=AS_WRITER)


def doubt(api, room_id="SCI-102"):
    api.live.follow_database()
    found = now_in(api, room_id)
    return found["basis"], "database_unavailable" in found["warnings"]


def lose(store, url):
    empty_postgresql(url) if url else (store / "roomcast.db").unlink()


def test_a_lost_database_is_an_alarm_until_an_operator_starts_afresh(store, url, monkeypatch):
    with in_process(store, database_url=url) as api:
        put(api).raise_for_status()
    lose(store, url)
    for _ in ("a restart", "and another"):
        with in_process(store, database_url=url) as api:
            assert doubt(api) == doubt(api, "SCI-101") == UNAVAILABLE
            assert 'roomcast_source_failing{source="database"} 1.0' in api.get("/metrics").text
            assert "start-afresh" in api.live.troubles["database"]
            assert put(api).status_code == 503
    with in_process(store, database_url=url) as api:
        monkeypatch.setenv("ROOMCAST_DATABASE_URL", url)
        start_afresh(store)
        assert (doubt(api), api.live.troubles) == (("vacant", False), {})


def test_a_loss_under_a_running_service_keeps_bookings_and_ends_closures(store, tmp_path):
    with in_process(store) as api:
        put(api), put(api, "SCI-101", "b", closed=True)
        backup = shutil.copy(store / "roomcast.db", tmp_path)
        lose(store, "")
        assert doubt(api, "SCI-101") == UNAVAILABLE
        assert now_in(api, "SCI-102")["upper_headcount"] == 200
        assert not (store / "roomcast.db").exists()
        shutil.copy(backup, store)
        until(lambda: doubt(api, "SCI-101") == ("override", False))


def test_a_released_stores_database_is_missed_once_it_has_been_seen(tmp_path):
    store = shutil.copytree(FORMAT_1, tmp_path / "store")
    with in_process(store) as api:
        overrides = api.get("/v1/overrides").json()
    lose(store, "")
    with in_process(store) as api:
        assert not api.live.knows_database
    shutil.copy(FORMAT_1 / "roomcast.db", store)  # a backup from before the upgrade
    with in_process(store) as api:
        assert api.get("/v1/overrides").json() == overrides != {"overrides": []}


def test_another_database_in_its_place_is_not_trusted(store, tmp_path, postgres_url):
    with in_process(store) as api:
        put(api).raise_for_status()
    with in_process(store, database_url=postgres_url) as api:
        assert doubt(api) == UNAVAILABLE
    Database(tmp_path).open()
    shutil.copy(tmp_path / "roomcast.db", store)
    with in_process(store) as api:
        assert doubt(api) == UNAVAILABLE


def test_a_store_with_no_override_may_move_to_postgresql_but_not_slip_back(store, postgres_url):
    Database(store).open()
    with in_process(store, database_url=postgres_url) as api:
        put(api).raise_for_status()
    with in_process(store) as api:
        assert doubt(api) == UNAVAILABLE


def test_a_running_service_misses_its_database_even_without_the_stores_note(store):
    with in_process(store) as api:
        (store / "database.json").unlink()
        lose(store, "")
        assert doubt(api) == UNAVAILABLE


@pytest.mark.parametrize("content", [b"", b"not a database" * 99])
def test_a_restart_on_an_unreadable_database_answers_a_class_as_fallback(store, content):
    with in_process(store) as api:
        put(api, "SCI-101").raise_for_status()
    (store / "roomcast.db").write_bytes(content)
    with in_process(store) as api:
        assert doubt(api, "SCI-101") == UNAVAILABLE
    assert (store / "roomcast.db").read_bytes() == content


def test_a_short_outage_changes_no_answer_and_a_long_one_is_fallback(store):
    with in_process(store) as api:
        with (store / "roomcast.db").open("r+b") as file:
            file.write(b"damaged")
        assert doubt(api) == ("vacant", False)
        api.clock.advance(seconds=MAX_OUTAGE_SECONDS + 1)
        assert doubt(api) == UNAVAILABLE


def test_a_booking_that_met_a_fault_of_ours_is_read_again(store, monkeypatch):
    with in_process(store) as api:
        with monkeypatch.context() as faulty:
            faulty.setattr("service.state.live.with_overrides_changed", None)
            put(api).raise_for_status()
        until(lambda: now_in(api, "SCI-102")["upper_headcount"] == 200)


def test_counts_still_raise_after_one_taken_while_the_clock_was_ahead(store):
    with in_process(store) as api:
        sense(api, headcount=66)
        api.clock.advance(hours=2)
        sense(api, headcount=3)
        api.clock.advance(hours=-2)
        api.live.follow_database()
        assert now_in(api)["upper_headcount"] == 66
        api.clock.advance(minutes=1)
        sense(api, headcount=70)
        assert now_in(api)["upper_headcount"] == 70
    with in_process(store, "2025-09-08T09:32-04:00") as api:
        assert now_in(api)["upper_headcount"] == 70


def test_a_write_while_the_clock_is_two_years_ahead_loses_no_count(store):
    with in_process(store) as api:
        for days in (0, 730, -730):
            api.clock.advance(days=days, minutes=1)
            sense(api, headcount=9)
            api.live.database.expire(api.clock())
        assert len(api.get("/v1/counts?room_id=SCI-101").json()["counts"]) == 3


def test_no_statement_needs_more_than_sqlite_3_34(store, monkeypatch):
    """SQLAlchemy leaves out what that version lacks, unless our own statements ask for it."""
    monkeypatch.setattr(sqlite3.dbapi2, "sqlite_version_info", (3, 34, 1))
    statements = []

    def note(_connection, _cursor, statement, *_):
        statements.append(statement)

    sql.event.listen(sql.Engine, "before_cursor_execute", note)
    try:
        with in_process(store) as api:
            put(api).raise_for_status()
            sense(api, headcount=5, co2_ppm=500)
            api.clock.advance(minutes=1)
            api.get("/v1/audit").raise_for_status()
    finally:
        sql.event.remove(sql.Engine, "before_cursor_execute", note)
    later = (
        "RETURNING",
        "->",
        "MATERIALIZED",
        "DROP COLUMN",
        "STRING_AGG",
        "RIGHT JOIN",
        "CONCAT(",
    )
    assert len(statements) > 20
    assert [s for s in statements if any(f" {word}" in s.upper() for word in later)] == []


def test_a_stalled_postgresql_client_fails_writes_and_stops_no_replica(store, postgres_url):
    with in_process(store, database_url=postgres_url) as api:
        put(api).raise_for_status()
        with psycopg.connect(postgres_url) as stalled:
            stalled.execute("UPDATE roomcast_state SET revision = revision + 1")
            assert put(api, headcount=90).status_code == 503
            with in_process(store, database_url=postgres_url) as replica:
                assert now_in(replica, "SCI-102")["upper_headcount"] == 200
        assert put(api, headcount=90).status_code == 200


def test_a_write_reads_back_only_itself_however_many_overrides_have_expired(store, monkeypatch):
    Database(store).open()
    expired = [Override(str(n), "SCI-101", n * 9000, n * 9000 + 60, 5, False) for n in range(5000)]
    with sql.create_engine(f"sqlite:///{store}/roomcast.db", poolclass=sql.NullPool).begin() as raw:
        raw.execute(OVERRIDES.insert(), list(map(as_row, expired)))
    with in_process(store) as api:
        fetched, since = [], api.live.database.overrides.since
        monkeypatch.setattr(
            api.live.database.overrides, "since", lambda r: fetched.append(f := since(r)) or f
        )
        put(api), put(api, "SCI-101")
        assert (now_in(api)["upper_headcount"], now_in(api, "SCI-102")["basis"]) == (200, "vacant")
        api.delete("/v1/overrides/a", headers=AS_WRITER)
        assert now_in(api)["upper_headcount"] == 40
        assert {each for news in fetched for each in news} == {"a"}
        assert len(api.live.stored_overrides()) == 5000


def test_format_1_migrates_whole(tmp_path, url):
    source = shutil.copy(FORMAT_1 / "roomcast.db", tmp_path)
    with closing(sqlite3.connect(source)) as old:
        counts = old.execute("SELECT room_id, at, headcount FROM roomcast_counts").fetchall()
        overrides = old.execute("SELECT * FROM roomcast_overrides").fetchall()
    if url:
        copy_to_postgresql(source, url)
    database = Database(tmp_path, url)
    assert database.exists()
    assert [r[:3] for s in database.readings.since(0) for r in s.readings()] == counts != []
    assert database.overrides.all() == [Override(*row) for row in overrides] != []

    before = database.state().revision
    closure = Override("snow", "", 0, 9, 0, True, building="*")
    database.overrides.put(closure)
    assert database.overrides.since(before) == {"snow": closure}


def test_format_2_migrates_whole_and_its_closure_keeps_only_what_is_listed(tmp_path, url):
    store = shutil.copytree(FORMAT_1.parents[1] / "format_2/store", tmp_path / "store")
    tables = {"headcount": "counts", "co2_ppm": "co2", "motion": "motion"}
    with closing(sqlite3.connect(store / "roomcast.db")) as old:
        stored = {
            (*row, kind)
            for kind, table in tables.items()
            for row in old.execute(f"SELECT room_id, at, {kind} FROM roomcast_{table}")
        }
    if url:
        copy_to_postgresql(store / "roomcast.db", url)
        (store / "database.json").unlink()
    database = Database(store, url)
    assert database.exists()
    assert {r[:4] for each in database.readings.since(-1) for r in each.readings()} == stored
    booking, closure = database.overrides.all()
    assert (booking.headcount, booking.known, closure.building) == (180, frozenset(), "*")
    assert len(closure.known) > 10


def copy_to_postgresql(source, url):
    """The released tables, with their own types, keys, indexes and rows."""
    old = sql.create_engine(f"sqlite:///{source}", poolclass=sql.NullPool)
    new = sql.create_engine(url.replace("://", "+psycopg://"), poolclass=sql.NullPool)
    tables = sql.MetaData()
    sql.event.listen(
        tables,
        "column_reflect",
        lambda _, __, column: column.update(type=column["type"].as_generic(), default=None),
    )
    tables.reflect(old)
    tables.create_all(new)
    with old.begin() as reading, new.begin() as writing:
        for table in tables.sorted_tables:
            if rows := reading.execute(table.select()).mappings().all():
                writing.execute(table.insert(), rows)


def test_a_database_of_a_later_release_is_refused_by_name(store):
    Database(store).open()
    with closing(sqlite3.connect(store / "roomcast.db")) as raw, raw:
        raw.execute("UPDATE roomcast_state SET format_version = 99")
    with in_process(store) as api:
        assert "later release" in api.live.troubles["database"]
