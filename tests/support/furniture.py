"""Furniture libraries for tests: a tiny one made here, and Debian's when it is installed."""

import io
import itertools
import zipfile

import pytest
from PIL import Image

from scenes.base.errors import InputError
from scenes.sweethome.labels import labels
from scenes.sweethome.library import installed_libraries

MATERIALS = """
newmtl plain red
Kd 1 0 0
newmtl printed
Kd 0.2 0.2 0.2
map_Kd print.png
newmtl lost
Kd 0 1 0
map_Kd C:/My Pictures/wood.jpg
newmtl glass
d 0.2
"""
_SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def boxes_obj(*boxes):
    """Each is a material and its ranges of x, y and z, where y is up and z to the front."""
    lines = []
    for number, (material, *ranges) in enumerate(boxes):
        lines += [f"usemtl {material}", *(f"v {x} {y} {z}" for x, y, z in itertools.product(*ranges))]
        lines += ["f " + " ".join(str(8 * number + corner + 1) for corner in side) for side in _SIDES]
    return "\r\n".join(lines)


# Its box is far from all surface: a hutch covers the back of the top, and the right third is a low step.
STEPPED = boxes_obj(
    ("plain red", (0, 8), (0, 8), (0, 8)),
    ("printed", (0, 8), (8, 10), (0, 1)),
    ("lost", (8, 12), (0, 3), (0, 8)),
)


def write_library(path, models):
    """`models` maps an id to its OBJ and its fields in the catalogue."""
    Image.new("RGB", (4, 4), "blue").save(picture := io.BytesIO(), "PNG")
    catalogue = ["# A comment", "id=Tests#library"]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("models/print.png", picture.getvalue())
        for number, (model_id, (obj, fields)) in enumerate(models.items(), start=1):
            archive.writestr(f"models/{number}.obj", obj)
            archive.writestr(f"models/{number}.mtl", MATERIALS)
            fields = {"id": model_id, "model": f"/models/{number}.obj", **fields}
            catalogue += [f"{key}#{number}={value}" for key, value in fields.items()]
        archive.writestr("PluginFurnitureCatalog.properties", "\n".join(catalogue).encode("latin-1"))
    return path


def write_stand_in(folder, name):
    """A library with a stepped block for each model that Scout knows of the library of that name."""
    models = {}
    for label in labels():
        if label.library == name:
            large = label.category in {
                "cabinet",
                "coffee_table",
                "desk",
                "dining_table",
                "dresser",
                "tv_stand",
            }
            width, depth, height = (150, 70, 85) if large else (24, 16, 20)
            models[label.id] = STEPPED, {"width": width, "depth": depth, "height": height}
    return write_library(folder / f"{name}.sh3f", models)


def real_libraries():
    try:
        return installed_libraries()
    except InputError:
        pytest.skip("Debian's sweethome3d-furniture is not installed")
