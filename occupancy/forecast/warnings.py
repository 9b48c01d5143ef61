"""Every basis and warning that an answer can carry, in plain words."""

from typing import Literal, NamedTuple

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
    "override": "An operator's booking, closure or call for full air",
    "live_count": "A fresh count that is above the forecast",
    "live_co2": "At least every seat and design airflow, since CO2 is over the room's limit",
    "live_motion": "At least informal use, since motion was sensed in a vacant room",
    "live_devices": "The devices on the room's Wi-Fi, above its idle level, taken for people",
    "fallback": "Design airflow, since something is in doubt. `valid` is false",
}


Cause = Literal["not_set_up", "missing", "stale", "unclear", "laboratory", "fault", "trial"]
CAUSES: dict[Cause, str] = {
    "not_set_up": "Not set up",
    "missing": "Missing",
    "stale": "Stale",
    "unclear": "Unclear",
    "laboratory": "Laboratory",
    "fault": "Fault",
    "trial": "Trial",
}


class Reason(NamedTuple):
    """What the warning of a doubt means."""

    cause: Cause
    heading: str
    meaning: str
    cure: str


class Note(NamedTuple):
    meaning: str
    cure: str


DOUBTS = {
    "timezone_not_set": Reason(
        "not_set_up",
        "No time zone is set",
        "campus.toml sets no time zone",
        "Set `timezone` in campus.toml, and import it",
    ),
    "timetable_incomplete": Reason(
        "not_set_up",
        "The timetable may be incomplete",
        "The building's timetable is not declared complete",
        "Once the sources hold every booking in a building, add it to `timetable_complete`",
    ),
    "outside_term": Reason(
        "not_set_up",
        "The date is outside every term",
        "No term, period or complete feed holds the date, or a loaded term has no dates",
        "Add the date to `[terms]`, `[periods]` or `closed`, or add a complete feed",
    ),
    "no_enrollment_model": Reason(
        "not_set_up",
        "There is no model to forecast from",
        "The class's enrolment is not settled, and no model has been fitted",
        "Fit a past term, or import with `--as-of` once the term has begun",
    ),
    "term_not_loaded": Reason(
        "missing",
        "The term's classes are not loaded",
        "The term has dates but no sections",
        "Import its export",
    ),
    "source_not_loaded": Reason(
        "missing",
        "A source has never been loaded",
        "A source has not been loaded since it or the room's name was added, or a place left "
        "`not_rooms`",
        "Run `roomcast sync`, or import the file with `--bookings NAME=FILE`",
    ),
    "hidden_from_feed": Reason(
        "missing",
        "A feed does not show the room",
        "A feed's list of rooms lacks this one, or its calendar could not be read",
        "Let the feed's account see it, or add the feed's name for it to `[room_aliases]`. If it "
        "is never booked there, accept the doubt by its id",
    ),
    "group_missing": Reason(
        "missing",
        "An academic group is missing",
        "The term lacks an academic group that used this room in the last such term",
        "Import the whole export, or run `roomcast sources accept`",
    ),
    "no_classes_in_term": Reason(
        "missing",
        "Its sources do not book the room",
        "The room has no classes this term, or no source has ever named it, so it may be booked "
        "in another system",
        "Import its bookings, add a complete feed, or give it a `fixed_headcount`",
    ),
    "room_removed": Reason(
        "missing",
        "The room has left the room list",
        "On BACnet and MQTT: the room has left the room list",
        "Unbind its points in the BMS",
    ),
    "timetable_stale": Reason(
        "stale",
        "A source is out of date",
        "A source that covers the room is too old",
        "Import a new export, run `roomcast sync`, or forget it with `roomcast sources drop`",
    ),
    "unplaced_class": Reason(
        "unclear",
        "A class has no usable time",
        "A class or booking here has no time, a broken row, or dates far from its term",
        "Correct the row, and import the file again",
    ),
    "unclear_room": Reason(
        "unclear",
        "A booking's room is unclear",
        "A booking names a place that may mean this room",
        "Add the name to `[room_aliases]` or `[aliases]`, to the room list, or to `not_rooms`",
    ),
    "unclear_status": Reason(
        "unclear",
        "A class may or may not be cancelled",
        "A class with people has a status code that may or may not mean cancelled",
        "Export the status in words, or leave cancelled classes' enrolment at 0",
    ),
    "room_renamed": Reason(
        "unclear",
        "The room seems to be renamed",
        "The room has lost all its bookings at once, or they now have another building's name",
        "Add the other name to `[room_aliases]` or `[aliases]`, or run `roomcast rooms rename`. If "
        "they really left, run `roomcast sources accept`, and list both rooms",
    ),
    "class_size_unknown": Reason(
        "unclear",
        "A class's size is unknown",
        "Nothing says how many will come. With basis `booking`, the answer is still valid",
        "Give an enrolment, a real cap or an expected size",
    ),
    "laboratory": Reason(
        "laboratory",
        "Laboratories keep their air",
        "It is a laboratory, or has no type and over a quarter of its hours are labs",
        "If it is no laboratory, give its `space_type` in the room list. Or set `set_back_labs`, "
        "if its exhaust and pressure rules allow",
    ),
    "timetable_unavailable": Reason(
        "fault",
        "The newest timetable cannot be loaded",
        "The newest timetable cannot be loaded, so a booking may be missing",
        "Restore the store, or run `roomcast import --force`",
    ),
    "update_not_stored": Reason(
        "fault",
        "An update is not in the store",
        "An export or a feed's reply was read, but is not in the store",
        "Import its files, or sync it, again. If the disk is full, free some space first",
    ),
    "database_unavailable": Reason(
        "fault",
        "The database cannot be read",
        "The database cannot be read, or has gone back to an older state, so an operator's "
        "booking may be missing",
        "See the log. Restore the database, or run `roomcast database start-afresh`",
    ),
    "fault": Reason(
        "fault",
        "Roomcast failed",
        "Roomcast failed",
        "See the log",
    ),
    "trial": Reason(
        "trial",
        "A design day of the trial",
        "The lot gave the building to plain design for the day, so that its meter can be compared",
        "Nothing. To stop the trial, take `[trial]` out of campus.toml",
    ),
}
"""Each keeps a room at design airflow or above."""

