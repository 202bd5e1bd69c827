"""A broken driver draws wrong pictures and reports no error, so a renderer is proved before it works."""

import logging

import numpy as np
from numpy.typing import NDArray

from scenes.blobs import Blobs
from scenes.render import DEFAULT_LOOK, Renderer, RendererError, open_renderer
from scenes.render.known_scene import CARDS, LENS, POSE, expectation, store_known_scene

TOLERANCE = 6  # of 255. The expectation leaves out the faint highlight of a matte surface.
MIN_HUE_LEAD = 15  # of 255, of a card's own colour over the other two

logger = logging.getLogger(__name__)


def open_proved_renderer(name: str, blobs: Blobs) -> Renderer:
    """The renderer for real work. Only `auto` gives way to `cpu` when the GPU draws wrongly."""
    renderer = open_renderer(name, blobs)
    try:
        prove(renderer, blobs)
    except RendererError as error:
        if name != "auto" or renderer.name == "cpu":
            raise
        logger.warning("%s Drawing on the CPU instead.", error)
        return open_proved_renderer("cpu", blobs)
    return renderer


def check_renderer(name: str, blobs: Blobs) -> str:
    """A sentence that says what passed. Raises RendererError if it does not."""
    prove(renderer := open_renderer(name, blobs), blobs)
    return f"The {renderer.name} renderer, on {renderer.device}, draws its known scene right."


def prove(renderer: Renderer, blobs: Blobs) -> None:
    """`blobs` is the store that the renderer reads."""
    scene = store_known_scene(blobs)
    try:
        rgb, ids = renderer.draw(scene, POSE, LENS), renderer.object_ids(scene, POSE, LENS)
        fault = _fault(rgb, ids, exact_tones=renderer.look == DEFAULT_LOOK)
    except Exception as error:
        fault = f"drawing raised {error!r}"
    if fault:
        raise RendererError(f"The {renderer.name} renderer, on {renderer.device}, fails its proof: {fault}.")


def _fault(rgb: NDArray[np.uint8], ids: NDArray[np.int32], *, exact_tones: bool) -> str | None:
    """Another look has lighting of its own, so there only shapes and hues are known."""
    expected = expectation()
    if rgb.shape != expected.rgb.shape or ids.shape != expected.ids.shape:
        return f"its pictures have the shapes {rgb.shape} and {ids.shape}, not {expected.rgb.shape}"
    if not rgb.any():
        return "the picture is black"
    wrong = np.abs(rgb - expected.rgb).max(axis=2) > TOLERANCE
    if not exact_tones:
        own = np.take_along_axis(rgb.astype(int), expected.rgb.argmax(axis=2)[..., None], axis=2)[..., 0]
        wrong = np.where(expected.ids > 0, own - np.median(rgb, axis=2) < MIN_HUE_LEAD, wrong)
    for what, differs, found, right in (
        ("colour", wrong, rgb, expected.rgb.round().astype(int)),
        ("object id", ids != expected.ids, ids, expected.ids),
    ):
        if len(places := np.argwhere(differs & expected.settled)):
            y, x = places[len(places) // 2]
            where = CARDS[number - 1].name if (number := expected.ids[y, x]) else "background"
            return (
                f"{len(places)} pixels have the wrong {what}, such as ({x}, {y}) on the {where}, "
                f"which is {found[y, x].tolist()} and not {right[y, x].tolist()}"
            )
    return None
