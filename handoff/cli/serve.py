"""The web server, and the worker that it keeps beside it when there is no Redis."""

import signal
import subprocess
import sys
import threading
import time
from argparse import Namespace
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from django.conf import settings
from waitress.server import create_server

from handoff.access import accounts, exposure
from handoff.cli.console import Refused, say
from handoff.cli.progress import run_with_progress
from handoff.jobs import facts
from handoff.jobs.importing import start_import
from handoff.models import Upload
from handoff.readers.sources import MAX_BYTES, from_paths

DEMO = Path(__file__).resolve().parent.parent / "demo"


def serve(arguments: Namespace) -> None:
    from handoff.wsgi import application

    try:
        server = create_server(
            application,
            host=arguments.host,
            port=arguments.port,
            threads=8,
            max_request_body_size=MAX_BYTES + 2**26,
            # They show that a proxy is in front. Only HANDOFF_HTTPS makes them trusted.
            clear_untrusted_proxy_headers=False,
        )
    except (OSError, ValueError) as error:
        place = f"{arguments.host}:{arguments.port}"
        raise Refused(f"cannot listen on {place}: {error}; try another --port") from None
    bound = getattr(server, "effective_listen", None) or [server.getsockname()]  # type: ignore[union-attr]
    exposure.listen_on(arguments.host, *(host for host, _ in bound))
    start_own_worker()
    if arguments.demo:
        _load_demo()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    for line in access_notes():
        say(line)
    for host, port in bound:
        say(f"Handoff dashboard: http://{exposure.as_host(host)}:{port}/")
    # Nearly every experiment's page needs it, and the home page does not wait for it.
    threading.Thread(target=import_module, args=["scipy.special"], daemon=True).start()
    server.run()


def start_own_worker() -> None:
    if not settings.REDIS_URL:
        threading.Thread(target=_supervise_worker, daemon=True).start()


def access_notes() -> Iterator[str]:
    if not exposure.server_needs_login():
        return
    if not exposure.has_accounts():
        yield f"A login is needed, and there is no account yet. Run: {accounts.FIRST_ACCOUNT}"
    if settings.LISTENS_ELSEWHERE and not exposure.has_public_name():
        yield "To be reached by another name or address, put it in HANDOFF_ALLOWED_HOSTS."
    if settings.LISTENS_ELSEWHERE and not settings.HTTPS:
        yield "Passwords and tokens travel unencrypted. Add an HTTPS proxy, and HANDOFF_HTTPS=1."
    if settings.PUBLIC_TRACKS:
        yield "The live tracks are open to everyone, without a login."


def _load_demo() -> None:
    stored = Upload.objects.filter(name=DEMO.name, experiments__isnull=False)
    # The relay comes last, so that it heads the list of experiments.
    sources = from_paths([DEMO])[::-1]
    if set(stored.values_list("files__path", flat=True)) >= {source.path for source in sources}:
        return
    upload = start_import(sources)
    run_with_progress(upload.job)
    for experiment in upload.experiments.order_by("-pk"):
        facts.start(experiment.pk)


def _supervise_worker() -> None:
    """The worker ends with this process at the latest, when its input closes."""
    command = [sys.executable, "-m", "handoff", "worker", "--embedded"]
    while True:
        # In a session of its own, so that Ctrl-C reaches the server alone.
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as worker:
            say(f"The worker ended with status {worker.wait()} and is being started again.")
        time.sleep(1)
