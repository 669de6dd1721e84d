from typing import Any

from rest_framework.response import Response
from rest_framework.views import exception_handler

from handoff.access.bodies import limit_passed
from handoff.errors import BadQuery, Stale, storage_fault


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, BadQuery):
        return Response({"detail": str(error)}, status=409 if isinstance(error, Stale) else 400)
    if limit := limit_passed(error):
        return Response({"detail": limit}, status=400)
    if fault := storage_fault(error):
        return Response({"detail": fault}, status=503)
    return exception_handler(error, context)
