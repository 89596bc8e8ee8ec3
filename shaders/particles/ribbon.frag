#include "particles/hiding.glsl"
#include "particles/profile.glsl"

in float side;
in vec4 tint;
in vec2 depth;
flat in float edge;

out vec4 color;

void main() { color = tint * (profile(vec2(side, 0.0), edge) * unhidden(depth)); }
