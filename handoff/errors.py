"""Errors that reach the user as a message rather than a traceback."""

import errno


class BadQuery(ValueError):
    """A request that cannot be answered as asked: 400 from the server, status 2 from a command."""


def storage_fault(error: Exception) -> str | None:
    """What to tell the user if the disk or the database is at fault."""
    from django.db import InterfaceError, OperationalError

    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. What was stored before is intact; free some space and try again."
    if isinstance(error, OperationalError | InterfaceError):
        cause = str(error).partition("\n")[0]
        return f"The database said: {cause}. What was stored before is intact; try again."
    return None
