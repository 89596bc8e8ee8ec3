// Up bloom's pyramid: the weighted sum of LEVELS levels, each half the size of the one before, blended into the target.
#include "post/taps.glsl"

uniform sampler2D level0, level1, level2, level3, level4, level5, level6, level7;
uniform float weight0, weight1, weight2, weight3, weight4, weight5, weight6, weight7;
uniform float kept; // the weight of what the target holds

out vec4 color;

#define LEVEL(n) (n < LEVELS ? weight##n * four_taps(level##n, gl_FragCoord.xy / float(2 << n), 0.5) : vec3(0.0))

void main() { color = vec4(LEVEL(0) + LEVEL(1) + LEVEL(2) + LEVEL(3) + LEVEL(4) + LEVEL(5) + LEVEL(6) + LEVEL(7), kept); }
