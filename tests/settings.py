"""The product's settings, on a throwaway store whatever the developer's environment names."""

import atexit
import os
import shutil
import tempfile

home = tempfile.mkdtemp(prefix="handoff-test-")
atexit.register(shutil.rmtree, home, ignore_errors=True)
for name in list(os.environ):
    if name.startswith("HANDOFF_") and not name.startswith(("HANDOFF_TEST_", "HANDOFF_SHARED")):
        del os.environ[name]
ON_POSTGRESQL = os.environ.get("HANDOFF_TEST_DATABASE") == "postgresql"
os.environ |= {
    "HANDOFF_HOME": home,
    "REDIS_URL": "",
    "DATABASE_URL": os.environ["HANDOFF_TEST_POSTGRES_URL"] if ON_POSTGRESQL else "",
    # Playwright keeps an event loop running, which Django would take for async code.
    "DJANGO_ALLOW_ASYNC_UNSAFE": "1",
}

from handoff.settings import *  # noqa: E402, F403
from handoff.settings import DATABASES  # noqa: E402

# On SQLite a file, not memory, so that locking is as it is in use.
test_name = f"test_handoff_{os.getpid()}" if ON_POSTGRESQL else f"{home}/test.sqlite3"
DATABASES["default"]["TEST"] = {"NAME": test_name}
