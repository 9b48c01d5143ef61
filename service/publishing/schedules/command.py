"""`roomcast schedules push`."""

import time
from math import inf
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from occupancy.errors import BadInput, RoomcastError
from occupancy.terminal import DEFAULT_STORE, StoreOption, command_group, errors_as_messages

if TYPE_CHECKING:
    from service.publishing.schedules.push import PushResult
    from service.state.live import LiveState

schedules = command_group("Give controllers their zones' run times.")


@schedules.command()
@errors_as_messages()
def push(
    store: StoreOption = DEFAULT_STORE,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show what would change, and write nothing.")
    ] = False,
    every: Annotated[
        int | None,
        Option(metavar="MINUTES", min=1, max=1440, help="Keep running, and push this often."),
    ] = None,
) -> None:
    """Write the runs of today and the next two days to the schedules that campus.toml names."""
    from service.settings import read_settings
    from service.state.live import new_state

    live = new_state(read_settings(store=store))
    exit_code = push_once(live, dry_run)
    while every:
        time.sleep(60 * every)
        try:
            push_once(live, dry_run)
        except RoomcastError as error:
            print(f"Error: {error}", flush=True)
    raise Exit(exit_code)


def push_once(live: "LiveState", dry_run: bool) -> int:
    """Push what the store and the database now say, and print how it went. Gives the exit code."""
    import asyncio

    from occupancy.campus.moments import on_the_clock
    from service.publishing.schedules.plan import plans

    try:
        from service.publishing.schedules.push import push as push_plans
    except ImportError:
        raise BadInput("`schedules push` needs Roomcast's `bacnet` extra. Install it.") from None
    live.follow_store()
    if live.timetable is None:
        raise BadInput(live.troubles["timetable"])
    live.follow_database(judging_seconds=inf)
    zone = live.snapshot.planner.campus.zone
    has_every_booking = not live.snapshot.faults and "database" not in live.troubles
    wanted = plans(live.snapshot, int(live.clock()), has_every_booking)
    results = asyncio.run(
        push_plans(wanted, lambda: on_the_clock(int(live.clock()), zone), dry_run)
    )
    for result in results:
        print(_report(result, dry_run), flush=True)
    return max(result.exit_code for result in results)


def _report(result: "PushResult", dry_run: bool) -> str:
    if not result.days:
        summary = "no runs written"
    elif not result.is_changed:
        summary = "up to date"
    else:
        summary = "would be written" if dry_run else "written and read back"
    if result.days and result.hindrances:
        summary = "it will not take effect as planned"
    heading = f"{result.plan.zone}, at {result.plan.settings.schedule}: {summary}"
    return "\n  ".join([heading, *result.hindrances, *result.days, *result.notes])
