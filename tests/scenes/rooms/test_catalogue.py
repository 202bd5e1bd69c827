import numpy as np
import pytest

from scenes.rooms.catalogue import CATALOGUE
from scenes.rooms.dice import Dice


@pytest.fixture(scope="module", params=CATALOGUE)
def models(request):
    return [CATALOGUE[request.param].build(Dice(bytes([number]))) for number in range(8)]


def test_objects_of_a_category_differ_in_size(models):
    longest_m = [max(model.size_m) for model in models]
    assert max(longest_m) > 1.04 * min(longest_m)


def test_objects_of_a_category_differ_in_finish(models):
    assert len({frozenset(surface.material for surface in model.surfaces) for model in models}) > 1


def test_most_categories_vary_in_their_proportions():
    def varies(category):
        first, second = (np.array(category.build(Dice(bytes([number]))).size_m) for number in range(2))
        return np.ptp(first / second) > 0.001

    assert np.mean([varies(category) for category in CATALOGUE.values()]) > 0.8


def test_triangles_face_the_way_their_normals_point(models):
    for surface in (surface for model in models[:4] for surface in model.surfaces):
        mesh = surface.mesh
        a, b, c = mesh.positions[mesh.triangles].transpose(1, 0, 2)
        areas = np.cross(b - a, c - a)
        agreement = (areas * mesh.normals[mesh.triangles].mean(axis=1)).sum()
        assert agreement > 0.6 * np.linalg.norm(areas, axis=1).sum()
        assert np.abs(np.linalg.norm(mesh.normals, axis=1) - 1).max() < 1e-4
