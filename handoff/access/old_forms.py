"""A form that outlives its login comes back with what it held, to be sent again."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from handoff.access.middleware import is_from_a_browser


def is_our_form(request: HttpRequest) -> bool:
    """A foreign `Origin` has been refused by now. Files and passwords are never sent back."""
    return (
        is_from_a_browser(request)
        and "Origin" in request.headers
        and request.method == "POST"
        and request.content_type == "application/x-www-form-urlencoded"
        and "password" not in request.POST
    )


def offer_again(request: HttpRequest, needs_login: bool = False) -> HttpResponse:
    typed = [
        (name, value)
        for name, values in request.POST.lists()
        for value in values
        if name != "csrfmiddlewaretoken"
    ]
    context = {"typed": typed, "needs_login": needs_login}
    return render(request, "access/send_again.html", context, status=403)
