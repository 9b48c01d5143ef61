"""Setting a campus up, and updating it, with uploaded files."""

import os
import sys
import tomllib

import pytest
from playwright.sync_api import expect

from occupancy.storage.store import Store
from service import server
from service.console.upload import KEPT_SECONDS, Upload
from service.settings import Settings
from tests.running import run, until
from tests.service.console.browsing import accessibility_faults, faults_on_a_phone, site
from tests.service.console.reading import OPERATOR, answer, hidden, main_text, post
from tests.service.in_process import in_process
from tests.shared_data import shared
from tests.training.inputs.importing.campus import CLASSES, HEADER, sections

EVENTS = (
    "room,date,start,end,size\n"
    "KALKIN 001,2025-09-09,19:00,21:00,9\nBLLNG LH,2025-09-09,22:00,23:00,50\n"
)


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def is_sound(page):
    return faults_on_a_phone(page) == [] and accessibility_faults(page) == []


def test_uvm_is_set_up_and_mended_in_the_browser_and_stays_so(page, tmp_path):
    export, store = shared("exports/uvm/2025 Fall.csv"), tmp_path / "store"
    (events := tmp_path / "events.csv").write_text(EVENTS)
    lines = export.read_text().splitlines(True)
    (later := tmp_path / export.name).write_text(
        "".join(each for each in lines if not each.startswith('"CHEM","1400"'))
    )

    def import_at_night(day):
        done = run("import", later, "--bookings", events, "--as-of", day, "--store", store)
        assert "Error" not in done.stderr
        served.live.follow_store()

    def bases():
        times = ("BLLNGS-LH", "09-15T18:30"), ("BLLNGS-LH", "09-09T22:30")
        found = (answer(served.api, *each) for each in (*times, ("AIKEN-112", "09-09T03:00")))
        return [each["basis"] for each in found]

    with site(store) as served:
        page.goto(served.url)
        click(page, "Set up your campus", "link")
        page.get_by_label("Registrar's exports").set_input_files(export)
        page.get_by_label("Room list").set_input_files(shared("exports/uvm/rooms.csv"))
        page.get_by_label("Exams and events").set_input_files(events)
        page.get_by_label("Exported on").fill("2025-09-06")
        click(page, "Read them")
        expect(page.get_by_role("main")).to_contain_text("224 of 272 rows placed")
        assert is_sound(page)
        assert served.live.timetable is None
        page.get_by_label("Time zone").select_option("America/New_York")
        page.get_by_label("First day of classes").fill("2025-08-25")
        page.get_by_label("Last day of classes").fill("2025-12-05")
        page.get_by_label("All of these").check()
        click(page, "Store")
        page.goto("about:blank")
        page.goto(f"{served.url}upload")
        page.get_by_role("link", name="Go to your campus").click(timeout=90_000)
        assert answer(served.api, "BLLNGS-LH", "09-08T10:00")["valid"]
        assert served.live.model
        assert not [f for f in store.rglob("*") if f.is_file() and b"Doe, Pat" in f.read_bytes()]

        import_at_night("2025-09-07")
        assert bases() == ["enrollment", "fallback", "fallback"]
        page.goto(f"{served.url}sources")
        click(page, "BLLNGS-LH is “BLLNG LH”")
        click(page, "Let go… BLLNGS-LH: CHEM 1400")
        click(page, "Yes,")
        click(page, "No laboratory… AIKEN-112")
        expect(page.get_by_role("table", name="Who loses air")).to_contain_text("AIKEN-112")
        assert is_sound(page)
        click(page, "Yes, do it")
        expect(page.get_by_role("status")).to_contain_text("Decided")
        import_at_night("2025-09-08")
        assert bases() == ["vacant", "booking", "vacant"]

    printed = tomllib.loads(run("settings", "--store", store).stdout)
    assert (printed["timezone"], printed["not_laboratories"], printed["room_aliases"]) == (
        "America/New_York",
        ["AIKEN-112"],
        {"BLLNGS-LH": ["BLLNG LH"]},
    )


@pytest.fixture
def api(campus):
    with in_process(campus.store.folder) as client:
        yield client


def reviewed(api):
    until(lambda: not Upload(api.live.store).job().is_running, 90)
    return api.get("/upload", auth=OPERATOR)


def upload(api, box="exports", name="fall.csv", text="", as_of="2025-09-08"):
    return api.post("/upload", files={box: (name, text)}, data={"as_of": as_of}, auth=OPERATOR)


def test_a_question_is_answered_by_choosing_and_what_is_freed_is_shown_first(api, campus):
    rows = [f"{row},1" for row in (*CLASSES[:4], CLASSES[4].replace(",24", ",20"))]
    upload(api, text=sections(*rows, header=HEADER.replace("enrollment", "alpha,beta")))
    asked, before = reviewed(api), campus.timetable
    assert "The files leave a question open" in main_text(asked)
    post(
        api,
        "/upload-answers",
        since=hidden(asked, "since"),
        action="store",
        **{"answer-0": "alpha"},
    )
    shown = reviewed(api)
    assert "ART 110" in main_text(shown).partition("What would be freed")[2]
    assert campus.timetable == before
    post(api, "/upload-answers", since=hidden(shown, "since"), action="discard")
    assert not (campus.store.folder / "upload").exists()


def test_an_upload_cannot_change_the_calendar_of_a_running_campus(empty):
    empty.write("campus.toml", "")
    empty.load(sections(*CLASSES))
    with in_process(empty.store.folder) as api:
        upload(api, text=sections(*CLASSES))
        shown = reviewed(api)
        assert "Your calendar" not in main_text(shown)
        changes = {"timezone": "Europe/Oslo", "start-2025-fall": "2025-08-25"}
        post(api, "/upload-answers", since=hidden(shown, "since"), action="read", **changes)
        reviewed(api)
        assert Upload(empty.store).job().decisions == []


def test_an_upload_that_is_left_alone_is_deleted_and_stays_in_its_folder(api, campus):
    upload(api, "rooms", "../../x.csv", "\0 no table")
    assert "The files cannot be read" in main_text(reviewed(api))
    kept = Upload(campus.store)
    kept.expire()
    assert [each.name for each in kept.files.iterdir()] == ["x.csv"]
    then = kept.files.stat().st_mtime - KEPT_SECONDS - 60
    os.utime(kept.files.parent, (then, then))
    kept.expire()
    assert not kept.files.parent.exists()


def test_an_export_needs_its_date(api):
    reply = upload(api, text=sections(*CLASSES), as_of="")
    assert (reply.status_code, "Give the day on which" in reply.text) == (422, True)


def test_with_a_read_only_store_the_pages_say_what_to_run(api, monkeypatch):
    monkeypatch.setattr(Store, "is_writable", False)
    assert "roomcast fit" in main_text(api.get("/upload", auth=OPERATOR))
    assert upload(api, text=sections(*CLASSES)).status_code == 422
    refused = post(api, "/place", place="Big Hall", room_id="SCI-101")
    assert refused.status_code == 409
    assert 'room_aliases."SCI-101" = ["Big Hall"]' in main_text(refused)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_someone_at_a_terminal_is_given_a_password(is_terminal, monkeypatch, capsys):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    key = server._with_a_password_to_begin(Settings()).write_key.get_secret_value()
    assert bool(key) == is_terminal
    assert key in capsys.readouterr().out
