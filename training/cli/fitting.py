"""The commands that read files. Each imports its work only when it runs, so that help is quick."""

import datetime as dt
import json
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from occupancy.errors import BadInput
from occupancy.terminal import DEFAULT_STORE, HELD_BACK, StoreOption, errors_as_messages

Files = Annotated[
    list[Path] | None, Argument(metavar="[FILE]...", help="Section exports: CSV, TSV or workbooks.")
]
Rooms = Annotated[Path | None, Option(metavar="FILE", help="A room list.")]
Counts = Annotated[list[Path] | None, Option(metavar="FILE", help="Measured counts. May repeat.")]
Campus = Annotated[Path | None, Option(metavar="FILE", help="A campus.toml.")]
AsOf = Annotated[
    dt.date | None,
    Option(
        parser=dt.date.fromisoformat, metavar="DATE", help="The export's date, like 2025-09-08."
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


@errors_as_messages()
def fit(
    files: Files = None,
    rooms: Rooms = None,
    counts: Counts = None,
    campus: Campus = None,
    store: StoreOption = DEFAULT_STORE,
    as_of: AsOf = None,
    force: Annotated[bool, Option("--force", help="Promote past both gates.")] = False,
    drop_term: Annotated[
        list[str] | None, Option(metavar="TERM", help="Forget a stored term.")
    ] = None,
) -> None:
    """Fit, store and promote a model and a timetable.

    The files replace their own terms in the store, and the model learns from all its terms.
    """
    from occupancy.storage.store import Store
    from training.fitting.data import Inputs
    from training.fitting.pipeline import fit_store

    inputs = Inputs(files or (), rooms, counts or (), campus, as_of, drop_term or ())
    if not fit_store(inputs, Store(store), force):
        raise SystemExit(HELD_BACK)


@errors_as_messages()
def check(
    files: Files = None,
    rooms: Rooms = None,
    counts: Counts = None,
    campus: Campus = None,
    as_of: AsOf = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the meetings as CSV.")] = None,
) -> None:
    """Show how files are read, and what in them looks wrong."""
    from training.sources.campus_file import read_campus
    from training.sources.findings import print_doubts, print_reading
    from training.sources.records import as_meetings, read_records
    from training.sources.registrar.standard_file import write_meetings

    given = [path for path in (*(files or ()), rooms, *(counts or ()), campus) if path]
    if not given:
        raise BadInput("Name a file to check.")
    if out and out.resolve() in map(Path.resolve, given):
        raise BadInput(f"--out would overwrite {out}. Choose another name.")
    records = read_records(files or (), rooms, counts or (), read_campus(campus), as_of)
    print_reading(records, in_full=True)
    meetings = records.counted if records.meetings is None else records.meetings
    if meetings is not None:
        print_doubts(as_meetings(meetings[~meetings["alternate"]]))
    if out:
        if meetings is None:
            raise BadInput("--out writes meetings, and these files hold none.")
        write_meetings(meetings, out)


@errors_as_messages()
def compare(
    file: Annotated[Path, Argument(help="Any table: CSV, TSV or a workbook.")],
    formula: Annotated[str, Option(help='Like "y ~ a*b + offset(log(t))".')],
    zero: Annotated[str, Option(metavar="TERMS", help="The terms of the zero part.")] = "1",
    weights: Annotated[str | None, Option(metavar="COL", help="A column of frequencies.")] = None,
    families: Annotated[str, Option(metavar="A,B", help="Such as nb,zinb,latent_poisson_3.")] = "",
    as_json: Json = False,
) -> None:
    """Fit and rank count models on any table."""
    from training.regression import comparison
    from training.regression.formula import observations
    from training.tables.opening import read_table

    data = observations(read_table(file), formula, zero, weights)
    fits = comparison.fit_families(data, families.lower().replace(",", " ").split())
    found = comparison.findings(fits)
    if as_json:
        print(comparison.as_json(found))
    else:
        comparison.print_findings(found)


@errors_as_messages()
def evaluate(
    files: Files = None,
    rooms: Rooms = None,
    counts: Counts = None,
    campus: Campus = None,
    store: StoreOption = DEFAULT_STORE,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """Backtest against the baselines, and show the air saved.

    Without section files it judges what the store holds. It stores nothing.
    """
    from occupancy.storage.store import Store
    from training.evaluation.printing import print_evaluation
    from training.fitting.data import Inputs
    from training.fitting.pipeline import evaluate_files

    with redirect_stdout(sys.stderr) if as_json else nullcontext():
        learned = evaluate_files(
            Inputs(files or (), rooms, counts or (), campus, as_of), Store(store)
        )
    if as_json:
        print(json.dumps(learned.facts, indent=1))
    else:
        print_evaluation(learned.facts)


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
    fit([sections], rooms, [counts], folder / "campus.toml", folder / "store", sample_today())
    return folder / "store"
