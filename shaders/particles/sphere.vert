// A sphere's quad stands at its nearest point. The solid core is drawn first, and then perhaps a blended RIM.
// With POINTS, the quad is one vertex.
#include "lens.glsl"
#include "particles/shade.glsl"

uniform bool rimmed; // then the core ends where the rim starts to fade

in vec4 place; // w is the radius in pixels
in vec4 shape;
in vec4 light;
in vec4 extra;

#if !POINTS
out vec2 corner;
#endif
flat out vec4 tint;
flat out vec2 velocity;
flat out vec3 ball; // the depth of its centre, its radius in metres, and the quad's size in radii
flat out vec3 shade; // its shares of the lamp and the sky, and its rim's edge
flat out vec4 sides; // how much its neighbours darken its right, left, top and bottom
flat out vec4 grain; // turns and scales a place on it to its specks' cells; its own number; and the specks' contrast

const float SPECK = 1.1; // pixels, at least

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
    velocity = extra.xy;
    vec3 own = unpacked_shade(shape.y);
    shade = vec3(own.xy, shape.w);
    sides = vec4(ivec4(int(shape.z)) >> ivec4(0, 6, 12, 18) & 63) / 63.0;

    // No two grains are quite the same colour, and a few are much darker.
    vec3 chance = fract(own.z * vec3(1.0, 13.7, 59.3));
    tint.rgb *= (chance.y < 0.06 ? 0.55 : 0.88 + 0.3 * chance.x) * (1.0 + (chance.z - 0.5) * vec3(0.12, 0.0, -0.16));
    // The cells halve as the sphere grows, rather than sliding over it.
    float cells = exp2(floor(log2(max(place.w / SPECK, 1.0))));
    // Strong specks break up a small grain's roundness, but would make a large ball look like glitter.
    grain = vec4(cells * normalize(chance.xz - 0.499), 255.0 * own.z, clamp(place.w - 1.0, 0.0, 1.0) * (1.0 - 0.6 * smoothstep(5.0, 14.0, place.w)));
}
