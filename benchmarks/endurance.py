"""What goes on throughout the soak and the kills: a changing feed, `collect`, and a trial."""

import datetime as dt
import json
import re
import subprocess
from contextlib import contextmanager

from occupancy.campus.settings.trial import TrialSettings
from tests.running import ROOMCAST, environment, started, until
from tests.training.inputs.feeds.campus import calendar, event
from tests.training.inputs.feeds.servers import Server


class GrowingFeed(Server):
    """A calendar that gains a night-time booking each time it is fetched, up to `MAX_BOOKINGS`."""

    MAX_BOOKINGS = 200

    def __init__(self):
        super().__init__()
        self.starts = []

    def content(self, request):
        if (number := len(self.starts)) < self.MAX_BOOKINGS:
            now = dt.datetime.now(dt.UTC).replace(second=0, microsecond=0)
            self.starts.append(now + dt.timedelta(days=1, hours=number))
        return calendar(*(event(n, "SCI-102", start, 20) for n, start in enumerate(self.starts)))

    def are_served(self, client):
        asked = [{"at": start.isoformat()} for start in self.starts]
        answers = [client.get("/v1/rooms/SCI-102/forecast", params=at).json() for at in asked]
        return all(answer["minutes_to_next_class"] == 0 for answer in answers)


class RisingCo2(Server):
    """A stand-in for Prometheus. Each query finds 1 ppm more, so a value names its round.

    `collect --every` prints only what changes. A round therefore counts as reported stored if,
    when the next begins, the last word on the database is "stored" and nothing else is failing.
    """

    ROUND_SECONDS = 3

    def __init__(self, room_ids, log):
        super().__init__()
        self._room_ids, self._log = room_ids, log
        self._ppm, self._has_asked = 400, False
        self.reported = set()
        """The values of the rounds that were reported stored."""

    @property
    def settings(self):
        lines = ["[collectors.co2]", 'kind = "prometheus"', f'url = "{self.url}"']
        lines += ['query = "co2_ppm"', 'label = "sensor"', "[points]"]
        lines += [f'"CO2 {i}" = {{ room = "{i}", kind = "co2_ppm" }}' for i in self._room_ids]
        return "\n".join(lines) + "\n"

    def content(self, request):
        if self._has_asked and self._is_storing():
            self.reported.add(self._ppm)
        self._ppm, self._has_asked = self._ppm + 1, True
        value = [0, str(self._ppm)]
        series = [{"metric": {"sensor": f"CO2 {i}"}, "value": value} for i in self._room_ids]
        return json.dumps({"data": {"resultType": "vector", "result": series}}).encode()

    @contextmanager
    def collected_into(self, store, **variables):
        """Runs `collect`, and gives its process."""
        self._has_asked = False
        command = [ROOMCAST, "collect", "--every", self.ROUND_SECONDS / 60, "--store", store]
        with self._log.open("w") as log:
            output = {"stdout": log, "stderr": subprocess.STDOUT}
            with started(*command, env=environment(**variables), **output) as process:
                yield process

    def wait_for_a_stored_round(self):
        before = len(self.reported)
        until(lambda: len(self.reported) > before, 60)

    @property
    def readings_reported(self):
        return len(self.reported) * len(self._room_ids)

    def readings_lost(self, database):
        """How many of the readings that were reported stored the database lacks."""
        reported, lost = self.reported.copy(), 0
        for room_id in self._room_ids:
            sensors = database.readings.of_room(room_id, "co2_ppm")
            lost += len(reported.difference(*(each.values.tolist() for each in sensors)))
        return lost

    def _is_storing(self):
        lines = re.findall(r"^\S+ (Error: )?([^:]+):", self._log.read_text(), re.MULTILINE)
        errors = {name: error for error, name in lines}
        return "the database" in errors and not any(errors.values())


class Trial:
    """A trial in the buildings of some rooms, which are rows of a room list."""

    def __init__(self, rooms, start):
        self._rooms = rooms
        buildings = sorted({room["building"] for room in rooms})
        self._lot = TrialSettings(buildings=buildings, start=start, weeks=104)
        self.settings = (
            f"[trial]\nbuildings = {json.dumps(buildings)}\nstart = {start}\nweeks = 104\n"
        )
        self.answers_checked = self.answers_wrong = 0

    def check(self, client):
        """Ask for each room on the first day and a week later, before any class.

        One of the two is a design day, which must be a fallback for every seat, and say why.
        """
        for room in self._rooms:
            path = f"/v1/rooms/{room['building']}-{room['room']}/forecast"
            for day in (self._lot.start, self._lot.start + dt.timedelta(weeks=1)):
                answer = client.get(path, params={"at": f"{day}T05:00"}).raise_for_status().json()
                if self._lot.draws_design(room["building"], day):
                    served = answer["basis"], answer["valid"], answer["design_headcount"]
                    is_design = served == ("fallback", False, int(room["room_capacity"]))
                    is_right = is_design and "trial" in answer["warnings"]
                else:
                    is_right = "trial" not in answer["warnings"]
                self.answers_checked += 1
                self.answers_wrong += not is_right
