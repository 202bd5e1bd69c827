#version 330 core
// The same look as cpu/sampling.py and cpu/shading.py. A change to one needs the same change to the other.

const float PI = 3.14159265, TINY = 1e-6, DIELECTRIC_REFLECTANCE = 0.04;
const float REPEAT = 0, MIRROR = 2;

struct Light {
    vec3 place;
    float is_point;
    vec3 color;
};

layout(std140) uniform Lights { Light lights[512]; };
uniform int light_count;
uniform float ambient;
uniform vec2 depth_range;  // the near plane's distance, and 1 / log2(far / near)
uniform bool wants_ids;
uniform vec4 surface[9];  // as SURFACE in layout.py
uniform sampler2D image;

in vec3 offset;
in vec3 normal;
in vec2 uv;
in vec3 color;

out vec4 result;

// The sampler always repeats, so the other two modes stop half a texel short of the edge.
float wrapped(float value, float wrap, int texels) {
    if (wrap == REPEAT) return value;
    if (wrap == MIRROR) value = 1 - abs(mod(value, 2) - 1);
    return clamp(value, 0.5 / texels, 1 - 0.5 / texels);
}

// Bilinear, in the finest level at which a pixel spans under 2 * sqrt(2) texels.
vec4 texel(vec2 wrap) {
    ivec2 size = textureSize(image, 0);
    vec2 across = dFdx(uv) * size, down = dFdy(uv) * size;
    float reach_squared = max(dot(across, across), dot(down, down));
    int level = clamp((floatBitsToInt(reach_squared) >> 24) - 64, 0, 30);
    size = max(size >> level, 1);
    return textureLod(image, vec2(wrapped(uv.x, wrap.x, size.x), wrapped(uv.y, wrap.y, size.y)), level);
}

vec3 linear(vec3 srgb) {
    return mix(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, lessThanEqual(srgb, vec3(0.04045)));
}

// Lambert's diffuse term and a GGX highlight, with Schlick's Fresnel and shadowing terms.
vec3 reflected(vec3 albedo, float roughness, float metallic) {
    vec3 n = normal * inversesqrt(max(dot(normal, normal), 1e-30)), eye = -normalize(offset);
    float facing = dot(n, eye), k = (roughness + 1) * (roughness + 1) / 8;
    float spread = (roughness * roughness) * (roughness * roughness);
    float masking = 4 * PI * (max(facing, 0) * (1 - k) + k), matte = 1 - metallic;
    vec3 total = ambient * albedo;
    for (int i = 0; i < light_count; i++) {
        vec3 to_light = lights[i].place - offset * lights[i].is_point;
        float falloff = 1 / max(dot(to_light, to_light), TINY);
        to_light *= sqrt(falloff);
        float lit = max(dot(to_light, n), 0), half_squared = max(2 + 2 * dot(to_light, eye), TINY);
        float both = max(lit + facing, 0), lobe = min(both * both / half_squared, 1) * (spread - 1) + 1;
        float highlight = spread / max(masking * (lit * (1 - k) + k) * lobe * lobe, TINY);
        float grazing = 1 - sqrt(half_squared) / 2;
        float fresnel = (grazing * grazing) * (grazing * grazing) * grazing;
        float tinted = matte / PI + highlight * metallic * (1 - fresnel);
        float white = highlight * (fresnel + (1 - fresnel) * matte * DIELECTRIC_REFLECTANCE);
        total += lights[i].color * lit * falloff * (albedo * tinted + white);
    }
    return total;
}

void main() {
    vec3 albedo = color;
    if (surface[8].z != 0) {
        vec4 sampled = texel(surface[8].xy);
        if (sampled.a < 0.5 / 255) discard;
        albedo *= linear(sampled.rgb);
    }
    // The usual 24-bit depth cannot tell a road's paint from the road at 50 m. A logarithm can.
    gl_FragDepth = -log2(gl_FragCoord.w * depth_range.x) * depth_range.y;
    if (wants_ids) {
        result = vec4(ivec4(surface[8].w) >> ivec4(0, 8, 16, 24) & 255) / 255;
    } else {
        vec3 light = surface[7].rgb + reflected(albedo, surface[6].a, surface[7].a);
        result = vec4(pow(clamp(light, 0, 1), vec3(1 / 2.2)), 1);
    }
}
