"""Every basis and warning that an answer can carry, in plain words."""

from typing import NamedTuple

from occupancy.meeting import Basis

BASES: dict[Basis, str] = {
    "room_profile": "A forecast from the room's seats alone",
    "class_profile": "A forecast from the kind of class",
    "course_history": "A forecast from the course's past and its cap",
    "enrollment": "Everyone who is enrolled, and a teacher",
    "attendance": "A forecast from the counts of past meetings",
    "booking": "An exam or event: its expected size, or else every seat",
    "fixed": "The room list's fixed headcount",
    "vacant": "Nothing is booked; informal use only",
    "override": "An operator's booking or closure",
    "live_count": "A fresh count that is above the forecast",
    "live_co2": "At least every seat, since CO2 is over the room's limit",
    "live_motion": "At least informal use, since motion was sensed in a vacant room",
    "fallback": "Every seat, since something is in doubt. `valid` is false",
}


class Explanation(NamedTuple):
    cause: str
    cure: str


FALLBACKS = {
    "timezone_not_set": Explanation(
        "campus.toml sets no time zone", "Set `timezone` in campus.toml, and import it"
    ),
    "timetable_incomplete": Explanation(
        "The building's timetable is not declared complete",
        "Once the sources hold every booking in it, add it to `timetable_complete`",
    ),
    "outside_term": Explanation(
        "No term, period or complete feed holds the date, or a loaded term has no dates",
        "Add the date to `[terms]`, `[periods]` or `closed`, or add a complete feed",
    ),
    "term_not_loaded": Explanation("The term has dates but no sections", "Import its export"),
    "source_not_loaded": Explanation(
        "A feed or a period's source has not been loaded since it, or the room's name, was added",
        "Run `roomcast sync`, or import the file with `--bookings NAME=FILE`",
    ),
    "timetable_stale": Explanation(
        "A source that covers the room is too old",
        "Import a new export, run `roomcast sync`, or forget it with `roomcast sources drop`",
    ),
    "hidden_from_feed": Explanation(
        "A feed does not show this room, or its whole building has vanished from the feed",
        "Let the feed's account see it, or add the feed's name for it to `[room_aliases]`; if the "
        "building's bookings were really deleted, run `roomcast sources accept`",
    ),
    "unplaced_class": Explanation(
        "A class or booking here has no time, a broken row, or dates far from its term",
        "Correct the row, and import the file again",
    ),
    "unclear_room": Explanation(
        "A booking names a place that may mean this room",
        "Add the name to `[room_aliases]` or `[aliases]`, to the room list, or to `not_rooms`",
    ),
    "unclear_status": Explanation(
        "A class with people has a status code that may or may not mean cancelled",
        "Export the status in words, or leave cancelled classes' enrolment at 0",
    ),
    "group_missing": Explanation(
        "The term lacks an academic group that used this room in the last such term",
        "Import the whole export, or run `roomcast sources accept`",
    ),
    "room_renamed": Explanation(
        "The room's classes now come under another building's name",
        "Add the old name to `[aliases]`, or run `roomcast rooms rename`. If they are two rooms, "
        "put both in the room list",
    ),
    "no_classes_in_term": Explanation(
        "The room has no classes this term, so it may be booked in another system",
        "Import its bookings, add a complete feed, or give it a `fixed_headcount`",
    ),
    "laboratory": Explanation(
        "It is a laboratory, or has no type and over a quarter of its hours are labs",
        "Give its `space_type` in the room list; or set `set_back_labs`, if its exhaust and "
        "pressure rules allow",
    ),
    "class_size_unknown": Explanation(
        "Nothing says how many will come. With basis `booking`, the answer is still valid",
        "Give an enrolment, a real cap or an expected size",
    ),
    "no_enrollment_model": Explanation(
        "The class's enrolment is not settled, and no model has been fitted",
        "Fit a past term, or import with `--as-of` once the term has begun",
    ),
    "database_unavailable": Explanation(
        "The database cannot be read, so an operator's booking may be missing",
        "See the log. Restore the database, or run `roomcast database start-afresh`",
    ),
    "room_removed": Explanation(
        "On BACnet and MQTT: the room has left the room list", "Unbind its points in the BMS"
    ),
    "fault": Explanation("Roomcast failed", "See the log"),
}
"""Why an answer is `fallback`."""

NOTES = {
    "withdrawn": Explanation(
        "Its source has dropped the booking, or far fewer are listed. It keeps its air",
        "Import a whole export, or run `roomcast sources accept`",
    ),
    "counter_doubted": Explanation(
        "The room's counter is not trusted, so its latest counts lower nothing",
        "Check the counter. It is trusted again once it recovers",
    ),
    "co2_stuck": Explanation(
        "Its CO2 sensor has read over the limit for over 12 hours, so the room is held at full air",
        "Check the room; recalibrate or replace the sensor",
    ),
    "seats_estimated": Explanation("The seats are estimated", "Give them in the room list"),
    "area_estimated": Explanation(
        "The area is estimated from the seats", "Give it in the room list"
    ),
    "space_type_assumed": Explanation("The space type is assumed", "Give it in the room list"),
    "acad_group_unseen": Explanation("The academic group was never seen", ""),
    "building_unseen": Explanation("The building was never seen", ""),
    "campus_unseen": Explanation("The campus was never seen", ""),
    "course_unseen": Explanation("The course was never seen", ""),
    "pooled_estimate": Explanation(
        "The regression has fewer terms, since one is missing or new", ""
    ),
    "little_data": Explanation("There was too little to learn from", "Fit more terms"),
    "attendance_borrowed": Explanation("The class has no counts of its own", ""),
}
"""Warnings that leave an answer valid."""

WARNINGS = FALLBACKS | NOTES
