import math

import numpy as np
import pytest

from scenes.blobs import Blobs
from scenes.render import RendererError, open_renderer
from scenes.traffic.drawing import Camera, draw_frame
from scenes.traffic.figures import FIGURE_MODELS
from scenes.traffic.generate import ScenarioKind, generate_scenario
from scenes.traffic.kinds import COLORS, KINDS, SIZES_M, VEHICLES
from scenes.traffic.paint import PAINTS, one_mesh
from scenes.traffic.scenario import Body, Feature, Road
from scenes.traffic.vehicles import VEHICLE_MODELS

CAMERA = Camera(480, 270, ahead_m=0, up_m=1.4)
EGO = Body("sedan", "white", (4, 2, 1), 0, 0, 0)


def pixels_of(renderer, kind, color, heading_rad):
    frame = draw_frame(renderer, Road(), [Body(kind, color, SIZES_M[kind], 12, 0, heading_rad)], EGO, CAMERA)
    return frame.rgb[frame.ids == 1].astype(int)


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_fills_the_box_that_collides(kind):
    points = one_mesh((VEHICLE_MODELS | FIGURE_MODELS)[kind](PAINTS["red"]).surfaces()).positions
    length, width, height = SIZES_M[kind]
    assert points.min(axis=0) == pytest.approx((-length / 2, -width / 2, 0), abs=0.07)
    assert points.max(axis=0) == pytest.approx((length / 2, width / 2, height), abs=0.07)


@pytest.mark.parametrize("kind", [kind for kind in VEHICLES if kind not in ("police car", "ambulance")])
def test_red_lamps_show_only_from_behind(renderer, kind):
    def red(heading_rad):
        pixels = pixels_of(renderer, kind, "green", heading_rad)
        return ((pixels[:, 0] > 220) & (pixels[:, 1] < 90)).sum()

    assert (red(0) > 10, red(math.pi)) == (True, 0)


@pytest.mark.parametrize("color", COLORS)
def test_a_side_is_nearer_to_its_own_paint_than_to_any_other(renderer, color):
    shades, counts = np.unique(pixels_of(renderer, "truck", color, math.pi / 2), axis=0, return_counts=True)
    paints = {name: 255 * np.power(paint.color, 1 / 2.2) for name, paint in PAINTS.items()}
    assert min(paints, key=lambda name: math.dist(paints[name], shades[counts.argmax()])) == color


def test_the_road_lies_where_the_map_says_and_left_is_left(renderer):
    road = Road((Feature.of("lane", [(0, 0), (50, 0)]), Feature.of("yellow_solid", [(0, 2), (50, 2)])))
    ahead = draw_frame(renderer, road, [], EGO, CAMERA).rgb[135 + round(377 * 1.4 / 8)].astype(int)  # 8 m on
    yellow = np.flatnonzero((ahead[:, 0] > 200) & (ahead[:, 2] < 90))
    grey = np.flatnonzero(np.ptp(ahead, axis=1) < 12)
    assert (yellow.mean(), grey.min(), grey.max()) == pytest.approx((240 - 94, 240 - 165, 240 + 165), abs=3)


def test_frames_write_nothing_and_gl_draws_them_as_cpu_does(tmp_path):
    scenario, blobs = generate_scenario(b"gl", ScenarioKind("crossroads")), Blobs(tmp_path)
    view = scenario.road, scenario.bodies_at(20), scenario.ego_at(20), CAMERA
    cpu = draw_frame(open_renderer("cpu", blobs), *view)
    assert (len(np.unique(cpu.ids)) > 5, list(tmp_path.iterdir())) == (True, [])
    try:
        gl = draw_frame(open_renderer("gl", blobs), *view)
    except RendererError as error:
        pytest.skip(str(error))
    assert np.abs(cpu.rgb - gl.rgb.astype(int)).mean() < 1
    assert (cpu.ids != gl.ids).mean() < 0.001
