"""The kinds of feed. Each is loaded only when a campus has one."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from occupancy.campus.settings.feeds import FeedSettings
from training.inputs.events import FeedError

if TYPE_CHECKING:
    from training.inputs.feeds.protocol import Feed

KINDS = {
    "25live": "training.inputs.feeds.twenty_five_live:TwentyFiveLive",
    "icalendar": "training.inputs.feeds.published_calendar:PublishedCalendar",
    "microsoft365": "training.inputs.feeds.microsoft_365:Microsoft365",
}


def feed_of(settings: FeedSettings) -> "Feed":
    """The feed that some settings describe. Raises `ValidationError` if its kind refuses them."""
    if settings.kind not in KINDS:
        raise FeedError(f"the kinds of feed are {', '.join(KINDS)}")
    kind: type[Feed] = resolve_name(KINDS[settings.kind])
    return kind.model_validate(settings.model_dump(exclude_unset=True))
