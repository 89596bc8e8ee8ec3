// Blending sprites in kernels, tile by tile and front to back, in full precision.
//
// Sprites are binned without lists. Each column of tiles, and each row, has one bit for every sprite, nearest first,
// which is set if the sprite reaches into it. A tile's sprites are those that both its column and its row have. That
// takes a fixed amount of memory however large the sprites are, keeps their order, and needs no second sort.
#include "compute/group_scan.h"
#include "render/atlas.h"
#include "render/depths.h"
#include "render/glsl.h"
#include "render/sprite.h"
#include "render/veil.h"

#define RIBBONS 1
typedef struct Coverage Coverage;
#include "common/coverage.glsl"

#define OPAQUE 1e-5f // a pixel that lets less than this through is finished

#define BIN_PARAMETERS uint2 size, uint count, global const Sprite *sprites, global const uint *order, global uint *bits
#define BINS size, count, sprites, order, bits

uint columns_of(uint2 size) { return (size.x + TILE_WIDTH - 1) / TILE_WIDTH; }
uint words_of(uint count) { return (count + 31) / 32; }

// Columns come first, then rows. After each one's words is another, which says whether any of its bits is set.
global uint *band_of(BIN_PARAMETERS, uint band) { return bits + (size_t)band * (words_of(count) + 1); }

Sprite nth_nearest(BIN_PARAMETERS, uint rank) { return sprites[order ? order[count - 1 - rank] : rank]; }

// The first and last pixels whose centres a sprite may cover: left, bottom, right and top.
int4 bounds_of(Sprite sprite, uint2 size)
{
    const float2 reach = reach_of(sprite), last = (float2)(size.x - 1, size.y - 1);
    const float2 low = fmax(floor(sprite.place.xy - reach + 0.5f), 0.0f), high = fmin(floor(sprite.place.xy + reach - 0.5f), last);
    return (int4)((int)low.x, (int)low.y, (int)high.x, (int)high.y);
}

void mark_bands(BIN_PARAMETERS, uint rank, uint first, uint last)
{
    for (uint band = first; band <= last; band++) {
        global uint *words = band_of(BINS, band);
        if (!atomic_or(words + rank / 32, 1u << rank % 32))
            words[words_of(count)] = 1;
    }
}

kernel void bin_sprites(BIN_PARAMETERS)
{
    const uint rank = get_global_id(0);
    if (rank >= count)
        return;
    const int4 bounds = bounds_of(nth_nearest(BINS, rank), size);
    if (bounds.x > bounds.z || bounds.y > bounds.w)
        return;
    mark_bands(BINS, rank, bounds.x / TILE_WIDTH, bounds.z / TILE_WIDTH);
    mark_bands(BINS, rank, columns_of(size) + bounds.y / TILE_HEIGHT, columns_of(size) + bounds.w / TILE_HEIGHT);
}

typedef struct {
    Run red, green, blue;
    Run clear; // the share of what lies behind that still shows
    Run solid; // the depth beyond which sprites are hidden
#if VEILED
    global const float *veil;
    uint2 size;
#endif
} Pixels;

Pixels fresh_pixels(global const float *depths, uint2 size, int2 pixel)
{
#if VEILED
    const Pixels pixels = {(Run)(0.0f), (Run)(0.0f), (Run)(0.0f), (Run)(1.0f), run_at(hiding_depths_of(depths, size), size, pixel), depths, size};
#else
    const Pixels pixels = {(Run)(0.0f), (Run)(0.0f), (Run)(0.0f), (Run)(1.0f), depths ? run_at(depths, size, pixel) : (Run)(INFINITY)};
#endif
    return pixels;
}

// Inverts its shape, which every pixel would otherwise have to.
Sprite inverted(Sprite sprite)
{
    sprite.shape.xy *= reciprocal(sprite.shape.x * sprite.shape.x + sprite.shape.y * sprite.shape.y);
    sprite.shape.z = reciprocal(sprite.shape.z);
    return sprite;
}

float lane_of(Run run, int lane) { return ((float *)&run)[lane]; }

