"""Made-up datasets of any size for `scenes import`, one writer for each track."""

import json

import numpy as np

from tests.scenes.gltf_files import Gltf, ktx2, png
from tests.scenes.tiny_dataset import write_fields
from tests.scenes.tiny_thor import OBJECTS, ROOT, STAGES
from tests.scenes.traffic.test_importing import log, track
from tests.support.questions import question_records, write_question_file

MODELS, TARGETS, QUESTIONS_PER_FRAME, ACTORS = 200, 40, 36, 60


def terrain(side, random):
    """2 (side - 1)² triangles that fill the unit cube."""
    u, v = np.mgrid[0 : 1 : side * 1j, 0 : 1 : side * 1j].reshape(2, -1)
    heights = np.concatenate([[0, 1], random.random(side * side - 2)])
    cells = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    corners = cells + np.array([0, 1, side, 1, side + 1, side])
    return Gltf(np.c_[u, heights, v], corners, NORMAL=[[0, 1, 0]] * side**2, TEXCOORD_0=np.c_[u, v])


def write_scenes(folder, count):
    """In the THOR layout, each of 320,000 triangles."""
    random = np.random.default_rng()
    for number in range(MODELS):
        texture = png(random.integers(256, size=(32, 32, 3)).repeat(16, axis=0).repeat(16, axis=1))
        terrain(50, random).paint(texture).write(folder / OBJECTS / f"Thing_{number}.glb")
    for name in (f"house_{number}" for number in range(count)):
        stage = terrain(256, random).paint(ktx2(random.integers(1, 256, size=(512, 512, 4))))
        stage.quantise().write(folder / STAGES / f"{name}.glb")
        templates = [f"objects/Thing_{number}" for number in random.integers(MODELS, size=TARGETS)]
        scene_file = f"{ROOT}/ai2thor-hab/configs/scenes/iTHOR/{name}.scene_instance.json"
        write_fields(
            folder / scene_file,
            stage_instance={"template_name": f"stages/{name}"},
            object_instances=[{"template_name": template} for template in templates],
        )
        cube = {"category": "a", "group": "a", "bbox_world_min_m": [0, -1, 0], "bbox_world_max_m": [1, 0, 1]}
        write_fields(
            folder / f"benchmark/all/{name}/ground_truth.json",
            scene_builder="iTHOR",
            source_file=scene_file,
            target_radius_m=2,
            origin_world_m=[0, 0, 1.45],
            initial_camera_yaw_pitch_deg=[0, -12],
            objects=[{"id": f"{template}_{index}", **cube} for index, template in enumerate(templates)],
        )
    scenes = [{"name": f"house_{number}"} for number in range(count)]
    write_fields(folder / "benchmark/prepared_80_index.json", scenes=scenes)


def write_questions(folder, count):
    """Returns the records."""
    samples = list(question_records().values())[:4]
    records = {
        str(n): samples[n % 4] | {"world": [f"w{n // QUESTIONS_PER_FRAME}"], "explanation": "x" * 600}
        for n in range(count * QUESTIONS_PER_FRAME)
    }
    write_question_file(folder, records)
    return records


def write_logs(folder, count):
    folder.mkdir()
    for number, places in enumerate(np.random.default_rng().uniform(10, 90, (count, ACTORS))):
        others = {f"v{index}": track("VEHICLE", x, 4.5) for index, x in enumerate(places)}
        (folder / f"log_{number}.json").write_text(json.dumps(log() | {"tracks": log()["tracks"] | others}))


WRITERS = {"mapping": write_scenes, "vqa": write_questions, "driving": write_logs}
