// Blending sprites in kernels, tile by tile and front to back, in full precision.
//
// Sprites are binned without lists. Each column of tiles, and each row, has one bit for every sprite, nearest first,
// which is set if the sprite reaches into it. A tile's sprites are those that both its column and its row have. That
// takes a fixed amount of memory however large the sprites are, keeps their order, and needs no second sort.
// The bits come in chunks of CHUNK_WORDS, and a flag for each chunk lets a tile pass over those that have nothing for it.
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

#define FEW_TILES 4 // a sprite in no more than these flags each of them; a larger one flags its columns and rows

uint columns_of(uint2 size) { return (size.x + TILE_WIDTH - 1) / TILE_WIDTH; }
uint bands_of(uint2 size) { return columns_of(size) + (size.y + TILE_HEIGHT - 1) / TILE_HEIGHT; }
uint chunks_of(uint count) { return (count + 32 * CHUNK_WORDS - 1) / (32 * CHUNK_WORDS); }

// Columns come first, then rows.
global uint *band_of(BIN_PARAMETERS, uint band) { return bits + (size_t)band * chunks_of(count) * CHUNK_WORDS; }

// After the bits come the flags of each band, and then those of each tile.
global uchar *flags_of(BIN_PARAMETERS, uint owner) { return (global uchar *)band_of(BINS, bands_of(size)) + (size_t)owner * chunks_of(count); }

bool has_sprites(BIN_PARAMETERS, uint tile, uint chunk)
{
    const uint columns = columns_of(size);
    return flags_of(BINS, bands_of(size) + tile)[chunk] | (flags_of(BINS, tile % columns)[chunk] & flags_of(BINS, columns + tile / columns)[chunk]);
}

Sprite nth_nearest(BIN_PARAMETERS, uint rank) { return sprites[order ? order[count - 1 - rank] : rank]; }

// The first and last pixels whose centres a sprite may cover: left, bottom, right and top.
int4 bounds_of(Sprite sprite, uint2 size)
{
    const float2 reach = reach_of(sprite), last = (float2)(size.x - 1, size.y - 1);
    const float2 low = fmax(floor(sprite.place.xy - reach + 0.5f), 0.0f), high = fmin(floor(sprite.place.xy + reach - 0.5f), last);
    return (int4)((int)low.x, (int)low.y, (int)high.x, (int)high.y);
}

void mark_bands(BIN_PARAMETERS, uint rank, uint first, uint last, bool flagged)
{
    for (uint band = first; band <= last; band++) {
        atomic_or(band_of(BINS, band) + rank / 32, 1u << rank % 32);
        if (flagged)
            flags_of(BINS, band)[rank / (32 * CHUNK_WORDS)] = 1;
    }
}