#if VEILED
// Adds the gas before some depth to the pixels, each by its share, and returns how much light that gas lets through.
Run add_gas(Pixels *pixels, int2 pixel, float depth, Run shares)
{
    Run passed = 1.0f;
    for (int lane = 0; lane < RUN; lane++)
        if (pixel.x + lane < pixels->size.x && pixel.y < pixels->size.y) {
            const float4 gas = gas_before(pixels->veil, pixels->size, pixel.y * pixels->size.x + pixel.x + lane, depth);
            ((float *)&pixels->red)[lane] += gas.x * lane_of(shares, lane);
            ((float *)&pixels->green)[lane] += gas.y * lane_of(shares, lane);
            ((float *)&pixels->blue)[lane] += gas.z * lane_of(shares, lane);
            ((float *)&passed)[lane] -= gas.w;
        }
    return passed;
}
#endif

// Puts an inverted sprite behind what a run of pixels has.
void blend(ATLAS_PARAMETERS, Sprite sprite, float2 lamp_side, int2 pixel, Pixels *pixels)
{
    const Run x = (float)pixel.x + 0.5f - sprite.place.x + LANES;
    const float y = (float)pixel.y + 0.5f - sprite.place.y;
    const Run u = x * sprite.shape.x + y * sprite.shape.y, v = (y * sprite.shape.x - x * sprite.shape.y) * fabs(sprite.shape.z);
    const Coverage coverage = coverage_of(u, v, sprite.shape, sprite.extra);
    const Run shown = clamp((pixels->solid - sprite.place.z) * sprite.place.w, 0.0f, 1.0f) * pixels->clear, weight = coverage.weight * shown;
    Run red = weight, green = weight, blue = weight, alpha = weight;
#if TEXTURES
    if (sprite.extra.x >= 1.0f) {
        float4 texels[RUN];
#pragma unroll
        for (int lane = 0; lane < RUN; lane++)
            texels[lane] = lane_of(weight, lane) > 0.0f ? sample_atlas(ATLAS, frame_of(sprite.shape, sprite.extra), lane_of(coverage.s, lane), lane_of(coverage.t, lane))
                                                        : (float4)(0.0f);
#if ON_CPU
#define CHANNEL(c) (Run)(texels[0].c, texels[1].c, texels[2].c, texels[3].c, texels[4].c, texels[5].c, texels[6].c, texels[7].c)
#else
#define CHANNEL(c) texels[0].c
#endif
        red *= CHANNEL(x), green *= CHANNEL(y), blue *= CHANNEL(z), alpha *= CHANNEL(w);
        if (sprite.shape.z > 0.0f && sprite.extra.z > 0.0f) {
            const float4 mean = sample_atlas(ATLAS, (float2)(sprite.extra.x, MEAN_LEVEL), 0.5f, 0.5f);
            const Run share = coverage.mean * shown;
            red += share * mean.x, green += share * mean.y, blue += share * mean.z, alpha += share * mean.w;
        }
    }
#endif
    Run lit = side_light(x * lamp_side.x + y * lamp_side.y, sprite.shape, sprite.extra);
#if VEILED
    lit *= add_gas(pixels, pixel, sprite.place.z, alpha * sprite.light.w);
#endif
    pixels->red += red * lit * sprite.light.x;
    pixels->green += green * lit * sprite.light.y;
    pixels->blue += blue * lit * sprite.light.z;
    pixels->clear -= alpha * sprite.light.w;
}

void write_pixels(global float4 *blended, uint2 size, int2 pixel, Pixels pixels)
{
#if VEILED
    pixels.clear *= add_gas(&pixels, pixel, INFINITY, pixels.clear);
#endif
#pragma unroll
    for (int lane = 0; lane < RUN; lane++)
        if (pixel.x + lane < size.x && pixel.y < size.y)
            blended[pixel.y * size.x + pixel.x + lane] =
                (float4)(lane_of(pixels.red, lane), lane_of(pixels.green, lane), lane_of(pixels.blue, lane), 1.0f - lane_of(pixels.clear, lane));
}

