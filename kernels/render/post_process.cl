// From the kernels' layers straight to the finished picture, with the arithmetic of shaders/common/.
//
// Bloom's pyramid is one buffer. The picture is kept in runs of four pixels, each run as a float4 of red, of green, of
// blue and of alpha, for a CPU's vector unit. A block is 4 x 4 pixels, and has a texel of level 0 at each corner.
#include "render/canvas.h"
#include "render/glsl.h"
#include "render/layers.h"

typedef float4 Channels;
typedef struct {
    global float4 *texels;
    int2 size;
} Level;

float4 tap(Level level, float2 place)
{
    const float across = clamp(place.x - 0.5f, 0.0f, level.size.x - 1.001f), up = clamp(place.y - 0.5f, 0.0f, level.size.y - 1.001f);
    const int x = across, y = up;
    global const float4 *row = level.texels + y * level.size.x + x, *next = row + level.size.x;
    const float4 below = row[0] + (row[1] - row[0]) * (across - x), above = next[0] + (next[1] - next[0]) * (across - x);
    return below + (above - below) * (up - y);
}

#include "common/bloom.glsl"
#include "common/film.glsl"

#define RISING (float4)(0.125f, 0.375f, 0.625f, 0.875f) // for each pixel of a run, its way across the block

int2 blocks_of(uint2 size) { return (int2)((size.x + 3) / 4, (size.y + 3) / 4); }

Level next_level(Level level)
{
    const Level next = {level.texels + level.size.x * level.size.y, (level.size + 1) / 2 + (int)MARGIN};
    return next;
}

Level level_of(global float4 *pyramid, uint2 size, uint number)
{
    Level level = {pyramid, blocks_of(size) + 1 + 2 * (int)MARGIN};
    while (number--)
        level = next_level(level);
    return level;
}

// Each work-item takes a block, and notes what it gives to each of its corners.
kernel void take_light(LAYER_PARAMETERS, global const float4 *solids, uint halves, Film film, global float4 *picture, global float4 *corners)
{
    const int2 blocks = blocks_of(size);
    const uint block = get_global_id(0), bottom = block / blocks.x * 4, left = block % blocks.x * 4;
    if (bottom >= size.y)
        return;
    float4 total = 0.0f, right = 0.0f, top = 0.0f, top_right = 0.0f;
    for (uint y = bottom; y < min(bottom + 4, size.y); y++) {
        float4 run[4], row = 0.0f, row_right = 0.0f;
#pragma unroll
        for (uint x = 0; x < 4; x++) {
            run[x] = 0.0f;
            if (left + x < size.x) {
                run[x] = take_particles(LAYERS, y * size.x + left + x);
                if (solids)
                    run[x] += read_drawn(solids, halves, y * size.x + left + x) * (1.0f - run[x].w);
                const float4 glow = (float4)(blooming(run[x], film.exposure, film.filmic).xyz, 1.0f);
                row += glow, row_right += glow * (0.125f + 0.25f * x);
            }
        }
        const float up = 0.125f + 0.25f * (y - bottom);
        total += row, right += row_right, top += row * up, top_right += row_right * up;
        global float4 *channels = picture + 4 * (y * blocks.x + left / 4);
        channels[0] = (float4)(run[0].x, run[1].x, run[2].x, run[3].x);
        channels[1] = (float4)(run[0].y, run[1].y, run[2].y, run[3].y);
        channels[2] = (float4)(run[0].z, run[1].z, run[2].z, run[3].z);
        channels[3] = (float4)(run[0].w, run[1].w, run[2].w, run[3].w);
    }
    corners[4 * block] = total - right - top + top_right;
    corners[4 * block + 1] = right - top_right;
    corners[4 * block + 2] = top - top_right;
    corners[4 * block + 3] = top_right;
}

kernel void first_level(uint2 size, global const float4 *corners, global float4 *pyramid)
{
    const Level level = level_of(pyramid, size, 0);
    const int index = get_global_id(0);
    if (index >= level.size.x * level.size.y)
        return;
    const int2 blocks = blocks_of(size);
    float4 sum = 0.0f;
#pragma unroll
    for (int corner = 0; corner < 4; corner++) {
        const int x = index % level.size.x - (int)MARGIN - (corner & 1), y = index / level.size.x - (int)MARGIN - (corner >> 1);
        if ((uint)x < blocks.x && (uint)y < blocks.y)
            sum += corners[4 * (y * blocks.x + x) + corner];
    }
    pyramid[index] = sum * (1.0f / 16.0f);
}

