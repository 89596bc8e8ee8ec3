// How a sprite's light is spread over its quad. kernels/render/sprite.h describes `shape` and `extra`.
//
// `u` and `v` run from -1 to 1 along and across the quad. A `Run` is one pixel's value, or on a CPU that of several.

#define TENT 0.5f     // the `edge` that stands for a tent over 2 x 2 pixels
#define PICTURE -1.0f // and the one for a rectangle that a picture fills

struct Coverage {
    Run weight;
    Run s, t; // the place in its picture, from 0 to 1
    Run mean; // the weight of the picture's mean colour
};

// An `edge` of 0 is a glow, and one above 1 a disc that fades out over the last 1 / edge of its radius.
Run round_profile(Run u, Run v, float edge)
{
    Run square = u * u + v * v, inside = max(1.0f - square, 0.0f);
    if (edge > 1.0f)
        return clamp(edge - edge * sqrt(square), 0.0f, 1.0f);
    return edge > 0.0f ? max(1.0f - magnitude(u), 0.0f) * max(1.0f - magnitude(v), 0.0f) : inside * inside * inside;
}

// A ribbon narrows and fades as less of its length is `left`.
Run ribbon_width(Run left) { return 0.25f + 0.75f * left; }

Coverage ribbon_coverage(Run u, Run v, float edge, vec4 extra)
{
    // Its ends slant, so as to meet the next segments'.
    float reach = 1.0f - max(magnitude(extra.z), magnitude(extra.w));
    Run gone = u + reach - extra.z * v, whole = 2.0f * reach + (extra.w - extra.z) * v;
    float first = extra.x - floor(extra.x), last = extra.y - floor(extra.y);
    Coverage coverage;
    coverage.mean = 0.0f * u;
    coverage.s = first + (last - first) * clamp(gone / max(whole, 1e-9f), 0.0f, 1.0f);
    v *= ribbon_width(first + 0.0f * v) / ribbon_width(coverage.s);
    coverage.t = 0.5f - 0.5f * v;
    Run weight = coverage.s * coverage.s;
    if (edge != PICTURE)
        weight *= round_profile(0.0f * v, v, edge);
    coverage.weight = gone >= 0.0f && gone < whole && magnitude(v) < 1.0f ? weight : 0.0f;
    return coverage;
}

Coverage coverage_of(Run u, Run v, vec4 shape, vec4 extra)
{
#if RIBBONS
    if (shape.z < 0.0f)
        return ribbon_coverage(u, v, shape.w, extra);
#endif
    Coverage coverage;
    coverage.mean = 0.0f * u;
#if TEXTURES
    // Out of focus, a picture's border fades in and out by as much as the quad was enlarged.
    float scale = 0.5f / (1.0f - extra.z), steepness = 0.5f / max(extra.z, 1e-6f);
    coverage.s = 0.5f + scale * u;
    coverage.t = 0.5f + scale * v;
    if (shape.w == PICTURE) {
        coverage.weight = clamp((1.0f - magnitude(u)) * steepness, 0.0f, 1.0f) * clamp((1.0f - magnitude(v)) * steepness, 0.0f, 1.0f);
        // Its coarse mip levels look square, so it fades into the round bokeh that takes its place, with the same light.
        float gone = clamp(6.0f * extra.z - 1.0f, 0.0f, 1.0f);
        if (gone > 0.0f) {
            coverage.weight *= 1.0f - gone;
            coverage.mean = round_profile(u, v, 1.6f) * (0.63f * gone / (scale * scale));
        }
        return coverage;
    }
#endif
    coverage.weight = round_profile(u, v, shape.w);
    return coverage;
}

// The layer of the atlas, with as its fraction the share of the next one, and the mip level.
vec2 frame_of(vec4 shape, vec4 extra) { return shape.z < 0.0f ? floor(extra.xy) : extra.xy; }

// A lit sprite is brighter on the lamp's side. `towards` is how many pixels a place lies that way from the middle.
Run side_light(Run towards, vec4 shape, vec4 extra) { return clamp(1.0f + (shape.z < 0.0f ? 0.0f : extra.w) * towards, 0.25f, 1.75f); }
