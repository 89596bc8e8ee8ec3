// Premultiplied light. An additive sprite is one whose opacity is 0.
#include "particles/hiding.glsl"
#include "particles/profile.glsl"

uniform sampler2DArray atlas;

in vec2 corner;
flat in vec4 tint;
flat in vec2 depth;
flat in float edge;
flat in vec3 frame;

out vec4 color;

void main()
{
#if TEXTURES
    vec3 texel = vec3(0.5 + 0.5 * corner, frame.x);
    vec4 picture = textureLod(atlas, texel, frame.z);
#if FLIPBOOKS
    picture = mix(picture, textureLod(atlas, texel + vec3(0.0, 0.0, 1.0), frame.z), frame.y);
#endif
    color = tint * picture * ((edge < 0.0 ? 1.0 : profile(corner, edge)) * unhidden(depth));
#else
    color = tint * (profile(corner, edge) * unhidden(depth));
#endif
}
