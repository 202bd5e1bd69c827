"""Stored scenes in Habitat's terms: right-handed, y up, with cameras that look along -z."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from scenes.blobs import Blobs, Digest
from scenes.camera import Pose
from scenes.geometry.lighting import Lighting
from scenes.render.cache import AssetCache
from scenes.render.layout import SceneLayout
from scenes.scene import Part, load_shape

TO_HABITAT = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
GLTF_WRAPS = {"repeat": 10497, "clamp": 33071, "mirror": 33648}
GLTF_FLOAT, GLTF_UINT = 5126, 5125


def camera_state(pose: Pose) -> tuple[list[float], list[float]]:
    """An agent's position, and its rotation as the quaternion (x, y, z, w)."""
    forward, left, up = (TO_HABITAT @ pose.rotation).T
    rotation = Rotation.from_matrix(np.column_stack([-left, up, -forward]))
    return (TO_HABITAT @ pose.position).tolist(), rotation.as_quat().tolist()


def light_vectors(lighting: Lighting) -> list[tuple[list[float], list[float]]]:
    """Each light's vector and colour. A position ends in 1, and the way that a sun's light travels in 0."""
    points = [([*(TO_HABITAT @ p.position_m).tolist(), 1.0], list(p.color)) for p in lighting.points]
    suns = [
        ([*(TO_HABITAT @ sun.direction / np.linalg.norm(sun.direction)).tolist(), 0.0], list(sun.color))
        for sun in lighting.suns
    ]
    return points + suns


def write_objects(blobs: Blobs, scene: Digest, folder: Path) -> list[Path]:
    """A glTF file for the stage and for each object, already in its place. Returns their config files."""
    layout = AssetCache(blobs, cap_bytes=0).layout(SceneLayout, scene)
    files = defaultdict[int, _Gltf](lambda: _Gltf(blobs, folder))
    shapes = {shape: load_shape(blobs, shape) for shape in {part.shape for part in layout.parts}}
    for place, part in enumerate(layout.parts):
        mesh, transform = shapes[part.shape][part.mesh], TO_HABITAT @ layout.transforms[place, :3]
        normals = mesh.normals @ (TO_HABITAT @ layout.normals_to_world[place]).T
        attributes = {
            "POSITION": mesh.positions @ transform[:, :3].T + transform[:, 3],
            "NORMAL": normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(min=1e-12),
            "TEXCOORD_0": mesh.uvs,
        } | ({} if mesh.colors is None else {"COLOR_0": mesh.colors})
        triangles = mesh.triangles[:, ::-1] if layout.mirrored[place] else mesh.triangles
        files[part.object_id].add(part, attributes, triangles)
    configs = []
    for object_id, file in files.items():
        # Without a centre of mass, Habitat would move the object to put the middle of its box at 0.
        config = {"render_asset": file.write(str(object_id)), "semantic_id": object_id, "COM": [0, 0, 0]}
        configs.append(folder / f"{object_id}.object_config.json")
        configs[-1].write_text(json.dumps(config | {"is_collidable": False}))
    return configs


class _Gltf:
    def __init__(self, blobs: Blobs, folder: Path) -> None:
        self._blobs, self._folder, self._data = blobs, folder, bytearray()
        self._lists: dict[str, list[Any]] = defaultdict(list)
        self._primitives: list[Any] = []

    def add(self, part: Part, attributes: dict[str, NDArray[Any]], triangles: NDArray[np.uint32]) -> None:
        pbr: dict[str, Any] = {
            "baseColorFactor": [*part.color, 1.0],
            "roughnessFactor": part.roughness,
            "metallicFactor": part.metallic,
        }
        if part.texture:
            pbr["baseColorTexture"] = {"index": self._texture(part.texture, part)}
        material = {
            "pbrMetallicRoughness": pbr,
            "emissiveFactor": np.clip(part.emission, 0, 1).tolist(),
            "doubleSided": part.double_sided,
        }
        self._primitives.append(
            {
                "attributes": {
                    name: self._accessor(array.astype("<f4")) for name, array in attributes.items()
                },
                "indices": self._accessor(triangles.astype("<u4").reshape(-1, 1)),
                "material": self._index("materials", material),
            }
        )

    def write(self, stem: str) -> str:
        (self._folder / f"{stem}.bin").write_bytes(self._data)
        document = {
            "asset": {"version": "2.0"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": self._primitives}],
            "buffers": [{"uri": f"{stem}.bin", "byteLength": len(self._data)}],
        }
        (self._folder / f"{stem}.gltf").write_text(json.dumps(document | self._lists))
        return f"{stem}.gltf"

    def _texture(self, digest: Digest, part: Part) -> int:
        image = self._blobs.get(digest)
        name = f"{digest}.{'png' if image[1:4] == b'PNG' else 'jpg'}"
        (self._folder / name).write_bytes(image)
        sampler = self._index(
            "samplers", {"wrapS": GLTF_WRAPS[part.wrap[0]], "wrapT": GLTF_WRAPS[part.wrap[1]]}
        )
        return self._index("textures", {"source": self._index("images", {"uri": name}), "sampler": sampler})

    def _accessor(self, rows: NDArray[Any]) -> int:
        view = {"buffer": 0, "byteOffset": len(self._data), "byteLength": rows.nbytes}
        self._data += rows.tobytes()
        accessor = {
            "bufferView": self._index("bufferViews", view),
            "componentType": GLTF_FLOAT if rows.dtype.kind == "f" else GLTF_UINT,
            "type": "SCALAR" if rows.shape[1] == 1 else f"VEC{rows.shape[1]}",
            "count": len(rows),
            "min": rows.min(axis=0).tolist(),
            "max": rows.max(axis=0).tolist(),
        }
        return self._index("accessors", accessor)

    def _index(self, kind: str, item: dict[str, Any]) -> int:
        if item not in self._lists[kind]:
            self._lists[kind].append(item)
        return self._lists[kind].index(item)
