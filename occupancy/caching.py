"""Caches for a method's results that let their object be freed as soon as it is dropped."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import ParamSpec, TypeVar, cast
from weakref import WeakMethod

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def cache_of(
    method: Callable[Arguments, Result], size: int | None = None
) -> Callable[Arguments, Result]:
    """An `lru_cache` for an object to keep, and to call only from its own methods.

    A plain one would hold the object in a cycle. Only a full garbage collection frees that, and
    after some timetables of a large campus one stops every request for seconds.
    """
    weak = WeakMethod(method)

    @lru_cache(maxsize=size)
    def cached(*arguments: Hashable) -> Result:
        return cast("Callable[..., Result]", weak())(*arguments)

    return cast(Callable[Arguments, Result], cached)
