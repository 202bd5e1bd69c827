"""Every OpenGL call. From any thread but the context's own, they would give black frames and no error."""

from dataclasses import dataclass
from importlib.resources import files
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from scenes.render.gl.context import device_name, open_context, release_context
from scenes.render.gl.layout import MAX_LIGHTS

if TYPE_CHECKING:
    from moderngl import Framebuffer, Texture, VertexArray

VERTEX_FORMAT = ("3f 3f 2f 3f", "in_position", "in_normal", "in_uv", "in_color")
LIGHT_BYTES = 32
KEPT_FRAME_SIZES = 4

Draw: TypeAlias = "tuple[bytes, str | None, Texture | None, VertexArray, tuple[int, int]]"
"""A SURFACE, which way its fronts wind if backs are culled, its texture, and a run of a shape's indices."""


@dataclass(frozen=True)
class DrawList:
    size: tuple[int, int]
    uniforms: dict[str, Any]
    lights: bytes
    draws: list[Draw]


class Device:
    def __init__(self, *, gpu_only: bool) -> None:
        self._context = context = open_context(gpu_only=gpu_only)
        context.gc_mode = "context_gc"  # Any thread may drop an object; `gc` frees it on this one.
        self.name = device_name(context)
        shaders = files(__package__)
        self._program: Any = context.program(
            vertex_shader=(shaders / "surface.vert").read_text(),
            fragment_shader=(shaders / "surface.frag").read_text(),
        )
        self._lights = context.buffer(reserve=MAX_LIGHTS * LIGHT_BYTES, dynamic=True)
        self._lights.bind_to_uniform_block(0)
        self._targets: LRUCache[tuple[int, int], Framebuffer] = LRUCache(KEPT_FRAME_SIZES)
        context.depth_func = "<"
        context.enable(context.DEPTH_TEST)

    def close(self) -> None:
        release_context(self._context)

    def upload_shape(self, vertices: NDArray[np.float32], indices: NDArray[np.uint32]) -> "VertexArray":
        context = self._context
        context.gc()
        content = [(context.buffer(vertices), *VERTEX_FORMAT)]
        array = context.vertex_array(self._program, content, context.buffer(indices), 4)
        self._check()
        return array

    def upload_texture(self, levels: list[NDArray[np.uint8]]) -> "Texture":
        self._context.gc()
        texture = self._context.texture(levels[0].shape[1::-1], 4, levels[0])
        texture.build_mipmaps()  # only to allocate the levels, which ours replace
        for level, texels in enumerate(levels[1:], start=1):
            texture.write(texels, level=level)
        texture.filter = (self._context.LINEAR_MIPMAP_NEAREST, self._context.LINEAR)
        self._check()
        return texture

    def render(self, frame: DrawList, out: NDArray[np.uint8]) -> None:
        """Fill `out`, which is (height, width, 4)."""
        context, target = self._context, self._target(frame.size)
        context.gc()
        target.use()
        target.clear()
        for name, value in frame.uniforms.items():
            self._program[name].value = value
        self._lights.write(frame.lights)
        set_surface = self._program["surface"].write
        last_front: str | None = "unset"
        last_texture = None
        for surface, front, texture, array, (first, count) in frame.draws:
            if front != last_front:
                self._cull_backs(last_front := front)
            if texture is not None and texture is not last_texture:
                (last_texture := texture).use(0)
            set_surface(surface)
            array.render(context.TRIANGLES, count, first)
        target.read_into(out, components=4)
        self._check()

    def _cull_backs(self, front: str | None) -> None:
        if front:
            self._context.front_face = front
            self._context.enable(self._context.CULL_FACE)
        else:
            self._context.disable(self._context.CULL_FACE)

    def _target(self, size: tuple[int, int]) -> "Framebuffer":
        if size not in self._targets:
            context = self._context
            if max(size) > (limit := context.info["GL_MAX_RENDERBUFFER_SIZE"]):
                raise ValueError(f"{self.name} draws at most {limit} pixels a side, not {max(size)}.")
            self._targets[size] = context.framebuffer(
                [context.renderbuffer(size)], context.depth_renderbuffer(size)
            )
        return self._targets[size]

    def _check(self) -> None:
        """OpenGL reports a failure, such as running out of memory, only when asked."""
        if (error := self._context.error) != "GL_NO_ERROR":
            raise RuntimeError(f"{self.name} reports {error}.")
