"""Which device Habitat can draw on. On a wrong one it ends the whole process, so each is tried in a child."""

import subprocess
import sys
from typing import Any

from scenes.render.interface import RendererError

FIRST_CUDA_GPU, ANY_EGL_DEVICE = 0, -1


def working_device() -> int:
    for device in (FIRST_CUDA_GPU, ANY_EGL_DEVICE):
        command = [sys.executable, "-m", __name__, str(device)]
        trial = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if not trial.returncode:
            return device
    said = " ".join((trial.stdout + trial.stderr).strip().splitlines()[-3:])
    raise RendererError(
        f"Habitat cannot start on an NVIDIA GPU or on another EGL device, such as Mesa's. "
        f"It ended with status {trial.returncode}. {said}".strip()
    )


def empty_simulator(habitat: Any, device: int, sensors: list[Any]) -> Any:
    backend, agent = habitat.SimulatorConfiguration(), habitat.agent.AgentConfiguration()
    backend.scene_id, backend.enable_physics, backend.gpu_device_id = "NONE", False, device
    agent.sensor_specifications = sensors
    return habitat.Simulator(habitat.Configuration(backend, [agent]))


if __name__ == "__main__":
    import habitat_sim

    # Without a camera, Habitat would open no OpenGL context.
    empty_simulator(habitat_sim, int(sys.argv[1]), [habitat_sim.CameraSensorSpec()]).close()
