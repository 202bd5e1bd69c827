"""What `cpu` and `gl` both promise."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from scenes.camera import Lens, Pose
from scenes.geometry.lighting import Lighting, PointLight, Sun
from scenes.geometry.shapes import Material, Mesh, Surface
from scenes.geometry.transforms import scaling
from scenes.render.cache import MEMORY_CAP_BYTES
from tests.scenes.gltf_files import png
from tests.scenes.render.studio import BLACK, BLUE, GREEN, RED, WHITE, Studio, mesh_of, noisy_scenes, wall


@pytest.fixture(scope="module", params=["cpu", "gl"])
def studio(request, tmp_path_factory):
    return Studio(tmp_path_factory.mktemp("blobs"), request.param)


def cast_rays(triangles, pose, lens):
    """Object ids by ray casting, to check the rasteriser against."""
    pixels = np.mgrid[: lens.height, : lens.width][::-1].reshape(2, -1).T + 0.5
    rays = lens.rays(pixels)
    rays = rays / rays[:, :1] @ pose.rotation.T
    ids, nearest = np.zeros(len(rays), int), np.full(len(rays), lens.far_m)
    for number, corners in enumerate(triangles - pose.position, start=1):
        weights = rays @ np.linalg.inv(corners)
        depths = 1 / weights.sum(axis=1)
        hit = (weights > 0).all(axis=1) & (depths >= lens.near_m) & (depths < nearest)
        if np.linalg.det(corners) < 0:
            ids[hit], nearest[hit] = number, depths[hit]
    return ids.reshape(lens.height, lens.width)


@pytest.mark.parametrize(
    ("seed", "size"),
    [
        *enumerate([(64, 64), (97, 31), (13, 70), (1100, 12)] * 2),
        pytest.param(3, (1100, 150), marks=pytest.mark.slow),
    ],
)
def test_triangles_all_round_the_camera_show_where_rays_hit_them(studio, seed, size):
    random = np.random.default_rng(seed)
    triangles = random.normal(0, 1.5, (120, 1, 3)) + random.normal(0, 1, (120, 3, 3))
    pose = Pose(*random.normal(0, 0.5, 3), random.uniform(-180, 180), random.uniform(-85, 85))
    lens = Lens(*size, horizontal_fov_rad=1.4, near_m=0.6, far_m=3.0)
    surfaces = [Surface(mesh_of(corners, [[0, 1, 2]]), Material()) for corners in triangles]
    ids = studio.ids(*surfaces, pose=pose, lens=lens)
    assert ids.any()
    # A GPU moves corners by up to 1/512 of a pixel, which can tip one that lies on an edge.
    assert (ids != cast_rays(triangles, pose, lens)).sum() <= max(1, ids.size / 1000)
    assert np.array_equal(studio.draw(*surfaces, pose=pose, lens=lens).any(axis=2), ids > 0)


@pytest.mark.parametrize("jitter", [0.0, 0.004])
def test_a_fine_mesh_has_no_cracks_even_with_corners_on_pixel_centres(studio, jitter):
    grid = (np.mgrid[:70, :70].reshape(2, -1).T - 34.5) / 32
    grid += np.random.default_rng(0).uniform(-jitter, jitter, grid.shape)
    firsts = np.arange(70 * 70).reshape(70, 70)[:-1, :-1].reshape(-1, 1, 1)
    triangles = (firsts + np.array([[0, 1, 70], [1, 71, 70]])).reshape(-1, 3)
    assert studio.ids(Surface(mesh_of(np.insert(grid, 0, 1, axis=1), triangles), Material())).all()


def test_backs_are_drawn_only_when_double_sided(studio):
    behind = Pose(1.5, 0, 0, 180, 0)
    assert not studio.draw(wall(), pose=behind).any()
    assert studio.draw(wall(double_sided=True), pose=behind).all()


def test_a_mirrored_surface_keeps_its_front_and_its_light(studio):
    sun = Lighting(suns=(Sun((1, 0, 0), (1, 1, 1)),))
    mirrored = wall().moved(scaling(1, -1, 1))
    assert np.array_equal(studio.draw(mirrored, lighting=sun), studio.draw(wall(), lighting=sun))


def test_an_empty_scene_is_black(studio):
    assert not studio.draw().any()
    assert not studio.ids().any()


@pytest.mark.parametrize(
    ("lighting", "light"),
    [
        (Lighting(ambient=0.3), 0.3),
        (Lighting(0, suns=(Sun((3, 4, 0), (1, 1, 1)),)), 0.6 / np.pi),
        (Lighting(0, suns=(Sun((-1, 0, 0), (1, 1, 1)),)), 0),
        (Lighting(0.1, points=(PointLight((-1, 0, 0), (3, 3, 3)),)), 0.1 + 3 / 2**2 / np.pi),
    ],
)
def test_a_matte_wall_follows_lamberts_law(studio, lighting, light):
    color, emission = np.array([1.0, 0.8, 0.6]), np.array([0, 0, 0.2])
    picture = studio.draw(wall(color=tuple(color), emission=tuple(emission)), lighting=lighting)
    assert picture[32, 32] == pytest.approx(255 * (color * light + emission) ** (1 / 2.2), abs=2)


def test_a_smooth_metal_mirrors_the_light_in_its_own_color(studio):
    lamp = Lighting(0, points=(PointLight((0, 1, 0), (0.2, 0.2, 0.2)),))
    picture = studio.draw(wall(color=(1, 0, 0), metallic=1, roughness=0.4), lighting=lamp)
    row, column = np.unravel_index(picture[..., 0].argmax(), (64, 64))
    assert (row, column) == pytest.approx((31.5, 15.5), abs=2)
    assert picture[..., 1].max() < picture[..., 0].max() / 10


def test_a_texture_is_upright_and_tinted(studio):
    texture = png(np.kron([[RED, GREEN], [BLUE, WHITE]], np.ones((8, 8, 1))))
    picture = studio.draw(wall(texture=texture, color=(1, 1, 0)))
    assert picture[16::32, 16::32].tolist() == [[RED, GREEN], [BLACK, [255, 255, 0]]]


@pytest.mark.parametrize(
    ("wrap", "colors"),
    [
        ("repeat", [RED, BLUE, RED, BLUE]),
        ("clamp", [RED, BLUE, BLUE, BLUE]),
        ("mirror", [RED, BLUE, BLUE, RED]),
    ],
)
def test_a_texture_wraps_as_its_material_says(studio, wrap, colors):
    picture = studio.draw(wall(repeats=2, texture=png([[RED] * 5 + [BLUE] * 5]), wrap=(wrap, "repeat")))
    assert picture[5, 8::16].tolist() == colors


def test_a_texture_keeps_its_perspective(studio):
    corners = [[1, 5, -1], [1, -5, -1], [3, -5, -1], [3, 5, -1]]
    mesh = mesh_of(corners, [[0, 1, 2], [0, 2, 3]], [[0, 0], [0, 0], [1, 0], [1, 0]])
    picture = studio.draw(Surface(mesh, Material(texture=png([[RED] * 32 + [BLUE] * 32]))))
    # The colours meet 2 m ahead and 1 m down, which is 16 pixels below the horizon.
    assert picture[[47, 48], 32].tolist() == [BLUE, RED]


def test_a_far_pattern_becomes_the_mean_of_its_light(studio):
    checks = png(np.indices((64, 64)).sum(axis=0) % 2 * 255)
    assert studio.draw(wall(repeats=7.3, texture=checks)) == pytest.approx(255 * 0.5 ** (1 / 2.2), abs=2)


def test_only_texels_with_no_alpha_at_all_are_holes(studio):
    sieve = wall(texture=png([[[*RED, 0]] * 8 + [[*RED, 9]] * 8]))
    assert studio.ids(sieve, wall(2.0))[9, [16, 48]].tolist() == [2, 1]
    assert studio.draw(sieve, wall(2.0))[9, [16, 48]].tolist() == [WHITE, RED]


def test_vertex_colors_blend_across_a_triangle(studio):
    mesh = replace(wall().mesh, colors=np.float32([[1, 0, 0], [1, 0, 0], [0, 0, 1], [0, 0, 1]]))
    share = (np.arange(64) + 0.5) / 64
    expected = 255 * np.column_stack([1 - share, 0 * share, share]) ** (1 / 2.2)
    assert studio.draw(Surface(mesh, Material()))[20] == pytest.approx(expected, abs=1)


@pytest.mark.parametrize("wild", [np.nan, np.inf, -1e30, 1e-40])
def test_wild_numbers_in_one_mesh_leave_the_others_drawn(studio, wild):
    random = np.random.default_rng(0)
    textures = [png(np.full((5, 3, 4), 255)), png(random.integers(0, 2, (5, 3, 4)))]
    arrays = [random.normal(0, 2, (300, width)).astype(np.float32) for width in (3, 3, 2)]
    for values in arrays:
        values[random.random(values.shape) < 0.1] = wild
    mesh = Mesh(*arrays, np.arange(300, dtype=np.uint32).reshape(-1, 3))
    junk = [Surface(mesh, Material(texture=image)) for image in textures]
    with np.errstate(all="ignore"):
        ids, picture = studio.ids(wall(0.02), *junk), studio.draw(wall(0.02), *junk)
    assert (ids == 1).any()
    assert (picture[ids == 1] == 255).all()


@pytest.mark.parametrize("cap_bytes", [1, 60_000, MEMORY_CAP_BYTES])
def test_a_hundred_threads_get_the_same_bits_as_one_under_any_memory_cap(studio, cap_bytes):
    alone, crowded = studio, Studio(studio.blobs.root, studio.renderer.name, memory_cap_bytes=cap_bytes)
    scenes = noisy_scenes(alone, 7)
    jobs = [(scenes[n % 7], Pose(0, 0, 0, n % 50 - 25, 5), Lens(40 + n % 60, 48)) for n in range(200)]
    with ThreadPoolExecutor(100) as pool:
        pictures = list(pool.map(lambda job: crowded.renderer.draw(*job), jobs))
    assert all(np.array_equal(p, alone.renderer.draw(*job)) for p, job in zip(pictures, jobs, strict=True))


def test_paint_a_millimetre_thick_shows_at_eighty_metres(studio):
    turned = Pose(0, 0, 0, 7, 3)
    assert set(studio.ids(wall(80.0), wall(79.999).moved(scaling(1, 2, 2)), pose=turned).flat) == {2}


def test_object_ids_go_past_one_byte(studio):
    assert (studio.ids(*[wall(2.0)] * 299, wall()) == 300).all()


def test_a_picture_with_no_pixels_is_refused(studio):
    with pytest.raises(ValueError, match="0 by 4 pixels"):
        studio.draw(wall(), lens=Lens(0, 4))
