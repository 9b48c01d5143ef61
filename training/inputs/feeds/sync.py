"""Fetches the feeds side by side, and stores each reply soon after it comes."""

import asyncio
import shlex
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.errors import BadInput, StorageError
from occupancy.storage.feed_checks import (
    Validators,
    read_feed_checks,
    with_feed_checks,
    write_feed_checks,
)
from occupancy.storage.store import Store
from training.inputs.events import FeedError
from training.inputs.feeds.client import Busy
from training.inputs.feeds.kinds import feed_of
from training.inputs.feeds.update import (
    Fetched,
    NothingPlaced,
    known_validators,
    own_room,
    updated_feed,
    window_at,
)
from training.inputs.outcome import OnOutcome, Outcome, sentence
from training.inputs.places.matching import PlaceMatcher
from training.inputs.served import ServedTimetable

MAX_FETCHES_FROM_A_HOST = 8
GATHER_SECONDS = 1
"""Replies that come this close together are stored as one version of the timetable."""


class Syncer:
    """Keeps the store's feeds up to date, once or for ever."""

    def __init__(
        self, store: Store, report: OnOutcome, force: bool, clock: Callable[[], float] = time.time
    ) -> None:
        """`force` lets each feed's losses stand, in the first round only."""
        self._store, self._report, self._clock = store, report, clock
        self._served = ServedTimetable(store)
        self._to_force = set(self._timetable().campus.feeds) if force else set()
        self._left_behind: set[str] = set()
        self._fetching: dict[str, asyncio.Task[Fetched]] = {}
        self._not_before: dict[str, float] = {}
        self._hosts: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(MAX_FETCHES_FROM_A_HOST)
        )

    async def once(self) -> None:
        self._report_left_behind()
        check_ready(self._timetable())
        self._start_fetching()
        while self._fetching:
            await self._store_next_replies(None)

    async def every(self, seconds: float) -> None:
        """Sync this often for ever, once the store's settings name a feed.

        A feed misses a round if it is still being fetched, or its server has asked for a pause.
        """
        if not self._timetable().campus.feeds:
            self._report(Outcome("the store", "its settings name no feed yet, so sync is waiting"))
        while not self._timetable().campus.feeds:
            self._report_left_behind()
            await asyncio.sleep(seconds)
        check_ready(self._timetable())
        while True:
            next_round = time.monotonic() + seconds
            try:
                self._report_left_behind()
                self._start_fetching()
            except StorageError as error:
                self._report(Outcome("the store", str(error), has_failed=True))
            while self._fetching:
                await self._store_next_replies(next_round - time.monotonic())
                if time.monotonic() >= next_round:
                    break
            await asyncio.sleep(next_round - time.monotonic())

    def _timetable(self) -> Timetable:
        return with_feed_checks(self._served.latest(), read_feed_checks(self._store.folder))

    def _report_left_behind(self) -> None:
        """Name, once each, the stored feeds that the settings no longer have."""
        timetable = self._timetable()
        stored = {name for name, source in timetable.sources.items() if source.kind == "feed"}
        left = stored - timetable.campus.feeds.keys()
        for name in sorted(left - self._left_behind):
            summary = "campus.toml no longer names this feed, so its rooms fall back as it ages"
            cure = f"If it is gone for good, run `roomcast sources drop {shlex.quote(name)}`."
            self._report(Outcome(name, summary, (cure,)))
        self._left_behind = left

    def _start_fetching(self) -> None:
        timetable, checks = self._timetable(), read_feed_checks(self._store.folder)
        moment = int(self._clock())
        for name in timetable.campus.feeds:
            if name not in self._fetching and moment >= self._not_before.get(name, 0):
                check = None if name in self._to_force else checks.get(name)
                known = known_validators(name, timetable, moment, check)
                fetching = self._fetch(name, timetable, moment, known)
                self._fetching[name] = asyncio.create_task(fetching)

    async def _fetch(
        self, name: str, timetable: Timetable, moment: int, known: Validators | None
    ) -> Fetched:
        settings, window = timetable.campus.feeds[name], window_at(moment, timetable.campus.zone)
        feed = feed_of(settings)
        async with self._hosts[feed.address().url.netloc.decode()]:
            try:
                return Fetched(name, settings, moment, known, await feed.fetch(window, known))
            except Busy as busy:
                self._not_before[name] = self._clock() + busy.seconds
                raise

    async def _store_next_replies(self, timeout: float | None) -> None:
        tasks = self._fetching.values()
        done, _ = await asyncio.wait(tasks, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        if not done:
            return
        await asyncio.wait(tasks, timeout=GATHER_SECONDS)
        replies = []
        finished = [name for name, task in self._fetching.items() if task.done()]
        for name in finished:
            try:
                replies.append(self._fetching.pop(name).result())
            except Exception as error:
                self._report(_failure(name, error))
        try:
            # In a thread, so that the replies still on their way do not time out meanwhile.
            outcomes = await asyncio.to_thread(self._store_replies, replies) if replies else []
        except StorageError as error:
            outcomes = [Outcome(each.name, str(error), has_failed=True) for each in replies]
        self._to_force.difference_update(finished)
        for outcome in outcomes:
            self._report(outcome)

    def _store_replies(self, replies: Iterable[Fetched]) -> list[Outcome]:
        outcomes = []
        with self._store.locked():
            timetable, checks = self._timetable(), read_feed_checks(self._store.folder)
            matcher, earlier = PlaceMatcher(timetable), dict(checks)
            changed: dict[str, Source] = {}
            taken = []
            for fetched in replies:
                name = fetched.name
                stored = timetable.sources.get(name)
                if stored and fetched.moment < stored.synced <= self._clock():
                    outcomes.append(Outcome(name, "another sync has stored a later reply"))
                    continue
                try:
                    force = name in self._to_force
                    update = updated_feed(fetched, timetable, matcher, force)
                except Exception as error:
                    outcomes.append(_failure(name, error))
                    continue
                checks[name] = update.check
                source = update.source or stored
                taken += [] if source and source.last_sound else [name]
                changed |= {name: update.source} if update.source else {}
                outcomes.append(update.outcome)
            if changed:
                sources = timetable.sources | changed
                with self._store.unstored.marked_on_failure(changed):
                    self._store.serve_timetable(replace(timetable, sources=sources))
            self._store.unstored.clear(taken)
            if checks != earlier:
                feeds = timetable.campus.feeds
                write_feed_checks(self._store.folder, {n: checks[n] for n in checks if n in feeds})
        return outcomes


def check_ready(timetable: Timetable) -> None:
    """Refuse settings with which no feed at all could be synced."""
    campus = timetable.campus
    if not campus.feeds:
        raise BadInput(
            "The store's settings name no feed. Add [feeds.NAME] to campus.toml, and pass it with "
            "--campus."
        )
    if not campus.timezone:
        raise BadInput("Feeds need `timezone` in campus.toml.")
    if not timetable.rooms:
        raise BadInput("The store has no rooms. First run `roomcast import --rooms FILE`.")
    errors = []
    for name, feed in campus.feeds.items():
        try:
            feed_of(feed).address()
            own_room(name, timetable)
        except FeedError as error:
            errors.append(f"feeds.{name}: {sentence(error)}")
    if len(errors) == len(campus.feeds):
        raise BadInput("\n".join(errors))


def _failure(name: str, error: Exception) -> Outcome:
    notes = error.notes if isinstance(error, NothingPlaced) else ()
    summary = f"{sentence(error)} Nothing changed, and the feed ages."
    return Outcome(name, summary, notes, has_failed=True)
