"""Every error that Roomcast raises on purpose. Each message names the cause and the cure."""


class RoomcastError(Exception):
    """The common root. A command prints the message, with no traceback, and exits with 2."""


class BadInput(RoomcastError):
    """A file, setting or request that cannot be used as it is."""


class StorageError(RoomcastError):
    """The store or the database is missing, damaged, full or out of reach."""
