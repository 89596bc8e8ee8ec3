// The splat renderer's particles that cover several pixels. Each becomes the sprite that the other renderer would draw.
#include "compute/group_scan.h"
#include "render/billboard.h"
#include "render/glsl.h"
#include "render/veil.h"
#include "splat.h"

#define RIBBONS 0
#define TEXTURES 0
typedef float Run;
typedef struct Coverage Coverage;
#include "common/coverage.glsl"

#define SURVEYED 4         // particles for each work-item of `survey_fill`
#define SHARED_AREA 256.0f // pixels; on a GPU, the whole work-group draws a sprite that takes more than this

#define LARGE_PARAMETERS SPLAT_PARAMETERS, DRAWABLE_PARAMETERS, LIGHTING_PARAMETERS, Lens view, Style style, uint blurred
#define LARGE SPLAT, DRAWABLE, LIGHTING, view, style, blurred

// Nothing for a particle that was splatted as a point. Through a lens that blurs, none was.
Sprite large_sprite(LARGE_PARAMETERS, uint slot)
{
    Particle particle;
    if (!load_particle(DRAWABLE, slot, &particle))
        return no_sprite();
    const float depth = coordinate(splat.forward, particle.position + particle.velocity * splat.extrapolation);
    if (!blurred && is_point(splat, look, appearance_of(DRAWABLE, slot, particle).size, depth))
        return no_sprite();
#ifdef VEILED
    depths = hiding_depths_of(depths, splat.size);
#endif
    return clear_of_solids(sprite_of(DRAWABLE, LIGHTING, slot, particle, view, style), view, depths);
}

float quad_area(Sprite sprite) { return 4.0f * (sprite.shape.x * sprite.shape.x + sprite.shape.y * sprite.shape.y) * sprite.shape.z; }

float drawn_area(Splat splat, Sprite sprite) { return fmin(quad_area(sprite), (float)splat.size.x * splat.size.y); }

// Estimates how many pixels the particles cover, and from that the share of them that `budget` can pay for.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void survey_fill(LARGE_PARAMETERS, float budget, global float *density)
{
    local uint sums[GROUP_SIZE];
    const uint stride = (look.slots + SURVEYED * GROUP_SIZE - 1) / (SURVEYED * GROUP_SIZE);
    float area = 0.0f;
#pragma unroll 1
    for (uint each = 0; each < SURVEYED; each++) {
        const uint sample = each * GROUP_SIZE + get_local_id(0);
        area += drawn_area(splat, large_sprite(LARGE, sample * stride + hash(sample) % stride));
    }
    group_scan((uint)fmin(area, 0x1p31f / GROUP_SIZE), sums);
    if (get_local_id(0) == 0)
        *density = fmin(budget / ((float)sums[GROUP_SIZE - 1] * stride + 1.0f), 1.0f);
}

void add_to_pixel(SPLAT_PARAMETERS, Sprite sprite, float2 pixel, float weight, float softness, uint key)
{
    const float dither = unit_float(key + (uint)(int)pixel.x * GOLDEN_STEP + (uint)(int)pixel.y * 0xc13fa9a9u);
    add_spot(SPLAT, spot_at(SPLAT, (float3)(pixel, sprite.place.z), sprite.light.xyz, weight, softness, dither));
}

// Narrows a span of x to where |slope * x + offset| < 1.
float2 narrowed(float2 span, float slope, float offset)
{
    const float pace = reciprocal(fabs(slope) > 1e-12f ? slope : 1e-12f), middle = -offset * pace;
    return (float2)(fmax(span.x, middle - fabs(pace)), fmin(span.y, middle + fabs(pace)));
}

// Draws every `workers`th row of a sprite, from the `worker`th.
void draw_rows(SPLAT_PARAMETERS, Sprite sprite, float softness, uint key, uint worker, uint workers)
{
    const float2 centre = sprite.place.xy, reach = reach_of(sprite);
    const float2 along = sprite.shape.xy * reciprocal(sprite.shape.x * sprite.shape.x + sprite.shape.y * sprite.shape.y);
    const float2 across = (float2)(-along.y, along.x) * reciprocal(sprite.shape.z);
    const float top = fmin(centre.y + reach.y, (float)splat.size.y);
    for (float y = fmax(floor(centre.y - reach.y + 0.5f), 0.0f) + 0.5f + worker; y < top; y += workers) {
        const float u = along.y * (y - centre.y), v = across.y * (y - centre.y);
        const float2 span = centre.x + narrowed(narrowed((float2)(-centre.x, splat.size.x - centre.x), along.x, u), across.x, v);
        for (float x = floor(span.x + 0.5f) + 0.5f; x < span.y; x++) {
            const float weight = round_profile(u + along.x * (x - centre.x), v + across.x * (x - centre.x), sprite.shape.w);
            if (weight > 0.0f)
                add_to_pixel(SPLAT, sprite, (float2)(x, y), weight, softness, key);
        }
    }
}

