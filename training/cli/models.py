"""`roomcast models`: manage the store."""

from typing import Annotated

from typer import Argument, Option

from occupancy.errors import BadInput, StorageError
from occupancy.terminal import (
    DEFAULT_STORE,
    StoreOption,
    command_group,
    errors_as_messages,
    print_table,
)
from training.cli.stores import existing_store, store_with_model

models = command_group("List, promote, roll back and prune model versions.")


@models.command("list")
@errors_as_messages()
def list_versions(store: StoreOption = DEFAULT_STORE) -> None:
    """Show every version, and which is served."""
    from occupancy.storage.store import Store

    versions, rows = Store(store).models, []
    for number in versions.numbers():
        try:
            manifest = versions.manifest(number)
        except StorageError:
            rows.append((number, "", "", "", "", "damaged"))
            continue
        own = manifest["scores"]["backtest"].get("overall", {}).get("Roomcast")
        scores = (f"{own['pinball']:.2f}", f"{own['cover']:.1%}") if own else ("", "")
        state = "served" if number == versions.served() else manifest["held_back"] and "held back"
        rows.append((number, manifest["created"], manifest["data"]["meetings"], *scores, state))
    if rows:
        print_table(
            f"Models in {store}", ("Version", "Fitted", "Meetings", "Pinball", "Covered", ""), rows
        )
    else:
        print(f"{store} holds no model yet.")


@models.command()
@errors_as_messages()
def promote(
    version: Annotated[int, Argument(metavar="V")], store: StoreOption = DEFAULT_STORE
) -> None:
    """Serve a version. The timetable stays as it is."""
    with (opened := store_with_model(store)).locked():
        if version not in opened.models.numbers():
            raise BadInput(f"There is no version {version}. `roomcast models list` shows them.")
        opened.model(version)
        opened.models.promote(version)
    print(f"Version {version} is served.")


@models.command()
@errors_as_messages()
def rollback(store: StoreOption = DEFAULT_STORE) -> None:
    """Serve the version that was served before this one. The timetable stays as it is."""
    with (opened := store_with_model(store)).locked():
        opened.model(version := opened.models.before_served())
        opened.models.roll_back()
    print(f"Version {version} is served.")


@models.command()
@errors_as_messages()
def prune(
    store: StoreOption = DEFAULT_STORE,
    keep: Annotated[int, Option(min=1, help="Of the newest, and of those last served.")] = 5,
) -> None:
    """Delete old models and timetables. The served ones always stay."""
    with (opened := existing_store(store)).locked():
        deleted = [len(versions.prune(keep)) for versions in (opened.models, opened.timetables)]
    print("Deleted {} models and {} timetables.".format(*deleted))
