"""Errors that reach the user as a message rather than a traceback."""

import errno


class BadQuery(ValueError):
    """A request that cannot be answered as asked: 400 from the server, status 2 from a command."""


class Stale(BadQuery):
    """A change to something that has itself changed since it was read: 409 from the API."""


class Unfollowed(Exception):
    """Only a whole answer will do, and these experiments' facts are not all followed yet.

    A command or a route follows them and asks again. A page shows how far they are.
    """

    def __init__(self, experiment_ids: list[int]) -> None:
        super().__init__("The facts are not all followed yet. `handoff facts` follows them.")
        self.experiment_ids = experiment_ids


DISK_FULL = "The disk is full. What was stored before is intact; free some space and try again."


def is_disk_full(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    cause = error.__cause__
    codes = (getattr(cause, name, None) for name in ("sqlite_errorname", "sqlstate"))
    return any(code in ("SQLITE_FULL", "53100") for code in codes)


def storage_fault(error: Exception) -> str | None:
    """What to tell the user if the disk or the database is at fault."""
    from django.db import InterfaceError, OperationalError

    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, OperationalError | InterfaceError):
        cause = str(error).partition("\n")[0]
        return f"The database said: {cause}. What was stored before is intact; try again."
    return None
