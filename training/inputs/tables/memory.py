"""Remembers how files with each header were read.

What a file leaves open is read as before. What it would read another way is asked about.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from occupancy.bookings.entry import private_key
from occupancy.bookings.timetable import Layouts
from occupancy.campus.settings.files import FileSettings
from training.inputs.tables.questions import Question, one_of, quoted
from training.inputs.tables.sheet import Sheet

MAX_LAYOUTS = 200


@dataclass
class SheetChoices:
    """How one sheet was read, and its open questions. Each choice is under a setting's key."""

    source: str
    layout: str
    settings: FileSettings
    earlier: Mapping[str, list[str]]
    """The choices of earlier imports."""
    beside: Mapping[str, set[str]]
    """The choices for this command's other files."""
    chosen: dict[str, str] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)

    def recall(self, key: str) -> str | None:
        """The choice for the other files with this header, if they agree."""
        known = set(self.beside.get(key, ()) or self.earlier.get(key, ()))
        return min(known) if len(known) == 1 else None

    def differs(self, key: str, choice: str) -> str:
        """The earlier choice, if there was one and this is another."""
        known = self.earlier.get(key, [choice])
        return "" if choice in known else known[0]

    def decide(self, key: str, doubt: str, evidence: Mapping[str, bool]) -> str:
        """Settle a key of [files]: as it is set, as the sheet shows, or as before. Or else ask."""
        backed = [meaning for meaning, is_shown in evidence.items() if is_shown]
        choice = getattr(self.settings, key)
        if choice is None and len(backed) == 1:
            was = self.differs(key, backed[0])
            choice = None if was else backed[0]
            doubt += f". It seems to be {quoted(backed[0])}, but earlier files had {quoted(was)}"
        elif choice is None and not backed:
            choice = self.recall(key)
        if choice is None:
            asked = f"{self.source}: {doubt}.", "files", key, one_of(evidence), tuple(evidence)
            self.questions.append(Question(*asked))
            return (backed or list(evidence))[0]
        return self.chosen.setdefault(key, str(choice))


class Memory:
    def __init__(self, stored: Layouts, settings: FileSettings) -> None:
        self._stored, self._settings = stored, settings
        self._seen: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))

    def choices_for(self, sheet: Sheet, given_as: str) -> SheetChoices:
        layout = private_key(repr((str(given_as), sorted(map(str.lower, sheet.header)))))
        earlier = self._stored.get(layout, {})
        return SheetChoices(str(sheet), layout, self._settings, earlier, self._seen[layout])

    def keep(self, choices: SheetChoices) -> None:
        for key, choice in choices.chosen.items():
            self._seen[choices.layout][key].add(choice)

    @property
    def layouts(self) -> Layouts:
        """The stored choices for each header, with this command's laid over them."""
        layouts = dict(self._stored)
        for layout, seen in self._seen.items():
            if seen:
                own = {key: sorted(each) for key, each in seen.items()}
                layouts[layout] = layouts.pop(layout, {}) | own
        return dict(list(layouts.items())[-MAX_LAYOUTS:])
