"""A scene of each THOR builder in the official layout, with every oddity that the family has.

The true boxes are worked out by hand: (x, y, z) in a scene file is (x, -z, y) in the world.
"""

import math

import numpy as np

from tests.scenes.gltf_files import Gltf, box, ktx2, png
from tests.scenes.tiny_dataset import write_fields

ROOT = "assets/scene_datasets/ai2thor"
OBJECTS = f"{ROOT}/ai2thorhab-uncompressed/assets/objects"
STAGES = f"{ROOT}/ai2thor-hab/assets/stages"
SCENES = {  # builder, scene file without its ending, batch
    "ithor_kitchen_2": ("iTHOR", "iTHOR/FloorPlan2_physics", "additional_50"),
    "robothor_val1_1": ("RoboTHOR", "RoboTHOR/FloorPlan_Val1_1", "additional_50"),
    "architecthor_val_01": ("ArchitecTHOR", "ArchitecTHOR/ArchitecTHOR-Val-01", "additional_50"),
    "procthor_train_7": ("ProcTHOR", "ProcTHOR/a/ProcTHOR-Train-7", "procthor_30"),
    "kitchen_01": ("iTHOR", "iTHOR/FloorPlan1_physics", "original_10"),
}
INDEXED = tuple(SCENES)[:4]
RED, GREEN, BLUE, YELLOW = [200, 0, 0, 255], [0, 200, 0, 255], [0, 0, 200, 255], [200, 200, 0, 255]
HALF = math.sqrt(0.5)

# Template, translation, rotation (w first), and the true box of a target.
INSTANCES = [
    # 2 by 0.8 by 1, standing on its origin, and a quarter turn about y swings its length to z.
    ("Table_1", [3, 0, 1], [HALF, 0, HALF, 0], [(2.5, -2, 0), (3.5, 0, 0.8)]),
    ("Chair_2", [1, 0, 1], [1, 0, 0, 0], None),
    ("Apple_3", [3, 0.85, 1], [1, 0, 0, 0], [(2.95, -1.05, 0.805), (3.05, -0.95, 0.905)]),
    ("Apple_3", [3, 0.85, 0.5], [0, 0, 1, 0], [(2.95, -0.55, 0.805), (3.05, -0.45, 0.905)]),
    # It has "book" in its name, but cannot be moved.
    ("Bookcase_4", [4, 0, -1], [1, 0, 0, 0], [(3.8, 0.5, 0), (4.2, 1.5, 2)]),
    # 0.4 by 0.6 by 0.1, standing on its origin, and a quarter turn about x lays its top towards +z.
    ("Painting_5", [2, 0.05, -1], [HALF, HALF, 0, 0], [(1.8, 0.4, 0), (2.2, 1, 0.1)]),
]


def write_tiny_thor(folder):
    objects = folder / OBJECTS
    box((2, 0.8, 1), center=(0, 0.4, 0)).paint(baseColorFactor=[0.4, 0.2, 0.1, 1]).write(
        objects / "Table_1.glb"
    )
    box(0.5).paint().write(objects / "Chair_2.glb")
    box(0.1).paint(baseColorFactor=[0.8, 0.1, 0.1, 1]).write(objects / "Apple_3.glb")
    box((0.4, 2, 1), center=(0, 1, 0)).paint().write(objects / "Bookcase_4.glb")
    painting = box((0.4, 0.6, 0.1), center=(0, 0.3, 0)).paint(png([[GREEN]]))
    painting.primitive["attributes"]["TEXCOORD_1"] = painting.primitive["attributes"].pop("TEXCOORD_0")
    painting.write(objects / "Painting_5.glb")
    for name, (builder, stem, batch) in SCENES.items():
        _floor().write(folder / f"{STAGES}/{stem}.glb")
        _write_scene(folder, name, builder, stem, batch)
    index = [
        {"name": name, "batch": SCENES[name][2], "ground_truth": "outputs/elsewhere"} for name in INDEXED
    ]
    write_fields(folder / "benchmark/prepared_80_index.json", scenes=index)
    (folder / "runtime").mkdir()
    (folder / "runtime/robot.bin").write_bytes(b"no part of any scene")
    return folder


def _floor():
    """x from -2 to 6 and z from -3 to 5. From the low x to the high: red, green at low z; blue, yellow."""
    corners = [[-2, 0, -3], [-2, 0, 5], [6, 0, 5], [6, 0, -3]]
    model = Gltf(corners, [0, 1, 2, 0, 2, 3], TEXCOORD_0=[[2, 3], [2, 4], [3, 4], [3, 3]])
    return model.paint(ktx2([[RED, GREEN], [BLUE, YELLOW]])).quantise()


def _write_scene(folder, name, builder, stem, batch):
    scene_file = f"{ROOT}/ai2thor-hab/configs/scenes/{stem}.scene_instance.json"
    write_fields(
        folder / scene_file,
        stage_instance={"template_name": f"stages/{stem}"},
        object_instances=[
            {
                "template_name": f"objects/{template}",
                "translation": translation,
                "rotation": rotation,
                "non_uniform_scale": [2, 3, 4],
                "motion_type": "STATIC",
            }
            for template, translation, rotation, _ in INSTANCES
        ],
    )
    targets = [
        {
            "id": f"objects/{template}_{index}",
            "category": template[:-2],
            "group": template[:-2],
            "bbox_world_min_m": corners[0],
            "bbox_world_max_m": corners[1],
        }
        for index, (template, _, _, corners) in enumerate(INSTANCES)
        if corners
    ]
    centers = [np.mean(corners, axis=0) for *_, corners in INSTANCES if corners]
    write_fields(
        folder / f"benchmark/{batch}/{name}/ground_truth.json",
        scene_builder=builder,
        source_file=f"/home/author/SpatialScout/{scene_file}",
        target_radius_m=max(math.dist(center, [-1, 0, 1.45]) for center in centers),
        origin_world_m=[-1, 0, 1.45],
        initial_camera_yaw_pitch_deg=[0, -12],
        objects=targets[::-1],
    )
