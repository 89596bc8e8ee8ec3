// From the kernels' layers straight to the finished picture, with the arithmetic of shaders/common/.
//
// Bloom's pyramid is one buffer. The picture is cut into blocks of 4 x 4 pixels, with a texel of level 0 at each corner.
// Each half of a block is kept as a float8 of red, of green, of blue and of alpha, for a CPU's vector unit.
#include "render/canvas.h"
#include "render/glsl.h"
#include "render/layers.h"

// Where OpenGL has more to draw, it gets the layers as a texture, and post-processes them itself.
kernel void resolve(LAYER_PARAMETERS, CANVAS_OUT canvas)
{
    const uint pixel = get_global_id(0), y = pixel / size.x, x = pixel - y * size.x;
    if (y < size.y)
        write_canvas(canvas, size.x, x, y, take_particles(LAYERS, pixel));
}

typedef float8 Channels;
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

#define RISING (float4)(0.125f, 0.375f, 0.625f, 0.875f) // for each pixel of a row, its way across the block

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

float4 take_all(LAYER_PARAMETERS, global const float4 *solids, uint halves, uint pixel)
{
    const float4 particles = take_particles(LAYERS, pixel);
    return solids ? particles + read_drawn(solids, halves, pixel) * (1.0f - particles.w) : particles;
}

#define CHANNEL(c) (Channels)(run[0].c, run[1].c, run[2].c, run[3].c, run[4].c, run[5].c, run[6].c, run[7].c)

// Each work-item takes a block, and notes what it gives to each of its corners.
kernel void take_light(LAYER_PARAMETERS, global const float4 *solids, uint halves, Film film, global Channels *picture, global float4 *corners)
{
    const int2 blocks = blocks_of(size);
    const uint block = get_global_id(0), bottom = block / blocks.x * 4, left = block % blocks.x * 4;
    if (bottom >= size.y)
        return;
    float4 total = 0.0f, right = 0.0f, top = 0.0f, top_right = 0.0f;
#pragma unroll 1
    for (uint part = 0; part < 2; part++) {
        float4 run[8];
#pragma unroll
        for (uint each = 0; each < 8; each++) {
            const uint x = left + each % 4, y = bottom + 2 * part + each / 4;
            run[each] = 0.0f;
            if (x < size.x && y < size.y) {
                run[each] = take_all(LAYERS, solids, halves, y * size.x + x);
                const float4 glow = (float4)((film.filmic ? run[each] * film.exposure : blooming(run[each], film.exposure, false)).xyz, 1.0f);
                const float across = 0.125f + 0.25f * (each % 4), up = 0.125f + 0.25f * (2 * part + each / 4);
                total += glow, right += glow * across, top += glow * up, top_right += glow * (across * up);
            }
        }
        global Channels *channels = picture + 4 * (2 * block + part);
        channels[0] = CHANNEL(x), channels[1] = CHANNEL(y), channels[2] = CHANNEL(z), channels[3] = CHANNEL(w);
    }
    corners[4 * block] = total - right - top + top_right;
    corners[4 * block + 1] = right - top_right;
    corners[4 * block + 2] = top - top_right;
    corners[4 * block + 3] = top_right;
}

float4 pixel_in(global const Channels *picture, uint2 size, int x, int y)
{
    x = clamp(x, 0, (int)size.x - 1), y = clamp(y, 0, (int)size.y - 1);
    global const float *red = (global const float *)(picture + 4 * (2 * (y / 4 * blocks_of(size).x + x / 4) + y / 2 % 2)) + y % 2 * 4 + x % 4;
    return (float4)(red[0], red[8], red[16], red[24]);
}

uint2 half_block_corner(uint2 size, uint index) { return (uint2)(index / 2 % blocks_of(size).x * 4, index / 2 / blocks_of(size).x * 4 + index % 2 * 2); }

bool is_hazy(uint2 size, uint2 cells, global const float4 *shifts, uint2 corner)
{
    const uint2 first = corner * cells / size, last = min((corner + (uint2)(3, 1)) * cells / size, cells - 1);
    bool hazy = false;
    for (uint y = first.y; y <= last.y; y++)
        for (uint x = first.x; x <= last.x; x++)
            hazy |= shifts[y * cells.x + x].x != 0.0f || shifts[y * cells.x + x].y != 0.0f;
    return hazy;
}

