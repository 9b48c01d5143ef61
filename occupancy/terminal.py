"""What every command does alike: plain output, and one way to stop on an error."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from occupancy.errors import RoomcastError

BAD_INPUT = 2
HELD_BACK = 3
UNREACHABLE = 4

DEFAULT_STORE = Path("models_store")
StoreOption = Annotated[
    Path, typer.Option(envvar="ROOMCAST_STORE", metavar="DIR", help="The store's folder.")
]


def command_group(summary: str = "") -> typer.Typer:
    """Tracebacks stay plain, since Typer's own can show local values, such as keys."""
    return typer.Typer(
        help=summary or None,
        no_args_is_help=bool(summary),
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )


def prepare_process() -> None:
    """Settings of the whole process, made before NumPy loads."""
    # Our matrices are small, so its threads only compete with forests and workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Meetings are many small tuples without cycles, which the collector would scan in vain.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the locale lacks stops nothing
        sys.stdout.reconfigure(errors="backslashreplace")


def run_alone(command: Callable[..., None]) -> None:
    """Run one command as a program of its own."""
    prepare_process()
    program = command_group()
    program.command()(command)
    program()


@contextmanager
def errors_as_messages() -> Iterator[None]:
    """Turn an error of ours into its message and exit code 2. Also works as a decorator."""
    try:
        yield
    except RoomcastError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(BAD_INPUT) from None
    except MemoryError:
        print("Error: there is not enough memory. Split the files, or allow more.", file=sys.stderr)
        raise SystemExit(BAD_INPUT) from None


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print cells as text, never as markup, and never cut to the terminal's width."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(*header, box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        table.add_row(*map(str, row))
    console = Console(markup=False, emoji=False, highlight=False, width=1000)
    console.print(f"\n{title}", style="bold")
    console.print(table)


def print_some(title: str, lines: Sequence[str], most: int = 10) -> None:
    """Print the first lines under a title, and how many more there are. Nothing for no lines."""
    if lines:
        print(f"{title} ({len(lines):,}):", *lines[:most], sep="\n  ")
    if len(lines) > most:
        print(f"  and {len(lines) - most:,} more")


def some_names(names: Sequence[str], most: int = 8) -> str:
    """The first names as a list in a sentence, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
