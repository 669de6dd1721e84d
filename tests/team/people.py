"""Accounts, and clients that act as them under the real CSRF check."""

from django.contrib.auth.models import User
from django.test import Client

from handoff.access.accounts import new_token

PASSWORD = "plum orchard at dusk"
BROWSER = {
    "Accept": "text/html,*/*",
    "Origin": "http://testserver",
    "Sec-Fetch-Site": "same-origin",
}


def account(name, role="viewer", password=None):
    return User.objects.create_user(name, password=password, is_staff=role == "editor")


def script(user=None, **defaults):
    headers = {"Authorization": f"Bearer {new_token(user, '')}"} if user else {}
    return Client(enforce_csrf_checks=True, headers=headers, **defaults)


def browser(user=None):
    token = "x" * 32
    client = Client(enforce_csrf_checks=True, headers=BROWSER | {"X-CSRFToken": token})
    client.cookies["csrftoken"] = token
    if user:
        client.force_login(user)
    return client
