"""What a kind of feed is: its settings, and one fetch. All else about feeds is shared."""

import datetime as dt
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Self

from pydantic import ConfigDict, model_validator

from occupancy.campus.settings.feeds import FeedSettings
from occupancy.storage.feed_checks import Validators
from training.inputs.events import DayWindow, Event
from training.inputs.feeds.client import Address


class FeedRoom(NamedTuple):
    """A room as a feed names it."""

    name: str
    other_name: str = ""


@dataclass(frozen=True)
class Listing:
    """What a feed says of a window."""

    events: Sequence[Event]
    last_day: dt.date
    """The last day for which it vouches that these are all."""
    rooms: Sequence[FeedRoom] | None = None
    """The rooms that it can see. None if it does not say."""
    rooms_failure: str = ""
    """Why it could not say which rooms it sees, if it was asked."""
    unread: Mapping[FeedRoom, str] = field(default_factory=dict)
    """Those of its rooms whose events could not be fetched, each with the reason."""
    may_be_empty: bool = False
    """Whether it has shown that it is kept up. If not, a window with no events is a failure."""
    validators: Validators = field(default_factory=Validators)


class Feed(FeedSettings):
    """A kind of feed. A subclass adds its own settings as fields."""

    model_config = ConfigDict(extra="forbid")
    may_be_one_rooms: ClassVar[bool] = False

    @model_validator(mode="after")
    def _check_room(self) -> Self:
        if self.room and not self.may_be_one_rooms:
            raise ValueError(f"a {self.kind} feed names its own rooms, so it takes no `room`")
        return self

    @abstractmethod
    def address(self) -> Address:
        """Where it is. Raises `FeedError` if it cannot be asked, as when a secret is not set."""

    @abstractmethod
    async def fetch(self, window: DayWindow, known: Validators | None) -> Listing | None:
        """Fetch a window, or raise `FeedError`. None says that the `known` reply still holds."""
