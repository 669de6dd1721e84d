import io
import json

import pytest
from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.test import Client

from handoff.cli import main
from handoff.models.access import Token
from tests.team.people import PASSWORD, browser

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def run(capsys, monkeypatch, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

    def run(command, typed=b"", status=0):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed)))
        assert main(command.split()) == status
        return capsys.readouterr()

    return run


def test_an_account_is_added_changed_and_removed(run):
    run("user add ada", f"\ufeff{PASSWORD}\r\n".encode())
    client = browser(authenticate(username="ada", password=PASSWORD))
    assert client.post("/api/v1/uploads/").status_code == 403
    run("user role ada editor")
    assert client.post("/api/v1/uploads/").status_code == 400
    assert json.loads(run("user list --format json").out)["users"][0]["role"] == "editor"
    run("user password ada", b"another long phrase")
    assert client.get("/").status_code == 302
    assert "No account is left" in run("user remove ada").err
    assert client.get("/").status_code == 200


def test_a_token_is_stored_hashed_and_works_until_it_is_revoked(run):
    run("user add ci --no-password")
    secret = run("token create ci --label nightly").out.strip()
    assert secret.removeprefix("handoff_") not in str(Token.objects.values().get())
    client = Client(headers={"Authorization": f"Bearer {secret}"})
    assert client.get("/api/v1/experiments/").status_code == 200
    [listed] = json.loads(run("token list --format json").out)["tokens"]
    assert (listed["user"], listed["label"]) == ("ci", "nightly")
    run(f"token revoke {listed['id']}")
    assert client.get("/api/v1/experiments/").status_code == 401


def test_a_slip_is_named_and_changes_nothing(run):
    run("user add ada --no-password")
    for command, typed, cause in [
        ("user add ada", PASSWORD.encode(), "already exists"),
        ("user add a/b", PASSWORD.encode(), "valid username"),
        ("user add bo", b"", "no password"),
        ("user add bo", b"short", "too short"),
        ("user add bo", b"\xff\xfe", "UTF-8"),
        ("token create bo", b"", "no account “bo”"),
        (f"token revoke {10**30}", b"", "no token"),
    ]:
        assert cause in run(command, typed, status=1).err
    assert User.objects.get().username == "ada"
