"""`roomcast backup` and `restore`, under a running service, on SQLite and PostgreSQL."""

import re
import threading
import time
from itertools import count

import pytest
import time_machine

from occupancy.bookings.deciding import decide, undecide
from occupancy.bookings.editing import rename_room
from occupancy.bookings.holds import accept, holds_by_source, undismissed
from occupancy.campus.decisions import Decision
from occupancy.errors import BadInput
from occupancy.storage.backup import back_up, restore
from occupancy.storage.database import Database
from occupancy.storage.store import Store
from tests.databases import empty_postgresql
from tests.faults.test_doubt import asked, events
from tests.running import AS_WRITER, run, until
from tests.sensing import every, iso, post
from tests.service.console.reading import answer
from tests.service.in_process import in_process
from tests.training.inputs.importing.campus import CLASSES, ROOMS, sections


def put(api, name, **facts):
    times = {"start": iso(time.time() + 3600), "end": iso(time.time() + 7200)}
    body = {"room_id": "SCI-101"} | times | facts
    api.put(f"/v1/overrides/{name}", json=body, headers=AS_WRITER).raise_for_status()


def test_a_backup_taken_under_writes_restores_whole_on_another_machine(store, url, tmp_path):
    file, written, stop = tmp_path / "backup.zip", [], threading.Event()

    def write():
        for n in count(1):
            put(api, n, headcount=5)
            post(api, {"room_id": "SCI-101", "at": iso(api.clock() - 60 * n), "co2_ppm": 500})
            written.append(n)
            if stop.wait(0.01):
                return

    with in_process(store, database_url=url) as api:
        (writer := threading.Thread(target=write)).start()
        acknowledged = until(lambda: len(written))
        done = run("backup", file, "--store", store, ROOMCAST_DATABASE_URL=url)
        stop.set()
        writer.join()
        rooms = api.get("/v1/rooms/forecast").json()
    assert (done.returncode, len(written) > acknowledged) == (0, True), done.stderr

    if url:
        empty_postgresql(url)
    restore(file, Store(tmp_path / "new"), Database(tmp_path / "new", url))
    with in_process(tmp_path / "new", database_url=url) as api:
        names = sorted(map(int, api.live.stored_overrides()))
        readings = api.get("/v1/counts?room_id=SCI-101").json()["counts"]
        assert names == written[: max(len(names), acknowledged)]
        assert len(names) - len(readings) in (0, 1)  # both are of one moment
        assert api.get("/v1/rooms/forecast").json() == rooms


def test_a_restore_under_a_running_service_lowers_no_air(campus, url, tmp_path):
    file, database = tmp_path / "backup.zip", Database(campus.store.folder, url)
    with in_process(campus.store.folder, database_url=url) as api:
        put(api, "snow", closed=True)
        post(api, *every(1, "2025-09-08T08:00", 3, co2_ppm=500))
        back_up(campus.store, database, file)
        api.delete("/v1/overrides/snow", headers=AS_WRITER).raise_for_status()
        api.delete("/v1/counts?room_id=SCI-101", headers=AS_WRITER).raise_for_status()
        put(api, "later", headcount=50)
        later = sections(*CLASSES, "2025-fall,NEW,100,1,M,22:00,23:00,SCI,102,50")
        campus.load(later)

        with time_machine.travel(api.clock()):
            replaced, kept, outdated, _ = restore(file, campus.store, database)
        assert (replaced.exists(), [each.id for each in kept]) == (True, ["later"])
        assert outdated == ["2025-fall"]

        doubted = {"update_not_stored", "withdrawn"}

        def tonight():
            api.live.follow_store()
            api.live.follow_database()
            found = answer(api, "SCI-102", "09-08T22:30")
            return found["upper_headcount"], doubted & set(found["warnings"])

        assert tonight() == (51, doubted)
        assert list(api.live.overrides) == ["later"]
        assert len(api.get("/v1/counts?room_id=SCI-101").json()["counts"]) == 3
        campus.load(later)
        assert tonight() == (51, set())


