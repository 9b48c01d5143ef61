"""What an answer owes the true campus. It imports nothing of Roomcast, and reads only answers.

Rates are ASHRAE 62.1's, as docs/rooms.md gives them.
"""

from tests.simulation.campus import OPEN_MINUTES

RATES = {"lecture_classroom": (7.5, 0.06), "classroom": (10, 0.12), "laboratory": (10, 0.18)}
ROUNDING_CFM = 0.06


def needed_cfm(room, people):
    per_person, per_ft2 = RATES[room.space_type]
    return per_person * people + per_ft2 * room.area_ft2


def design_cfm(room):
    return room.design_cfm or needed_cfm(room, room.seats)


def given_cfm(room, answer):
    """By the most cautious reading: a BMS may drop to design airflow when an answer is not valid.

    A laboratory's answer is never valid, so its figure is taken as it stands.
    """
    is_used = answer["valid"] or room.space_type == "laboratory"
    return (
        answer["outdoor_air_cfm"] if is_used else min(design_cfm(room), answer["outdoor_air_cfm"])
    )


def shortfalls(gathering, is_overdue, minute, answer, zone, command):
    """What people who are in a room now do not get.

    Those whom Roomcast was told of get their air and their fan. Where it has only a hint of them,
    or their source has been silent for longer than it is trusted, design airflow will do, and so
    will the fan's open hours unless the hint has times.
    """
    room, told = gathering.room, min(gathering.told, gathering.people)
    owed = needed_cfm(room, told) if told else 0
    if gathering.hint or is_overdue:
        owed = max(owed, min(needed_cfm(room, gathering.people), design_cfm(room)))
    if given_cfm(room, answer) + ROUNDING_CFM < owed:
        yield f"short of air: {given_cfm(room, answer):.0f} cfm for {owed:.0f}"
    if answer["valid"] and answer["design_headcount"] < min(told, room.seats):
        yield f"short: a headcount of {answer['design_headcount']} for {told}"
    if owed and not zone["run"] and (told or gathering.hint == "times" or minute in OPEN_MINUTES):
        yield "no fan"
    if owed and command == "OFF":
        yield "its schedule is off"


def under_design_airflow(room, answer, why):
    if answer["outdoor_air_cfm"] + ROUNDING_CFM < design_cfm(room):
        yield f"under design airflow {why}"


def inconsistencies(rooms, answers, zone):
    """A fallback is design airflow exactly, and a total is the sum of its rooms."""
    for room, answer in zip(rooms, answers, strict=True):
        figures = answer["design_headcount"], answer["safety_multiplier"]
        is_design = abs(answer["outdoor_air_cfm"] - design_cfm(room)) < ROUNDING_CFM
        if room.space_type == "laboratory" and answer["basis"] != "override":
            yield from (
                under_design_airflow(room, answer, "in a laboratory") if not answer["valid"] else ()
            )
        elif not answer["valid"] and not (is_design and figures == (room.seats, 1)):
            yield f"{room.id}'s fallback is not design airflow"
    total = sum(answer["outdoor_air_cfm"] for answer in answers)
    if abs(total - zone["outdoor_air_cfm"]) > ROUNDING_CFM * (len(rooms) + 1):
        yield "a total is not the sum of its rooms"


def lowerings(room, before, after):
    """What a room loses when Roomcast is given less to go on."""
    for figure in (given_cfm, lambda _, answer: answer["outdoor_air_cfm"]):
        if figure(room, after) + 2 * ROUNDING_CFM < figure(room, before):
            yield f"lowered from {figure(room, before):.0f} to {figure(room, after):.0f} cfm"
