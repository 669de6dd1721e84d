"""Logging in and out."""

import logging
from typing import Any

from django.contrib.auth import views
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import path

from handoff.access import accounts, exposure, throttle
from handoff.access.gate import forbidden
from handoff.access.old_forms import is_our_form, offer_again

logger = logging.getLogger(__name__)


class ThrottledForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "The name or the password is wrong. Capitals matter in both."
    }

    def clean(self) -> dict[str, Any]:
        if self.errors:
            raise self.get_invalid_login_error()
        assert self.request is not None
        name, address = self.cleaned_data["username"], exposure.client_address(self.request)
        if not throttle.admit(name, address):
            minutes = throttle.WINDOW.seconds // 60
            message = f"Too many failed logins. Try again in {minutes} minutes."
            raise ValidationError(message, code="throttled")
        cleaned = super().clean()
        throttle.forgive(name, address)
        return cleaned


class Login(views.LoginView):
    form_class = ThrottledForm
    template_name = "access/login.html"
    next_page = "home"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not exposure.needs_login(request):
            return HttpResponseRedirect(self.get_success_url())
        return super().get(request, *args, **kwargs)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        command = None if exposure.has_accounts() else accounts.FIRST_ACCOUNT
        return super().get_context_data(first_account=command, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        SessionStore.clear_expired()
        logger.info("%s logged in from %s", form.get_user(), exposure.client_address(self.request))
        return super().form_valid(form)

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        logger.warning("A login from %s failed", exposure.client_address(self.request))
        response = super().form_invalid(form)
        if form.has_error("__all__", "throttled"):
            response.status_code = 429
            response["Retry-After"] = throttle.WINDOW.seconds
        return response


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """A login ends the tokens of older pages."""
    if is_our_form(request):
        return offer_again(request)
    return forbidden(request, f"The form is out of date: reload its page and try again. {reason}")


urlpatterns = [
    path("login/", Login.as_view(), name="login"),
    path("logout/", views.LogoutView.as_view(next_page="login"), name="logout"),
]
