"""`roomcast sync` and `collect`: fetch bookings and readings, once or again and again."""

import datetime as dt
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from occupancy.errors import BadInput, RoomcastError
from occupancy.terminal import (
    DEFAULT_STORE,
    HELD_BACK,
    UNREACHABLE,
    StoreOption,
    errors_as_messages,
)
from training.cli.stores import served_timetable
from training.inputs.outcome import Outcome, sentence

if TYPE_CHECKING:
    from occupancy.bookings.timetable import Timetable
    from occupancy.storage.store import Store
    from training.inputs.collectors.collect import Collector
    from training.inputs.feeds.sync import Syncer

MAX_MINUTES = 24 * 60

Every = Annotated[
    float | None, Option(metavar="MINUTES", help="Keep running, and do it this often.")
]
CampusFirst = Annotated[Path | None, Option(metavar="FILE", help="A campus.toml to store first.")]


@errors_as_messages()
def sync(
    every: Every = None,
    force: Annotated[
        bool, Option("--force", help="Let go of the bookings that a feed has lost, this once.")
    ] = False,
    campus: CampusFirst = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Fetch the feeds of campus.toml and import them."""
    from occupancy.storage.store import Store
    from training.inputs.feeds.sync import Syncer, check_ready

    log = _Log(every, repeats=True)
    if campus:
        _store_settings(campus, Store(store), check_ready)
    _run(Syncer(Store(store), log.write, force), every, log)


@errors_as_messages()
def collect(
    every: Every = None,
    listed: Annotated[
        str,
        Option(
            "--list",
            metavar="WHAT",
            help="Print lines for [points]: of a controller, like 12001@10.4.2.30, or a collector. "
            "It stores nothing.",
        ),
    ] = "",
    campus: CampusFirst = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Read the BACnet points and Prometheus queries of campus.toml, and store their readings."""
    from occupancy.storage.database import Database
    from occupancy.storage.store import Store
    from training.inputs.collectors.collect import Collector

    log, opened = _Log(every, repeats=False), Store(store)
    if listed:
        _print_points(listed, campus, opened)
        return
    if campus:
        _store_settings(campus, opened)
    _run(Collector(opened, Database.of(store), log.write), every, log)


def _print_points(target: str, campus: Path | None, store: "Store") -> None:
    """Prints a controller's or a collector's points. It stores nothing, not even the settings."""
    import asyncio

    from training.inputs.campus_file import read_campus
    from training.inputs.collectors.listing import lines_to_paste

    timetable = served_timetable(store)
    timetable = replace(timetable, campus=read_campus(campus)) if campus else timetable
    try:
        print(*asyncio.run(lines_to_paste(target, timetable)), sep="\n")
    except RoomcastError as error:
        if type(error) is BadInput:
            raise
        print(f"Error: {target}: {sentence(error)}", file=sys.stderr)
        raise SystemExit(UNREACHABLE) from None


def _run(job: "Syncer | Collector", every: float | None, log: "_Log") -> None:
    """Runs a job until it is stopped; or else once, and exits with the worst outcome's code."""
    import asyncio

    if every is not None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            asyncio.run(job.every(every * 60))
        return
    asyncio.run(job.once())
    if any(outcome.has_failed for outcome in log.latest.values()):
        raise SystemExit(UNREACHABLE)
    if any(outcome.needs_an_operator for outcome in log.latest.values()):
        raise SystemExit(HELD_BACK)


def _store_settings(
    path: Path, store: "Store", check: Callable[["Timetable"], None] = lambda _: None
) -> None:
    """Imports a campus.toml, if it passes a check and differs from the stored one."""
    from occupancy.campus.decisions import with_decisions
    from training.inputs.campus_file import read_campus

    campus, stored = read_campus(path), served_timetable(store)
    check(replace(stored, campus=with_decisions(campus, stored.decisions)))
    if campus.model_dump() != stored.campus_file.model_dump():
        from training.cli.importing import import_files

        import_files(campus=path, store=store.folder)


class _Log:
    """Prints each outcome, and its notes when they change.

    Without `repeats`, an outcome that is the same as the last is not printed at all.
    """

    def __init__(self, every: float | None, repeats: bool) -> None:
        if every is not None and not 0 < every <= MAX_MINUTES:
            raise BadInput(f"--every takes minutes, above 0 and up to {MAX_MINUTES}.")
        self._with_times, self._repeats = every is not None, repeats
        self.latest: dict[str, Outcome] = {}

    def write(self, outcome: Outcome) -> None:
        last = self.latest.get(outcome.name)
        self.latest[outcome.name] = outcome
        if outcome == last and not self._repeats:
            return
        time = f"{dt.datetime.now(dt.UTC):%Y-%m-%dT%H:%M:%SZ} " if self._with_times else ""
        if outcome.has_failed:
            lines = [f"{time}Error: {outcome.name}: {outcome.summary}"]
        else:
            lines = [f"{time}{outcome.name}: {outcome.summary}."]
        if not last or last.notes != outcome.notes:
            lines += [f"  {note}" for note in outcome.notes]
        print("\n".join(lines), file=sys.stderr if outcome.has_failed else sys.stdout, flush=True)
