// One step down bloom's pyramid. The taps weight the source's texels 1, 3, 3, 1.
#include "post/taps.glsl"

uniform sampler2D source;

out vec4 color;

void main() { color = vec4(four_taps(source, 2.0 * gl_FragCoord.xy, 0.75), 0.0); }