#define TILE_PARAMETERS BIN_PARAMETERS, ATLAS_PARAMETERS, float2 lamp_side, global const float *depths, global float4 *blended

#if ON_CPU
#define RUNS (TILE_WIDTH / RUN)

uint lowest_bit(uint word) { return (as_uint((float)(word & -word)) >> 23) - 127; }

// A work-item takes a whole tile, and each sprite only the runs that it reaches.
kernel void blend_tiles(TILE_PARAMETERS)
{
    const uint columns = columns_of(size), tile = get_global_id(0), words = words_of(count);
    const int2 corner = (int2)(tile % columns * TILE_WIDTH, tile / columns * TILE_HEIGHT);
    global const uint *column = band_of(BINS, tile % columns), *row = band_of(BINS, columns + tile / columns);
    Pixels pixels[TILE_HEIGHT][RUNS];
    for (int y = 0; y < TILE_HEIGHT; y++)
        for (int run = 0; run < RUNS; run++)
            pixels[y][run] = fresh_pixels(depths, size, corner + (int2)(run * RUN, y));
    for (uint index = column[words] && row[words] ? 0 : words; index < words; index++)
        for (uint word = column[index] & row[index]; word; word &= word - 1) {
            const Sprite sprite = nth_nearest(BINS, 32 * index + lowest_bit(word)), inverse = inverted(sprite);
            const int4 bounds = bounds_of(sprite, size) - (int4)(corner, corner);
            const bool large = bounds.z - bounds.x > 2 * RUN || sprite.extra.x >= 1.0f; // enough to be worth a look first
            for (int y = max(bounds.y, 0); y <= min(bounds.w, TILE_HEIGHT - 1); y++)
                for (int run = max(bounds.x, 0) / RUN; run <= min(bounds.z, TILE_WIDTH - 1) / RUN; run++)
                    if (!large || nearest_in(-pixels[y][run].clear) < -OPAQUE)
                        blend(ATLAS, inverse, lamp_side, corner + (int2)(run * RUN, y), &pixels[y][run]);
        }
    for (int y = 0; y < TILE_HEIGHT; y++)
        for (int run = 0; run < RUNS; run++)
            write_pixels(blended, size, corner + (int2)(run * RUN, y), pixels[y][run]);
}
#else
#define BATCH 128        // sprites that a work-group fetches together
#define OPEN (1u << 16) // counts unfinished pixels in the same sum as sprites

// A work-group takes a tile, and each work-item a pixel.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void blend_tiles(TILE_PARAMETERS)
{
    local uint sums[GROUP_SIZE];
    local Sprite batch[BATCH];
    const uint columns = columns_of(size), tile = get_global_id(0) / GROUP_SIZE, item = get_local_id(0), words = words_of(count);
    const int2 pixel = (int2)(tile % columns * TILE_WIDTH + item % TILE_WIDTH, tile / columns * TILE_HEIGHT + item / TILE_WIDTH);
    global const uint *column = band_of(BINS, tile % columns), *row = band_of(BINS, columns + tile / columns);
    Pixels pixels = fresh_pixels(depths, size, pixel);
    uint end = column[words] && row[words] ? words : 0;
    for (uint first = 0; first < end; first += GROUP_SIZE) {
        const uint index = first + item;
        uint word = index < words ? column[index] & row[index] : 0;
        uint place = group_scan(popcount(word) + (pixels.clear > OPAQUE ? OPEN : 0), sums) % OPEN;
        const uint sum = sums[GROUP_SIZE - 1], total = sum < OPEN ? 0 : sum % OPEN;
        end = sum < OPEN ? 0 : end;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint base = 0; base < total; base += BATCH) {
            for (; word && place < base + BATCH; word &= word - 1)
                batch[place++ - base] = inverted(nth_nearest(BINS, 32 * index + 31 - clz(word & -word)));
            barrier(CLK_LOCAL_MEM_FENCE);
            for (uint each = 0; each < min(total - base, (uint)BATCH) && pixels.clear > OPAQUE; each++)
                blend(ATLAS, batch[each], lamp_side, pixel, &pixels);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    write_pixels(blended, size, pixel, pixels);
}
#endif