kernel void bin_sprites(BIN_PARAMETERS)
{
    const uint rank = get_global_id(0), columns = columns_of(size);
    if (rank >= count)
        return;
    const int4 bounds = bounds_of(nth_nearest(BINS, rank), size);
    if (bounds.x > bounds.z || bounds.y > bounds.w)
        return;
    const uint left = bounds.x / TILE_WIDTH, bottom = bounds.y / TILE_HEIGHT, right = bounds.z / TILE_WIDTH, top = bounds.w / TILE_HEIGHT;
    const bool large = (right - left + 1) * (top - bottom + 1) > FEW_TILES;
    mark_bands(BINS, rank, left, right, large);
    mark_bands(BINS, rank, columns + bottom, columns + top, large);
    for (uint row = bottom; !large && row <= top; row++)
        for (uint column = left; column <= right; column++)
            flags_of(BINS, bands_of(size) + row * columns + column)[rank / (32 * CHUNK_WORDS)] = 1;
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
    const uint columns = columns_of(size), tile = get_global_id(0);
    const int2 corner = (int2)(tile % columns * TILE_WIDTH, tile / columns * TILE_HEIGHT);
    global const uint *column = band_of(BINS, tile % columns), *row = band_of(BINS, columns + tile / columns);
    Pixels pixels[TILE_HEIGHT][RUNS];
    for (int y = 0; y < TILE_HEIGHT; y++)
        for (int run = 0; run < RUNS; run++)
            pixels[y][run] = fresh_pixels(depths, size, corner + (int2)(run * RUN, y));
    for (uint index = 0; 32 * index < count; index++) {
        if (index % CHUNK_WORDS == 0 && !has_sprites(BINS, tile, index / CHUNK_WORDS)) {
            index += CHUNK_WORDS - 1;
            continue;
        }
        for (uint word = column[index] & row[index]; word; word &= word - 1) {
            const Sprite sprite = nth_nearest(BINS, 32 * index + lowest_bit(word)), inverse = inverted(sprite);
            const int4 bounds = bounds_of(sprite, size) - (int4)(corner, corner);
            const bool large = bounds.z - bounds.x > 2 * RUN || sprite.extra.x >= 1.0f; // enough to be worth a look first
            for (int y = max(bounds.y, 0); y <= min(bounds.w, TILE_HEIGHT - 1); y++)
                for (int run = max(bounds.x, 0) / RUN; run <= min(bounds.z, TILE_WIDTH - 1) / RUN; run++)
                    if (!large || nearest_in(-pixels[y][run].clear) < -OPAQUE)
                        blend(ATLAS, inverse, lamp_side, corner + (int2)(run * RUN, y), &pixels[y][run]);
        }
    }
    for (int y = 0; y < TILE_HEIGHT; y++)
        for (int run = 0; run < RUNS; run++)
            write_pixels(blended, size, corner + (int2)(run * RUN, y), pixels[y][run]);
}
#else
#define BATCH GROUP_SIZE // sprites that a work-group blends together
#define BATCH_WORDS (BATCH / 32)
#define OWN_WORDS (CHUNK_WORDS / GROUP_SIZE)
#define OPEN (1u << 20) // counts unfinished pixels in the same sum as sprites

// Within a tile the pixels' columns and rows have bits in turn, so that a pixel meets only the sprites that reach it.
typedef struct {
    uint ranks[BATCH];
    float4 place[BATCH], shape[BATCH], light[BATCH], extra[BATCH]; // apart, since lanes read different sprites
    uint reached[BATCH];        // for each sprite, a bit for each column, and from bit 16 for each row
    uint bands[32][BATCH_WORDS + 1]; // the same bits, transposed
} Batch;

uint lowest_bit(uint word) { return 31 - clz(word & -word); }

// What is left of a work-item's part of a chunk.
typedef struct {
    uint words;       // a bit for each that has sprites, and that it hasn't begun
    uint index, word; // the one that it is at
    uint place;       // of its next sprite, among the tile's
} Unlisted;

// Lists those that belong in the batch which starts at the place `start`. The work-item's part begins at the word `first`.
void list_ranks(local Batch *batch, Unlisted *left, global const uint *column, global const uint *row, uint first, uint start)
{
    for (; (left->word | left->words) && left->place < start + BATCH; left->word &= left->word - 1) {
        if (!left->word) {
            left->index = first + lowest_bit(left->words), left->words &= left->words - 1;
            left->word = column[left->index] & row[left->index];
        }
        batch->ranks[left->place++ - start] = 32 * left->index + lowest_bit(left->word);
    }
}

uint bits_between(int first, int last) { return ((2u << min(last, 15)) - 1) & ~((1u << max(first, 0)) - 1); }

