"""The Celery application: on Redis, or on a broker private to one worker process."""

from celery import Celery
from django.conf import settings

TASK_NAME = "handoff.run_job"

app = Celery("handoff", broker=settings.REDIS_URL or "memory://localhost/", fixups=[])
app.conf.update(
    task_default_queue="handoff",
    task_acks_late=True,
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_timeout": 5, "socket_connect_timeout": 2, "max_retries": 0}
    if settings.REDIS_URL
    else {"polling_interval": 0.05},
)
