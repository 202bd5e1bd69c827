"""Small glTF documents made by hand."""

import base64
import binascii
import io
import json
import struct

import DracoPy
import meshopt
import numpy as np
from PIL import Image

COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}


def png(pixels):
    Image.fromarray(np.array(pixels, np.uint8)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _uastc(blocks):
    """Each RGBA colour as a 4 by 4 block in UASTC's mode 8, which holds one colour exactly."""
    colors = np.uint8(blocks).reshape(-1, 4).view("<u4").ravel().tolist()
    return b"".join((0x17 | color << 5).to_bytes(16, "little") for color in colors)


def ktx2(blocks, *, rows_run_up=False):
    data, (rows, columns, _) = _uastc(blocks), np.shape(blocks)
    # One sample of 128 bits, with alpha, in colour model 166 (UASTC) and sRGB.
    layout = struct.pack("<IIHH8B8s", 44, 0, 2, 40, 166, 1, 2, 0, 3, 3, 0, 0, b"\x10")
    layout += struct.pack("<HBB4xII", 0, 127, 3, 0, 0xFFFFFFFF)
    notes = struct.pack("<I20s", 18, b"KTXorientation\0r" + (b"u" if rows_run_up else b"d"))
    header = b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<9I", 0, 1, 4 * columns, 4 * rows, 0, 0, 1, 1, 0)
    header += struct.pack("<4I5Q", 104, 44, 148, 24, 0, 0, 176, len(data), len(data))
    return (header + layout + notes).ljust(176, b"\0") + data


def basis(blocks, *, rows_run_up=False):
    def fields(*sized):
        return b"".join(value.to_bytes(size, "little") for value, size in sized)

    def crc(data):
        return binascii.crc_hqx(data, 0xFFFF) ^ 0xFFFF

    data, (rows, columns, _) = _uastc(blocks), np.shape(blocks)
    sizes = struct.pack("<4H2IH", 4 * columns, 4 * rows, columns, rows, 100, len(data), crc(data))
    body = fields((0, 3), (0, 1), (1, 1)) + sizes + data  # One slice, with alpha.
    header = fields((len(body), 4), (crc(body), 2), (1, 3), (1, 3), (1, 1), (4 + 2 * rows_run_up, 2))
    header = header.ljust(57, b"\0") + fields((77, 4), (0, 8))
    return b"sB" + struct.pack("<3H", 0x13, 77, crc(header)) + header + body


class Gltf:
    """One node with one primitive. Tests change `document` and `primitive` as they need."""

    def __init__(self, positions, indices=None, **attributes):
        self.binary, self.arrays = b"", []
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
        self.arrays.append(values)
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

    def quantise(self):
        """As gltfpack does: integers, which the node and the texture's transform scale back."""
        attributes = self.primitive["attributes"]
        positions, uvs = (self.arrays[attributes[name]] for name in ("POSITION", "TEXCOORD_0"))
        low, step = positions.min(axis=0), float(np.ptp(positions, axis=0).max()) / 65535
        attributes["POSITION"] = self.accessor(np.uint16(np.round((positions - low) / step)))
        self.document["nodes"][0] |= {"translation": low.tolist(), "scale": [step] * 3}
        start, span = uvs.min(axis=0), np.ptp(uvs, axis=0)
        steps = np.uint16(np.round((uvs - start) / span * 4095))
        attributes["TEXCOORD_0"] = self.accessor(steps, normalized=True)
        transform = {"offset": start.tolist(), "scale": (span * 65535 / 4095).tolist()}
        use = self.document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
        use["extensions"] = {"KHR_texture_transform": transform}
        self.document["extensionsRequired"] = ["KHR_mesh_quantization", "KHR_texture_transform"]
        return self

    def meshopt(self):
        views = self.document["bufferViews"]
        for accessor, values in zip(self.document["accessors"], self.arrays, strict=True):
            mode = "TRIANGLES" if accessor["type"] == "SCALAR" else "ATTRIBUTES"
            data = meshopt.encode_gltf_buffer(values.ravel() if mode == "TRIANGLES" else values, mode)
            packed = views.pop(self.view(data, mode=mode, count=len(values), byteStride=values[0].nbytes))
            views[accessor["bufferView"]] = {
                "buffer": 1,  # The fallback, which has no bytes.
                "byteLength": values.nbytes,
                "extensions": {"EXT_meshopt_compression": packed},
            }
        self.document["extensionsRequired"] = ["EXT_meshopt_compression"]
        return self

    def draco(self):
        positions, uvs, indices = self.arrays
        data = DracoPy.encode(positions, np.uint32(indices).reshape(-1, 3), 14, tex_coord=np.float64(uvs))
        ids = {item["num_components"]: item["unique_id"] for item in DracoPy.decode(data).attributes}
        packed = {"bufferView": self.view(data), "attributes": {"POSITION": ids[3], "TEXCOORD_0": ids[2]}}
        self.primitive["extensions"] = {"KHR_draco_mesh_compression": packed}
        for accessor in self.document["accessors"]:
            del accessor["bufferView"]
        self.document["extensionsRequired"] = ["KHR_draco_mesh_compression"]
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


def square():
    """Two units wide, facing +z, with the texture's top left corner at its own."""
    corners = [[-1, 1, 0], [-1, -1, 0], [1, -1, 0], [1, 1, 0]]
    return Gltf(corners, [0, 1, 2, 0, 2, 3], TEXCOORD_0=[[0, 0], [0, 1], [1, 1], [1, 0]])


def box(size, *, center=(0, 0, 0), inward=False):
    corners = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
    sides = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    triangles = sides[:, [0, 2, 1, 0, 3, 2] if inward else [0, 1, 2, 0, 2, 3]]
    return Gltf(corners * size + center, triangles, TEXCOORD_0=corners[:, :2] + corners[:, 2:])
