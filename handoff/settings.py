"""Settings come from the environment; docs/deployment.md lists the variables."""

import os
import re
import secrets
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

from handoff import __version__

# Our matrices are small. On a busy machine, the threads of numpy's BLAS take six times as long.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the templates and static files inside the package; a clone, beside it.
ASSETS = PACKAGE / "assets" if (PACKAGE / "assets").is_dir() else PACKAGE.parent

HANDOFF_HOME = Path(os.environ.get("HANDOFF_HOME") or "~/.handoff").expanduser().resolve()
HANDOFF_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)


def _choice(name: str, *choices: str) -> str:
    """The first choice is the default."""
    value = os.environ.get(name, "").strip().upper() or choices[0]
    if value not in choices:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return value


def _switch(name: str) -> bool:
    return _choice(name, "0", "1", "FALSE", "TRUE") in ("1", "TRUE")


def _seconds(name: str, default: float) -> float:
    value = os.environ.get(name, "").strip() or str(default)
    if not re.fullmatch(r"\d{0,6}\.?\d{1,6}", value) or not float(value):
        raise ImproperlyConfigured(f"{name} must be a positive number of seconds, not {value!r}")
    return float(value)


def _address(name: str, *schemes: str) -> str:
    """The message leaves the value out, since it may hold a password."""
    value = os.environ.get(name, "").strip()
    if value and value.partition("://")[0] not in schemes:
        raise ImproperlyConfigured(f"{name} must begin with {schemes[0]}://")
    return value


def _database() -> dict[str, Any]:
    if url := _address("DATABASE_URL", "postgresql", "postgres", "pgsql"):
        if not find_spec("psycopg"):
            raise ImproperlyConfigured("PostgreSQL needs a driver: pip install 'psycopg[binary]'")
        try:
            server: dict[str, Any] = dict(dj_database_url.parse(url))
        except ValueError:
            hint = "percent-encode any of / ? # @ [ ] in its password"
            raise ImproperlyConfigured(f"DATABASE_URL cannot be read; {hint}") from None
        return server | {"OPTIONS": {"connect_timeout": 10} | server.get("OPTIONS", {})}
    path = HANDOFF_HOME / "handoff.sqlite3"
    # It holds sessions and password hashes, and the folder may be one that others can read.
    if not path.exists():
        path.touch(mode=0o600)
    # Writers queue for the lock instead of failing, and readers never wait for them.
    options = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 120,
        "init_command": "PRAGMA page_size=16384; PRAGMA journal_mode=WAL",
    }
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": options}


def _whole_number(name: str, default: int, least: int = 0) -> int:
    value = os.environ.get(name, "").strip() or str(default)
    if not value.isdecimal() or int(value) < least:
        raise ImproperlyConfigured(f"{name} must be a whole number from {least}, not {value!r}")
    return int(value)


def _host_names() -> list[str]:
    """As Django compares them: without the scheme and port that an address bar shows."""
    given = os.environ.get("HANDOFF_ALLOWED_HOSTS", "").replace(",", " ").split()
    return [re.sub(r"^\w+://|(:\d+)?/?$", "", name) for name in given]


def _kept_secret_key() -> str:
    path = HANDOFF_HOME / "secret-key"
    with FileLock(HANDOFF_HOME / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


REDIS_URL = _address("REDIS_URL", "redis", "rediss", "redis+socket")
JOB_LEASE_SECONDS = _seconds("HANDOFF_LEASE_SECONDS", 30)
WORKER_JOBS = _whole_number("HANDOFF_WORKER_JOBS", 8, least=1)

# On PostgreSQL, handoff/wsgi.py puts a key that all web processes share in place of the kept one.
SECRET_KEY = os.environ.get("HANDOFF_SECRET_KEY") or _kept_secret_key()
DEBUG = False
HANDOFF_ALLOWED_HOSTS = _host_names()
# Other names are refused, so a foreign page cannot point its own name at this machine.
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *HANDOFF_ALLOWED_HOSTS]
# A server sets this once it knows its address.
LISTENS_ELSEWHERE = False
PUBLIC_TRACKS = _switch("HANDOFF_PUBLIC_TRACKS")
LIVE_STARTS_PER_HOUR = _whole_number("HANDOFF_LIVE_STARTS_PER_HOUR", 5_000)

HTTPS = _switch("HANDOFF_HTTPS")
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if HTTPS else None
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = HTTPS
# Health checks come straight to the server, not through the proxy.
SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz)$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HTTPS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS

# Cookies are shared between the ports of a host, where other Django sites may run.
SESSION_COOKIE_NAME = "handoff_session"
CSRF_FAILURE_VIEW = "handoff.access.views.stale_form"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]

DATABASES = {"default": _database() | {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "handoff",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "handoff.access.middleware.log_requests",
    "handoff.access.middleware.content_policy",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.common.CommonMiddleware",
    "handoff.access.middleware.same_origin_only",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    # Before the gate: the login page needs these files, and every installation has the same.
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "handoff.access.gate.gate",
    "handoff.access.middleware.BadQueryMiddleware",
    # An exception meets the later of these first.
    "handoff.views.facts.progress.WaitingMiddleware",
    "handoff.api.facts.FollowingMiddleware",
]
ROOT_URLCONF = "handoff.urls"
WSGI_APPLICATION = "handoff.wsgi.application"
_TEMPLATE_LOADERS = [
    "handoff.output.templates.Loader",
    "django.template.loaders.app_directories.Loader",
]
TEMPLATES = [
    {
        "BACKEND": "handoff.output.templates.Templates",
        "NAME": "django",
        "DIRS": [ASSETS / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "handoff.access.gate.template_context",
            ],
            "builtins": ["handoff.templatetags.display", "django.templatetags.static"],
            "loaders": [("django.template.loaders.cached.Loader", _TEMPLATE_LOADERS)],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
# The server needs no `collectstatic`; this is for a proxy that is to serve the files itself.
STATIC_ROOT = HANDOFF_HOME / "static"
STATIC_ROOT.mkdir(exist_ok=True)
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0

FILE_UPLOAD_HANDLERS = ["handoff.access.bodies.Spooler"]
# An upload's 20,000, and its mapping.
DATA_UPLOAD_MAX_NUMBER_FILES = 20_001
DATA_UPLOAD_MAX_NUMBER_FIELDS = 21_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 8 * 2**20

TIME_ZONE = "UTC"
USE_I18N = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["handoff.access.api.Admitted"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "handoff.api.formats.Negotiation",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "handoff.api.errors.handle",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Handoff dashboard API",
    "VERSION": __version__,
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "handoff.output.terminal.LogFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "handoff": {"level": _choice("HANDOFF_LOG_LEVEL", "WARNING", "INFO", "ERROR")},
        "django.request": {"level": "ERROR"},
        # Anyone can cause these at will, and each comes with a traceback.
        **{
            f"django.security.{name}": {"level": "CRITICAL"}
            for name in (
                "DisallowedHost",
                "RequestDataTooBig",
                "TooManyFieldsSent",
                "TooManyFilesSent",
            )
        },
        "waitress.queue": {"level": "ERROR"},
    },
}
