// Premultiplied light. An additive sprite is one whose opacity is 0.
#include "lens.glsl"
#include "particles/hiding.glsl"
#include "particles/profile.glsl"

uniform sampler2DArray atlas;
uniform sampler2D opaque_depths; // the depth buffer of the spheres, meshes and liquid

in vec2 corner;
in float towards_lamp;
flat in vec4 tint;
flat in vec2 depth;
flat in vec4 form;
flat in vec4 details;

out vec4 color;

void main()
{
    Coverage coverage = coverage_of(corner.x, corner.y, form, details);
    color = tint * (coverage.weight * unhidden(depth));
#if OPAQUES
    color *= clamp((view_depth(texelFetch(opaque_depths, ivec2(gl_FragCoord.xy), 0).r) - depth.x) * depth.y, 0.0, 1.0);
#endif
#if LIT
    color.rgb *= side_light(towards_lamp, form, details);
#endif
#if TEXTURES
    vec2 frame = frame_of(form, details);
    vec3 texel = vec3(coverage.s, coverage.t, floor(frame.x));
    vec4 picture = textureLod(atlas, texel, frame.y);
#if FLIPBOOKS
    picture = mix(picture, textureLod(atlas, texel + vec3(0.0, 0.0, 1.0), frame.y), fract(frame.x));
#endif
    color *= picture;
#endif
}
