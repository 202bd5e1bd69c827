"""All settings come from the environment; docs/hosting.md lists them. The defaults need no other service."""

import os
import pkgutil
import re
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured

from benchmark.clients.transport import DEADLINE_S
from benchmark.home import cache_bytes, scout_home, storage_address
from benchmark.uploads.limits import MAX_ARCHIVE_MB
from leaderboard.web import templatetags
from leaderboard.web.frontend import folders_named
from scenes.base.variables import number_setting
from scout_site.monitoring import logs
from scout_site.secret_key import is_strong, secret_key
from scout_site.server.static_files import fingerprint
from scout_site.service_urls import service_url

django_stubs_ext.monkeypatch()  # lets Django's classes take type parameters
env = environ.Env()
BUNDLED = Path(__file__).resolve().with_name("bundled")  # where a wheel keeps templates/ and static/
ROOT = BUNDLED if BUNDLED.is_dir() else BUNDLED.parents[1]


def _networks(name: str, default: str) -> list[IPv4Network | IPv6Network]:
    entries = (env.str(name, "").strip() or default).replace(",", " ").split()
    try:
        return [ip_network(entry, strict=False) for entry in entries]
    except ValueError as error:
        raise ImproperlyConfigured(
            f"{name} takes addresses or networks, as in 10.0.0.0/24: {error}."
        ) from None


def _choice(name: str, choices: list[str]) -> str:
    """Reads a variable that must be one of `choices`, of which the first is the default."""
    if (text := str(env.str(name, "")).strip().lower() or choices[0]) not in choices:
        raise ImproperlyConfigured(f"{name} is {text!r}, and must be one of {', '.join(choices)}.")
    return text


SCOUT_HOME = scout_home()
SCOUT_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
SCOUT_STORAGE, SCOUT_CACHE_BYTES = storage_address(), cache_bytes()
SCOUT_PUBLIC_URL: str = env.str("SCOUT_PUBLIC_URL", "").strip().rstrip("/").lower() or "http://127.0.0.1:8000"
SCOUT_PUBLIC_URL = re.sub("^(https://.+):443$", r"\1", SCOUT_PUBLIC_URL)  # as browsers write an origin
public = urlsplit(SCOUT_PUBLIC_URL)
is_own_machine = bool(re.fullmatch(r"(.+\.)?localhost|127(\.[0-9]+){3}|::1", public.hostname or ""))
SCOUT_IS_PUBLIC = public.scheme == "https" or not is_own_machine
SCOUT_RATE_LIMITS = {
    name.strip(): rate.strip()
    for name, _, rate in (entry.partition("=") for entry in env.list("SCOUT_RATE_LIMITS", default=[]))
}
SCOUT_REDIS_URL = service_url(
    "REDIS_URL", schemes=["redis", "rediss", "redis+socket"], example="redis://:PASSWORD@HOST:6379/0"
)
SCOUT_TRUSTED_PROXIES = _networks("SCOUT_TRUSTED_PROXIES", "127.0.0.1,::1")
SCOUT_ALLOWED_ENDPOINT_HOSTS: list[str] = env.list("SCOUT_ALLOWED_ENDPOINT_HOSTS", default=[])
SCOUT_HIDDEN_RUNS_PER_MONTH = int(number_setting("SCOUT_HIDDEN_RUNS_PER_MONTH", 3))
SCOUT_HIDDEN_RUNS_NEED = _choice("SCOUT_HIDDEN_RUNS_NEED", ["email", "approval"])
SCOUT_PUBLIC_RUNS_PER_MONTH = int(number_setting("SCOUT_PUBLIC_RUNS_PER_MONTH", 200))
SCOUT_WORKER_SLOTS = int(number_setting("SCOUT_WORKER_SLOTS", 128))
SCOUT_HISTORY_BUDGET_BYTES = int(number_setting("SCOUT_HISTORY_BUDGET_MB", 768) * 2**20)
SCOUT_LEASE_S = number_setting("SCOUT_LEASE_S", 15)
SCOUT_REQUEST_DEADLINE_S = number_setting("SCOUT_REQUEST_DEADLINE_S", DEADLINE_S)
SCOUT_STOP_GRACE_S = number_setting("SCOUT_STOP_GRACE_S", SCOUT_REQUEST_DEADLINE_S)
SCOUT_RELAY_SILENCE_S = number_setting("SCOUT_RELAY_SILENCE_S", 20)
SCOUT_MAX_UPLOAD_BYTES = int(number_setting("SCOUT_MAX_UPLOAD_MB", MAX_ARCHIVE_MB) * 2**20)
SCOUT_ACCOUNT_BYTES = int(number_setting("SCOUT_ACCOUNT_STORAGE_GB", 40) * 2**30)
SCOUT_GITHUB_CLIENT_ID: str = env.str("SCOUT_GITHUB_CLIENT_ID", "").strip()
SCOUT_GITHUB_CLIENT_SECRET: str = env.str("SCOUT_GITHUB_CLIENT_SECRET", "").strip()

