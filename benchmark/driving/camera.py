"""The picture that a driver is sent."""

from benchmark.driving.drive import Drive
from benchmark.metavqa.marks import Mark, draw_marks, find_regions, visible_ids
from scenes.render import Renderer
from scenes.render.pictures import to_jpeg
from scenes.traffic.drawing import Camera, draw_frame

CAMERA = Camera(1600, 900, ahead_m=-2.0, up_m=1.4)
MAX_MARKS = 100


def marked_frame(renderer: Renderer, drive: Drive, step: int, *, size_px: int) -> bytes:
    """A JPEG. Labels run from left to right, so none follows an object from frame to frame."""
    bodies, car = drive.bodies_at(step), drive.cars[step]
    frame = draw_frame(renderer, drive.scenario.road, bodies, car, CAMERA)
    regions = find_regions(frame.ids)
    largest = sorted(visible_ids(regions, bodies, car), key=lambda each: -regions[each].pixels)[:MAX_MARKS]
    marks = [
        Mark(each, label) for label, each in enumerate(sorted(largest, key=lambda each: regions[each].box))
    ]
    return to_jpeg(draw_marks(frame.rgb, frame.ids, regions, marks), size_px=size_px)
