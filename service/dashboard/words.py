"""Each basis and warning code in plain words."""

BASES = {
    "room_profile": "Seats only",
    "class_profile": "Kind of class",
    "course_history": "Course history",
    "enrollment": "Enrolment",
    "attendance": "Attendance",
    "vacant": "Vacant",
    "override": "Override",
    "live_count": "Live count",
    "fallback": "Fallback",
}

REASONS = {
    "timezone_not_set": "campus.toml sets no time zone",
    "timetable_incomplete": "the building's timetable is not declared complete",
    "outside_term": "the date is outside the terms in campus.toml",
    "term_not_loaded": "this term's sections have not been fitted",
    "timetable_stale": "the last export is too old",
    "unplaced_class": "a class here has no time, or its row is broken",
    "no_classes_in_term": "the room has no classes this term",
    "laboratory": "laboratories are not set back",
    "class_size_unknown": "nothing says how large this class is",
    "no_enrollment_model": "no settled enrolment has been fitted",
    "database_unavailable": "bookings cannot be read from the database",
    "room_removed": "the room has left the room list",
    "fault": "Roomcast failed, and has logged why",
}
"""Why an answer is `fallback`."""

GUESSES = {
    "seats_estimated": "the seats are estimated",
    "area_estimated": "the area is estimated from the seats",
    "space_type_assumed": "the space type is assumed",
    "acad_group_unseen": "the academic group was never seen",
    "building_unseen": "the building was never seen",
    "campus_unseen": "the campus was never seen",
    "course_unseen": "the course was never seen",
    "pooled_estimate": "the regression has fewer terms, since one is missing or was never seen",
    "little_data": "there was too little to learn from",
    "attendance_borrowed": "the class has no counts of its own",
}
