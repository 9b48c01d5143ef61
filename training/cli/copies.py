"""`roomcast backup`, `restore` and `settings`: copies of what a store holds."""

from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from typer import Argument

from occupancy.terminal import (
    DEFAULT_STORE,
    HELD_BACK,
    StoreOption,
    errors_as_messages,
    some_names,
)
from training.cli.stores import served_timetable, store_with_timetable

File = Annotated[Path, Argument(metavar="FILE")]


@errors_as_messages()
def backup(file: File, store: StoreOption = DEFAULT_STORE) -> None:
    """Write the store and its database to one zip file. The service may keep running."""
    from occupancy.storage.backup import back_up
    from occupancy.storage.database import Database
    from occupancy.storage.store import Store

    back_up(Store(store), Database.of(store), file)
    print(f"Wrote {file}, of {file.stat().st_size / 10**6:,.1f} MB.")


@errors_as_messages()
def restore(file: File, store: StoreOption = DEFAULT_STORE) -> None:
    """Put a backup in place of the store and its database. A running service follows."""
    from occupancy.storage import backup
    from occupancy.storage.database import Database
    from occupancy.storage.store import Store

    replaced, kept, outdated, is_lacking = backup.restore(file, Store(store), Database.of(store))
    print(f"Restored {file}.")
    if replaced:
        print(f"What it replaced is in {replaced}.")
    if kept:
        print(f"These later overrides were kept: {some_names([each.id for each in kept])}.")
    if outdated:
        print(f"Every room gets full air until you import or sync again: {some_names(outdated)}.")
    if is_lacking:
        print(
            "The database was lost, and with it any override made since the backup. Every room "
            "gets full air until you run `roomcast database start-afresh`."
        )
    if outdated or is_lacking:
        raise SystemExit(HELD_BACK)


@errors_as_messages()
def settings(store: StoreOption = DEFAULT_STORE) -> None:
    """Print campus.toml and the decisions made in the console, together, as TOML."""
    import tomli_w

    campus = served_timetable(store_with_timetable(store)).campus
    print(
        tomli_w.dumps(_for_toml(campus.model_dump(exclude_unset=True, exclude_none=True))), end=""
    )


def _for_toml(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _for_toml(each) for key, each in value.items()}
    return str(value) if isinstance(value, ZoneInfo) else value
