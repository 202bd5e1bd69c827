"""Finding an EGL device, and saying what is missing when there is none."""

import os
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scenes.render.interface import RendererError

if TYPE_CHECKING:
    from moderngl import Context

GPU_FILES = ("nvidia[0-9]*", "dri/renderD*", "dxg")  # under /dev; the last is WSL's
SOFTWARE_DEVICES = ("llvmpipe", "softpipe", "swiftshader", "basic render driver")
DEVICE_VARIABLE = "GLCONTEXT_DEVICE_INDEX"  # moderngl obeys it, whatever index we ask for


def may_have_gpu() -> bool:
    """Loads no driver, so a machine without a GPU pays nothing for asking."""
    return any(os.access(path, os.W_OK) for pattern in GPU_FILES for path in Path("/dev").glob(pattern))


def device_name(context: "Context") -> str:
    return str(context.info["GL_RENDERER"])


def open_context(*, gpu_only: bool) -> "Context":
    """On the first GPU that works, or else in software. It is current on the calling thread alone."""
    os.environ.setdefault("EGL_LOG_LEVEL", "fatal")  # Mesa warns of every card that is not its own.
    software, failures = [], []
    for index in [0] if DEVICE_VARIABLE in os.environ else count():
        try:
            context = _create(index)
        except RendererError:
            raise
        except Exception as error:  # moderngl raises nothing narrower
            failures.append(str(error))
            if str(error).startswith(("eglInitialize failed", "eglChooseConfig", "eglCreateContext failed")):
                continue
            break  # past the last device, or there is no EGL at all
        if not any(word in device_name(context).lower() for word in SOFTWARE_DEVICES):
            return context
        software.append(index)
        release_context(context)
    if software and not gpu_only:
        return _create(software[0])
    if software:
        raise RendererError("EGL finds no GPU, and would draw in software.")
    raise RendererError(
        f"The gl renderer cannot start OpenGL 3.3 over EGL: {failures[0]}. On Debian and Ubuntu it needs "
        "libegl1 and libgl1, with the GPU's driver or libgl1-mesa-dri."
    )


def release_context(context: Any) -> None:
    context.__exit__(None, None, None)  # EGL frees only a context that is no longer current.
    context.release()


def _create(index: int) -> "Context":
    try:
        import moderngl
    except ImportError as error:
        raise RendererError("The gl renderer needs Linux and the Python package moderngl.") from error

    # With the libraries named, moderngl runs neither ldconfig nor a compiler to look for them.
    options: dict[str, Any] = {
        "backend": "egl",
        "libgl": "libGL.so.1",
        "libegl": "libEGL.so.1",
        "device_index": index,
    }
    return moderngl.create_context(330, standalone=True, **options)
