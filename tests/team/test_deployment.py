"""Real processes, configured as docs/deployment.md says."""

import json
import re
import runpy
import sys
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
import yaml
from django.core.exceptions import ImproperlyConfigured

from handoff.store import backup
from tests.chains import as_lines, chain, store
from tests.processes import wait_for
from tests.team.people import PASSWORD, account, script

ROOT = Path(__file__).parents[2]
BEHIND_HTTPS = {"HANDOFF_HTTPS": "1", "HANDOFF_ALLOWED_HOSTS": "https://lab.example/"}
FROM_THE_PROXY = {"Host": "lab.example", "X-Forwarded-Proto": "https"}


def over_loopback(server, **headers):
    url = f"http://127.0.0.1:{urlsplit(server.url).port}"
    server.http.close()
    server.http = httpx.Client(base_url=url, headers=headers, timeout=90, trust_env=False)
    return server.http


def test_a_server_on_every_address_is_closed_and_says_how_to_get_in(laptop):
    server = laptop.serve("--host", "0.0.0.0")
    http = over_loopback(server)
    assert [http.get(path).status_code for path in ("/", "/mcp", "/healthz")] == [401, 401, 200]
    assert "handoff user add NAME --role editor" in server.process.log.read_text()
    assert "handoff user add NAME --role editor" in http.get("/login/").text


@pytest.mark.django_db(transaction=True)
def test_the_compose_files_commands_serve_a_moved_store_with_no_shared_disk(team, redis_url):
    store([chain("a")])
    token = script(account("ada", "editor", PASSWORD)).defaults["HTTP_AUTHORIZATION"]
    with (team.folder / "moved").open("wb") as file:
        backup.write(file)
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    assert "volumes" not in services["web"] | services["worker"]
    serve = json.loads(re.search(r"^CMD (.*)", (ROOT / "Dockerfile").read_text(), re.M)[1])
    team.env |= BEHIND_HTTPS | {
        # A database number of its own, where no other test's worker takes its messages.
        "REDIS_URL": urlsplit(redis_url)._replace(path="/9").geturl(),
        "HANDOFF_LOG_LEVEL": "INFO",
    }
    team.run("restore", team.folder / "moved")
    commands = [[*serve, "--port", "0"]] * 2 + [services["worker"]["command"]] * 2
    processes = [
        team.start(*command, HANDOFF_HOME=str(team.folder / f"disk-{number}"))
        for number, command in enumerate(commands)
    ]
    first, second = map(team.connect, processes[:2])

    direct = over_loopback(first)
    wait_for(lambda: direct.get("/readyz").json() == {"database": True, "workers": 2})
    assert direct.get("/", headers={"Host": "lab.example"}).next_request.url.scheme == "https"
    http = over_loopback(first, Authorization=token, **FROM_THE_PROXY)
    assert first.upload(as_lines([chain("b")]), experiment="relay")["added"] == 1
    assert http.get("/api/v1/experiments/relay/table/").json()["rows"][0]["passed"] == 2

    form = {"username": "ada", "password": PASSWORD}
    login = over_loopback(first, **FROM_THE_PROXY).post("/login/", data=form)
    cookie = next(c for c in login.headers.get_list("Set-Cookie") if "handoff_session" in c)
    assert {"HttpOnly", "Secure", "SameSite=Lax"} <= set(cookie.split("; "))
    page = over_loopback(second, Cookie=cookie.split(";")[0], **FROM_THE_PROXY).get("/")
    assert (page.status_code, "Strict-Transport-Security" in page.headers) == (200, True)
    assert " INFO handoff.request: 127.0.0.1 ada GET / 200 " in second.process.log.read_text()


def test_djangos_deployment_check_is_clean_behind_https(product):
    product.command = [sys.executable, ROOT / "manage.py"]
    product.env |= BEHIND_HTTPS
    del product.env["DJANGO_ALLOW_ASYNC_UNSAFE"]
    checked = product.run("check", "--deploy", "--fail-level", "WARNING")
    assert checked.stdout == "System check identified no issues (0 silenced).\n"


def test_djangos_own_server_needs_no_set_up_and_imports_uploads(new_product):
    new_product.command = [sys.executable, "-u", ROOT / "manage.py"]
    server = new_product.connect(new_product.start("runserver", "127.0.0.1:0", "--noreload"))
    assert server.upload(as_lines([chain()]))["added"] == 1


@pytest.fixture
def settings_with(monkeypatch, tmp_path):
    def load(**variables):
        for name, value in ({"HANDOFF_HOME": tmp_path, "DATABASE_URL": ""} | variables).items():
            monkeypatch.setenv(name, str(value))
        return runpy.run_path(ROOT / "handoff" / "settings.py")

    return load


def test_the_secret_key_is_generated_once_and_kept_private(settings_with, tmp_path):
    key = settings_with()["SECRET_KEY"]
    assert len(key) > 50
    assert settings_with()["SECRET_KEY"] == key
    assert settings_with(HANDOFF_HOME=tmp_path / "other")["SECRET_KEY"] != key
    for name in ("secret-key", "handoff.sqlite3"):
        assert (tmp_path / name).stat().st_mode & 0o777 == 0o600


def test_host_names_may_be_pasted_from_an_address_bar(settings_with):
    given = "https://lab.example:8443/, 192.0.2.7 [2001:db8::1]:80"
    names = settings_with(HANDOFF_ALLOWED_HOSTS=given)["HANDOFF_ALLOWED_HOSTS"]
    assert names == ["lab.example", "192.0.2.7", "[2001:db8::1]"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("HANDOFF_HTTPS", "maybe"),
        ("HANDOFF_LOG_LEVEL", "loud"),
        ("HANDOFF_LEASE_SECONDS", "0"),
        ("HANDOFF_LEASE_SECONDS", "30s"),
        ("REDIS_URL", "localhost:6379"),
        ("DATABASE_URL", "mysql://ada:hidden@localhost/lab"),
        ("DATABASE_URL", "postgresql://ada:hidden/x@localhost/lab"),
    ],
)
def test_a_malformed_variable_is_named_but_no_password_is_shown(settings_with, name, value):
    with pytest.raises(ImproperlyConfigured, match=name) as refusal:
        settings_with(**{name: value})
    assert "hidden" not in str(refusal.value)


def test_the_manual_has_one_row_for_each_variable_that_the_settings_read():
    read = re.findall(r'"(HANDOFF_\w+|\w+_URL)"', (ROOT / "handoff" / "settings.py").read_text())
    rows = re.findall(r"^\| `([A-Z_]+)` \|", (ROOT / "docs" / "deployment.md").read_text(), re.M)
    assert sorted(rows) == sorted(set(read))
