"""Loading the look of a URDF model, with every joint at 0."""

import math
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from scenes.base.errors import InputError
from scenes.base.files import read_bytes
from scenes.camera import Floats
from scenes.datasets.paths import Folder
from scenes.geometry.shapes import Surface
from scenes.geometry.transforms import axis_turn, scaling, translation
from scenes.gltf import load_gltf


def load_urdf(path: Path, *, folder: Folder | None = None) -> list[Surface]:
    """Surfaces in the root link's axes. Meshes must be glTF files in `folder`, or in the URDF's own."""
    folder = folder or Folder(path.parent)
    try:
        robot = ElementTree.fromstring(read_bytes(path))
        links = {_required(link, ".", "name"): link for link in robot.findall("link")}
        joints = {_required(joint, "child", "link"): joint for joint in robot.findall("joint")}
        visuals = [
            (visual, _link_transform(name, joints, links) @ _origin(visual))
            for name, link in links.items()
            for visual in link.findall("visual")
        ]
        if not visuals:
            raise ValueError("it has no <visual>")
        return [s.moved(transform) for visual, transform in visuals for s in _surfaces(visual, path, folder)]
    except (ElementTree.ParseError, LookupError, ValueError) as error:  # LookupError: an unknown encoding
        raise InputError(f"{path} is not a usable URDF file: {error}.") from error


def _surfaces(visual: Element, path: Path, folder: Folder) -> list[Surface]:
    shape = visual.find("geometry/*")
    if shape is None:
        raise ValueError("a <visual> has no geometry")
    if shape.tag != "mesh":
        raise InputError(f"{path} uses a <{shape.tag}> as a visual, which Scout cannot draw.")
    filename = _required(shape, ".", "filename")
    if not filename.lower().endswith((".glb", ".gltf")):
        raise InputError(f"{path} uses {filename}, and Scout draws only glTF meshes.")
    scale = scaling(*_triple(shape, "scale", "1 1 1"))
    return [s.moved(scale) for s in load_gltf(folder.follow(filename, source=path), folder=folder)]


def _link_transform(name: str, joints: dict[str, Element], links: dict[str, Element]) -> Floats:
    transform = np.eye(4)
    for _ in links:
        if name not in joints:
            return transform
        transform, name = _origin(joints[name]) @ transform, _required(joints[name], "parent", "link")
        if name not in links:
            raise ValueError(f"a joint names the link {name!r}, which it lacks")
    raise ValueError("its joints form a loop")


def _origin(element: Element) -> Floats:
    if (origin := element.find("origin")) is None:
        return np.eye(4)
    roll, pitch, yaw = _triple(origin, "rpy", "0 0 0")
    turn = axis_turn("z", yaw) @ axis_turn("y", pitch) @ axis_turn("x", roll)
    return translation(_triple(origin, "xyz", "0 0 0")) @ turn


def _triple(element: Element, name: str, default: str) -> list[float]:
    text = element.get(name, default)
    numbers = [float(word) for word in text.replace(",", " ").split()]  # ReplicaCAD uses commas.
    if len(numbers) != 3 or not all(map(math.isfinite, numbers)):
        raise ValueError(f'{name}="{text}" is not three numbers')
    return numbers


def _required(element: Element, child: str, name: str) -> str:
    holder = element.find(child)
    if holder is None or (value := holder.get(name)) is None:
        raise ValueError(f"a <{element.tag}> has no {name if child == '.' else child}")
    return value
