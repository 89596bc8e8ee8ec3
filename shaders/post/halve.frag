// One step down bloom's pyramid.
#include "post/level.glsl"

uniform sampler2D source;

out vec4 color;

void main() { color = halved(source, gl_FragCoord.xy); }
