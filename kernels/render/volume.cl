// Marching rays through the gas, into the veil of render/veil.h.
#include "render/medium.h"
#include "render/sprite.h"
#include "render/veil.h"

#define OPAQUE 0.002f     // a ray that lets less than this through is finished
#define FAINT 1e-6f       // an optical depth that isn't worth lighting
#define NOTICEABLE 0.001f // a gain in opacity that moves the veil's depths
#define NEAR_SHADOW 2.0f  // cells towards the lamp over which a sample finds its own shadow, at the gas's full resolution
#define NO_SOLID 1e30f

// A ray takes several steps at once where they can add little to its pixel: this much, and a share of what it has so far.
#define SLIGHT 0.003f
#define SLIGHT_SHARE 0.08f
#define LONGEST_STRIDE 6.0f // cells

#define GAS_PARAMETERS MEDIUM_PARAMETERS, global const Quad *restrict scalars, global const uchar *restrict bricks
#define GAS MEDIUM, scalars, bricks

typedef struct {
    float3 origin, direction; // in cells; the direction is one cell long
    float depth_per_cell;
    float way, end;       // in cells from the origin: how far it has come, and how far it goes
    float stride;         // the part of it, from `way` on, for which the present sample stands
    float jitter;         // in cells: of its samples, from the middle of their strides
    float leave, densest; // of the present brick
} Ray;

// Neighbouring rays sample at different shares of a step (Jimenez, 2014), so that the steps don't show as bands.
float jitter_at(int2 pixel)
{
    const float turns = 0.06711056f * pixel.x + 0.00583715f * pixel.y, more = 52.9829189f * (turns - floor(turns));
    return more - floor(more);
}

// Through the middle of a pixel, as far as the depth `solid`.
Ray ray_through(GasBox box, Medium medium, Lens view, int2 pixel, float solid)
{
    const float2 across = ((float2)(pixel.x, pixel.y) + 0.5f - 0.5f * (float2)(view.size.x, view.size.y)) / view.focal;
    const float3 aside = view.right.xyz * across.x + view.up.xyz * across.y, onward = view.forward.xyz + aside * view.foreshortening.x;
    const float3 eye = -(view.right.xyz * view.right.w + view.up.xyz * view.up.w + view.forward.xyz * view.forward.w);
    const float shortening = inverse_root(dot3(onward, onward));
    Ray ray = {place_in(box, eye + aside * view.foreshortening.y), onward * shortening, box.cell * shortening};
    const float2 way = way_through(box, ray.origin, ray.direction);
    // The jitter shifts all samples. A collider must cut them at its own depth all the same, or the jitter's pattern shows on it.
    ray.jitter = (jitter_at(pixel) - 0.5f) * medium.step;
    const float to_solid = fmin(solid, NO_SOLID) / ray.depth_per_cell;
    ray.way = fmax(way.x, view.near / ray.depth_per_cell), ray.end = fmin(way.y, to_solid) - (to_solid < way.y + 1.0f ? ray.jitter : 0.0f);
    return ray;
}

// From here on `way` counts from where the ray enters, so that a step adds to it however far away the eye is.
float enter(Ray *ray)
{
    const float skipped = ray->way;
    ray->origin += ray->direction * skipped;
    ray->end = fmin(ray->end - skipped, 1e4f), ray->way = 0.0f;
    return skipped * ray->depth_per_cell;
}

