#if !RIM && defined(GL_ARB_conservative_depth)
// The promise that depth only grows lets the hardware drop hidden pixels before it shades them.
#extension GL_ARB_conservative_depth : enable
layout(depth_greater) out float gl_FragDepth;
#endif
#include "lens.glsl"
#include "lighting.glsl"
#include "particles/hiding.glsl"
#include "surface.glsl"
#include "particles/profile.glsl"

uniform vec3 halfway; // between the lamp and the eye

#if !POINTS
in vec2 corner;
#endif
flat in vec4 tint;
flat in vec2 velocity;
flat in vec3 ball;
flat in vec3 shade;
flat in vec4 sides;
flat in vec4 grain;

layout(location = 0) out vec4 color;

// Four random numbers from -0.5 to 0.5 for the speck at a place on the sphere.
vec4 speck_at(vec2 offset)
{
    uvec2 cell = uvec2(ivec2(floor(mat2(grain.x, grain.y, -grain.y, grain.x) * offset)) + 65536);
    uint bits = cell.x * 0x9e3779b9u ^ (cell.y + (uint(grain.z + 0.5) << 18)) * 0x85ebca6bu;
    bits = (bits ^ bits >> 15) * 0x846ca68bu;
    return vec4(ivec4(uvec4(bits ^ bits >> 16) >> uvec4(0u, 8u, 16u, 24u) & 255u)) / 255.0 - 0.5;
}

void main()
{
#if POINTS
    vec2 corner = (gl_PointCoord - 0.5) * vec2(2.0, -2.0) * ball.z, offset = corner;
#else
    vec2 offset = corner * ball.z;
#endif
#if RIM
    // A speck smaller than its pixel takes the light of a sphere's average normal.
    offset = shade.z > 1.0 ? offset * inversesqrt(max(dot(offset, offset), 1.0)) : vec2(0.0, -0.2);
#endif
    float facing = sqrt(max(1.0 - dot(offset, offset), 0.0));
    float depth = ball.x - ball.y * facing, seen = unhidden(vec2(depth, 1e20));
#if RIM
    float cover = profile(corner, shade.z) * seen;
#else
    const float cover = 1.0;
    if (dot(corner, corner) > 1.0 || seen == 0.0)
        discard;
    gl_FragDepth = window_depth(depth);
#endif
    vec4 speck = speck_at(offset) * vec4(grain.www, 1.0);
    // A rough ball is lit more evenly than a smooth one, as the full moon is. Each speck is a facet with a tilt of its own.
    vec3 normal = normalize(vec3(offset + 1.2 * speck.xy, -facing - 0.7 * grain.w - 0.01));
    float open = max(1.0 - 0.75 * dot(sides, max(vec4(offset.x, -offset.x, offset.y, -offset.y), 0.0)) * (1.0 - 0.6 * facing), 0.2);
    // A few specks are crystals, which flash when they mirror the lamp.
    float glint = speck.w > 0.47 ? 8.0 * grain.w * highlight(dot(normal, halfway), 25.0) : 0.0;
    vec3 lit = (LAMP * shade.x * (0.15 + diffuse(normal)) + 1.3 * shade.y * ambient(normal)) * (1.0 + 0.9 * speck.z);
    vec3 light = open * (tint.rgb * lit + mix(tint.rgb, vec3(tint.g), 0.7) * LAMP * (shade.x * glint));
    color = vec4(min(light, BRIGHTEST), tint.a) * cover;
    describe(velocity, depth, vec3(offset, -facing), color.a, color.a);
}
