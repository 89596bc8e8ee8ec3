// One instance for each Sprite of kernels/render/sprite.h.
#include "lens.glsl"

uniform vec2 lamp_side;

in vec4 place;
in vec4 shape;
in vec4 light;
in vec4 extra;

out vec2 corner;
out float towards_lamp;
flat out vec4 tint;
flat out vec2 depth;
flat out vec4 form;
flat out vec4 details;

void main()
{
    corner = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0;
    vec2 offset = corner.x * shape.xy + corner.y * abs(shape.z) * vec2(-shape.y, shape.x);
    gl_Position = vec4((place.xy + offset) / half_size - 1.0, 0.0, 1.0);
    towards_lamp = dot(offset, lamp_side);
    tint = light;
    depth = place.zw;
    form = shape;
    details = extra;
}
