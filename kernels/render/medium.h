// The gas as light meets it. render/medium.py fills in the struct Medium. Lengths are in the gas's cells.
//
// The pyramid has the gas at a half, a quarter and so on of its resolution, from level 1: the light that it gives off
// along a cell's length, and in w the optical depth of that length.
#include "gas/fields.h"

#define MEDIUM_PARAMETERS GasBox box, Medium medium, global const float4 *restrict fire_colors
#define MEDIUM box, medium, fire_colors

typedef struct {
    float smoke, depth; // optical depths of a cell's length: of the smoke, and of smoke and flame together
    float3 glow;        // the light that this gas would show if it were opaque
} Matter;

// It falls to 0 at each open wall, so that the box doesn't show.
float edge_share(MEDIUM_PARAMETERS, float3 place)
{
    const float3 room = fmin(place + 0.5f + 1e6f * (1.0f - open_below(box)), convert_float3(box.size) - 0.5f - place + 1e6f * (1.0f - open_above(box)));
    const float3 share = clamp(room * medium.per_fade, 0.0f, 1.0f);
    const float least = share.x * share.y * share.z;
    return least * least * least;
}

// Soot glows as much as it absorbs (Kirchhoff's law), and a flame has some of its own.
Matter matter_of(MEDIUM_PARAMETERS, float2 state, float3 place)
{
    float4 fire = 0.0f;
    const float step = fmin(state.HEAT * medium.steps_per_kelvin, FIRE_STEPS - 1.001f);
    if (step > medium.first_step)
        fire = LERP(fire_colors[(int)step], fire_colors[(int)step + 1], step - (int)step);
    const float share = edge_share(MEDIUM, place), smoke = state.SMOKE * medium.density * share;
    const Matter matter = {smoke, smoke + fire.w * medium.flame_density * share, fire.xyz * medium.brightness};
    return matter;
}

// The share of the light that an optical depth stops. It keeps its digits where that is tiny.
float stopped_by(float depth) { return depth < 0.01f ? depth * (1.0f - 0.5f * depth) : 1.0f - fading(depth); }

typedef struct {
    global const Quad *cells;
    int3 size;
    float edge;
} Mip;

int3 halved(int3 size) { return max((size + 1) / 2, 2); }

Mip first_mip(GasBox box, global const Quad *pyramid)
{
    const Mip mip = {pyramid, halved(box.size), 2.0f};
    return mip;
}

Mip next_mip(Mip mip)
{
    const Mip next = {mip.cells + mip.size.x * mip.size.y * mip.size.z, halved(mip.size), 2.0f * mip.edge};
    return next;
}

Mip mip_of(GasBox box, global const Quad *pyramid, int level)
{
    Mip mip = first_mip(box, pyramid);
    while (--level > 0)
        mip = next_mip(mip);
    return mip;
}

float3 centre_of(Mip mip, int3 cell) { return (convert_float3(cell) + 0.5f) * mip.edge - 0.5f; }

// Beyond the box there is nothing.
float4 sample_mip(Mip mip, float3 place)
{
    const float3 own = (place + 0.5f) * reciprocal(mip.edge) - 0.5f;
    const float3 inside = clamp(1.0f + fmin(own, convert_float3(mip.size - 1) - own), 0.0f, 1.0f);
    const float share = inside.x * inside.y * inside.z;
    return share > 0.0f ? sample_linear(mip.cells, mip.size, own) * share : (float4)(0.0f);
}

// Where a ray enters and leaves the box. It misses if the first is the greater.
float2 way_through(GasBox box, float3 origin, float3 direction)
{
    const float3 safe = fabs(direction) > 1e-9f ? direction : (float3)(1e-9f);
    const float3 low = (-0.5f - origin) / safe, high = (convert_float3(box.size) - 0.5f - origin) / safe;
    const float3 entries = fmin(low, high), exits = fmax(low, high);
    return (float2)(fmax(entries.x, fmax(entries.y, entries.z)), fmin(exits.x, fmin(exits.y, exits.z)));
}

// A brick is a block of cells, which rays pass over if it and its rim are clear. Its byte says how much
// optical depth and light a cell's length in it has at the most.
uchar brick_code(float densest) { return fmin(1.0f + 64.0f * sqrt(densest), 255.0f); }
float densest_in(uchar code) { return code * code * (1.0f / 4096.0f); }
int3 bricks_in(GasBox box, Medium medium) { return ((box.size - 1) >> medium.brick_shift) + 1; }
int3 brick_at(GasBox box, Medium medium, float3 place) { return clamp(convert_int3(place + 0.5f), (int3)(0), box.size - 1) >> medium.brick_shift; }
