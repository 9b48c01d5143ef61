"""`roomcast sample`, and the sample store that `roomcast demo` serves."""

import datetime as dt
import io
import threading
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument

from occupancy.terminal import errors_as_messages
from training.cli.fitting import fit
from training.cli.importing import import_files
from training.cli.savings import keep_estimate

SERVICE_START_SECONDS = 2


@errors_as_messages()
def sample(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Write the files of the synthetic sample campus."""
    today = _write(folder)
    print(f"Wrote the synthetic sample campus to {folder}. In that folder, try:")
    print(
        "  roomcast fit sections.csv --rooms rooms.csv --counts counts.csv --campus campus.toml "
        f"--bookings calendar.ics --bookings events.csv --as-of {today}"
    )
    print("  roomcast savings --weather weather.epw --out savings.html")
    print("  roomcast serve")
    print("One counter, one CO2 sensor and one place in the calendar are wrong on purpose.")


def fit_sample(folder: Path) -> Path:
    """Write the sample campus into a folder and fit it there. Gives the store.

    A second export then drops one of today's events, so that there is a held booking to see.
    A week of record follows, in which the audit finds an evening that nobody booked.
    """
    from training.sample.record import write_record
    from training.sample.showcase import withdraw_an_event

    today, store, events = _write(folder), folder / "store", str(folder / "events.csv")
    fit(
        files=[folder / "sections.csv"],
        rooms=folder / "rooms.csv",
        bookings=[str(folder / "calendar.ics"), events],
        counts=[str(folder / "counts.csv")],
        campus=folder / "campus.toml",
        store=store,
        as_of=today,
    )
    withdraw_an_event(folder)
    with redirect_stdout(io.StringIO()):
        import_files(bookings=[events], store=store, as_of=today)
    write_record(store, int(time.time()))
    return store


def estimate_savings_soon(folder: Path) -> None:
    """Work out the fitted sample's savings beside the service, which need not wait for them."""
    arguments = folder / "store", folder / "weather.epw"
    timer = threading.Timer(SERVICE_START_SECONDS, keep_estimate, arguments)
    timer.daemon = True
    timer.start()


def _write(folder: Path) -> dt.date:
    """Write the sample as of now, and give the campus's date."""
    from training.sample.files import ZONE
    from training.sample.showcase import write_showcase

    now = dt.datetime.now(ZONE).replace(tzinfo=None)
    write_showcase(folder, now)
    return now.date()
