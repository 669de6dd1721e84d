"""The Celery application. Its messages wake a worker, which then asks the database what is next."""

import warnings
from multiprocessing.connection import Connection
from urllib.parse import parse_qsl, urlencode

from celery import Celery, signals
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from django.conf import settings

TASK_NAME = "handoff.run_job"
VERIFIED = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}


def verifying(url: str) -> str:
    """Left to itself, Celery trusts any certificate. The URL's own options still win."""
    if not url.startswith("rediss://"):
        return url
    address, _, query = url.partition("?")
    return f"{address}?{urlencode(VERIFIED | dict(parse_qsl(query)))}"


app = Celery("handoff", broker=verifying(settings.REDIS_URL), fixups=[])
app.conf.update(
    task_default_queue="handoff",
    task_ignore_result=True,
    # No limit: a message whose acknowledgement meets a restart of Redis counts against it for good.
    worker_prefetch_multiplier=0,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_timeout": 5, "socket_connect_timeout": 2, "max_retries": 0},
)


def listen(bell: Connection) -> None:
    """Runs the Celery worker, which rings once it is connected and then for each message."""

    def ring(*_job_id: int, **_details: object) -> None:
        bell.send(None)

    app.task(name=TASK_NAME)(ring)
    signals.worker_ready.connect(ring)
    # They are about pickled messages and late acknowledgements, and neither is used.
    for category in (SecurityWarning, CPendingDeprecationWarning):
        warnings.simplefilter("ignore", category)
    options = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--loglevel=WARNING", *options])
