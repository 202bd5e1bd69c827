import numpy as np
import pytest

from scenes.base.errors import InputError
from scenes.geometry.shapes import bounds
from scenes.sweethome.labels import SOURCES, labels
from scenes.sweethome.library import Library, library_path
from tests.support.furniture import STEPPED, boxes_obj, real_libraries, write_library

SIZE = {"width": 120, "depth": 40, "height": 50}


@pytest.fixture
def read(tmp_path):
    def read(obj, **fields):
        path = write_library(tmp_path / "tiny.sh3f", {"Tests#café": (obj, SIZE | fields)})
        return Library(path).surfaces("Tests#café")

    return read


def test_a_model_has_its_listed_size_with_z_up_and_its_back_to_plus_y(read):
    body, hutch, step = surfaces = read(STEPPED)
    assert np.ptp(bounds(surfaces), axis=0) == pytest.approx((1.2, 0.4, 0.5))
    assert np.array(bounds([hutch])) == pytest.approx(np.array([(0, -0.05, 0.4), (0.8, 0, 0.5)]))
    assert bounds([step])[0][0] == bounds([body])[1][0]


def test_a_model_is_turned_before_it_is_sized(read):
    _, hutch, _ = surfaces = read(STEPPED, modelRotation="1 0 0 0 0 1 0 -1 0")  # its top goes to the back
    assert np.ptp(bounds(surfaces), axis=0) == pytest.approx((1.2, 0.4, 0.5))
    assert np.array(bounds([hutch])) == pytest.approx(np.array([(0, 0.32, 0), (0.8, 0.4, 0.0625)]))


def test_a_picture_replaces_the_colour_unless_it_is_lost(read):
    plain, printed, lost = (surface.material for surface in read(STEPPED))
    assert (plain.color, plain.texture) == ((1, 0, 0), None)
    assert (printed.color, printed.texture[1:4]) == ((1, 1, 1), b"PNG")
    assert (lost.color, lost.texture) == ((0, 1, 0), None)


def test_clear_glass_is_left_out(read):
    (body,) = read(boxes_obj(("lost", (0, 1), (0, 1), (0, 1)), ("glass", (0, 1), (1, 2), (0, 1))))
    assert bounds([body])[1][2] == pytest.approx(0.25)


def test_edges_stay_sharp_and_gentle_bends_are_smoothed(read):
    (box,) = read(boxes_obj(("lost", (0, 1), (0, 1), (0, 1))))
    outwards = (box.mesh.positions - box.mesh.positions.mean(axis=0)) * box.mesh.normals
    assert np.abs(box.mesh.normals).max(axis=1) == pytest.approx(1)
    assert (outwards.sum(axis=1) > 0).all()
    (roof,) = read("v 0 0 0\nv 0 0 1\nv 1 1 0\nv 1 1 1\nv 2 0 0\nv 2 0 1\nf 1 2 4 3\nf 3 4 6 5", height=5)
    assert len(roof.mesh.positions) == 6


def test_a_concave_face_is_filled_without_spilling(read):
    outline = [(2, 1), (1, 1), (1, 2), (0, 2), (0, 0), (2, 0)]
    points = "".join(f"v {x} {y} 0\nvt {x} {y}\n" for x, y in outline)
    (face,) = read(points + "f " + " ".join(f"{n}/{n}/{n}" for n in range(1, 7)), width=200, height=200)
    a, b, c = face.mesh.positions[face.mesh.triangles].transpose(1, 0, 2)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == pytest.approx(3)
    assert face.mesh.normals == pytest.approx(np.tile((0, -1, 0), (6, 1)))
    assert face.mesh.uvs == pytest.approx(face.mesh.positions[:, ::2] * (1, -1) + (0, 1))


@pytest.mark.parametrize("obj", ["", "v 0 0 0\nf 1 2 3", "v 0 0 zero", boxes_obj(("glass", *[(0, 1)] * 3))])
def test_a_broken_model_is_refused_by_name(read, obj):
    with pytest.raises(InputError, match=r"Tests#café in the furniture library .*tiny\.sh3f"):
        read(obj)


def test_a_file_that_is_no_library_is_refused_by_name(tmp_path):
    (tmp_path / "page.sh3f").write_text("<html>")
    with pytest.raises(InputError, match=r"page\.sh3f: File is not a zip"):
        Library(tmp_path / "page.sh3f")


def test_credits_agree_with_the_installed_libraries():
    for name in real_libraries():
        library, own = Library(library_path(name)), [label for label in labels() if label.library == name]
        entries = [library.entry(label.id) for label in own]
        assert [(label.name, label.author) for label in own] == [(e["name"], e["creator"]) for e in entries]
    assert {label.library for label in labels()} == set(SOURCES)
