// One instance for each rectangle of `liquid_spans` in kernels/render/liquid.cl.
#include "lens.glsl"

uniform float reduction; // pixels for each of the surface's texels

in vec4 place;

out vec2 spot; // as in screen.vert

void main()
{
    vec2 pixel = reduction * mix(place.xy, place.zw, vec2(gl_VertexID & 1, gl_VertexID >> 1));
    spot = 0.5 * pixel / half_size;
    gl_Position = vec4(2.0 * spot - 1.0, 0.0, 1.0);
}
