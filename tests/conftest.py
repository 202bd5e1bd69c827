import random
from unittest import mock

import hypothesis
import pytest

from benchmark.splits import SplitStore
from scenes.render import open_renderer
from tests.support.endpoint import MockEndpoint
from tests.support.rooms import add_box_split

pytest_plugins = [
    "tests.support.site",
    "tests.support.service",
    "tests.support.cluster",
    "tests.support.browser",
    "tests.support.commands",
    "tests.support.staff",
    "tests.support.questions",
    "tests.support.disk",
    "tests.support.dealing",
]

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis.settings.load_profile("seeded")

# By marker. A quick test's is in pyproject.toml.
TIMEOUTS_S = {"slow": 600, "speed": 3600, "tiny_vlm": 3600, "train": 1800}


def pytest_collection_modifyitems(items):
    for item in items:
        for kind, seconds in TIMEOUTS_S.items():
            if item.get_closest_marker(kind) and not item.get_closest_marker("timeout"):
                item.add_marker(pytest.mark.timeout(seconds))


@pytest.fixture(autouse=True)
def _seeded_random():
    """Fixes the jitter of retries and the order of hidden episodes. A test seeds its own generators."""
    random.seed(0)
    with mock.patch("leaderboard.queue.starting.SystemRandom", return_value=random.Random(0)):
        yield


@pytest.fixture(scope="session")
def django_db_keepdb():
    return True  # The whole server is thrown away, and workers' threads still hold connections to it.


@pytest.fixture(scope="session", autouse=True)
def _prompt_live_server():
    """It writes a response in pieces, and each request would wait 40 ms for an acknowledgement."""
    from django.core.servers.basehttp import WSGIRequestHandler

    WSGIRequestHandler.disable_nagle_algorithm = True


@pytest.fixture(autouse=True)
def _fresh_rate_limits():
    from leaderboard.base.rate_counters import counters

    counters.cache_clear()


@pytest.fixture(scope="session")
def split_store():
    """Holds `boxes`, three small rooms, and `secret`, which is hidden."""
    from django.conf import settings

    split_store = SplitStore(settings.SCOUT_HOME)
    add_box_split(split_store, "boxes", count=3)
    add_box_split(split_store, "secret", count=2, hidden=True)
    return split_store


@pytest.fixture(autouse=True)
def _own_splits():
    """Tests share the store, so the splits that one adds go when it ends."""
    from django.conf import settings

    folder = settings.SCOUT_HOME / "splits"
    before = set(folder.glob("*.json"))
    yield
    for manifest in set(folder.glob("*.json")) - before:
        manifest.unlink()


@pytest.fixture(scope="session")
def renderer(split_store):
    return open_renderer("cpu", split_store.blobs)


@pytest.fixture(scope="session")
def room(split_store):
    return split_store.task(split_store.manifest("boxes"), "box_room_0")


@pytest.fixture
def endpoint():
    with MockEndpoint() as mock:
        yield mock
