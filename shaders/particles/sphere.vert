// A sphere's quad stands at its nearest point. The solid core is drawn first, and then perhaps a blended RIM.
// With POINTS, the quad is one vertex.
#include "lens.glsl"

uniform bool rimmed; // then the core ends where the rim starts to fade

in vec4 place; // w is the radius in pixels
in vec4 shape;
in vec4 light;

#if !POINTS
out vec2 corner;
#endif
flat out vec4 tint;
flat out vec3 ball; // the depth of its centre, its radius in metres, and the quad's size in radii
flat out vec3 shade; // its shares of the lamp and the sky, and its rim's edge

void main()
{
    float radius = place.w / scale_at(place.z);
#if RIM
    float reach = shape.x, depth = place.z;
    tint = light;
#else
    float reach = !rimmed ? place.w : shape.w > 1.0 ? shape.x - shape.x / shape.w : 0.0, depth = place.z - radius;
    tint = light / max(light.a, 1e-20);
#endif
#if POINTS
    reach = max(reach, 0.5); // no point is smaller than a pixel
    gl_PointSize = 2.0 * reach;
    gl_Position = place.w > 0.0 ? flat_position(place.xy, depth) : vec4(2.0, 2.0, 2.0, 1.0);
#else
    corner = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0;
    gl_Position = flat_position(place.xy + corner * reach, depth);
#endif
    ball = vec3(place.z, radius, reach / max(place.w, 1e-6));
    shade = shape.yzw;
}
