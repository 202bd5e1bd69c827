from itertools import combinations

import numpy as np
import pytest

from benchmark.metavqa.marking import Marking
from benchmark.metavqa.marks import (
    PALETTE,
    WHITE,
    Mark,
    Region,
    draw_marks,
    find_regions,
    place_labels,
    visible_ids,
)
from scenes.base.errors import InputError
from scenes.traffic.scenario import Body

GREY = np.full((450, 800, 3), 90, np.uint8)


def ids_of(*boxes):
    ids = np.zeros(GREY.shape[:2], np.int32)
    for number, (left, top, right, bottom) in enumerate(boxes, start=1):
        ids[top:bottom, left:right] = number
    return ids


def test_a_region_is_tight_around_what_shows():
    regions = find_regions(ids_of((0, 10, 800, 20), (700, 0, 800, 450), (5, 300, 6, 301)))
    assert regions == {
        1: Region((0, 10, 700, 20), 7000),
        2: Region((700, 0, 800, 450), 45000),
        3: Region((5, 300, 6, 301), 1),
    }


def test_only_objects_within_75_m_and_over_1200_pixels_are_visible():
    ego, *bodies = (Body("sedan", "red", (4, 2, 1), x, 0, 0) for x in (0, 75, 76, 10))
    regions = {number: Region((0, 0, 1, 1), pixels) for number, pixels in [(1, 1201), (2, 9000), (3, 1200)]}
    assert visible_ids(regions, bodies, ego) == [1]


@pytest.mark.parametrize("seed", range(8))
def test_labels_in_a_crowd_stay_apart_and_inside_the_picture(seed):
    random = np.random.default_rng(seed)
    corners = random.integers(0, 150, (30, 2)) + np.array([(0, 0), (640, 290)])[seed % 2]
    ids = ids_of(*np.hstack([corners, corners + random.integers(5, 90, (30, 2))]))
    regions = find_regions(ids)
    labels = place_labels(ids, regions, [Mark(n, n + 20, boxed=seed < 4) for n in regions]).values()
    assert len(labels) == len(regions) > 15
    assert all(
        left >= 0 and top >= 0 and right <= 800 and bottom <= 450 for left, top, right, bottom in labels
    )
    for a, b in combinations(labels, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_a_label_lies_on_a_large_object_and_just_above_a_small_one():
    ids = ids_of((100, 100, 300, 300), (500, 200, 530, 250))
    large, small = Mark(1, 0), Mark(2, 1)
    labels = place_labels(ids, find_regions(ids), [large, small])
    left, top, right, bottom = labels[large]
    assert (ids[top:bottom, left:right] == 1).all()
    left, top, right, bottom = labels[small]
    assert left < 515 < right
    assert 194 <= bottom <= 202


def test_only_boxed_marks_get_a_box_and_all_get_a_number():
    ids = ids_of((100, 100, 300, 300), (400, 100, 600, 300))
    picture = draw_marks(GREY, ids, find_regions(ids), [Mark(1, 7, color=WHITE), Mark(2, 3, boxed=False)])
    assert picture[110, 97:103, 0].tolist() == [90, 90, 255, 255, 90, 90]
    assert (picture[110, 390:410] == 90).all()
    assert (picture[170:230, 470:530] == PALETTE[3]).all(axis=2).sum() > 30
    assert (GREY == 90).all()


def marked_corner(**options):
    """An L-shaped object, since another covers its top right."""
    ids = ids_of((0, 100, 300, 300), (200, 100, 300, 200))
    return ids, draw_marks(GREY, ids, find_regions(ids), [Mark(1, 1)], Marking.of(options))


def test_a_mask_tints_what_shows_of_its_object_and_nothing_else():
    ids, picture = marked_corner(mark_style="mask")
    assert ((picture != 90).any(axis=2) == (ids == 1)).all()
    assert picture[290, 290].tolist() == [54, 156, 156]


def test_a_contour_follows_what_shows_of_its_object():
    _, picture = marked_corner(mark_style="contour")
    assert picture[150, 198:204, 0].tolist() == [90, 90, 0, 0, 90, 90]
    assert (picture[90:190, 210:310] == 90).all()


def test_a_number_on_white_is_dark_and_grows_with_its_size():
    plates = [marked_corner(label_background="white", label_size=size)[1] for size in (".75", "1.25")]
    small, large = ((picture == 255).all(axis=2).sum() for picture in plates)
    assert large > 1.5 * small > 0
    assert (plates[1] == (0, 115, 115)).all(axis=2).sum() > 30


@pytest.mark.parametrize(
    ("name", "value"),
    [("mark_style", "ring"), ("label_size", "9"), ("label_size", "nan"), ("label_size", "1,5")],
)
def test_a_marking_that_cannot_be_drawn_is_refused_by_its_option(name, value):
    with pytest.raises(InputError, match=f"--{name.replace('_', '-')} must be .*{value}"):
        Marking.of({name: value})


def test_a_label_keeps_off_a_loose_region_since_the_object_in_it_is_thinner():
    ids, mark = ids_of((100, 100, 190, 250)), Mark(1, 0)
    tight, loose = (place_labels(ids, {1: Region((100, 100, 190, 250), 13_500, g)}, [mark]) for g in (1, 0.5))
    assert tight[mark][1] > 100 >= loose[mark][3] - 2