// Where too many overlap to draw them whole, each shares its light among fewer spots, spread as its profile is.
void draw_spots(SPLAT_PARAMETERS, Sprite sprite, float softness, uint key, uint spots, uint worker, uint workers)
{
    const float edge = sprite.shape.w, middle = edge > 1.0f ? 1.0f - 0.5f / edge : 1.0f;
    const float mean = edge > 1.0f ? TAU / 8.0f * (middle * middle + 1.0f / (12.0f * edge * edge)) : edge > 0.0f ? 0.25f : TAU / 32.0f;
    for (uint spot = worker; spot < spots; spot += workers) {
        const float turns = unit_float(key + spot * GOLDEN_STEP), share = (spot + trait(key, TRAIT_SPOT)) / spots;
        const float radius = edge > 1.0f ? middle * sqrt(share) : sqrt(1.0f - sqrt(sqrt(fmax(1.0f - share, 0.0f))));
        const float2 offset = radius * (quick_sine(turns) * sprite.shape.xy + quick_sine(turns + 0.25f) * sprite.shape.z * (float2)(-sprite.shape.y, sprite.shape.x));
        add_to_pixel(SPLAT, sprite, sprite.place.xy + offset, mean * quad_area(sprite) / spots, softness, key);
    }
}

void draw_sprite(SPLAT_PARAMETERS, Sprite sprite, float softness, uint slot, float density, uint worker, uint workers)
{
    if (density < 1.0f)
        draw_spots(SPLAT, sprite, softness, hash(slot), (uint)(density * drawn_area(splat, sprite)) + 1, worker, workers);
    else
        draw_rows(SPLAT, sprite, softness, hash(slot), worker, workers);
}

#if ON_CPU
// Each work-item takes every `workers`th block of slots. Without `densities`, all is drawn whole.
kernel void splat_large(LARGE_PARAMETERS, uint workers, uint slices, global const float *densities)
{
    for (uint block = get_global_id(0); block * GROUP_SIZE < look.slots; block += workers)
        for (uint slot = block * GROUP_SIZE; slot < (block + 1) * GROUP_SIZE; slot++)
            if (blurred || *mark_of(marks, look, slot) == splat.stamp) {
                const Sprite sprite = large_sprite(LARGE, slot);
                if (sprite.place.z > 0.0f)
                    draw_sprite(SPLAT, sprite, look.softness, slot, densities ? *densities : 1.0f, 0, 1);
            }
}
#else
// Each of `workers` takes every so-manyth block of slots. Where blocks are few, `slices` work-groups share each, so that
// a few huge sprites don't all fall to one.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void splat_large(LARGE_PARAMETERS, uint workers, uint slices, global const float *densities)
{
    local Sprite queued[GROUP_SIZE];
    local uint queued_slots[GROUP_SIZE], queued_count, any_marked;
    const uint item = get_local_id(0);
    const float density = densities ? *densities : 1.0f;
    const uint group = get_global_id(0) / GROUP_SIZE, first = group / slices, blocks = (look.slots + GROUP_SIZE - 1) / GROUP_SIZE;
    // Among millions of points most groups have nothing to draw, and find that out in one read for each work-item.
    if (item == 0)
        any_marked = blurred;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint block = first + item * workers; block < blocks; block += GROUP_SIZE * workers)
        if (*mark_of(marks, look, block * GROUP_SIZE) == splat.stamp)
            atomic_or(&any_marked, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint block = any_marked ? first : blocks; block < blocks; block += workers) {
        if (!blurred && *mark_of(marks, look, block * GROUP_SIZE) != splat.stamp)
            continue;
        if (item == 0)
            queued_count = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint slot = block * GROUP_SIZE + item;
        const Sprite sprite = item % slices == group % slices ? large_sprite(LARGE, slot) : no_sprite();
        if (density * drawn_area(splat, sprite) > SHARED_AREA) {
            const uint place = atomic_inc(&queued_count);
            queued[place] = sprite, queued_slots[place] = slot;
        } else if (sprite.place.z > 0.0f)
            draw_sprite(SPLAT, sprite, look.softness, slot, density, 0, 1);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint each = 0; each < queued_count; each++)
            draw_sprite(SPLAT, queued[each], look.softness, queued_slots[each], density, (item + 37 * each) % GROUP_SIZE, GROUP_SIZE);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
#endif
