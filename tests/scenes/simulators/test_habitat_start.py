"""Starting Habitat, against a stand-in that dies as it does. Nothing here shows that Habitat draws."""

import sys

import numpy as np
import pytest

from scenes.blobs import Blobs
from scenes.camera import Lens, Pose
from scenes.render import RendererError, open_renderer
from scenes.render.habitat.device import working_device

STAND_IN = """
import os, sys
from types import SimpleNamespace as SimulatorConfiguration

__version__ = "stand-in"
CameraSensorSpec = SimulatorConfiguration
agent = SimulatorConfiguration(AgentConfiguration=SimulatorConfiguration)


def Configuration(backend, agents):
    return backend


def Simulator(backend):
    if str(backend.gpu_device_id) not in os.environ["WORKING_DEVICES"].split():
        print("unable to find device", backend.gpu_device_id, file=sys.stderr)
        os._exit(1)
    return SimulatorConfiguration(close=lambda: None)
"""


@pytest.fixture
def working(tmp_path, monkeypatch):
    (tmp_path / "habitat_sim.py").write_text(STAND_IN)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    yield lambda devices: monkeypatch.setenv("WORKING_DEVICES", devices)
    sys.modules.pop("habitat_sim", None)


@pytest.mark.parametrize(("devices", "chosen"), [("0 -1", 0), ("-1", -1)])
def test_an_nvidia_gpu_is_taken_where_there_is_one(working, devices, chosen):
    working(devices)
    assert working_device() == chosen


def test_a_death_on_every_device_becomes_a_message(working, tmp_path):
    working("")
    with pytest.raises(RendererError, match=r"status 1\. unable to find device -1"):
        open_renderer("habitat-gamma", Blobs(tmp_path))


@pytest.mark.parametrize(("look", "shades"), [("habitat", [0, 55, 255]), ("habitat-gamma", [0, 127, 255])])
def test_only_the_gamma_look_changes_habitats_frames(working, tmp_path, monkeypatch, look, shades):
    working("0")
    frame = {"COLOR": np.array([[[0, 55, 255, 255]]], np.uint8)}
    monkeypatch.setattr("scenes.render.habitat.renderer._HabitatSession.observe", lambda *_: frame)
    renderer = open_renderer(look, Blobs(tmp_path))
    assert (renderer.look, renderer.draw("", Pose(0, 0, 0, 0, 0), Lens()).tolist()) == (look, [[shades]])