float2 place_of(Level level, int index) { return (float2)(index % level.size.x, index / level.size.x) + 0.5f; }

// Makes the levels from `first` to `last`. For more than one, launch a single work-group.
kernel void halve(uint2 size, uint first, uint last, global float4 *pyramid)
{
    for (uint number = first; number <= last; number++) {
        const Level fine = level_of(pyramid, size, number - 1), coarse = next_level(fine);
        for (int index = get_global_id(0); index < coarse.size.x * coarse.size.y; index += get_global_size(0))
            coarse.texels[index] = halved(fine, place_of(coarse, index));
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

// A level becomes the weighted sum of `count` levels, from itself on.
kernel void gather_glow(uint2 size, uint first, uint count, global const float *weights, global float4 *pyramid)
{
    const Level target = level_of(pyramid, size, first);
    const int index = get_global_id(0);
    if (index >= target.size.x * target.size.y)
        return;
    float4 sum = target.texels[index] * weights[0];
    Level level = target;
    for (uint number = 1; number < count; number++) {
        level = next_level(level);
        sum += weights[number] * enlarged(level, place_of(target, index), 1.0f / (1 << number));
    }
    target.texels[index] = sum;
}

#if !USE_IMAGES
#define SCREEN global uint *
#else
#define SCREEN write_only image2d_t
#endif

void show(SCREEN screen, uint width, uint x, uint y, float red, float green, float blue)
{
    if (x >= width)
        return;
#if !USE_IMAGES
    screen[y * width + x] = (int)red | (int)green << 8 | (int)blue << 16 | 0xff000000u;
#else
    write_imagef(screen, (int2)(x, y), (float4)(red, green, blue, 255.0f) * (1.0f / 255.0f));
#endif
}

// The glow on a block's left edge, at the height of a row of pixels.
float4 glow_at(Level level, uint column, uint y)
{
    global const float4 *below = level.texels + (y / 4 + (int)MARGIN) * level.size.x + column + (int)MARGIN;
    return below[0] + (below[level.size.x] - below[0]) * (y % 4 * 0.25f + 0.125f);
}

Channels across(float left, float right) { return left + (right - left) * RISING; }

// Each work-item takes one run.
kernel void tone_map(uint2 size, Film film, global const float4 *picture, global float4 *pyramid, SCREEN screen)
{
    const Level level = level_of(pyramid, size, 0);
    const uint run = get_global_id(0), y = run / blocks_of(size).x, column = run - y * blocks_of(size).x, x = 4 * column;
    if (y >= size.y)
        return;
    const float4 left = glow_at(level, column, y), right = glow_at(level, column + 1, y);
    const Channels spread = across(left.w, right.w);
    Channels red = with_glow(picture[4 * run], across(left.x, right.x), spread, film.exposure, film.bloom, film.filmic);
    Channels green = with_glow(picture[4 * run + 1], across(left.y, right.y), spread, film.exposure, film.bloom, film.filmic);
    Channels blue = with_glow(picture[4 * run + 2], across(left.z, right.z), spread, film.exposure, film.bloom, film.filmic);
    const Channels peak = max(red, max(green, blue));
    red = tone(red, peak, film.filmic), green = tone(green, peak, film.filmic), blue = tone(blue, peak, film.filmic);
    const Channels clear = 1.0f - opacity_of(picture[4 * run + 3], max(red, max(green, blue)));
    // The background is given as square roots, as in shaders/background.glsl.
    const float3 root = film.background_bottom + (film.background_top - film.background_bottom) * ((y + 0.5f) / size.y);
    const Channels columns = (float)x + 4.0f * RISING;
    red = steps_of(encode(red + clear * (root.x * root.x)), columns, y + 0.5f);
    green = steps_of(encode(green + clear * (root.y * root.y)), columns, y + 0.5f);
    blue = steps_of(encode(blue + clear * (root.z * root.z)), columns, y + 0.5f);
    show(screen, size.x, x, y, red.x, green.x, blue.x);
    show(screen, size.x, x + 1, y, red.y, green.y, blue.y);
    show(screen, size.x, x + 2, y, red.z, green.z, blue.z);
    show(screen, size.x, x + 3, y, red.w, green.w, blue.w);
}
