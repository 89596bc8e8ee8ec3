// A sphere's quad stands at its nearest point. The solid core is drawn first, and then perhaps a blended RIM.
#include "lens.glsl"

uniform bool rimmed; // then the core ends where the rim starts to fade

in vec4 place; // w is the radius in pixels
in vec4 shape;
in vec4 light;

out vec2 corner;
flat out vec4 tint;
flat out vec3 ball; // the depth of its centre, its radius in metres, and the quad's size in radii
flat out vec3 shade; // its shares of the lamp and the sky, and its rim's edge

void main()
{
    corner = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0;
    float radius = place.w * place.z / focal;
#if RIM
    float reach = shape.x, depth = place.z;
    tint = light;
#else
    float reach = !rimmed ? place.w : shape.w > 1.0 ? shape.x - shape.x / shape.w : 0.0, depth = place.z - radius;
    tint = light / max(light.a, 1e-20);
#endif
    gl_Position = flat_position(place.xy + corner * reach, depth);
    ball = vec3(place.z, radius, reach / max(place.w, 1e-6));
    shade = shape.yzw;
}
