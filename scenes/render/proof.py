"""A broken driver draws wrong pictures and reports no error, so each renderer first draws a known scene."""

import logging
import platform
from typing import Protocol, runtime_checkable

import numpy as np

from scenes.blobs import Blobs, digest_of
from scenes.blobs.in_memory import MemoryBlobs
from scenes.render import DEFAULT_LOOK, SIMULATORS, Renderer, RendererError, open_renderer
from scenes.render.known_scene import CARDS, CUT_OUT, LENS, POSE, expectation, store_known_scene
from scenes.render.race import fastest
from scenes.render.room_proof import room_fault
from scenes.room import Room

TOLERANCE = 6  # of 255. The expectation leaves out the faint highlight of a matte surface.
MIN_HUE_LEAD = 15  # of 255, of a card's own colour over the other two

logger = logging.getLogger(__name__)


@runtime_checkable
class DrawsOwnRooms(Protocol):
    def known_room(self) -> Room: ...


def open_proved_renderer(name: str, blobs: Blobs, *, callers: int = 1) -> Renderer:
    """The renderer for real work, by `callers` threads at once.

    Only `auto` gives way to `cpu`, when the GPU draws wrongly or more slowly.
    """
    # The known scene stays in memory, because the store may be read-only.
    renderer = open_renderer(name, overlay := MemoryBlobs(blobs))
    if name in SIMULATORS:
        _require_pass(renderer, blobs)
    try:
        prove(renderer, overlay)
    except RendererError as error:
        if name != "auto" or renderer.name == "cpu":
            raise
        logger.warning("%s Drawing on the CPU instead.", error)
        return open_proved_renderer("cpu", blobs)
    if name == "auto" and renderer.name != "cpu":
        return fastest([renderer, open_proved_renderer("cpu", overlay)], overlay, callers=callers)
    return renderer


def check_renderer(name: str, blobs: Blobs) -> str:
    """Returns a sentence that says what passed, or raises RendererError."""
    renderer = open_renderer(name, overlay := MemoryBlobs(blobs))
    prove(renderer, overlay)
    if name in SIMULATORS:
        blobs.put(_pass_of(renderer))
    return f"The {renderer.name} renderer, on {renderer.device}, draws its known scene right."


def prove(renderer: Renderer, blobs: Blobs) -> None:
    """`blobs` is the store that the renderer reads."""
    try:
        if isinstance(renderer, DrawsOwnRooms):
            fault = room_fault(renderer, renderer.known_room())
        else:
            fault = _fault(renderer, blobs)
    except Exception as error:
        fault = f"it raised {error!r}"
    if fault:
        raise RendererError(f"The {renderer.name} renderer, on {renderer.device}, fails its proof: {fault}.")


def _pass_of(renderer: Renderer) -> bytes:
    """The record of a passed proof, kept as a blob.

    It names the machine, because machines may share a store.
    """
    return f"{renderer.name}, as {renderer.device}, passed its check on {platform.node()}".encode()


def _require_pass(renderer: Renderer, blobs: Blobs) -> None:
    try:
        blobs.get(digest_of(_pass_of(renderer)))
    except FileNotFoundError:
        raise RendererError(
            f"This renderer takes no work until `scout scenes check --renderer {renderer.name}` "
            f"has passed on this machine with {renderer.device}."
        ) from None


def _fault(renderer: Renderer, blobs: Blobs) -> str | None:
    """What is drawn wrongly.

    Other looks have their own lighting, so only their shapes and hues are checked.
    """
    exact_tones = renderer.look == DEFAULT_LOOK
    cards = (*CARDS, CUT_OUT) if exact_tones else CARDS
    scene, expected = store_known_scene(blobs, cards), expectation(cards)
    rgb, ids = renderer.draw(scene, POSE, LENS), renderer.object_ids(scene, POSE, LENS)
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
            where = cards[number - 1].name if (number := expected.ids[y, x]) else "background"
            return (
                f"{len(places)} pixels have the wrong {what}, such as ({x}, {y}) on the {where}, "
                f"which is {found[y, x].tolist()} and not {right[y, x].tolist()}"
            )
    return None
