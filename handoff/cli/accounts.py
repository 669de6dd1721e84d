"""`handoff user` and `handoff token`."""

import sys
from argparse import Namespace
from getpass import getpass
from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError

from handoff.access import accounts, exposure
from handoff.cli.console import Refused, say, show
from handoff.models.access import Token
from handoff.output.table import Cell
from handoff.output.tables.commands import Column, of_rows
from scoring.values import storable


def add_user(arguments: Namespace) -> None:
    user = User(username=_name(arguments), is_staff=arguments.role == "editor")
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from None
    if not arguments.no_password:
        _ask_for_password(user)
    user.save()
    say(f"Added the {arguments.role} {user}. Every page and route needs a login or a token.")


def list_users(arguments: Namespace) -> None:
    rows = [
        {"name": user.username, "role": accounts.role_of(user), "created": _day(user.date_joined)}
        for user in User.objects.order_by("username")
    ]
    _show("users", ["name", "role", "created"], rows, arguments.format)


def set_role(arguments: Namespace) -> None:
    user = _find(arguments)
    user.is_staff = arguments.role == "editor"
    user.save()
    say(f"The role of {user} is now {arguments.role}.")


def set_password(arguments: Namespace) -> None:
    user = _find(arguments)
    _ask_for_password(user)
    user.save()
    say(f"{user} has a new password and is logged out everywhere. Tokens still work.")


def remove_user(arguments: Namespace) -> None:
    user = _find(arguments)
    user.delete()
    say(f"Removed {user}, and the account's tokens.")
    if not exposure.has_accounts():
        say("No account is left, so a server that only this machine can reach needs no login.")


def create_token(arguments: Namespace) -> None:
    user = _find(arguments)
    print(accounts.new_token(user, storable(arguments.label)))
    say(f"The token acts as the {accounts.role_of(user)} {user}. It cannot be shown again.")


def list_tokens(arguments: Namespace) -> None:
    rows = [
        {
            "id": token.pk,
            "user": token.user.username,
            "label": token.label,
            "created": _day(token.created),
        }
        for token in Token.objects.select_related("user").order_by("pk")
    ]
    _show("tokens", ["id", "user", "label", "created"], rows, arguments.format)


def revoke_token(arguments: Namespace) -> None:
    deleted, _ = Token.objects.filter(pk=arguments.id).delete()
    if not deleted:
        raise Refused(f"there is no token {arguments.id}; `handoff token list` shows them")
    say(f"Revoked token {arguments.id}.")


def _name(arguments: Namespace) -> str:
    """As the login form reads it."""
    return User.normalize_username(storable(arguments.name).strip())


def _find(arguments: Namespace) -> User:
    if user := User.objects.filter(username=_name(arguments)).first():
        return user
    raise Refused(f"there is no account “{_name(arguments)}”; `handoff user list` shows them")


def _ask_for_password(user: User) -> None:
    try:
        if sys.stdin.isatty():
            password = getpass(f"Password for {user}: ")
            if getpass("The same again: ") != password:
                raise Refused("the two passwords differ")
        else:
            password = sys.stdin.buffer.readline().decode("utf-8-sig").rstrip("\r\n")
        if not password:
            raise Refused("no password was given; type it, or pipe it to standard input")
        validate_password(password, user)
    except (EOFError, UnicodeError):
        raise Refused("the password could not be read as UTF-8 text") from None
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from None
    user.set_password(password)


def _day(moment: Any) -> str:
    return f"{moment:%Y-%m-%d}"


def _show(key: str, columns: list[str], rows: list[dict[str, Any]], form: str | None) -> None:
    def column(name: str) -> Column:
        return name.capitalize(), lambda row: Cell(str(row[name]))

    show({key: rows}, lambda _: of_rows(key, rows, list(map(column, columns)), len(columns)), form)
