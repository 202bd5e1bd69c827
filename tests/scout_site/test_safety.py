from ipaddress import ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenes.base.errors import InputError
from scout_site.safety import refuse_unsafe_settings
from scout_site.server.proxy import client_address


@pytest.fixture
def public(settings):
    settings.SCOUT_PUBLIC_URL, settings.SCOUT_IS_PUBLIC = "https://scout.example.org", True
    return settings


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("DEBUG", True, "SCOUT_DEBUG is on.*Unset it"),
        ("SCOUT_PUBLIC_URL", "http://scout.example.org", "plain http"),
        ("SCOUT_PUBLIC_URL", "scout.example.org", "scheme and a host"),
        ("SCOUT_PUBLIC_URL", "https://example.org/scout", "no path"),
        ("SECRET_KEY", "ab" * 40, "weak"),
        ("SCOUT_TRUSTED_PROXIES", [ip_network("0.0.0.0/0")], "name their own addresses"),
        ("SCOUT_ALLOWED_ENDPOINT_HOSTS", ["gpu-7", "169.254.0.7"], "169.254.0.7"),
        ("SCOUT_RATE_LIMITS", {"apy": "1/second"}, "no limit 'apy'.*api"),
        ("SCOUT_RATE_LIMITS", {"api": "often"}, "api=200/10 seconds"),
    ],
)
def test_each_unsafe_setting_is_named_with_its_cure(public, name, value, said):
    refuse_unsafe_settings(listening_on="127.0.0.1")
    setattr(public, name, value)
    with pytest.raises(InputError, match=said):
        refuse_unsafe_settings()


def test_a_mail_password_must_not_cross_the_network_in_the_clear(public):
    public.EMAIL_HOST, public.EMAIL_HOST_PASSWORD = "mail.example.org", "word"
    with pytest.raises(InputError, match=r"smtp\+tls"):
        refuse_unsafe_settings()
    public.EMAIL_USE_TLS = True
    refuse_unsafe_settings()


def test_the_secret_key_is_its_owners_alone(public, tmp_path):
    (path := tmp_path / "secret_key").touch()
    path.chmod(0o644)
    public.SCOUT_SECRET_KEY_FILE = path
    with pytest.raises(InputError, match="chmod 600"):
        refuse_unsafe_settings()


def test_listening_for_other_machines_needs_a_named_proxy(public, monkeypatch):
    with pytest.raises(InputError, match="Set SCOUT_TRUSTED_PROXIES"):
        refuse_unsafe_settings(listening_on="::")
    monkeypatch.setenv("SCOUT_TRUSTED_PROXIES", "10.0.0.0/8")
    refuse_unsafe_settings(listening_on="::")


def test_a_local_site_may_debug(settings):
    settings.DEBUG, settings.SECRET_KEY = True, "short"
    refuse_unsafe_settings(listening_on="::1")


@pytest.mark.parametrize(
    ("peer", "forwarded_for", "client"),
    [
        ("203.0.113.5", "192.0.2.1", "203.0.113.5"),
        ("10.0.0.2", "", "10.0.0.2"),
        ("10.0.0.2", "192.0.2.1, 203.0.113.5", "203.0.113.5"),
        ("10.0.0.2", "192.0.2.1, 203.0.113.5,10.0.0.3", "203.0.113.5"),
        ("::ffff:10.0.0.2", "::ffff:203.0.113.5", "203.0.113.5"),
        ("10.0.0.2", "203.0.113.5:4711", "203.0.113.5"),
        ("10.0.0.2", "[2001:DB8::1]:4711", "2001:db8::1"),
        ("10.0.0.2", "192.0.2.1, unknown", "10.0.0.2"),
        ("127.0.0.1", "192.0.2.1, 127.0.0.1", "127.0.0.1"),
    ],
)
def test_the_client_is_the_last_address_that_is_no_proxy(settings, peer, forwarded_for, client):
    settings.SCOUT_TRUSTED_PROXIES = [ip_network("10.0.0.0/24"), ip_network("127.0.0.1")]
    assert client_address(peer, forwarded_for) == client


@given(st.lists(st.text() | st.ip_addresses().map(str)).map(",".join))
def test_nothing_that_a_client_writes_changes_its_address(written):
    assert client_address("127.0.0.1", f"{written}, 203.0.113.5") == "203.0.113.5"
    assert client_address("203.0.113.5", written) == "203.0.113.5"
