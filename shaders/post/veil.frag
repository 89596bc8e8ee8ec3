// The gas that lies before the solid particles, or all of it where there is none.
#include "lens.glsl"
#include "particles/veil.glsl"

uniform sampler2D opaque_depths;

out vec4 color;

void main()
{
    float window = OPAQUES == 1 ? texelFetch(opaque_depths, ivec2(gl_FragCoord.xy), 0).r : 1.0;
    color = gas_before(window < 1.0 ? view_depth(window) : 1e20);
}