// Moves on by whole steps to the next stride in a brick that has gas. False if there is none.
bool find_gas(GAS_PARAMETERS, Ray *ray, float opacity, float light)
{
    ray->way += ray->stride;
    while (ray->way < ray->end && ray->way > ray->leave - 0.5f * medium.step) {
        const float3 place = ray->origin + ray->direction * ray->way, safe = fabs(ray->direction) > 1e-6f ? ray->direction : (float3)(1e-6f);
        const int3 brick = brick_at(box, medium, place);
        const float3 walls = convert_float3(brick << medium.brick_shift) - 0.5f + (safe > 0.0f ? (float3)(1 << medium.brick_shift) : (float3)(0.0f));
        const float3 ways = (walls - place) * (float3)(reciprocal(safe.x), reciprocal(safe.y), reciprocal(safe.z));
        ray->leave = ray->way + medium.step * (1.0f + floor(fmax(fmin(ways.x, fmin(ways.y, ways.z)), 0.0f) * reciprocal(medium.step)));
        ray->densest = densest_in(bricks[index_in(bricks_in(box, medium), brick)]);
        ray->way = ray->densest > 0.0f ? ray->way : ray->leave;
    }
    const float longest = fmin((SLIGHT + SLIGHT_SHARE * (opacity + light)) * reciprocal((1.0f - opacity) * ray->densest + 1e-9f), LONGEST_STRIDE);
    ray->stride = fmin(medium.step * fmax(floor(longest * reciprocal(medium.step)), 1.0f), fmin(ray->leave, ray->end) - ray->way);
    return ray->way < ray->end - 0.01f && opacity < 1.0f - OPAQUE;
}

// The jitter spans one step at most, so that a GPU's neighbouring rays read the same lines of memory.
float way_of_sample(Ray ray) { return ray.way + 0.5f * ray.stride + ray.jitter; }

// The smoke and the heat, whose half floats share a word.
float2 smoke_and_heat(global const Quad *cell) { return unpack_quad((Quad)(*(global const uint *)cell, 0)).xy; }

float3 lacking_color(global const Quad *cell) { return unpack_quad(*cell).xyz; }

// By a quadratic B-spline, whose slope is continuous, so that no cell shows however near the eye is.
#define ROW(READ, at) (READ(field + ((at) + before.x)) * first.x + READ(field + (at)) * middle.x + READ(field + ((at) + after.x)) * last.x)
#define LAYER(READ, at) (ROW(READ, (at) + before.y) * first.y + ROW(READ, at) * middle.y + ROW(READ, (at) + after.y) * last.y)
#define SMOOTHED(Type, name, READ)                                                                                           \
    Type name(global const Quad *field, int3 size, float3 place)                                                             \
    {                                                                                                                        \
        place = fmin(fmax(place, 0.0f), convert_float3(size - 1));                                                           \
        const int3 cell = convert_int3(place + 0.5f), stride = (int3)(1, size.x, size.x * size.y);                           \
        const int3 before = -min(cell, 1) * stride, after = min(size - 1 - cell, 1) * stride;                                \
        const float3 offset = place - convert_float3(cell), middle = 0.75f - offset * offset;                                \
        const float3 first = 0.5f * (0.5f - offset) * (0.5f - offset), last = 1.0f - first - middle;                         \
        const int own = index_in(size, cell);                                                                                \
        return LAYER(READ, own + before.z) * first.z + LAYER(READ, own) * middle.z + LAYER(READ, own + after.z) * last.z;    \
    }
SMOOTHED(float2, smooth_state, smoke_and_heat)
SMOOTHED(float3, smooth_tint, lacking_color)

// Henyey and Greenstein's, where even scattering has 1.
float phase_of(float anisotropy, float cosine)
{
    const float root = inverse_root(1.0f + anisotropy * (anisotropy - 2.0f * cosine));
    return (1.0f - anisotropy * anisotropy) * root * root * root;
}

