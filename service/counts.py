"""Takes in a batch of readings from MQTT."""

from service.problems import wrong_fields
from service.state.intake import take_readings
from service.state.live import LiveState


def accept_counts(content: bytes, live: LiveState, keep_days: int) -> int:
    intake = take_readings(content, live)
    if intake.refused:
        raise wrong_fields(intake.errors)
    return intake.accepted
