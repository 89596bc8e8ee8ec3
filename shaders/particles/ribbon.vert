// One instance joins two neighbouring knots of kernels/render/ribbons.cl.
#include "lens.glsl"

in vec4 place, next_place;
in vec4 shape, next_shape;
in vec4 light, next_light;

out float side;
out vec4 tint;
out vec2 depth;
flat out float edge;

void main()
{
    bool far_end = gl_VertexID > 1;
    vec4 knot = far_end ? next_place : place;
    side = 2.0 * float(gl_VertexID & 1) - 1.0;
    vec2 pixel = knot.xy + side * (far_end ? next_shape.xy : shape.xy);
    gl_Position = flat_position(shape.z * next_place.z > 0.0 ? pixel : vec2(-1.0), knot.z);
    tint = far_end ? next_light : light;
    depth = knot.zw;
    edge = shape.w;
}
