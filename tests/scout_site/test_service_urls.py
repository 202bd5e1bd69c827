"""Each URL setting either gets its password through whole, or is refused without showing any of it."""

import os
import runpy
from unittest.mock import patch
from urllib.parse import quote

import pytest
from django.core.exceptions import ImproperlyConfigured
from hypothesis import example, given
from hypothesis import strategies as st
from kombu import Connection
from redis.connection import parse_url

from scenes.base.errors import InputError

MARK = "Zq7"
FORMS = {
    "SCOUT_EMAIL_URL": "smtp+tls://me@lab.example:{}@host.example:587",
    "DATABASE_URL": "postgres://me:{}@host.example:5432/scout?sslmode=require",
    "REDIS_URL": "redis://:{}@host.example:6379/0",
    "SCOUT_STORAGE_URL": "https://me:{}@host.example/bucket",
}


def settings_with(name, url):
    with patch.dict(os.environ, {name: url}):
        return runpy.run_module("scout_site.settings", alter_sys=False)


def logins(name, url):
    """The host and the password, as each library that is given the setting understands them."""
    settings = settings_with(name, url)
    if name == "SCOUT_EMAIL_URL":
        return {(settings["EMAIL_HOST"], settings["EMAIL_HOST_PASSWORD"])}
    if name == "DATABASE_URL":
        return {(settings["DATABASES"]["default"]["HOST"], settings["DATABASES"]["default"]["PASSWORD"])}
    if name == "REDIS_URL":
        broker, counters = Connection(settings["CELERY_BROKER_URL"]), parse_url(settings["SCOUT_REDIS_URL"])
        return {(broker.hostname, broker.password), (counters["host"], counters["password"])}
    return {(settings["SCOUT_STORAGE"].endpoint.removeprefix("https://"), settings["SCOUT_STORAGE"].secret)}


pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules")
PASSWORDS = st.lists(st.sampled_from([*"/?#@:[]%+=&;$\\ é", "12", MARK]), min_size=1, max_size=6).map("".join)


@pytest.mark.parametrize("name", FORMS)
@given(password=PASSWORDS.filter(lambda password: "%12" not in password))
@example(password=f"{MARK}@{MARK}/{MARK}")
def test_any_password_works_or_is_refused_unseen_and_works_once_escaped(name, password):
    form = FORMS[name].replace("me@lab", "me%40lab")
    try:
        outcome = logins(name, form.format(password))
    except (ImproperlyConfigured, InputError) as error:
        outcome = (name in str(error), MARK in str(error))
    assert outcome in ({("host.example", password)}, (True, False))
    assert logins(name, form.format(quote(password, safe=""))) == {("host.example", password)}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("password", [f"{MARK}/x+y=", "12/34", "a#b", "a?b", "[a]", "p@ss", "100%"])
def test_a_password_works_as_it_was_pasted(name, password):
    assert logins(name, FORMS[name].format(password)) == {("host.example", password)}


@pytest.mark.parametrize("name", FORMS)
def test_a_url_that_lacks_a_part_is_refused_unseen(name):
    whole = FORMS[name].replace("me@lab", "me").format(MARK)
    for url in (whole.partition("://")[2], whole.rpartition("@")[0], whole.replace("://", ":/"), f"x{whole}"):
        with pytest.raises((ImproperlyConfigured, InputError), match=f"{name} must look like") as refusal:
            settings_with(name, url)
        assert MARK not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "host", "database"),
    [
        ("postgres:///scout", "", "scout"),
        ("postgres://me:pw@%2Frun%2Fpostgresql/scout", "%2Frun%2Fpostgresql", "scout"),
        ("postgres://me:pw@//cloudsql/a:b:c/scout", "/cloudsql/a:b:c", "scout"),
        ("postgresql://me:pw@a:5432,[::1]:5433/scout", "a,[::1]", "scout"),
        ("sqlite:////srv/me@lab/scout.db", "", "/srv/me@lab/scout.db"),
    ],
)
def test_other_forms_of_a_databases_address_work(url, host, database):
    found = settings_with("DATABASE_URL", url)["DATABASES"]["default"]
    assert (found["HOST"], found["NAME"]) == (host, database)