def test_a_restore_keeps_later_decisions_and_brings_back_no_dismissal(campus, tmp_path):
    file, database = tmp_path / "backup.zip", Database(campus.store.folder)
    campus.load(sections(*CLASSES, "2025-fall,STA,200,1,,,,SCI,102,25"))
    (doubt,) = holds_by_source(campus.timetable)["2025-fall"]
    campus.change(accept, ["2025-fall"], [doubt.id])
    campus.change(decide, [undone := Decision(("not_laboratories",), "HUM-1", "")])
    back_up(campus.store, database, file)
    campus.change(undismissed, "2025-fall", doubt.id)
    campus.change(undecide, undone.id)
    campus.change(decide, [later := Decision(("room_aliases", "SCI-101"), "Big Hall", "")])
    assert restore(file, campus.store, database).outdated == []
    assert campus.timetable.decisions == (later,)
    assert campus.people("SCI-102", "09-09T03:00") == (60, "unplaced_class")


def test_a_restore_keeps_a_rooms_new_id_its_booking_and_the_latest_readings(campus, tmp_path):
    file, database = tmp_path / "backup.zip", Database(campus.store.folder)
    with in_process(campus.store.folder) as api, time_machine.travel(api.clock()):
        back_up(campus.store, database, file)
        campus.change(rename_room, "SCI-102", "SCI-110")
        api.live.follow_store()
        put(api, "later", room_id="SCI-110", headcount=50)
        post(api, {"room_id": "SCI-110", "at": iso(api.clock()), "headcount": 40})
        assert restore(file, campus.store, database).outdated == []
        api.live.follow_store()
        api.live.follow_database()
        now, later = (answer(api, "SCI-110", at) for at in ("09-08T09:31", "09-08T11:00"))
        assert (now["upper_headcount"], later["upper_headcount"]) == (40, 50)


@time_machine.travel("2025-09-08T12:00Z")
def test_the_backups_own_files_do_not_undo_what_came_after_it(campus, tmp_path):
    file, database = tmp_path / "backup.zip", Database(campus.store.folder)
    back_up(campus.store, database, file)
    campus.set(tables='[follows]\n2025-09-13 = "M"')
    campus.load(sections(*CLASSES, "2025-fall,NEW,100,1,M,22:00,23:00,SCI,999,50"))
    assert restore(file, campus.store, database).outdated == ["2025-fall", "campus.toml"]
    campus.load(sections(*CLASSES))
    assert campus.people("SCI-999", "09-08T22:30") == (51, "withdrawn")
    restore(file, campus.store, database)
    campus.set()
    with pytest.raises(BadInput, match="drops 2025-09-13"):
        campus.load()


@time_machine.travel("2025-09-08T12:00Z")
def test_a_spoilt_export_that_comes_again_after_a_restore_frees_nothing(campus, tmp_path):
    file, database = tmp_path / "backup.zip", Database(campus.store.folder)
    shifted = re.sub(r"(\d\d):", lambda hour: f"{int(hour[1]) + 5}:", sections(*CLASSES))
    back_up(campus.store, database, file)
    assert campus.load(shifted).needs_an_operator
    restore(file, campus.store, database)
    assert campus.load(shifted, as_of="09-09").needs_an_operator
    assert campus.people("SCI-101", "09-10T09:30") == (83, "withdrawn")


@time_machine.travel("2025-09-08T12:00Z")
def test_a_renumbered_room_that_comes_again_after_a_restore_frees_nothing(campus, tmp_path):
    file, database = tmp_path / "backup.zip", Database(campus.store.folder)
    renumbered = sections(*CLASSES).replace("HUM,1,", "LIB,77,")
    back_up(campus.store, database, file)
    campus.load(renumbered)
    restore(file, campus.store, database)
    campus.load(renumbered, as_of="09-09")
    assert campus.people("HUM-1", "09-10T09:30")[1] == "withdrawn"


