"""Renderers: a scene and a pose in, a picture out. Importing this loads none of them."""

import logging

from scenes.blobs import Blobs
from scenes.render.interface import DEFAULT_LOOK, Renderer, RendererError, draw_with_ids, require_look

__all__ = ["DEFAULT_LOOK", "Renderer", "RendererError", "draw_with_ids", "open_renderer", "require_look"]

HABITATS = ("habitat-gamma", "habitat")
SIMULATORS = (*HABITATS, "ai2thor")  # Each has a look of its own, of the same name.
RENDERERS = ("auto", "cpu", "gl", *SIMULATORS)

logger = logging.getLogger(__name__)


def open_renderer(name: str, blobs: Blobs) -> Renderer:
    """`auto` is `gl` on a real GPU, and else `cpu`, which compiles for some seconds the first time."""
    if name not in RENDERERS:
        raise RendererError(f"There is no renderer named {name!r}. Choose from: {', '.join(RENDERERS)}.")
    if name in HABITATS:
        from scenes.render.habitat.renderer import HabitatRenderer

        return HabitatRenderer(name, blobs)
    if name == "ai2thor":
        from scenes.render.thor.renderer import ThorRenderer

        return ThorRenderer(blobs)
    from scenes.render.gl.context import may_have_gpu

    if name == "gl" or (name == "auto" and may_have_gpu()):
        from scenes.render.gl.renderer import GlRenderer

        try:
            return GlRenderer(blobs, gpu_only=name == "auto")
        except Exception as error:  # A driver can fail in any way, such as by refusing a shader.
            if name == "gl":
                raise
            logger.debug("Drawing on the CPU. %s", error)
    from scenes.render.cpu.renderer import CpuRenderer

    return CpuRenderer(blobs)
