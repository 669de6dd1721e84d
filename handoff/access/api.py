"""Tells the REST framework whom the gate let in, and its OpenAPI description how."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request


class Admitted(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, None]:
        return getattr(request._request, "user", None), None


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = Admitted
    name = "bearer"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        description = (
            "From `handoff token create NAME`. Not needed on loopback with no accounts. "
            "Otherwise a request without it gets 401, and a viewer's change gets 403."
        )
        return {"type": "http", "scheme": "bearer", "description": description}
