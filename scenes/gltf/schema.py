"""The parts of a glTF 2.0 document that bear on a still picture, with the specification's defaults."""

from typing import Annotated, Any, Literal, TypeAlias

import msgspec

Index: TypeAlias = Annotated[int, msgspec.Meta(ge=0, lt=1 << 40)]
Count: TypeAlias = Annotated[int, msgspec.Meta(ge=1, le=1 << 27)]
Number: TypeAlias = Annotated[float, msgspec.Meta(ge=-1e30, le=1e30)]
WrapCode: TypeAlias = Literal[10497, 33071, 33648]

TRIANGLES, STRIP = 4, 5  # of the modes; 6 is a fan


class Element(msgspec.Struct, rename="camel"):
    pass


class Buffer(Element):
    uri: str | None = None


class Meshopt(Element):
    buffer: Index
    byte_length: Index
    byte_stride: Annotated[int, msgspec.Meta(ge=1, le=256)]
    count: Count
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Index = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class BufferViewExtensions(Element):
    meshopt: Meshopt | None = msgspec.field(default=None, name="EXT_meshopt_compression")
    ratified_meshopt: Meshopt | None = msgspec.field(default=None, name="KHR_meshopt_compression")


class BufferView(Element):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Index = 0
    extensions: BufferViewExtensions = msgspec.field(default_factory=BufferViewExtensions)


class SparseValues(Element):
    buffer_view: Index
    byte_offset: Index = 0


class SparseIndices(Element):
    buffer_view: Index
    component_type: Literal[5121, 5123, 5125]
    byte_offset: Index = 0


class Sparse(Element):
    count: Count
    indices: SparseIndices
    values: SparseValues


class Accessor(Element):
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    count: Count
    type: str
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Image(Element):
    uri: str | None = None
    buffer_view: Index | None = None


class Sampler(Element):
    wrap_s: WrapCode = 10497
    wrap_t: WrapCode = 10497


class TextureExtension(Element):
    source: Index | None = None


class Texture(Element):
    source: Index | None = None
    sampler: Index | None = None
    extensions: dict[str, TextureExtension] = {}


class TextureTransform(Element):
    offset: tuple[Number, Number] = (0.0, 0.0)
    rotation: Number = 0.0
    scale: tuple[Number, Number] = (1.0, 1.0)
    tex_coord: Index | None = None


class TextureUseExtensions(Element):
    transform: TextureTransform = msgspec.field(
        default_factory=TextureTransform, name="KHR_texture_transform"
    )


class TextureUse(Element):
    index: Index
    tex_coord: Index = 0
    extensions: TextureUseExtensions = msgspec.field(default_factory=TextureUseExtensions)


class MetallicRoughness(Element):
    base_color_factor: tuple[Number, Number, Number, Number] = (1.0, 1.0, 1.0, 1.0)
    base_color_texture: TextureUse | None = None
    metallic_factor: Number = 1.0
    roughness_factor: Number = 1.0
    metallic_roughness_texture: TextureUse | None = None


class EmissiveStrength(Element):
    emissive_strength: Number = 1.0


class MaterialExtensions(Element):
    glow: EmissiveStrength = msgspec.field(
        default_factory=EmissiveStrength, name="KHR_materials_emissive_strength"
    )
    glossiness: dict[str, Any] | None = msgspec.field(
        default=None, name="KHR_materials_pbrSpecularGlossiness"
    )


class GltfMaterial(Element):
    pbr_metallic_roughness: MetallicRoughness = msgspec.field(default_factory=MetallicRoughness)
    emissive_factor: tuple[Number, Number, Number] = (0.0, 0.0, 0.0)
    emissive_texture: TextureUse | None = None
    double_sided: bool = False
    extensions: MaterialExtensions = msgspec.field(default_factory=MaterialExtensions)


class Draco(Element):
    buffer_view: Index
    attributes: dict[str, Index]


class PrimitiveExtensions(Element):
    draco: Draco | None = msgspec.field(default=None, name="KHR_draco_mesh_compression")


class Primitive(Element):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    targets: list[dict[str, Index]] = []
    extensions: PrimitiveExtensions = msgspec.field(default_factory=PrimitiveExtensions)


class GltfMesh(Element):
    primitives: list[Primitive]
    weights: tuple[Number, ...] = ()


class GltfNode(Element):
    children: list[Index] = []
    mesh: Index | None = None
    skin: Index | None = None
    weights: tuple[Number, ...] = ()
    matrix: Annotated[list[Number], msgspec.Meta(min_length=16, max_length=16)] | None = None
    translation: tuple[Number, Number, Number] = (0.0, 0.0, 0.0)
    rotation: tuple[Number, Number, Number, Number] = (0.0, 0.0, 0.0, 1.0)
    scale: tuple[Number, Number, Number] = (1.0, 1.0, 1.0)
    extensions: dict[str, Any] = {}


class GltfScene(Element):
    nodes: list[Index] = []


class GltfAsset(Element):
    version: Annotated[str, msgspec.Meta(pattern=r"^2\.")]


class Document(Element):
    asset: GltfAsset
    extensions_required: list[str] = []
    scene: Index = 0
    scenes: list[GltfScene] = []
    nodes: list[GltfNode] = []
    meshes: list[GltfMesh] = []
    materials: list[GltfMaterial] = []
    textures: list[Texture] = []
    samplers: list[Sampler] = []
    images: list[Image] = []
    accessors: list[Accessor] = []
    buffer_views: list[BufferView] = []
    buffers: list[Buffer] = []
