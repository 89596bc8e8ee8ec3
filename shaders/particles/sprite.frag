// Premultiplied light. An additive sprite is one whose opacity is 0.
#include "lens.glsl"
#include "particles/hiding.glsl"
#include "surface.glsl"
#include "particles/profile.glsl"
#include "particles/veil.glsl"

uniform sampler2DArray atlas;
uniform sampler2D opaque_depths; // the depth buffer of the spheres, meshes and liquid
uniform sampler2D surface, tints; // the liquid's, as in particles/liquid.frag
uniform vec2 surface_scale, surface_shift;

in vec2 corner;
in float towards_lamp;
flat in vec4 tint;
flat in vec2 depth;
flat in vec4 form;
flat in vec4 details;

layout(location = 0) out vec4 color;

// How much of the sprite shows in front of something at this depth.
float before(float other) { return clamp((other - depth.x) * depth.y, 0.0, 1.0); }

void main()
{
    Coverage coverage = coverage_of(corner.x, corner.y, form, details);
    vec4 share = vec4(unhidden(depth));
#if OPAQUES
    float window = texelFetch(opaque_depths, ivec2(gl_FragCoord.xy), 0).r;
    share *= window < 1.0 ? before(view_depth(window)) : 1.0;
#endif
#if SUBMERGED
    vec2 place = gl_FragCoord.xy * surface_scale + surface_shift;
    float wet = textureLod(tints, place, 0.0).a;
    share *= wet < 0.01 ? 0.0 : 1.0 - before(textureLod(surface, place, 0.0).z / wet);
#endif
#if TEXTURES
    vec2 frame = frame_of(form, details);
    vec3 texel = vec3(coverage.s, coverage.t, floor(frame.x));
    vec4 picture = textureLod(atlas, texel, frame.y);
#if FLIPBOOKS
    picture = mix(picture, textureLod(atlas, texel + vec3(0.0, 0.0, 1.0), frame.y), fract(frame.x));
#endif
    picture *= coverage.weight;
#if BLURRED
    picture += coverage.mean * textureLod(atlas, texel, 16.0);
#endif
    share *= picture;
#else
    share *= coverage.weight;
#endif
#if LIT
    share.rgb *= side_light(towards_lamp, form, details);
#endif
    color = tint * share;
#if VEILED
    vec4 gas = gas_before(depth.x);
    color.rgb = color.rgb * (1.0 - gas.a) + gas.rgb * color.a;
#endif
    // With SURFACE, `tint` holds its velocity and weight. It faces as a ball would, or a ribbon as a tube.
    vec2 along = normalize(form.xy), tilt = (form.z < 0.0 ? 0.0 : corner.x) * along + corner.y * vec2(-along.y, along.x);
    describe(tint.xy, depth.x, vec3(tilt / max(length(tilt), 1.0), 0.0), tint.z * share.a, color.a);
}
