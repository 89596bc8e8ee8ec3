// How the lens spreads the light of a pixel that shows something solid: over a disc, drawn out along the way it came.
#include "lens.glsl"

uniform sampler2D motion; // see surface.glsl
uniform float aperture, focus, shutter;
uniform float widest; // pixels: the largest radius, and half the longest way
uniform int tile;     // pixels

// The way in pixels, the disc's radius, and the depth.
vec4 spread_at(ivec2 pixel)
{
    vec4 shown = texelFetch(motion, pixel, 0);
    if (shown.a < 1e-4)
        return vec4(0.0, 0.0, 0.0, 1e30);
    vec2 way = shown.xy * (shutter / shown.a);
    float depth = shown.z / shown.a, radius = 0.5 * aperture * abs(depth - focus) / focus * scale_at(depth);
    return vec4(way * min(2.0 * widest / (length(way) + 1e-6), 1.0), min(radius, widest), depth);
}

// The longer way, and the larger radius.
vec3 wider(vec3 one, vec3 other) { return vec3(dot(one.xy, one.xy) > dot(other.xy, other.xy) ? one.xy : other.xy, max(one.z, other.z)); }
