// Up bloom's pyramid: the weighted sum of LEVELS levels, each half as fine as the one before.
#include "post/level.glsl"

uniform sampler2D level0, level1, level2, level3, level4, level5, level6, level7, level8, level9;
uniform float weights[LEVELS];

out vec4 color;

#define LEVEL(n) (n < LEVELS ? weights[min(n, LEVELS - 1)] * enlarged(level##n, gl_FragCoord.xy, 1.0 / float(1 << n)) : vec4(0.0))

void main()
{
    color = weights[0] * texelFetch(level0, ivec2(gl_FragCoord.xy), 0);
    color += LEVEL(1) + LEVEL(2) + LEVEL(3) + LEVEL(4) + LEVEL(5) + LEVEL(6) + LEVEL(7) + LEVEL(8) + LEVEL(9);
}
