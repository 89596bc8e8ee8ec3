// A pixel is the mean over its own spread of whatever is no nearer than it. Over that lie the nearer things whose spread
// reaches it, each with the share of its light that falls here. So a blurred background never bleeds over a sharp edge.
#include "post/spread.glsl"

uniform sampler2D reaches;
uniform sampler2D picture;
uniform int most_taps;

out vec4 color;

const float NEARER = 0.97, SHARP = 0.5;

float area_of(vec3 spread) { return max(spread.z, SHARP) * (3.14159 * max(spread.z, SHARP) + 2.0 * length(spread.xy)); }

int taps_for(vec3 spread) { return spread.z + length(spread.xy) < SHARP ? 0 : clamp(int(area_of(spread)), 4, most_taps); }

// Taps lie on a sunflower spiral, which each pixel turns by its own `chance`, and at even steps along the way.
vec2 tap_offset(vec3 spread, int tap, int taps, float chance)
{
    float turn = 6.28319 * chance + 2.39996 * float(tap), along = fract(chance + 0.754878 * float(tap));
    return vec2(cos(turn), sin(turn)) * (spread.z * sqrt((float(tap) + 0.5) / float(taps))) + spread.xy * along;
}

bool reaches_back(vec3 spread, vec2 offset)
{
    float along = clamp(dot(offset, spread.xy) / (dot(spread.xy, spread.xy) + 1e-6), 0.0, 1.0);
    return distance(offset, along * spread.xy) <= max(spread.z, SHARP);
}

ivec2 pixel_at(vec2 offset) { return clamp(ivec2(floor(gl_FragCoord.xy + offset)), ivec2(0), textureSize(picture, 0) - 1); }

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 own = spread_at(pixel), behind = 0.01 * texelFetch(picture, pixel, 0), over = vec4(0.0);
    vec3 nearby = texelFetch(reaches, pixel / tile, 0).xyz;
    float chance = fract(dot(gl_FragCoord.xy, vec2(0.75487767, 0.56984029))), count = 0.01, cover = 0.0;
    for (int tap = 0, taps = taps_for(own.xyz); tap < taps; tap++) {
        ivec2 other = pixel_at(tap_offset(own.xyz, tap, taps, chance));
        float weight = step(NEARER * own.w, spread_at(other).w);
        behind += weight * texelFetch(picture, other, 0), count += weight;
    }
    for (int tap = 0, taps = taps_for(nearby); tap < taps; tap++) {
        vec2 offset = tap_offset(nearby, tap, taps, chance);
        vec4 spread = spread_at(pixel_at(offset));
        float weight = spread.w < NEARER * own.w && reaches_back(spread.xyz, offset) ? min(area_of(nearby) / (float(taps) * area_of(spread.xyz)), 1.0) : 0.0;
        over += weight * texelFetch(picture, pixel_at(offset), 0), cover += weight;
    }
    color = over / max(cover, 1.0) + behind * (max(1.0 - cover, 0.0) / count);
}