// Every work-item calls this, once the first `length` ranks are written.
void blend_batch(TILE_PARAMETERS, local Batch *batch, uint length, int2 pixel, Pixels *pixels)
{
    const uint item = get_local_id(0);
    const int2 within = (int2)(item % TILE_WIDTH, item / TILE_WIDTH), corner = pixel - within;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint reached = 0;
    if (item < length) {
        const Sprite sprite = nth_nearest(BINS, batch->ranks[item]), inverse = inverted(sprite);
        const int4 bounds = bounds_of(sprite, size) - (int4)(corner, corner);
        batch->place[item] = inverse.place, batch->shape[item] = inverse.shape;
        batch->light[item] = inverse.light, batch->extra[item] = inverse.extra;
        reached = bits_between(bounds.x, bounds.z) | bits_between(bounds.y, bounds.w) << 16;
    }
    batch->reached[item] = reached;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint band = 0;
    if (item / 32 * 32 < length)
#pragma unroll
        for (uint each = 0; each < 32; each++)
            band |= (batch->reached[item / 32 * 32 + each] >> item % 32 & 1) << each;
    batch->bands[item % 32][item / 32] = band;
    barrier(CLK_LOCAL_MEM_FENCE);
    // One loop, so that a lane with few sprites in one word goes on to the next without waiting.
    local const uint *column = batch->bands[within.x], *row = batch->bands[16 + within.y];
    for (uint index = 0, word = column[0] & row[0]; pixels->clear > OPAQUE; word &= word - 1) {
        while (!word && ++index < BATCH_WORDS)
            word = column[index] & row[index];
        if (!word)
            break;
        const uint each = 32 * index + lowest_bit(word);
        blend(ATLAS, (Sprite){batch->place[each], batch->shape[each], batch->light[each], batch->extra[each]}, lamp_side, pixel, pixels);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// The first chunk from `chunk` on that has any of the tile's sprites, or else the number of chunks.
uint next_chunk(BIN_PARAMETERS, uint tile, uint chunk)
{
    while (chunk < chunks_of(count) && !has_sprites(BINS, tile, chunk))
        chunk++;
    return chunk;
}

// A work-group takes a tile, and each work-item a pixel. Batches fill up across chunks.
// Loops with barriers have one way out, since PoCL miscompiles others.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void blend_tiles(TILE_PARAMETERS)
{
    local uint sums[GROUP_SIZE];
    local Batch batch;
    const uint columns = columns_of(size), tile = get_global_id(0) / GROUP_SIZE, item = get_local_id(0), chunks = chunks_of(count);
    const int2 pixel = (int2)(tile % columns * TILE_WIDTH + item % TILE_WIDTH, tile / columns * TILE_HEIGHT + item / TILE_WIDTH);
    global const uint *column = band_of(BINS, tile % columns), *row = band_of(BINS, columns + tile / columns);
    Pixels pixels = fresh_pixels(depths, size, pixel);
    uint listed = 0, done = 0; // of the tile's sprites
    for (uint chunk = next_chunk(BINS, tile, 0); chunk < chunks;) {
        const uint first = chunk * CHUNK_WORDS + item * OWN_WORDS;
        uint own = 0;
        Unlisted unlisted = {0, 0, 0, 0};
#pragma unroll
        for (uint quad = 0; quad < OWN_WORDS / 4; quad++) {
            const uint4 words = ((global const uint4 *)(column + first))[quad] & ((global const uint4 *)(row + first))[quad];
            own += popcount(words.x) + popcount(words.y) + popcount(words.z) + popcount(words.w);
            unlisted.words |= ((words.x != 0) | (words.y != 0) << 1 | (words.z != 0) << 2 | (words.w != 0) << 3) << 4 * quad;
        }
        unlisted.place = listed + group_scan(own + (pixels.clear > OPAQUE ? OPEN : 0), sums) % OPEN;
        const uint sum = sums[GROUP_SIZE - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
        listed += sum % OPEN;
        chunk = sum < OPEN ? chunks : next_chunk(BINS, tile, chunk + 1);
        const uint due = sum < OPEN ? 0 : chunk < chunks ? listed - listed % BATCH : listed;
        list_ranks(&batch, &unlisted, column, row, first, done);
        while (done < due) {
            blend_batch(BINS, ATLAS, lamp_side, depths, blended, &batch, min(due - done, (uint)BATCH), pixel, &pixels);
            done += BATCH;
            list_ranks(&batch, &unlisted, column, row, first, done);
        }
    }
    write_pixels(blended, size, pixel, pixels);
}
#endif
