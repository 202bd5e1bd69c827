"""The `habitat` renderer. Its simulator has an OpenGL context, so one thread owns it."""

import math
import os
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenes.blobs import Blobs, Digest
from scenes.camera import Lens, Pose
from scenes.render.habitat.conversions import camera_state, light_vectors, write_objects
from scenes.render.habitat.device import empty_simulator, working_device
from scenes.render.interface import RendererError
from scenes.render.owner import OwnerThread
from scenes.scene import Sketch, load_scene

KEPT_SCENES = 16  # Habitat frees meshes and textures only when the simulator closes.
GAMMA_ENCODED = np.rint(255 * np.linspace(0, 1, 256) ** (1 / 2.2)).astype(np.uint8)


class HabitatRenderer:
    """Habitat gives linear light, which `habitat-gamma` encodes. The look `habitat` leaves it dark."""

    def __init__(self, name: str, blobs: Blobs) -> None:
        self.name = self.look = name
        self._shade_of = GAMMA_ENCODED if name == "habitat-gamma" else np.arange(256, dtype=np.uint8)
        for variable in ("HABITAT_SIM_LOG", "MAGNUM_LOG"):
            os.environ.setdefault(variable, "quiet")
        try:
            import habitat_sim
        except ImportError as error:
            raise RendererError(
                f"The habitat renderer needs habitat-sim 0.3 ({error}): see docs/rendering.md."
            ) from error
        self.device = f"habitat-sim {habitat_sim.__version__}"
        self.blobs, device = blobs, working_device()
        self._owner = OwnerThread(lambda: closing(_HabitatSession(habitat_sim, device, blobs)), name=name)

    def draw(self, scene: Digest | Sketch, pose: Pose, lens: Lens) -> NDArray[np.uint8]:
        return self._owner.call(lambda s: self._shade_of.take(s.observe(scene, pose, lens)["COLOR"][..., :3]))

    def object_ids(self, scene: Digest | Sketch, pose: Pose, lens: Lens) -> NDArray[np.int32]:
        return self._owner.call(lambda s: np.array(s.observe(scene, pose, lens)["SEMANTIC"], np.int32))


class _HabitatSession:
    """An empty simulator, into which one scene at a time is put as objects."""

    def __init__(self, habitat: Any, device: int, blobs: Blobs) -> None:
        self._habitat, self._device, self._blobs, self._stack = habitat, device, blobs, ExitStack()
        self._templates: dict[Digest, list[int]] = {}
        self._lens: Lens | None = None
        self._shown: Digest | None = None

    def observe(self, scene: Digest | Sketch, pose: Pose, lens: Lens) -> dict[str, NDArray[Any]]:
        """The next call overwrites these arrays."""
        if isinstance(scene, Sketch):
            raise RendererError("The habitat renderer draws only stored scenes.")
        if lens != self._lens or len(self._templates.keys() | {scene}) > KEPT_SCENES:
            self._restart(lens)
        if scene != self._shown:
            self._show(scene)
        state, (position, rotation) = self._habitat.AgentState(), camera_state(pose)
        state.position, state.rotation = np.array(position), rotation
        self._simulator.get_agent(0).set_state(state)
        return dict(self._simulator.get_sensor_observations())

    def close(self) -> None:
        self._templates, self._lens, self._shown = {}, None, None
        self._stack.close()

    def _restart(self, lens: Lens) -> None:
        self.close()
        sensors = [self._sensor(kind, lens) for kind in ("COLOR", "SEMANTIC")]
        self._folder = Path(self._stack.enter_context(TemporaryDirectory(prefix="scout-habitat-")))
        self._simulator = self._stack.enter_context(empty_simulator(self._habitat, self._device, sensors))
        self._lens = lens

    def _sensor(self, kind: str, lens: Lens) -> Any:
        spec = self._habitat.CameraSensorSpec()
        spec.uuid, spec.sensor_type = kind, getattr(self._habitat.SensorType, kind)
        spec.channels = 4 if kind == "COLOR" else 1
        spec.resolution, spec.position = [lens.height, lens.width], [0.0, 0.0, 0.0]
        spec.hfov, spec.near, spec.far = math.degrees(lens.horizontal_fov_rad), lens.near_m, lens.far_m
        return spec

    def _show(self, scene: Digest) -> None:
        simulator, gfx, self._shown = self._simulator, self._habitat.gfx, None
        lights = light_vectors(load_scene(self._blobs, scene).lighting)
        if scene not in self._templates:
            (folder := self._folder / scene).mkdir(exist_ok=True)
            load = simulator.get_object_template_manager().load_configs
            self._templates[scene] = [
                load(str(path))[0] for path in write_objects(self._blobs, scene, folder)
            ]
        objects = simulator.get_rigid_object_manager()
        objects.remove_all_objects()
        model = gfx.LightPositionModel.Global
        simulator.set_light_setup([gfx.LightInfo(vector=v, color=c, model=model) for v, c in lights], scene)
        for template in self._templates[scene]:
            objects.add_object_by_template_id(template, light_setup_key=scene)
        if objects.get_num_objects() != len(self._templates[scene]):
            raise RuntimeError(f"Habitat could not load every object of scene {scene}.")
        self._shown = scene
