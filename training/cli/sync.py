"""`roomcast sync`. It imports its work only when it runs, so that help is quick."""

import datetime as dt
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from occupancy.errors import BadInput
from occupancy.terminal import (
    DEFAULT_STORE,
    HELD_BACK,
    UNREACHABLE,
    StoreOption,
    errors_as_messages,
)

if TYPE_CHECKING:
    from occupancy.storage.store import Store
    from training.inputs.feeds.sync import Outcome

MAX_MINUTES = 24 * 60


@errors_as_messages()
def sync(
    every: Annotated[
        float | None, Option(metavar="MINUTES", help="Keep running, and sync this often.")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Let go of the bookings that a feed has lost, this once.")
    ] = False,
    campus: Annotated[
        Path | None, Option(metavar="FILE", help="A campus.toml to store first.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Fetch the feeds of campus.toml and import them."""
    import asyncio

    from occupancy.storage.store import Store
    from training.inputs.feeds.sync import Syncer

    if every is not None and not 0 < every <= MAX_MINUTES:
        raise BadInput(f"--every takes minutes, above 0 and up to {MAX_MINUTES}.")
    if campus:
        _store_settings(campus, Store(store))
    log = _Log(with_times=every is not None)
    syncer = Syncer(Store(store), log.write, force)
    if every is not None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            asyncio.run(syncer.every(every * 60))
        return
    asyncio.run(syncer.once())
    if any(outcome.has_failed for outcome in log.latest.values()):
        raise SystemExit(UNREACHABLE)
    if any(outcome.needs_an_operator for outcome in log.latest.values()):
        raise SystemExit(HELD_BACK)


def _store_settings(path: Path, store: "Store") -> None:
    """As `roomcast import --campus` does, but only if they differ and a feed can be synced."""
    from dataclasses import replace

    from training.inputs.campus_file import read_campus
    from training.inputs.feeds.sync import check_ready

    campus, stored = read_campus(path), store.timetable(store.timetables.served())
    check_ready(replace(stored, campus=campus))
    if campus.model_dump() != stored.campus.model_dump():
        from training.cli.importing import import_files

        import_files(campus=path, store=store.folder)


class _Log:
    """Prints a line for each feed and round. Its notes are printed again only when they change."""

    def __init__(self, with_times: bool) -> None:
        self._with_times = with_times
        self.latest: dict[str, Outcome] = {}

    def write(self, outcome: "Outcome") -> None:
        last = self.latest.get(outcome.feed)
        self.latest[outcome.feed] = outcome
        time = f"{dt.datetime.now(dt.UTC):%Y-%m-%dT%H:%M:%SZ} " if self._with_times else ""
        if outcome.has_failed:
            lines = [f"{time}Error: {outcome.feed}: {outcome.summary}"]
        else:
            lines = [f"{time}{outcome.feed}: {outcome.summary}."]
        if not last or last.notes != outcome.notes:
            lines += [f"  {note}" for note in outcome.notes]
        print("\n".join(lines), file=sys.stderr if outcome.has_failed else sys.stdout, flush=True)
