from functools import partial
from threading import Event
from types import SimpleNamespace

import pytest


@pytest.fixture
def out(tmp_path):
    return tmp_path / "demos"


@pytest.fixture
def teach(scout, out, monkeypatch):
    monkeypatch.setattr("scout_site.cli.teaching.StopSignals", lambda then: SimpleNamespace(stop=Event()))
    return partial(scout, "teach", "--out", out, "--jobs", 1)
