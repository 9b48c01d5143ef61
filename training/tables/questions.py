"""Where a file can mean two things, reading stops and shows the lines that settle it."""

import json
from collections.abc import Iterable

from occupancy.errors import BadInput


def quoted(text: str) -> str:
    """Text as TOML and messages quote it."""
    return json.dumps(text[:80], ensure_ascii=False)


def question(doubt: str, table: str, key: str, answers: Iterable[str]) -> BadInput:
    lines = "\n\nor\n\n".join(f"[{table}]\n{key} = {quoted(answer)}" for answer in answers)
    return BadInput(f"{doubt} Add this to campus.toml, and pass it with --campus:\n\n{lines}")
