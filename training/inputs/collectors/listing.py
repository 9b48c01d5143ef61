"""A controller's points, or a query's series, as lines to paste under `[points]`."""

import json
import re
from itertools import combinations

from occupancy.bookings.timetable import Timetable
from occupancy.campus.settings.bacnet import parse_controller
from occupancy.errors import BadInput
from occupancy.names import match_key
from occupancy.sensors.readings import GivenKind
from training.inputs.collectors.collect import bacnet_reader
from training.inputs.collectors.prometheus import read_series
from training.inputs.sensors.columns import kind_of_name
from training.inputs.tables.questions import BLANK

_FLOWS: tuple[GivenKind, ...] = ("outdoor_air_cfm", "outdoor_air_ls")
_OUTDOOR = re.compile(r"\b(OA|OUTDOOR|OUTSIDE)(?!.*\b(SP|SPT|STPT|SETPOINT|MIN)\b)")


async def lines_to_paste(target: str, timetable: Timetable) -> list[str]:
    """The lines for a collector's name or a controller. One with a blank is commented out."""
    campus = timetable.campus
    found: list[tuple[str, GivenKind | None, str]] = []
    kind: GivenKind | None
    if collector := campus.collectors.get(target):
        kind = kind_of_name(collector.query) or "devices"
        found = [(name, kind, "") for name in sorted(await read_series(collector))]
    else:
        try:
            address = parse_controller(target)
        except ValueError as error:
            raise BadInput(f"--list takes a stored collector's name; or {error}.") from None
        for each in await (bacnet := bacnet_reader()).list_points(address):
            flows = (k for k in _FLOWS if bacnet.has_fitting_units(k, each.units))
            guess = next(flows, None) if _OUTDOOR.search(match_key(each.name)) else None
            guess = guess or kind_of_name(each.name)
            fits = guess and bacnet.has_fitting_units(guess, each.units)
            fits = fits and (guess == "motion" or not each.is_binary)
            found.append((each.name, guess if fits else None, each.address))
    lines, taken = ["[points]"], set(map(match_key, campus.points))
    mapped = {point.bacnet for point in campus.points.values()}
    for name, kind, bacnet_address in found:
        if bacnet_address in mapped - {""} or (not bacnet_address and match_key(name) in taken):
            continue
        directory = timetable.directory
        rooms = {room.room_id for room in map(directory.room, _spellings(name)) if room}
        zones = {own[0].zone for own in map(directory.zone, _spellings(name)) if own}
        key, places = ("zone", zones) if kind in _FLOWS and not rooms else ("room", rooms)
        facts = {key: places.pop() if len(places) == 1 else BLANK, "kind": kind or BLANK}
        facts |= {"bacnet": bacnet_address} if bacnet_address else {}
        if match_key(name) in taken:  # many controllers call a point just `CO2`
            name = f"{name} {bacnet_address.partition('@')[0]}"
        taken.add(match_key(name))
        inner = ", ".join(f"{key} = {_quoted(value)}" for key, value in facts.items())
        lines.append("# " * (BLANK in facts.values()) + f"{_quoted(name)} = {{ {inner} }}")
    return lines


def _quoted(text: str) -> str:
    return json.dumps("".join(filter(str.isprintable, text)), ensure_ascii=False)


def _spellings(name: str) -> list[str]:
    """The places that a point's name may spell, as `ap-sci-101-a` and `SCI101.CO2` do a room."""
    words = re.findall(r"[^\W\d_]+|\d+", name[:100])
    spelt = (words[first:end] for first, end in combinations(range(len(words) + 1), 2))
    return [text for own in spelt for text in (" ".join(own), " ".join(own[:-1]) + own[-1])]
