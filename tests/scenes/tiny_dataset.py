"""Two rooms of boxes in the official layout. Their true boxes are worked out by hand, not by the loaders."""

import json
import math
from pathlib import Path

from scenes.camera import Pose
from scenes.official import ground_truth_of
from scenes.room import Room, Target, group_of
from tests.scenes.gltf_files import box, png

NAMES = ("replicacad_tiny_1", "replicacad_tiny_0")
ASSETS = "assets/scene_datasets/replica_cad_dataset"
START = Pose(0.0, 0.0, 1.45, 0.0, -12.0)

# A body 1 high and deep, and a drawer whose joint turns it to stand 0.2 proud of the body's -x side.
CHEST = """<?xml version="1.0"?>
<robot name="chest">
  <link name="body">
    <visual><origin xyz="0 0.5 0"/><geometry><mesh filename="part.glb" scale="1, 1, 2"/></geometry></visual>
    <collision><geometry><box size="9 9 9"/></geometry></collision>
  </link>
  <link name="drawer">
    <visual>
      <origin xyz="0 0 -0.1"/><geometry><mesh filename="part.glb" scale="1.6 0.3 0.2"/></geometry>
    </visual>
  </link>
  <joint name="slide" type="prismatic">
    <origin xyz="-0.5 0.7 0" rpy="0 1.5707963 0"/><parent link="body"/><child link="drawer"/>
  </joint>
</robot>
"""


def write_tiny_dataset(folder: Path) -> Path:
    assets = folder / ASSETS
    box((10, 3.5, 10), center=(0, 1.75, 0), inward=True).paint().write(
        assets / "stages/frl_apartment_stage.glb"
    )
    checks = png([[[200, 40, 40], [240, 220, 180]], [[240, 220, 180], [200, 40, 40]]])
    for name, model in {
        "crate_01": box((0.6, 0.4, 0.2)).paint(checks),
        "stool": box((0.3, 0.5, 0.3)).paint(baseColorFactor=[0.1, 0.2, 0.8, 1]),
    }.items():
        model.write(assets / f"objects/{name}.glb")
        write_fields(
            assets / f"configs/objects/{name}.object_config.json", render_asset=f"../../objects/{name}.glb"
        )
    box((1, 1, 1)).paint(baseColorFactor=[0.2, 0.6, 0.2, 1]).write(assets / "urdf/chests/part.glb")
    (assets / "urdf/chests/chest_01.urdf").write_text(CHEST)
    for shift, name in enumerate(NAMES):
        _write_room(folder, name, x=3 + shift / 2)
    write_fields(
        folder / "benchmark/prepared_80_index.json", scenes=[{"name": n, "batch": "tiny"} for n in NAMES]
    )
    return folder


def _write_room(folder, name, x):
    scene_file = f"{ASSETS}/configs/scenes/{name}.scene_instance.json"
    write_fields(
        folder / scene_file,
        stage_instance={"template_name": "stages/frl_apartment_stage"},
        object_instances=[
            {"template_name": "objects/crate_01", "translation": [x, 0.2, 1]},
            {"template_name": "objects/not_a_target", "translation": [2, 1, 0]},
            {"template_name": "objects/crate_01", "translation": [x, 0.2, -1], "rotation": [1, 0, 1, 0]},
            {"template_name": "objects/stool", "translation": [x - 0.5, 0.25, 0]},
        ],
        articulated_object_instances=[
            {"template_name": "door", "translation": [0, 0, 4]},
            {"template_name": "chest_01", "translation": [x + 1, 0, 0], "uniform_scale": 0.5},
        ],
    )
    targets = tuple(
        Target(id, category, group_of(category), low, high)
        for id, category, low, high in [
            ("objects/stool-3", "stool", (x - 0.65, -0.15, 0.0), (x - 0.35, 0.15, 0.5)),
            ("objects/crate_01-0", "crate_01", (x - 0.3, -1.1, 0.0), (x + 0.3, -0.9, 0.4)),
            ("objects/crate_01-2", "crate_01", (x - 0.1, 0.7, 0.0), (x + 0.1, 1.3, 0.4)),
            ("chest_01-0", "chest_01", (x + 0.65, -0.5, 0.0), (x + 1.25, 0.5, 0.5)),
        ]
    )
    radius_m = max(math.dist(target.center_m, START.position) for target in targets)
    truth = ground_truth_of(Room(name, "ReplicaCAD", "apartment", "", START, radius_m, targets))
    write_fields(
        folder / f"benchmark/tiny/{name}/ground_truth.json", **truth | {"source_file": f"/far/{scene_file}"}
    )


def write_fields(path, **fields):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(fields, indent=2))
