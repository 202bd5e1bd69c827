"""The `ai2thor` renderer: one Unity process, with one room loaded at a time."""

import os
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from scenes.base.errors import InputError
from scenes.blobs import Blobs, Digest
from scenes.camera import Lens, Pose
from scenes.render.interface import Renderer, RendererError
from scenes.render.owner import OwnerThread
from scenes.render.thor.conversions import (
    Json,
    ThorScene,
    camera_arguments,
    objects_to_hide,
    store_room,
    stray_targets,
)
from scenes.room import Room
from scenes.scene import Sketch, simulator_of

BUILD_VARIABLE = "SCOUT_AI2THOR_BUILD"
KNOWN_ROOM = "FloorPlan1"


class ThorRenderer:
    name = look = "ai2thor"

    def __init__(self, blobs: Blobs) -> None:
        # Given no build of its own, the package would download one.
        build = Path(os.environ.get(BUILD_VARIABLE, "")).expanduser().absolute()
        if not (build.is_file() and os.access(build, os.X_OK)):
            raise RendererError(
                f"The ai2thor renderer needs {BUILD_VARIABLE} to name the executable of AI2-THOR's Unity "
                "build. Scout never downloads it: see docs/rendering.md."
            )
        try:
            from ai2thor.controller import Controller
        except ImportError as error:
            raise RendererError(f"The ai2thor renderer needs Scout's ai2thor extra ({error}).") from error
        _require_gpu_tools()
        self.device, self.blobs = f"ai2thor {version('ai2thor')} with {build.name}", blobs
        self._owner = OwnerThread(lambda: closing(_ThorSession(Controller, build, blobs)), name="ai2thor")

    def draw(self, scene: Digest | Sketch, pose: Pose, lens: Lens) -> NDArray[np.uint8]:
        if isinstance(scene, Sketch) or not simulator_of(self.blobs, scene):
            return self._for_preflights.draw(scene, pose, lens)
        event, _ = self._owner.call(lambda session: session.look(scene, pose, lens))
        return np.array(event.third_party_camera_frames[0][..., :3], np.uint8)

    def object_ids(self, scene: Digest | Sketch, pose: Pose, lens: Lens) -> NDArray[np.int32]:
        if isinstance(scene, Sketch):
            return self._for_preflights.object_ids(scene, pose, lens)
        event, stored = self._owner.call(lambda session: session.look(scene, pose, lens))
        ids, colors = np.zeros((lens.height, lens.width), np.int32), event.object_id_to_color
        for number, key in enumerate(stored.targets, start=1):
            ids[(event.third_party_instance_segmentation_frames[0] == colors[key]).all(axis=2)] = number
        return ids

    def load_room(self, name: str, source: str | Json, blobs: Blobs) -> Room:
        return self._owner.call(lambda session: session.survey(name, source, blobs))

    def known_room(self) -> Room:
        return self.load_room(KNOWN_ROOM, KNOWN_ROOM, self.blobs)

    @cached_property
    def _for_preflights(self) -> Renderer:
        """A renderer for preflights, whose generated room Unity cannot load."""
        from scenes.render.cpu.renderer import CpuRenderer

        return CpuRenderer(self.blobs)


def _require_gpu_tools() -> None:
    """The package runs these to find the GPU that CUDA_VISIBLE_DEVICES gives by number."""
    numbered = any(part.strip().isdigit() for part in os.environ.get("CUDA_VISIBLE_DEVICES", "").split(","))
    if numbered and (missing := [tool for tool in ("vulkaninfo", "nvidia-smi") if not shutil.which(tool)]):
        raise RendererError(
            f"With CUDA_VISIBLE_DEVICES set, AI2-THOR needs {' and '.join(missing)}. Install, or unset it."
        )


class _ThorSession:
    def __init__(self, controller_class: Any, build: Path, blobs: Blobs) -> None:
        self._controller_class, self._build, self._blobs = controller_class, build, blobs
        self._controller: Any = None
        self._shown: tuple[Digest, int, int] | None = None

    def survey(self, name: str, source: str | Json, blobs: Blobs) -> Room:
        with self._afresh_after_failure():
            metadata = self._reset(source, Lens()).metadata
            agent = metadata["agent"] if isinstance(source, str) else source["metadata"]["agent"]
            hidden = objects_to_hide(metadata["objects"], agent)
            return store_room(blobs, name, source, agent=agent, objects=self._hide(hidden), hidden=hidden)

    def look(self, digest: Digest, pose: Pose, lens: Lens) -> tuple[Any, ThorScene]:
        with self._afresh_after_failure():
            action, wanted = "UpdateThirdPartyCamera", (digest, lens.width, lens.height)
            if wanted != self._shown:
                self._scene = msgspec.msgpack.decode(self._blobs.get(digest), type=ThorScene)
                self._reset(self._scene.source, lens)
                if strays := stray_targets(self._scene, self._hide(self._scene.hidden)):
                    raise RuntimeError(f"In scene {digest}, {len(strays)} targets are not where they were.")
                action, self._shown = "AddThirdPartyCamera", wanted
            return self._step(action, **camera_arguments(pose, lens, self._scene.origin_m)), self._scene

    def close(self) -> None:
        controller, self._controller, self._shown = self._controller, None, None
        if controller:
            with suppress(Exception):  # It may have stopped itself.
                controller.stop()

    @contextmanager
    def _afresh_after_failure(self) -> Iterator[None]:
        """Restarts Unity after a failure: a time-out kills the controller, and a crash loses the camera."""
        try:
            yield
        except Exception:
            self.close()
            raise

    def _reset(self, source: str | Json, lens: Lens) -> Any:
        self._shown = None
        self._controller = self._controller or self._controller_class(
            local_executable_path=shlex.quote(str(self._build)),  # It is split as a command line.
            width=lens.width,
            height=lens.height,
            renderInstanceSegmentation=True,
            makeAgentsVisible=False,
        )
        try:
            event = self._controller.reset(source, width=lens.width, height=lens.height)
        except ValueError as error:
            raise InputError(
                f"AI2-THOR cannot load this room: {str(error).strip().splitlines()[0]}"
            ) from error
        if not event.metadata["lastActionSuccess"]:
            raise InputError(f"AI2-THOR cannot load this room: {event.metadata['errorMessage']}")
        return self._step("PausePhysicsAutoSim")  # or what stood on a hidden table would fall

    def _hide(self, keys: Sequence[str]) -> list[Json]:
        """Returns the objects that are left."""
        for key in keys:
            self._step("DisableObject", objectId=key, renderImage=False)
        return list(self._step("Pass").metadata["objects"])

    def _step(self, action: str, **arguments: Any) -> Any:
        return self._controller.step(action=action, raise_for_failure=True, **arguments)
