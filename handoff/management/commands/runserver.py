"""Django's development server, with the logins and the worker that `handoff serve` has."""

from typing import Any

from django.core.management.commands import runserver

from handoff.access.exposure import listen_on
from handoff.cli.serve import start_own_worker


class Command(runserver.Command):
    addr: str

    def run(self, **options: Any) -> None:
        listen_on(self.addr)
        super().run(**options)

    def on_bind(self, server_port: int) -> None:
        super().on_bind(server_port)
        start_own_worker()
