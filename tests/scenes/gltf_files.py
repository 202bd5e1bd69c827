"""Small glTF documents made by hand."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}


def png(pixels):
    Image.fromarray(np.array(pixels, np.uint8)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


class Gltf:
    """One node with one primitive. Tests change `document` and `primitive` as they need."""

    def __init__(self, positions, indices=None, **attributes):
        self.binary = b""
        self.primitive = {"attributes": {}}
        self.document = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [self.primitive]}],
            "accessors": [],
            "bufferViews": [],
        }
        for name, values in {"POSITION": positions, **attributes}.items():
            self.primitive["attributes"][name] = self.accessor(np.float32(values))
        if indices is not None:
            self.primitive["indices"] = self.accessor(np.uint16(indices).reshape(-1, 1))

    def view(self, data, **fields):
        views = self.document["bufferViews"]
        views.append({"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data), **fields})
        self.binary += data + bytes(-len(data) % 4)
        return len(views) - 1

    def accessor(self, values, **fields):
        count, width = values.shape
        self.document["accessors"].append(
            {
                "bufferView": self.view(values.tobytes()),
                "componentType": COMPONENTS[values.dtype.name],
                "count": count,
                "type": "SCALAR" if width == 1 else f"VEC{width}",
                **fields,
            }
        )
        return len(self.document["accessors"]) - 1

    def paint(self, image=None, use=None, **pbr):
        if image:
            self.document["images"] = [{"bufferView": self.view(image), "mimeType": "image/png"}]
            self.document["textures"] = [{"source": 0}]
            pbr["baseColorTexture"] = {"index": 0, **(use or {})}
        self.document["materials"] = [{"pbrMetallicRoughness": {"metallicFactor": 0, **pbr}}]
        self.primitive["material"] = 0
        return self

    def write(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".gltf":
            uri = "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
            path.write_text(json.dumps({"buffers": [{"uri": uri}], **self.document}))
            return path
        text = json.dumps({"buffers": [{"byteLength": len(self.binary)}], **self.document}).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
        return path


def box(size, *, center=(0, 0, 0), inward=False):
    corners = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
    sides = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    triangles = sides[:, [0, 2, 1, 0, 3, 2] if inward else [0, 1, 2, 0, 2, 3]]
    return Gltf(corners * size + center, triangles, TEXCOORD_0=corners[:, :2] + corners[:, 2:])
