#if !RIM && defined(GL_ARB_conservative_depth)
// The promise that depth only grows lets the hardware drop hidden pixels before it shades them.
#extension GL_ARB_conservative_depth : enable
layout(depth_greater) out float gl_FragDepth;
#endif
#include "lens.glsl"
#include "lighting.glsl"
#include "particles/hiding.glsl"
#include "particles/profile.glsl"

uniform vec3 halfway; // between the lamp and the eye

#if !POINTS
in vec2 corner;
#endif
flat in vec4 tint;
flat in vec3 ball;
flat in vec3 shade;

out vec4 color;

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
    vec3 normal = vec3(offset, -facing);
    // Its neighbours shade a sphere's flanks, which also sets it off from those behind.
    float lamp = shade.x * (diffuse(normal) + 0.6 * highlight(dot(normal, halfway), 24.0));
    vec3 lit = (LAMP * lamp + 1.4 * shade.y * ambient(normal)) * (0.55 + 0.55 * facing);
    color = vec4(tint.rgb * lit, tint.a) * cover;
}
