// Bloom's first step: the exposed mean of 4 x 4 pixels.
#include "post/taps.glsl"

uniform sampler2D source;
uniform float exposure;

out vec4 color;

void main() { color = vec4(min(exposure * four_taps(source, 4.0 * gl_FragCoord.xy, 1.0), BRIGHTEST), 0.0); }
