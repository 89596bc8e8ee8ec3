// From the splat's sums straight to the finished picture, as shaders/post/ would make it.
//
// Bloom's pyramid is one buffer. Level 0 is a quarter of the picture's size, and each later level half the one before.
// The picture is kept in runs of four pixels, each run as a float4 of red, of green and of blue, for a CPU's vector unit.
#include "light.h"

#define vec3 float4
#define vec4 float4
#define inversesqrt native_rsqrt
#include "post/film.glsl"

typedef struct {
    int2 size;
    uint first;
} Level;

Level next_level(Level level)
{
    const Level next = {(level.size + 1) / 2, level.first + level.size.x * level.size.y};
    return next;
}

Level level_of(uint2 size, uint number)
{
    Level level = {(int2)((size.x + 3) / 4, (size.y + 3) / 4), 0};
    while (number--)
        level = next_level(level);
    return level;
}

float4 texel(global const float4 *pyramid, Level level, int x, int y)
{
    return pyramid[level.first + clamp(y, 0, level.size.y - 1) * level.size.x + clamp(x, 0, level.size.x - 1)];
}

// Each work-item takes a block of 4 x 4 pixels, and makes one texel of level 0.
kernel void take_light(uint2 size, uint layers, global Light *light, global uint *carries, float exposure,
                       global float4 *picture, global float4 *pyramid)
{
    const int2 blocks = level_of(size, 0).size;
    const uint block = get_global_id(0), bottom = block / blocks.x * 4, left = block % blocks.x * 4;
    if (bottom >= size.y)
        return;
    float3 sum = 0.0f;
    const uint columns = min(size.x - left, 4u), top = min(bottom + 4, size.y);
    for (uint y = bottom; y < top; y++) {
        float3 run[4];
#pragma unroll
        for (uint x = 0; x < 4; x++) {
            run[x] = x < columns ? take_pixel(light, carries, y * size.x + left + x, size.x * size.y, layers) : (float3)(0.0f);
            sum += run[x];
        }
        global float4 *channels = picture + 3 * (y * blocks.x + left / 4);
        channels[0] = (float4)(run[0].x, run[1].x, run[2].x, run[3].x);
        channels[1] = (float4)(run[0].y, run[1].y, run[2].y, run[3].y);
        channels[2] = (float4)(run[0].z, run[1].z, run[2].z, run[3].z);
    }
    pyramid[block] = (float4)(fmin(sum * (exposure / (columns * (top - bottom))), BRIGHTEST), 0.0f);
}

// Makes the levels from `first` to `last`, weighting texels 1, 3, 3, 1. For more than one, launch a single work-group.
kernel void halve(uint2 size, uint first, uint last, global float4 *pyramid)
{
    for (uint number = first; number <= last; number++) {
        const Level fine = level_of(size, number - 1), coarse = next_level(fine);
        for (int index = get_global_id(0); index < coarse.size.x * coarse.size.y; index += get_global_size(0)) {
            const int x = index % coarse.size.x * 2, y = index / coarse.size.x * 2;
            float4 sum = 0.0f;
#pragma unroll
            for (int row = -1; row <= 2; row++) {
                const float4 inner = texel(pyramid, fine, x, y + row) + texel(pyramid, fine, x + 1, y + row);
                const float4 outer = texel(pyramid, fine, x - 1, y + row) + texel(pyramid, fine, x + 2, y + row);
                sum += (3.0f * inner + outer) * (row == 0 || row == 1 ? 3.0f : 1.0f);
            }
            pyramid[coarse.first + index] = sum * (1.0f / 64.0f);
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

// Three texels of a row around column x, weighted for a place `share` of the way across the middle one.
float4 smooth_row(global const float4 *pyramid, Level level, int x, int y, float share)
{
    return texel(pyramid, level, x - 1, y) * (1.0f - share) + texel(pyramid, level, x, y) + texel(pyramid, level, x + 1, y) * share;
}

// Level 0 becomes the glow: the weighted sum of all levels.
kernel void gather_glow(uint2 size, uint levels, global const float *weights, global float4 *pyramid)
{
    Level level = level_of(size, 0);
    const int index = get_global_id(0);
    if (index >= level.size.x * level.size.y)
        return;
    float2 place = (float2)(index % level.size.x, index / level.size.x) + 0.5f;
    float4 sum = pyramid[index] * weights[0];
    for (uint number = 1; number < levels; number++) {
        level = next_level(level);
        place *= 0.5f;
        const int x = place.x, y = place.y;
        const float2 share = place - (float2)(x, y);
        sum += 0.25f * weights[number] *
               (smooth_row(pyramid, level, x, y - 1, share.x) * (1.0f - share.y) + smooth_row(pyramid, level, x, y, share.x) +
                smooth_row(pyramid, level, x, y + 1, share.x) * share.y);
    }
    pyramid[index] = sum;
}

// The glow in one column of level 0, at the height of a row of pixels.
float4 glow_at(global const float4 *pyramid, Level level, int column, int y)
{
    const int below = (y + 2) / 4 - 1;
    const float up = (y + 2) % 4 * 0.25f + 0.125f;
    return texel(pyramid, level, column, below) * (1.0f - up) + texel(pyramid, level, column, below + 1) * up;
}

// One channel of a run, from that channel of the glow in the columns around it.
float4 light_of(Film film, float4 sharp, float left, float middle, float right)
{
    const float4 glow = left * (float4)(0.375f, 0.125f, 0.0f, 0.0f) + middle * (float4)(0.625f, 0.875f, 0.875f, 0.625f) +
                        right * (float4)(0.0f, 0.0f, 0.125f, 0.375f);
    return fmin(sharp * film.sharp_gain, BRIGHTEST) + glow * film.glow_gain;
}

// `root` is the background's square root, as in shaders/background.glsl.
float4 finish(float4 light, float4 peak, float root, uint x, uint y)
{
    const float4 shown = tone(light, peak);
    return steps_of(encode(shown + (1.0f - shown) * (root * root)), (float)x + (float4)(0.5f, 1.5f, 2.5f, 3.5f), y + 0.5f);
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

// Each work-item takes one run.
kernel void tone_map(uint2 size, Film film, global const float4 *picture, global const float4 *pyramid, SCREEN screen)
{
    const Level level = level_of(size, 0);
    const uint run = get_global_id(0), y = run / level.size.x, column = run - y * level.size.x, x = 4 * column;
    if (y >= size.y)
        return;
    const float4 left = glow_at(pyramid, level, (int)column - 1, y), middle = glow_at(pyramid, level, column, y),
                 right = glow_at(pyramid, level, column + 1, y);
    float4 red = light_of(film, picture[3 * run], left.x, middle.x, right.x);
    float4 green = light_of(film, picture[3 * run + 1], left.y, middle.y, right.y);
    float4 blue = light_of(film, picture[3 * run + 2], left.z, middle.z, right.z);
    const float4 peak = fmax(red, fmax(green, blue));
    const float3 root = film.background_bottom + (film.background_top - film.background_bottom) * ((y + 0.5f) / size.y);
    red = finish(red, peak, root.x, x, y);
    green = finish(green, peak, root.y, x, y);
    blue = finish(blue, peak, root.z, x, y);
    show(screen, size.x, x, y, red.x, green.x, blue.x);
    show(screen, size.x, x + 1, y, red.y, green.y, blue.y);
    show(screen, size.x, x + 2, y, red.z, green.z, blue.z);
    show(screen, size.x, x + 3, y, red.w, green.w, blue.w);
}