// The light that the smoke at a place scatters towards the eye. What has scattered more than once gets deeper, comes
// evenly from all sides, and has taken the smoke's colour twice.
float3 scattered_at(GAS_PARAMETERS, global const Quad *light, float3 place, Matter matter, float3 albedo, float phase, bool slight)
{
    const float4 lit = sample_linear(light, halved(box.size), 0.5f * (place + medium.to_lamp * NEAR_SHADOW - 0.5f));
    float beside = matter.smoke;
    if (!slight)
        beside = sample_linear(scalars, box.size, place + medium.to_lamp * (0.6f * NEAR_SHADOW)).SMOKE * medium.density * edge_share(MEDIUM, place);
    const float depth = lit.w + NEAR_SHADOW * medium.shadow * (0.25f * matter.smoke + 0.75f * beside);
    return albedo * (medium.lamp * (0.7f * phase * fading(depth) + 0.3f * albedo * fading(0.2f * depth)) + lit.xyz);
}

void write_veil(global float4 *veil, uint2 size, uint pixel, float4 gas, float4 nearer, float4 farther, float solid, bool deep)
{
    const uint pixels = size.x * size.y;
    veil[pixel] = fmin(gas, BRIGHTEST);
    if (deep && gas.w > 0.0f)
        veil[pixels + pixel] = nearer, veil[2 * pixels + pixel] = farther;
    if (deep)
        ((global float *)hiding_depths_of((global float *)veil, size))[pixel] = solid;
}

// Without `deep`, no particle will ask for the veil's depths. Without `smooth`, cells are too small to show.
// The rays lie `spacing` apart among the pixels of `depths`.
CELL_KERNEL march(int4 extent, GAS_PARAMETERS, global const Quad *restrict tint, global const Quad *restrict light, Lens view,
                  uint smooth, uint2 full_size, float spacing, global const float *restrict depths, uint deep, global float4 *restrict veil)
{
    const float4 first_levels = (float4)(0, 1, 4, 9) * opacity_at_knot(1.0f), last_levels = (float4)(16, 25, 36, 49) * opacity_at_knot(1.0f);
    FOR_EACH_CELL(cell, extent) {
        const uint pixel = cell.y * view.size.x + cell.x;
        const float2 full = (float2)(full_size.x, full_size.y), aside = (float2)(cell.x, cell.y) + 0.5f - 0.5f * (float2)(view.size.x, view.size.y);
        const int2 under = convert_int2(clamp(0.5f * full + aside * spacing, (float2)(0.0f), full - 1.0f));
        const float solid = depths ? depths[under.y * full_size.x + under.x] : NO_SOLID;
        Ray ray = ray_through(box, medium, view, cell.xy, solid);
        const float entry = enter(&ray), phase = phase_of(medium.anisotropy, dot3(ray.direction, medium.to_lamp));
        float4 gas = 0.0f, nearer = 0.0f, farther = 0.0f;
        while (find_gas(GAS, &ray, gas.w, gas.x + gas.z)) {
            const float way = way_of_sample(ray);
            const float3 place = ray.origin + ray.direction * way;
            const float2 state = smooth ? smooth_state(scalars, box.size, place) : sample_linear(scalars, box.size, place).xy;
            const Matter matter = matter_of(MEDIUM, state, place);
            if (matter.depth < FAINT)
                continue;
            float3 shown = matter.glow;
            if (matter.smoke > FAINT) {
                float3 albedo = medium.color;
                if (tint) {
                    const float3 lacking = smooth ? smooth_tint(tint, box.size, place) : sample_linear(tint, box.size, place).xyz;
                    albedo *= clamp(1.0f - lacking * reciprocal(state.SMOKE), 0.0f, 1.0f);
                }
                shown += scattered_at(GAS, light, place, matter, albedo, phase, ray.stride > 1.5f) * (matter.smoke * reciprocal(matter.depth));
            }
            const float gain = (1.0f - gas.w) * stopped_by(matter.depth * ray.stride), depth = entry + way * ray.depth_per_cell;
            if (gain > NOTICEABLE || gas.w == 0.0f) {
                nearer = gas.w <= first_levels ? (float4)(depth) : nearer;
                farther = gas.w <= last_levels ? (float4)(depth) : farther;
            }
            gas += (float4)(shown, 1.0f) * gain;
        }
        write_veil(veil, view.size, pixel, gas * reciprocal(gas.w < 1.0f - OPAQUE ? 1.0f : gas.w), nearer, farther, solid, deep);
    }
}