DEBUG = env.bool("SCOUT_DEBUG", False)
SECRET_KEY = env.str("SCOUT_SECRET_KEY", "") or secret_key(SCOUT_HOME)
SCOUT_SECRET_KEY_FILE = None if env.str("SCOUT_SECRET_KEY", "") else SCOUT_HOME / "secret_key"
SCOUT_OTHER_SECRET_KEYS = [key.strip() for key in env.list("SCOUT_OTHER_SECRET_KEYS", default=[])]
# Other keys keep people signed in through a rotation. A weak one is left out, since it could be guessed.
SECRET_KEY_FALLBACKS = [key for key in SCOUT_OTHER_SECRET_KEYS if is_strong(key)]
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", re.sub(":[0-9]+$", "", public.netloc)]
CSRF_TRUSTED_ORIGINS = [SCOUT_PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = public.scheme == "https"
SECURE_SSL_HOST = public.netloc
# No HSTS for localhost, since a browser would apply it to every other port too.
SECURE_HSTS_SECONDS = 365 * 86_400 if SECURE_SSL_REDIRECT and not is_own_machine else 0
# HSTS for subdomains, and preloading, would bind other sites of the host's domain. See docs/security.md.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 << 20  # the largest relayed reply, escaped as a JSON string

database_url = service_url(
    "DATABASE_URL",
    schemes=[scheme for scheme, engine in env.DB_SCHEMES.items() if re.search("sqlite|postgres", engine)],
    example="postgres://USER:PASSWORD@HOST/NAME",
)
database: dict[str, Any] = (
    env.db_url_config(database_url)
    if database_url
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": SCOUT_HOME / "scout.sqlite3"}
)
if "sqlite" in database["ENGINE"]:
    options = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # Secure deletion overwrites an erased key instead of leaving it in a free page.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
else:
    # A worker that freezes inside a transaction must not hold its locks for longer than its lease.
    # The planner assumes spinning disks unless told otherwise, and then scans tables for a page of rows.
    # Compiling a search of many words takes seconds, and running it milliseconds.
    options = {
        "connect_timeout": 5,
        "options": "-c idle_in_transaction_session_timeout=10s -c random_page_cost=1.1 -c jit=off",
    }
options |= database.get("OPTIONS", {})
DATABASES = {"default": database | {"OPTIONS": options, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}

if CELERY_BROKER_URL := SCOUT_REDIS_URL:
    broker_options: dict[str, object] = {"socket_connect_timeout": 2, "socket_timeout": 10, "max_retries": 0}
else:
    CELERY_BROKER_URL, CELERY_BROKER_TRANSPORT = "filesystem://localhost", "workers.broker:FileTransport"
    folders = dict.fromkeys(
        ["data_folder_in", "data_folder_out", "control_folder"], str(SCOUT_HOME / "broker")
    )
    broker_options = {**folders, "polling_interval": 0.1}
CELERY_BROKER_TRANSPORT_OPTIONS = broker_options
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CHANNEL_ERROR_RETRY = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_ENABLE_PREFETCH_COUNT_REDUCTION = False

mail_url = service_url(
    "SCOUT_EMAIL_URL", schemes=env.EMAIL_SCHEMES, example="smtp+tls://USER:PASSWORD@HOST:587"
)
if SCOUT_SENDS_MAIL := bool(mail_url):
    mail = env.email_url_config(mail_url)
    # The library reads smtps:// as STARTTLS, which would wait in vain on the port that speaks TLS at once.
    if mail["EMAIL_PORT"] == 465:
        mail |= {"EMAIL_USE_SSL": True, "EMAIL_USE_TLS": False}
    globals().update(mail)
DEFAULT_FROM_EMAIL = env.str("SCOUT_EMAIL_FROM", "scout@localhost")
EMAIL_TIMEOUT = 20

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "leaderboard",
    "scout_site",
]
MIDDLEWARE = [
    "scout_site.monitoring.routes.monitoring",
    "scout_site.server.proxy.behind_proxy",
    "django.middleware.security.SecurityMiddleware",
    "leaderboard.web.compression.Compression",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "leaderboard.web.headers.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "leaderboard.web.throttling.middleware.Throttle",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "leaderboard.web.try_later.TryLater",
    "leaderboard.web.missing_track.MissingTrack",
]
ROOT_URLCONF = "scout_site.urls"
TEMPLATE_TAGS = pkgutil.iter_modules(templatetags.__path__, f"{templatetags.__name__}.")
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ROOT / "templates", *folders_named("templates")],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "libraries": {tags.name.rpartition(".")[2]: tags.name for tags in TEMPLATE_TAGS},
        },
    }
]

STATICFILES_DIRS = [ROOT / "static", *folders_named("static")]
STATIC_URL = f"/static/{fingerprint(*STATICFILES_DIRS)}/"
WHITENOISE_USE_FINDERS = True  # so there is no build step
WHITENOISE_IMMUTABLE_FILE_TEST = lambda path, url: not DEBUG  # noqa: E731

AUTH_USER_MODEL = "leaderboard.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL, LOGIN_REDIRECT_URL, LOGOUT_REDIRECT_URL = "login", "account", "home"
TIME_ZONE = "UTC"
USE_I18N = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["leaderboard.web.api.authentication.BearerAuthentication"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "leaderboard.web.api.errors.handle",
    "PAGE_SIZE": 50,
    "UNICODE_JSON": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Scout",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "leaderboard.web.api.refusals.describe_refusals",
    ],
    "ENUM_NAME_OVERRIDES": {"ModerationEnum": "leaderboard.models.submissions.Moderation"},
}

SCOUT_METRICS_TOKEN: str = env.str("SCOUT_METRICS_TOKEN", "").strip()
LOGGING = logs.configuration(
    style=_choice("SCOUT_LOG_FORMAT", ["text", "json"] if os.isatty(2) else ["json", "text"]),
    level=_choice("SCOUT_LOG_LEVEL", ["info", "debug", "warning", "error"]),
    error_text=env.bool("SCOUT_LOG_ERROR_TEXT", DEBUG),
)
