"""`fit`, `check`, `evaluate` and `models`, as commands."""

import csv
import json
import signal
import subprocess
import sys
from random import Random

import pytest

from occupancy.meeting import Meeting
from occupancy.spreadsheet import csv_text
from occupancy.storage.store import Store
from tests import campuses
from tests.campuses import SMALL_SECTIONS
from tests.running import ROOMCAST, environment, run, started, until

SPRING = SMALL_SECTIONS.replace("2025-fall", "2025-spring")


def served(folder):
    store = Store(folder)
    return store.models.served(), store.timetable(store.timetables.served())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_module_fits_a_bare_table_and_prints_a_summary(tmp_path):
    """Under-dispersed, with no factor at all."""
    (tmp_path / "a.csv").write_text("room_capacity,enrollment\n" + "30,20\n30,21\n60,40\n" * 20)
    command = [sys.executable, "-m", "training.fit", "a.csv"]
    out = subprocess.check_output(command, cwd=tmp_path, env=environment(), text=True)
    for words in ("Read 60 rows", "Size clusters", "theta infinite", "AIC", "promoted version 1"):
        assert words in out
    (found,) = Store(tmp_path / "models_store").model(1).forecast([Meeting(60)])
    assert 40 <= found.upper <= 60


def test_bad_input_exits_2_names_the_place_and_changes_nothing(store, tmp_path):
    before = contents(store)
    broken = SMALL_SECTIONS.replace("09:00", "25:10")
    done = run("fit", *campuses.small(tmp_path, broken), "--store", store)
    assert done.returncode == 2
    assert 'sections.csv, row 2: "start_time" is "25:10"' in done.stderr
    assert run("fit", tmp_path / "absent.csv", "--store", store).returncode == 2
    assert contents(store) == before


def test_classes_that_a_fit_loses_are_held_until_they_are_accepted(store, tmp_path):
    arguments = campuses.small(tmp_path, "".join(SMALL_SECTIONS.splitlines(True)[:4]))
    done = run("fit", *arguments, "--store", store)
    assert (done.returncode, "3 held" in done.stdout) == (0, True)
    assert len(served(store)[1].terms["2025-fall"].meetings) == 5
    assert run("sources", "accept", "--store", store).returncode == 0
    assert len(served(store)[1].terms["2025-fall"].meetings) == 3


def test_a_fit_with_nothing_new_to_learn_only_imports(store, tmp_path):
    unsettled = "2099-fall,BIO,101,1,MWF,09:00,09:50,SCI,101,50,3\n"
    arguments = [*campuses.small(tmp_path, SMALL_SECTIONS + unsettled)[:-1], "2025-09-20"]
    done = run("fit", *arguments, "--store", store)
    assert (done.returncode, "nothing new to learn" in done.stdout) == (0, True)
    version, timetable = served(store)
    assert (version, str(timetable.sources["2025-fall"].exported)) == (1, "2025-09-20")


def test_a_dropped_term_is_forgotten_and_no_longer_learned_from(store, tmp_path):
    assert run("import", *campuses.small(tmp_path, SPRING), "--store", store).returncode == 0
    assert run("fit", "--drop-term", "2031-fall", "--store", store).returncode == 2
    assert run("fit", "--drop-term", "2025-fall", "--store", store).returncode == 0
    version, timetable = served(store)
    assert list(timetable.terms) == ["2025-spring"]
    assert list(Store(store).models.manifest(version)["data"]["terms"]) == ["2025-spring"]


def test_a_clearly_worse_model_is_held_back_until_promoted(tmp_path):
    arguments, store = campuses.synthetic(tmp_path, 4, 2), tmp_path / "store"
    campuses.fitted(arguments, store)
    rows, random = campuses.rows(tmp_path / "sections.csv"), Random(0)
    scrambled = ([*list(row.values())[:-1], random.randrange(10, 150)] for row in rows)
    (tmp_path / "sections.csv").write_text(csv_text(list(rows[0]), scrambled))
    done = run("fit", *arguments, "--store", store)
    assert (done.returncode, served(store)[0]) == (3, 1)
    assert "pinball loss" in done.stdout
    assert run("models", "promote", 9, "--store", store).returncode == 2
    assert run("models", "promote", 2, "--store", store).returncode == 0
    assert run("models", "prune", "--keep", 1, "--store", store).returncode == 0
    assert (served(store)[0], Store(store).models.numbers()) == (2, [2])


def test_pruning_needs_no_model_but_makes_no_store(tmp_path):
    store = tmp_path / "store"
    assert run("models", "prune", "--store", store).returncode == 2
    assert not store.exists()
    store.mkdir()
    assert run("models", "prune", "--store", store).returncode == 0
    for sections in (SMALL_SECTIONS, SPRING):
        assert run("import", *campuses.small(tmp_path, sections), "--store", store).returncode == 0
    done = run("models", "prune", "--keep", 1, "--store", store)
    assert (done.returncode, done.stdout) == (0, "Deleted 0 models and 1 timetables.\n")
    assert list(served(store)[1].terms) == ["2025-spring", "2025-fall"]