// From a smaller veil. Rays count for less the farther their colliders are from the pixel's own, and those that went
// deeper are cut there, so that outlines stay sharp. No gas lies beyond the depth `deepest`.
CELL_KERNEL enlarge_veil(int4 extent, GasBox box, uint2 small_size, float scale, float deepest, global const float4 *restrict small,
                         global const float *restrict depths, uint deep, global float4 *restrict veil)
{
    const uint2 size = (uint2)(extent.x, extent.y);
    const uint plane = small_size.x * small_size.y;
    const float2 middle = 0.5f * (float2)(small_size.x, small_size.y) - 0.5f;
    global const float *small_depths = hiding_depths_of((global const float *)small, small_size);
    FOR_EACH_CELL(cell, extent) {
        const uint pixel = cell.y * size.x + cell.x;
        const float2 place = clamp(middle + ((float2)(cell.x, cell.y) + 0.5f - 0.5f * (float2)(size.x, size.y)) * scale, (float2)(0.0f), 2.0f * middle - 0.001f);
        const int x = place.x, y = place.y, first = y * small_size.x + x, second = first + small_size.x;
        const float solid = depths ? depths[pixel] : NO_SOLID, own = fmin(solid, deepest);
        float4 gas = 0.0f, nearer = 0.0f, farther = 0.0f;
        if (small[first].w + small[first + 1].w + small[second].w + small[second + 1].w > 0.0f) {
            float total = 1e-30f, most = 0.0f;
            int heaviest = first;
#pragma unroll
            for (int corner = 0; corner < 4; corner++) {
                const int ray = (corner & 2 ? second : first) + (corner & 1);
                const float gap = (fmin(small_depths[ray], deepest) - own) * reciprocal(box.cell);
                const float weight = (corner & 1 ? place.x - x : x + 1 - place.x) * (corner & 2 ? place.y - y : y + 1 - place.y) * reciprocal(2.0f + gap * gap);
                float4 found = small[ray] * weight;
                if (gap > 1.0f && found.w > 0.0f)
                    found *= 1.0f - saturate(0.5f * (gap - 1.0f)) * (1.0f - share_before(solid, small[ray].w, small[plane + ray], small[2 * plane + ray]));
                heaviest = found.w > most ? ray : heaviest, most = fmax(most, found.w);
                gas += found, total += weight;
            }
            gas *= reciprocal(total);
            nearer = fmin(small[plane + heaviest], solid), farther = fmin(small[2 * plane + heaviest], solid);
        }
        write_veil(veil, size, pixel, gas, nearer, farther, solid, deep);
    }
}

// The two outputs of shaders/surface.glsl, one plane after the other. The normal points to where the gas thins out.
CELL_KERNEL describe_gas(int4 extent, GAS_PARAMETERS, global const Quad *restrict flow, global const Quad *restrict pyramid, Lens view,
                         global const float *restrict depths, global float4 *restrict surfaces)
{
    const Mip mip = first_mip(box, pyramid);
    FOR_EACH_CELL(cell, extent) {
        const uint pixel = cell.y * view.size.x + cell.x;
        Ray ray = ray_through(box, medium, view, cell.xy, depths ? depths[pixel] : NO_SOLID);
        const float entry = enter(&ray);
        float3 motion = 0.0f, facing = 0.0f;
        float opacity = 0.0f;
        while (find_gas(GAS, &ray, opacity, 0.0f)) {
            const float way = way_of_sample(ray);
            const float3 place = ray.origin + ray.direction * way;
            const Matter matter = matter_of(MEDIUM, smooth_state(scalars, box.size, place), place);
            if (matter.depth < FAINT)
                continue;
            float3 thinning = 0.0f;
#pragma unroll 1
            for (int side = 0; side < 6; side++) {
                const float3 aside = convert_float3(axis_step(side / 2)) * (side % 2 ? 1.0f : -1.0f);
                thinning -= aside * sample_mip(mip, place + aside).w;
            }
            const float gain = (1.0f - opacity) * stopped_by(matter.depth * ray.stride);
            const float weight = gain * fmax(fmax(1.0f, matter.glow.x), fmax(matter.glow.y, matter.glow.z));
            const float2 velocity = screen_velocity(view, point_at(box, place), sample_linear(flow, box.size, place).xyz);
            motion += (float3)(velocity, entry + way * ray.depth_per_cell) * weight;
            facing += (float3)(in_view_axes(view, unit_or(thinning, thinning)).xy, 1.0f) * weight;
            opacity += gain;
        }
        surfaces[pixel] = (float4)(motion, opacity), surfaces[view.size.x * view.size.y + pixel] = (float4)(facing, opacity);
    }
}

