"""A controller's points, or a query's series, as lines to paste under `[points]`."""

import json
import re
from itertools import combinations

from occupancy.bookings.timetable import Timetable
from occupancy.campus.settings.bacnet import parse_controller
from occupancy.errors import BadInput
from occupancy.names import match_key
from occupancy.sensors.readings import Kind
from training.inputs.collectors.collect import bacnet_reader
from training.inputs.collectors.prometheus import read_series
from training.inputs.sensors.columns import kind_of_name

_BLANK = "____"


async def lines_to_paste(target: str, timetable: Timetable) -> list[str]:
    """`target` is a collector's name, or a controller. A line with a blank is commented out."""
    campus = timetable.campus
    found: list[tuple[str, Kind | None, str]] = []
    kind: Kind | None
    if collector := campus.collectors.get(target):
        kind = kind_of_name(collector.query) or "devices"
        found = [(name, kind, "") for name in sorted(await read_series(collector))]
    else:
        try:
            address = parse_controller(target)
        except ValueError as error:
            raise BadInput(f"--list takes a stored collector's name; or {error}.") from None
        for each in await (bacnet := bacnet_reader()).list_points(address):
            guess = kind_of_name(each.name)
            fits = guess and bacnet.has_fitting_units(guess, each.units)
            fits = fits and (guess == "motion" or not each.is_binary)
            found.append((each.name, guess if fits else None, each.address))
    lines, taken = ["[points]"], set(map(match_key, campus.points))
    mapped = {point.bacnet for point in campus.points.values()}
    for name, kind, bacnet_address in found:
        if bacnet_address in mapped - {""} or (not bacnet_address and match_key(name) in taken):
            continue
        facts = {"room": _room_in(name, timetable) or _BLANK, "kind": kind or _BLANK}
        facts |= {"bacnet": bacnet_address} if bacnet_address else {}
        if match_key(name) in taken:  # many controllers call a point just `CO2`
            name = f"{name} {bacnet_address.partition('@')[0]}"
        taken.add(match_key(name))
        inner = ", ".join(f"{key} = {_quoted(value)}" for key, value in facts.items())
        lines.append("# " * (_BLANK in facts.values()) + f"{_quoted(name)} = {{ {inner} }}")
    return lines


def _quoted(text: str) -> str:
    return json.dumps("".join(filter(str.isprintable, text)), ensure_ascii=False)


def _room_in(name: str, timetable: Timetable) -> str:
    """The one room that a point's name spells, as `ap-sci-101-a` and `SCI101.CO2` do."""
    words = re.findall(r"[^\W\d_]+|\d+", name[:100])
    spelt = (words[first:end] for first, end in combinations(range(len(words) + 1), 2))
    spellings = (text for own in spelt for text in (" ".join(own), " ".join(own[:-1]) + own[-1]))
    rooms = {room.room_id for room in map(timetable.directory.room, spellings) if room}
    return rooms.pop() if len(rooms) == 1 else ""
