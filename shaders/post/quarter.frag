// Level 0 of bloom's pyramid: the light under a tent of 8 x 8 pixels. Alpha is the share of the tent inside the picture.
#define Channels vec3
#include "common/film.glsl"
#include "post/level.glsl"

uniform sampler2D source;
uniform float exposure;
uniform bool filmic;

out vec4 color;

// Each tap lies between two pixels, so as to weight them as the tent does.
const vec4 PLACES = vec4(-2.75, -11.0 / 12.0, 11.0 / 12.0, 2.75), WEIGHTS = vec4(1.0, 3.0, 3.0, 1.0) / 8.0;

vec4 inside(vec4 places, float size) { return WEIGHTS * step(0.0, places) * step(places, vec4(size)); }

#define TAP(i, j) (across[i] * blooming(textureLod(source, vec2(x[i], y[j]) / size, 0.0), exposure, filmic))
#define ROW(j) (up[j] * (TAP(0, j) + TAP(1, j) + TAP(2, j) + TAP(3, j)))

void main()
{
    vec2 corner = 4.0 * (gl_FragCoord.xy - MARGIN - 0.5), size = vec2(textureSize(source, 0));
    vec4 x = corner.x + PLACES, y = corner.y + PLACES, across = inside(x, size.x), up = inside(y, size.y);
    color = vec4((ROW(0) + ROW(1) + ROW(2) + ROW(3)).rgb, dot(across, vec4(1.0)) * dot(up, vec4(1.0)));
}
