"""`roomcast savings` and `trial`: the estimate of what is saved, and the meters' test of it."""

import datetime as dt
import gzip
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from occupancy.errors import BadInput
from occupancy.terminal import DEFAULT_STORE, StoreOption, errors_as_messages
from training.cli.options import Json, write_out

_PAGE_SUFFIXES = (".html", ".htm")


class By(StrEnum):
    room = "room"
    zone = "zone"
    building = "building"


@errors_as_messages()
def savings(
    weather: Annotated[
        Path, Option(metavar="FILE", help="A weather year: .epw, .epw.gz, or a .zip with one.")
    ],
    first: Annotated[
        dt.date | None,
        Option("--from", parser=dt.date.fromisoformat, metavar="DATE", help="The first day."),
    ] = None,
    last: Annotated[
        dt.date | None,
        Option("--to", parser=dt.date.fromisoformat, metavar="DATE", help="The last day."),
    ] = None,
    by: Annotated[By, Option(case_sensitive=False, help="What to rank.")] = By.room,
    served: Annotated[
        bool, Option("--served", help="Use the record of what was served, and no replay.")
    ] = False,
    cost: Annotated[
        float | None, Option(metavar="AMOUNT", help="The cost of the work, for a payback.")
    ] = None,
    as_json: Json = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the ranking as .csv, or a page as .html.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Estimate the energy, money and carbon saved, against design airflow.

    It covers the last twelve months, or the twelve that --from begins or --to ends.
    """
    from occupancy.storage.store import Store
    from training.reports.savings import exports
    from training.reports.savings.from_store import estimate_store, with_cost
    from training.reports.savings.page import case_page
    from training.reports.savings.printing import print_case
    from training.reports.savings.weather import read_weather

    if out and out.suffix.lower() not in (".csv", *_PAGE_SUFFIXES):
        raise BadInput(f"--out {out} must end in .csv or .html. For JSON, use --json.")
    case = estimate_store(Store(store), read_weather(weather), first, last, served)
    case = case if cost is None else with_cost(case, cost)
    page, figures = case_page(case), exports.as_json(case, by.value)
    if out:
        is_page = out.suffix.lower() in _PAGE_SUFFIXES
        write_out(out, page if is_page else exports.as_csv(case, by.value))
    _keep_for_the_console(store, page, figures, weather)
    if as_json:
        print(figures)
    else:
        print_case(case, by.value)
        if out:
            print(f"\nWrote {out}.")


@errors_as_messages()
def trial(
    meter: Annotated[
        list[str] | None,
        Option(metavar="BUILDING=FILE", help="A meter's times and values, daily or more often."),
    ] = None,
    temperature: Annotated[
        Path | None, Option(metavar="FILE", help="Outdoor temperatures on the same days.")
    ] = None,
    saving: Annotated[
        float, Option(metavar="PERCENT", help="The saving for which to work out the weeks needed.")
    ] = 10,
    as_json: Json = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write a page, as .html.")] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Show the days of the trial in campus.toml, and what the meters say of them."""
    from occupancy.storage.savings import TRIAL_FIGURES, TRIAL_PAGE, keep_files
    from occupancy.storage.store import Store
    from training.reports.trial import output
    from training.reports.trial.result import judge_trial

    if out and out.suffix.lower() not in _PAGE_SUFFIXES:
        raise BadInput(f"--out {out} must end in .html. For JSON, use --json.")
    if not 1 <= saving < 100:
        raise BadInput(f"--saving is {saving:g}. Give a percentage from 1 to 99, like 10.")
    result = judge_trial(Store(store), meter or (), temperature, saving / 100)
    figures, is_compared = output.as_json(result), any(m.comparison for m in result.meters)
    page = output.trial_page(result) if out or is_compared else ""
    if out:
        write_out(out, page)
    if is_compared:
        with _if_the_store_allows(store):
            keep_files(store, {TRIAL_PAGE: page.encode(), TRIAL_FIGURES: figures.encode()})
    if as_json:
        print(figures)
    else:
        output.print_trial(result)


def keep_estimate(store: Path, weather: Path) -> None:
    """Keep the last twelve months' savings in a store, for its console, and print nothing."""
    from occupancy.storage.store import Store
    from training.reports.savings.exports import as_json
    from training.reports.savings.from_store import estimate_store
    from training.reports.savings.page import case_page
    from training.reports.savings.weather import read_weather

    case = estimate_store(Store(store), read_weather(weather))
    _keep_for_the_console(store, case_page(case), as_json(case, "room"), weather)


def _keep_for_the_console(store: Path, page: str, figures: str, weather: Path) -> None:
    from occupancy.storage.savings import WEATHER, keep_files, keep_savings
    from training.reports.savings.weather import weather_bytes

    with _if_the_store_allows(store):
        keep_savings(store, page, figures)
        keep_files(store, {WEATHER: gzip.compress(weather_bytes(weather), compresslevel=1)})


@contextmanager
def _if_the_store_allows(store: Path) -> Iterator[None]:
    """Turns a failure to write into a note, since the result has been worked out anyway."""
    try:
        yield
    except OSError as error:
        print(f"The result is not kept in {store}: {error.strerror}.", file=sys.stderr)