def test_two_fits_at_once_each_replace_only_their_own_term(store, tmp_path):
    jobs = []
    for season in ("spring", "summer"):
        (tmp_path / season).write_text(SMALL_SECTIONS.replace("fall", season))
        jobs.append(subprocess.Popen([ROOMCAST, "fit", tmp_path / season, "--store", store]))
    assert [job.wait() for job in jobs] == [0, 0]
    version, timetable = served(store)
    learned = Store(store).models.manifest(version)["data"]["terms"]
    assert list(timetable.terms) == list(learned) == ["2025-spring", "2025-summer", "2025-fall"]


KILLED_AT_A_FLUSH = """
import os, sys
from training.cli.fitting import fit
from occupancy.terminal import run_alone
left = iter(range(int(sys.argv.pop(1)), -1, -1))
os.fsync = lambda _: next(left) or os._exit(9)
run_alone(fit)
"""


def test_a_fit_killed_while_it_writes_leaves_the_store_whole_and_free(store, tmp_path):
    """It dies in turn within the timetable's files and pointer, and within the model's."""
    arguments = [*campuses.small(tmp_path, SPRING), "--store", store]
    for flushes in (0, 4, 8):
        command = [sys.executable, "-c", KILLED_AT_A_FLUSH, str(flushes), *arguments]
        assert subprocess.run(command, env=environment(), capture_output=True).returncode == 9
        version, timetable = served(store)
        assert (version, "2025-fall" in timetable.terms) == (1, True)
        assert Store(store).model(version).enrollment
    assert "2025-spring" in timetable.terms
    assert run("fit", *arguments).returncode == 0
    assert served(store)[0] == 2


def test_a_rollback_and_an_import_do_not_wait_for_a_fit_that_is_training(store, tmp_path):
    arguments = [*campuses.small(tmp_path, SPRING), "--store", store]
    assert run("fit", *arguments).returncode == 0
    with started(ROOMCAST, "fit", *arguments, "--force", stderr=subprocess.PIPE) as job:
        until(lambda: b"Fitting" in job.stderr.readline())
        job.send_signal(signal.SIGSTOP)
        try:
            for command in (["models", "rollback", "--store", store], ["import", *arguments]):
                subprocess.run([ROOMCAST, *command], check=True, timeout=120, capture_output=True)
            assert served(store)[0] == 1
        finally:
            job.kill()


def test_no_personal_detail_is_kept_and_names_stay_text(tmp_path):
    header, *rows = SMALL_SECTIONS.replace("L/L CM", "<script>").replace("BIO", "=1+1").splitlines()
    lines = [
        f"{header},Instructor,Instructor Email",
        *(f"{r},Zq Private,zq@example.edu" for r in rows),
    ]
    (tmp_path / "a.csv").write_text("\n".join(lines))
    fitted = run("fit", tmp_path / "a.csv", "--store", tmp_path / "store")
    checked = run("check", tmp_path / "a.csv", "--out", tmp_path / "store/out.csv")
    kept = b"".join(contents(tmp_path / "store").values())
    for text in (fitted.stdout, fitted.stderr, checked.stdout, kept.decode("latin-1")):
        assert "zq private" not in text.lower()
        assert "zq@" not in text.lower()
    assert "<script" not in (tmp_path / "store/models/1/report.html").read_text().lower()
    assert next(csv.DictReader((tmp_path / "store/out.csv").open()))["subject"] == "'=1+1"
    assert "timetable_complete = true" in fitted.stdout


def test_check_shows_what_deserves_a_second_look(tmp_path):
    extra = "2025-fall,BIO,102,1,M,09:30,10:30,SCI,101,90,85\n"
    extra += "2099-fall,BIO,1,1,M,09:00,10:00,NEW,1,9,2\n"
    out = run("check", *campuses.small(tmp_path, SMALL_SECTIONS + extra)).stdout
    for words in ('days = "days"', "85 in 60 seats", "Overlaps", "NEW-1: taken as", "not settled"):
        assert words in out


def test_a_name_that_the_terminal_cannot_show_stops_nothing(tmp_path):
    arguments = campuses.small(tmp_path, SMALL_SECTIONS.replace("L/L CM", "Café"))
    assert "CAF\\xc9-115" in run("check", *arguments, PYTHONIOENCODING="ascii").stdout


def test_evaluate_measures_air_against_plain_design_as_worked_out_by_hand(tmp_path):
    """Design air for 30 seats is 225 + 45 cfm. The 30 classes, at 33 people, get 22.5 more."""
    found = json.loads(run("evaluate", *campuses.small(tmp_path), "--json").stdout)
    air = found["scores"]["air"]["by_building"]
    assert air["L/L CM"]["design_all_day"] == air["L/L CM"]["timetable_all_seats"] == 270
    in_class = 30 * (15 + 75 + 10) / 60 / (103 * 15)
    assert air["L/L CM"]["roomcast"] == round(270 + 22.5 * in_class)
    assert air["L/L CM"]["fallback_share"] == pytest.approx(1 - 0.75 * in_class, abs=0.001)
    assert air["SCI"]["roomcast"] < air["SCI"]["design_all_day"]


def test_evaluate_judges_a_store_and_changes_nothing(store):
    before = contents(store)
    assert "not measured energy" in run("evaluate", "--store", store).stdout
    assert contents(store) == before