// Writes the picture as it is seen through the shifts of render/haze.cl, but only where there are any. Each work-item
// takes half a block.
kernel void bend_light(uint2 size, uint2 cells, global float4 *shifts, global const Channels *picture, global Channels *bent)
{
    const uint index = get_global_id(0);
    const uint2 corner = half_block_corner(size, index);
    if (!is_hazy(size, cells, shifts, corner))
        return;
    const Level haze = {shifts, (int2)(cells.x, cells.y)};
    const float2 sides = (float2)(size.x, size.y), to_cells = (float2)(cells.x, cells.y) / sides;
#pragma unroll 1
    for (uint each = 0; each < 8; each++) {
        const float2 pixel = (float2)(corner.x + each % 4, corner.y + each / 4), from = pixel + tap(haze, (pixel + 0.5f) * to_cells).xy * sides;
        const int x = floor(from.x), y = floor(from.y);
        const float4 below = mix(pixel_in(picture, size, x, y), pixel_in(picture, size, x + 1, y), from.x - x);
        const float4 above = mix(pixel_in(picture, size, x, y + 1), pixel_in(picture, size, x + 1, y + 1), from.x - x);
        const float4 light = mix(below, above, from.y - y);
        global float *red = (global float *)(bent + 4 * index) + each;
        red[0] = light.x, red[8] = light.y, red[16] = light.z, red[24] = light.w;
    }
}

// Puts those parts back into the picture.
kernel void keep_bent(uint2 size, uint2 cells, global const float4 *shifts, global Channels *picture, global const Channels *bent)
{
    const uint index = get_global_id(0);
    if (is_hazy(size, cells, shifts, half_block_corner(size, index)))
        for (uint channel = 4 * index; channel < 4 * index + 4; channel++)
            picture[channel] = bent[channel];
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
    pyramid[index] = clamp(sum * (1.0f / 16.0f), 0.0f, BRIGHTEST);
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

void show(SCREEN screen, uint2 size, uint x, uint y, Channels red, Channels green, Channels blue)
{
#if !USE_IMAGES
    const int8 words = convert_int8(red) | convert_int8(green) << 8 | convert_int8(blue) << 16 | (int)0xff000000u;
#endif
#pragma unroll
    for (uint each = 0; each < 8; each++)
        if (x + each % 4 < size.x && y + each / 4 < size.y)
#if !USE_IMAGES
            screen[(y + each / 4) * size.x + x + each % 4] = ((const int *)&words)[each];
#else
            write_imagef(screen, (int2)(x + each % 4, y + each / 4),
                         (float4)(((float *)&red)[each], ((float *)&green)[each], ((float *)&blue)[each], 255.0f) * (1.0f / 255.0f));
#endif
}

// One channel of the glow, from its values at a block's corners.
#define GLOW(c) (low[0].c + (low[1].c - low[0].c) * across + (high[0].c - low[0].c + (high[1].c - high[0].c - low[1].c + low[0].c) * across) * up)

// Each work-item takes half a block.
kernel void tone_map(uint2 size, Film film, global const Channels *picture, global float4 *pyramid, SCREEN screen)
{
    const Level level = level_of(pyramid, size, 0);
    const uint index = get_global_id(0), row = index / 2 / blocks_of(size).x, column = index / 2 - row * blocks_of(size).x;
    const uint x = 4 * column, y = 4 * row + index % 2 * 2;
    if (y >= size.y)
        return;
    global const float4 *low = level.texels + (row + (int)MARGIN) * level.size.x + column + (int)MARGIN, *high = low + level.size.x;
    const Channels across = (Channels)(RISING, RISING), rows = (Channels)((float4)(0.5f), (float4)(1.5f));
    const Channels up = 0.25f * (rows + (float)(y % 4)), spread = GLOW(w);
    Channels red = with_glow(picture[4 * index], GLOW(x), spread, film.exposure, film.bloom, film.filmic);
    Channels green = with_glow(picture[4 * index + 1], GLOW(y), spread, film.exposure, film.bloom, film.filmic);
    Channels blue = with_glow(picture[4 * index + 2], GLOW(z), spread, film.exposure, film.bloom, film.filmic);
    const Channels peak = max(red, max(green, blue));
    red = tone(red, peak, film.filmic), green = tone(green, peak, film.filmic), blue = tone(blue, peak, film.filmic);
    const Channels clear = 1.0f - opacity_of(picture[4 * index + 3], max(red, max(green, blue)));
    // The background is given as square roots, as in shaders/background.glsl.
    const Channels xs = (float)x + 4.0f * across, ys = (float)y + rows, height = ys / (float)size.y;
#define ROOT(c) (film.background_bottom.c + (film.background_top.c - film.background_bottom.c) * height)
    show(screen, size, x, y, steps_of(encode(red + clear * ROOT(x) * ROOT(x)), xs, ys),
         steps_of(encode(green + clear * ROOT(y) * ROOT(y)), xs, ys), steps_of(encode(blue + clear * ROOT(z) * ROOT(z)), xs, ys));
}
