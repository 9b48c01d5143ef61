import os
import signal
import sys

import pytest

from tests.training.reports.savings.small_campus import PRICES, case_of, room, timetable
from training.reports.savings import estimate
from training.reports.savings.cores import map_in_processes
from training.reports.savings.exports import as_json

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks."),
    pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning"),
]


def test_results_come_in_order_from_every_process():
    found = map_in_processes(lambda number: (number, os.getpid()), range(7), 3)
    assert [number for number, _ in found] == list(range(7))
    assert len({process for _, process in found}) == 3


def test_the_share_of_a_killed_fork_is_done_again():
    parent = os.getpid()

    def work(number):
        if os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return number

    assert map_in_processes(work, range(5), 2) == list(range(5))


def test_an_error_in_a_fork_is_raised_to_the_caller():
    with pytest.raises(ZeroDivisionError):
        map_in_processes(lambda number: 1 / number, [1, 0], 2)


def test_two_processes_give_the_figures_of_one(monkeypatch):
    rooms = [room(1), room(2), room(3, "ART", 120, zone="B"), room(4, "HUM", 30, zone="")]
    table = timetable(rooms, energy=PRICES, timetable_complete=["SCI", "ART"])
    alone = as_json(case_of(table, days=30), "room")
    monkeypatch.setattr(estimate, "ROOMS_A_PROCESS", 1)
    monkeypatch.setattr(estimate, "usable_cores", lambda: 2)
    assert as_json(case_of(table, days=30), "room") == alone
