"""For any WSGI server. Like the commands, it needs no set-up step before it."""

import gc
import sys

from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import reverse

from handoff.cli.store import open_store
from handoff.output import heap

heap.limit()
open_store()

# The REST framework loads these if they are installed, for features that are not used here.
_UNUSED = {"django.contrib.postgres", "requests", "pygments"} - sys.modules.keys()
sys.modules.update(dict.fromkeys(_UNUSED))  # type: ignore[arg-type]
import rest_framework.compat  # noqa: E402, F401

for name in _UNUSED:
    del sys.modules[name]

from handoff.access.secret import agree_on_key  # noqa: E402

agree_on_key()
# A server that forks its workers must not hand them this connection.
connection.close()
application = get_wsgi_application()
# This imports every view. Their code stays for good, so collections need not walk it.
reverse("experiment", args=["any"])
gc.freeze()