enum SliceField { NO_SLICE, SLICE_SMOKE, SLICE_HEAT, SLICE_FUEL, SLICE_SPEED, SLICE_VORTICITY, SLICE_PRESSURE, SLICE_EXPANSION };

float field_at(GasBox box, global const Quad *scalars, global const Quad *flow, int field, int3 cell)
{
    switch (field) {
    case SLICE_SMOKE: return read_quad(scalars, box.size, cell).SMOKE;
    case SLICE_HEAT: return read_quad(scalars, box.size, cell).HEAT;
    case SLICE_FUEL: return read_quad(scalars, box.size, cell).FUEL;
    case SLICE_SPEED: return length3(read_quad(flow, box.size, cell).xyz);
    case SLICE_VORTICITY: return length3(curl_at(flow, box.size, cell)) / box.cell;
    case SLICE_PRESSURE: return read_quad(flow, box.size, cell).w;
    default: return read_quad(scalars, box.size, cell).EXPANSION;
    }
}

// From black through red and yellow to white at 1, and through blue to a pale cyan at -1.
float3 false_color(float value)
{
    const float size = fmin(fabs(value), 1.0f);
    const float3 warm = 0.06f + 0.94f * clamp((float3)(2.6f * size, 1.9f * size - 0.5f, 3.0f * size - 2.0f), 0.0f, 1.0f);
    return value < 0.0f ? warm.zyx * warm.zyx * (float3)(0.5f, 0.9f, 1.0f) : warm * warm;
}

// One field on a plane, cell by cell. Solid cells are grey. The plane is drawn over the colliders, so that those show.
CELL_KERNEL draw_slice(int4 extent, GasBox box, Medium medium, global const Quad *restrict scalars, global const Quad *restrict flow, Lens view,
                       int field, int axis, float share, float per_unit, float brightness, global const float *restrict depths, global float4 *restrict veil)
{
    FOR_EACH_CELL(cell, extent) {
        const uint pixel = cell.y * view.size.x + cell.x;
        const Ray ray = ray_through(box, medium, view, cell.xy, NO_SOLID);
        const float layer = floor(share * (COMPONENT(box.size, axis) - 0.01f));
        const float way = (layer - COMPONENT(ray.origin, axis)) / COMPONENT(ray.direction, axis);
        float4 shown = 0.0f;
        if (way > ray.way && way < ray.end) {
            const int3 met = clamp(convert_int3(ray.origin + ray.direction * way + 0.5f), (int3)(0), box.size - 1);
            const float3 color = read_quad(scalars, box.size, met).FUEL < 0.0f ? (float3)(0.08f) : false_color(field_at(box, scalars, flow, field, met) * per_unit);
            shown = (float4)(color * brightness, 1.0f);
        }
        const float4 depth = way * ray.depth_per_cell;
        write_veil(veil, view.size, pixel, shown, depth, depth, depths ? depths[pixel] : NO_SOLID, true);
    }
}
