import logging
import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.test import Client

from handoff.access import exposure, throttle
from handoff.models import Job, Upload
from handoff.models.access import LoginAttempt
from tests.chains import as_lines, chain, store
from tests.team.people import BROWSER, PASSWORD, account, browser, script

pytestmark = pytest.mark.django_db
LIST = "/api/v1/experiments/"


@pytest.fixture
def ada(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    return account("ada", "editor", PASSWORD)


def log_in(client, name="ada", password=PASSWORD, back="", **extra):
    return client.post("/login/", {"username": name, "password": password, "next": back}, **extra)


def upload(client):
    file = SimpleUploadedFile("a.jsonl", as_lines([chain()]))
    return client.post("/api/v1/uploads/", {"file": file})


def test_the_first_account_closes_an_open_server():
    assert script().get(LIST).status_code == 200
    assert browser().get("/login/")["Location"] == "/"
    account("ada")
    refused = script().get(LIST)
    assert (refused.status_code, refused["WWW-Authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize(
    ("host", "status"),
    [("127.0.0.1", 200), ("::1", 200), ("localhost", 200), ("0.0.0.0", 401), ("::", 401)],
)
def test_listening_elsewhere_needs_a_login_even_from_loopback(settings, host, status):
    settings.LISTENS_ELSEWHERE = False
    exposure.listen_on(host)
    assert script().get(LIST).status_code == status


@pytest.mark.parametrize(
    ("name", "status"),
    [("lab.example", 401), ("*", 401), ("localhost.example", 401), ("app.localhost", 200)],
)
def test_a_public_host_name_needs_a_login(settings, name, status):
    settings.HANDOFF_ALLOWED_HOSTS = [name]
    assert script().get(LIST).status_code == status


@pytest.mark.parametrize(
    "sign",
    [
        {"REMOTE_ADDR": "192.0.2.7"},
        {"HTTP_X_FORWARDED_FOR": "127.0.0.1"},
        {"SERVER_NAME": "0.0.0.0", "HTTP_HOST": "localhost"},
        {"SERVER_PROTOCOL": "HTTP/1.0", "HTTP_CONNECTION": "close"},
    ],
)
def test_another_wsgi_server_or_a_proxy_does_not_leave_it_open(sign):
    refused = script().get(LIST, **sign)
    assert refused.status_code == 401
    assert "handoff user add NAME --role editor" in refused.json()["detail"]


def test_a_login_leads_back_to_the_page_and_a_logout_ends_it(ada):
    client = Client(headers=BROWSER)
    assert client.get("/jobs/?a=1")["Location"] == "/login/?next=/jobs/%3Fa%3D1"
    assert log_in(client, back="/jobs/?a=1")["Location"] == "/jobs/?a=1"
    page = client.get("/jobs/")
    assert ("ada" in page.text, "private" in page["Cache-Control"]) == (True, True)
    client.post("/logout/")
    assert client.get("/jobs/").status_code == 302


def test_a_login_never_leads_to_another_site(ada):
    assert log_in(browser(), back="//elsewhere.example/")["Location"] == "/"


def test_a_poll_whose_login_has_ended_sends_the_whole_page_to_the_login(ada):
    headers = {"HX-Request": "true", "Referer": "http://testserver/uploads/3/"}
    refused = browser().get("/jobs/", headers=headers)
    assert (refused.status_code, refused["HX-Redirect"]) == (401, "/login/?next=/uploads/3/")


def test_a_stranger_gets_the_files_of_the_login_page(ada):
    files = re.findall(r'(?:src|href)="(/static/[^"]+)"', browser().get("/login/").text)
    assert "/static/css/access.css" in files
    assert {script().head(file).status_code for file in files} == {200}


@pytest.mark.parametrize("name", ["", "a\0b", "x" * 200, "<b>", "ADA"])
def test_an_odd_name_is_only_a_wrong_name(ada, name):
    page = log_in(browser(), name).text
    assert ("The name or the password is wrong" in page, "<b>" in page) == (True, False)


def test_five_failed_logins_bar_that_name_from_that_address_for_a_while(ada):
    assert [log_in(browser(), password="wrong").status_code for _ in range(5)] == [200] * 5
    barred = log_in(browser())
    assert (barred.status_code, barred["Retry-After"]) == (429, "900")
    assert log_in(browser(), REMOTE_ADDR="192.0.2.7").status_code == 302
    LoginAttempt.objects.update(made=F("made") - timedelta(minutes=16))
    assert log_in(browser()).status_code == 302


def test_successful_logins_are_not_counted(ada):
    assert {log_in(browser()).status_code for _ in range(7)} == {302}


def test_guesses_are_limited_across_names_and_across_addresses():
    assert sum(throttle.admit(f"name{n}", "192.0.2.7") for n in range(35)) == 30
    assert sum(throttle.admit("ada", f"198.51.100.{n}") for n in range(105)) == 100


@pytest.mark.parametrize(("https", "address"), [(False, "127.0.0.1"), (True, "192.0.2.7")])
def test_only_the_address_that_the_https_proxy_adds_is_believed(ada, settings, https, address):
    settings.HTTPS = https
    log_in(browser(), password="wrong", HTTP_X_FORWARDED_FOR="198.51.100.1, 192.0.2.7")
    assert LoginAttempt.objects.get().address == address


def test_the_api_takes_an_editors_token_or_a_cookie_from_our_own_pages(ada):
    cookie_alone = Client()
    cookie_alone.force_login(ada)
    clients = [script(ada), browser(ada), cookie_alone, script(account("vi")), script()]
    assert [upload(client).status_code for client in clients] == [202, 202, 403, 403, 401]
    assert Upload.objects.count() == 2


@pytest.mark.parametrize("headers", [BROWSER, {}])
def test_a_form_sent_with_a_cookie_needs_its_csrf_token(ada, headers):
    job = Job.objects.create(kind="rescore", run=store([chain()]).experiments.get().run)
    client = Client(enforce_csrf_checks=True, headers=headers)
    client.force_login(ada)
    refused = client.post(f"/jobs/{job.pk}/cancel/")
    assert (refused.status_code, "reload its page" in refused.text) == (403, True)
    assert Job.objects.get(pk=job.pk).state == "queued"
    browser(ada).post(f"/jobs/{job.pk}/cancel/")
    assert Job.objects.get(pk=job.pk).state == "cancelled"


def test_a_wrong_token_does_not_fall_back_on_the_cookie(ada):
    assert browser(ada).get(LIST, headers={"Authorization": "Bearer né"}).status_code == 401


def test_a_deactivated_account_loses_its_login_and_its_tokens(ada):
    clients = [script(ada), browser(ada)]
    User.objects.update(is_active=False)
    assert [client.get(LIST).status_code for client in clients] == [401, 302]


def test_a_request_is_one_plain_line_without_its_query(ada, caplog):
    with caplog.at_level(logging.INFO, "handoff"):
        script(ada).get("/a%0Ab?q=private")
    assert re.fullmatch(r"127.0.0.1 ada GET /a%0Ab 404 \d+ ms", caplog.messages[-1])
