#version 330 core

uniform mat4 to_clip;  // from an offset from the camera, in world axes
uniform vec4 surface[9];  // as SURFACE in layout.py

in vec3 in_position;
in vec3 in_normal;
in vec2 in_uv;
in vec3 in_color;

out vec3 offset;
out vec3 normal;
out vec2 uv;
out vec3 color;

void main() {
    offset = vec4(in_position, 1) * mat3x4(surface[0], surface[1], surface[2]);
    normal = in_normal * mat3(surface[3].xyz, surface[4].xyz, surface[5].xyz);
    uv = in_uv;
    color = in_color * surface[6].rgb;
    gl_Position = vec4(offset, 1) * to_clip;
}