@time_machine.travel("2025-09-08T12:00Z")
@pytest.mark.parametrize("damaged", [slice(-1, None), slice(None)], ids=["newest", "all"])
@pytest.mark.parametrize("is_in_the_backup", [True, False])
def test_what_only_a_damaged_timetable_held_is_a_doubt_after_a_restore(
    campus, tmp_path, damaged, is_in_the_backup
):
    file, database = tmp_path / "backup.zip", Database(campus.store.folder)
    versions, gala = campus.store.timetables, events("101,2025-09-08,15:00,16:00,110")
    back_up(campus.store, database, file)
    campus.load(events=gala)
    if is_in_the_backup:
        back_up(campus.store, database, file)
    for version in versions.numbers()[damaged]:
        (versions.folder / str(version) / "timetable.joblib").write_text("damaged")
    assert bool(restore(file, campus.store, database).outdated) != is_in_the_backup
    assert asked(campus, "SCI-101", "2025-09-08T15:30")["upper_headcount"] >= 110
    campus.load(sections(*CLASSES), ROOMS, events=gala)
    assert not campus.store.unstored.names()


def test_a_backup_that_is_cut_short_changes_nothing(campus, tmp_path):
    file, database = tmp_path / "backup.zip", Database(campus.store.folder)
    back_up(campus.store, database, file)
    file.write_bytes(file.read_bytes()[:-200])
    before = sorted(campus.store.folder.rglob("*"))
    with pytest.raises(BadInput, match="not a whole backup"):
        restore(file, campus.store, database)
    assert sorted(campus.store.folder.rglob("*")) == before


def test_a_restore_after_the_database_is_lost_leaves_every_room_in_doubt(campus, tmp_path):
    file, folder = tmp_path / "backup.zip", campus.store.folder
    with in_process(folder) as api:
        put(api, "snow", closed=True)
        back_up(campus.store, Database(folder), file)
        put(api, "later", headcount=50)
        (folder / "roomcast.db").unlink()

        def is_in_doubt():
            api.live.follow_database()
            return "database_unavailable" in answer(api, "SCI-102", "09-08T20:00")["warnings"]

        done = run("restore", file, "--store", folder)
        assert (done.returncode, "start-afresh" in done.stdout, is_in_doubt()) == (3, True, True)
        assert len(list(folder.glob("before-restore-*.zip"))) == 1
        Database(folder).start_afresh()
        assert (is_in_doubt(), list(api.live.overrides)) == (False, ["snow"])


def test_a_move_to_a_server_keeps_the_overrides_made_since_the_backup(campus, url, tmp_path):
    file, folder = tmp_path / "backup.zip", campus.store.folder
    with in_process(folder) as api:
        back_up(campus.store, Database(folder), file)
        put(api, "later", headcount=50)
    moved = Database(folder, url)
    assert not restore(file, campus.store, moved).may_lack_overrides
    moved.open()
    assert [each.id for each in moved.overrides.all()] == ["later"]


def test_a_restore_keeps_a_closures_early_end_and_an_old_hand_count(campus, tmp_path):
    file, folder, now = tmp_path / "backup.zip", campus.store.folder, time.time()
    with in_process(folder) as api:
        put(api, "works", closed=True, start=iso(now - 7200))
        back_up(campus.store, Database(folder), file)
        put(api, "works", closed=True, start=iso(now - 7200), end=iso(now - 60))
        post(api, *every(60, "2025-09-07T09:00", 24, headcount=20))
        post(api, *every(1, "2025-09-07T10:05", 1, headcount=52, sensor="hand"))
        restore(file, campus.store, Database(folder))
        assert [each.end < now for each in api.live.stored_overrides().values()] == [True]
        counts = api.get("/v1/counts?room_id=SCI-101&to=2025-09-07").json()["counts"]
        assert [each["headcount"] for each in counts] == [20, 52]
