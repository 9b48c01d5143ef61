"""`roomcast sample`, and the sample store that `roomcast demo` serves."""

import datetime as dt
from pathlib import Path
from typing import Annotated

from typer import Argument

from occupancy.terminal import errors_as_messages
from training.cli.fitting import fit


@errors_as_messages()
def sample(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Write the files of the synthetic sample campus."""
    from training.sample.files import write_sample

    write_sample(folder, sample_today())
    print(f"Wrote the synthetic sample campus to {folder}. Fit it, in that folder, with:")
    print(
        "  roomcast fit sections.csv --rooms rooms.csv --counts counts.csv "
        f"--campus campus.toml --as-of {sample_today()}"
    )


def sample_today() -> dt.date:
    from training.sample.files import ZONE

    return dt.datetime.now(ZONE).date()


def fit_sample(folder: Path) -> Path:
    """Write the sample campus into a folder and fit it there. Gives the store."""
    from training.sample.files import write_sample

    write_sample(folder, sample_today())
    sections, rooms, counts = (folder / f"{name}.csv" for name in ("sections", "rooms", "counts"))
    fit(
        [sections],
        rooms,
        None,
        [str(counts)],
        folder / "campus.toml",
        folder / "store",
        sample_today(),
    )
    return folder / "store"