NOTES = {
    "withdrawn": Note(
        "Its source has dropped the booking, or far fewer are listed. It keeps its air",
        "Import a whole export, or run `roomcast sources accept`",
    ),
    "counter_doubted": Note(
        "The room's counter is not trusted, so its latest counts lower nothing",
        "Check the counter, and give it a hand count",
    ),
    "co2_stuck": Note(
        "Its CO2 sensor has read over the limit for over 12 hours, so the room is held at full air",
        "Check the room; recalibrate or replace the sensor",
    ),
    "sensor_clock": Note(
        "A reading's time was off, so it raises the air from when it arrived",
        "Set the sensor's clock and time zone, or have it send sooner",
    ),
    "quiet": Note("A proven sensor finds nobody, so the vacant room gets no drop-in air", ""),
    "seats_estimated": Note("The seats are estimated", "Give them in the room list"),
    "area_estimated": Note("The area is estimated from the seats", "Give it in the room list"),
    "space_type_assumed": Note("The space type is assumed", "Give it in the room list"),
    "acad_group_unseen": Note("The academic group was never seen", ""),
    "building_unseen": Note("The building was never seen", ""),
    "campus_unseen": Note("The campus was never seen", ""),
    "course_unseen": Note("The course was never seen", ""),
    "pooled_estimate": Note("The regression has fewer terms, since one is missing or new", ""),
    "little_data": Note("There was too little to learn from", "Fit more terms"),
    "attendance_borrowed": Note("The class has no counts of its own", ""),
}
"""Warnings that are no doubt."""

WARNINGS: dict[str, Reason | Note] = {**DOUBTS, **NOTES}
