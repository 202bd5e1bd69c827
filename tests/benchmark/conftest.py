import pytest

from tests.support.playing import Table


@pytest.fixture
def table(room, renderer, endpoint, tmp_path):
    return Table(room, renderer, endpoint.url, tmp_path)
