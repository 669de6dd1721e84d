"""Roles and API tokens."""

import hashlib
import secrets

from django.contrib.auth.models import User

from handoff.models.access import Token

FIRST_ACCOUNT = "handoff user add NAME --role editor"


def role_of(user: User) -> str:
    return "editor" if user.is_staff else "viewer"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def new_token(user: User, label: str) -> str:
    """A token is 256 random bits, so a fast hash without salt protects it."""
    secret = f"handoff_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, sha256=digest(secret), label=label)
    return secret


def holder_of(secret: str) -> User | None:
    return User.objects.filter(is_active=True, tokens__sha256=digest(secret)).first()
