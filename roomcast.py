"""The `roomcast` command."""

import typer

app = typer.Typer()
