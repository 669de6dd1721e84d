"""For any WSGI server. Like the commands, it needs no set-up step before it."""

import ctypes
import gc
import platform

from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import reverse

from handoff.cli.store import open_store

_M_ARENA_MAX = -8
if platform.libc_ver()[0] == "glibc":
    # Or each thread keeps a heap of its own, as large as the largest export that it has served.
    ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)

open_store()

from handoff.access.secret import agree_on_key  # noqa: E402

agree_on_key()
# A server that forks its workers must not hand them this connection.
connection.close()
application = get_wsgi_application()
# This imports every view. Their code stays for good, so collections need not walk it.
reverse("experiment", args=["any"])
gc.freeze()
