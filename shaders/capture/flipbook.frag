// A flipbook as a game engine plays it: two neighbouring cells, each pushed along its motion vectors, and blended.
#define Channels vec3
#include "common/film.glsl"

uniform sampler2D first;  // the colour, the map that is looked at, or the six-way map of right, top and back
uniform sampler2D second; // the six-way map of left, bottom and front
uniform sampler2D motion;
uniform vec2 grid;
uniform vec2 cells;       // the numbers of the two
uniform float blend;
uniform float motion_scale;
uniform bool premultiplied;
uniform vec3 to_lamp;     // right, up and away
uniform vec2 backdrop;    // the two greys of its checks

in vec2 spot;
out vec4 color;

const vec3 SMOKE = vec3(0.8, 0.78, 0.75), FIRE = vec3(1.0, 0.36, 0.08);

// `place` is within the cell, from its top left.
vec4 cell_of(sampler2D sheet, float number, vec2 place)
{
    float row = floor((number + 0.5) / grid.x);
    return textureLod(sheet, (vec2(number - row * grid.x, row) + place) / grid, 0.0);
}

vec2 displacement(float number, vec2 place)
{
    return MOTION == 1 ? (2.0 * cell_of(motion, number, place).rg - 1.0) * vec2(1.0, -1.0) * motion_scale : vec2(0.0);
}

vec4 played(sampler2D sheet, vec2 place)
{
    vec4 earlier = cell_of(sheet, cells.x, place - displacement(cells.x, place) * blend);
    vec4 later = cell_of(sheet, cells.y, place + displacement(cells.y, place) * (1.0 - blend));
    return mix(earlier, later, blend);
}

void main()
{
    vec2 place = vec2(spot.x, 1.0 - spot.y);
    vec4 found = played(first, place);
#if DATA
    color = vec4(found.rgb, 1.0);
#else
#if SIX_WAY
    vec4 opposite = played(second, place);
    float lit = dot(mix(opposite.rgb, found.rgb, step(0.0, to_lamp)), to_lamp * to_lamp);
    found.rgb = SMOKE * lit + mix(FIRE, vec3(1.0, 0.9, 0.6), opposite.a * opposite.a) * opposite.a;
#endif
    ivec2 check = ivec2(gl_FragCoord.xy) / 12;
    vec3 behind = vec3(((check.x + check.y) & 1) == 0 ? backdrop.x : backdrop.y);
    color = vec4(encode(min(found.rgb * (premultiplied ? 1.0 : found.a) + (1.0 - found.a) * behind, 1.0)), 1.0);
#endif
}
