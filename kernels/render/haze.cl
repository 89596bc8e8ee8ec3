// Heat distortion: each particle is a weak lens, and the shifts that they give add up on a coarse grid, in integers.
#include "render/canvas.h"
#include "render/sprite.h"

#define SHIFT_UNITS 1024.0f // for a shift of one cell
#define WIDEST 24.0f        // cells; bounds one work-item's loop
#define LARGEST_SHIFT 0.03f // of the picture's height

// `view` has the grid's size. Of a crowd only every `stride`th particle counts, as if the scene had that many fewer.
kernel void add_haze(DRAWABLE_PARAMETERS, Lens view, uint stride, global const float *depths, uint2 size, global int *shifts)
{
    const uint slot = get_global_id(0) * stride;
    Particle particle;
    if (get_global_id(0) > look.slots / stride || !load_particle(DRAWABLE, slot, &particle))
        return;
    const Appearance appearance = appearance_of(DRAWABLE, slot, particle);
    const float3 spot = on_screen(view, particle.position + view.extrapolation * particle.velocity);
    const float radius = fmin(pixel_radius(view, appearance.size * sqrt((float)stride), spot.z), WIDEST);
    if (!in_view(view, spot, radius))
        return;
    // Some magnify and some shrink, so that a crowd shimmers and doesn't act as one lens.
    const float power = (particle.key & 1 ? SHIFT_UNITS : -SHIFT_UNITS) * look.distortion * appearance.color.w;
    for (int y = fmax(spot.y - radius, 0.0f); y < fmin(spot.y + radius, (float)view.size.y); y++)
        for (int x = fmax(spot.x - radius, 0.0f); x < fmin(spot.x + radius, (float)view.size.x); x++) {
            const float2 offset = (float2)(x, y) + 0.5f - spot.xy;
            const float inside = 1.0f - (offset.x * offset.x + offset.y * offset.y) / (radius * radius);
            const uint pixel = (2 * y + 1) * size.y / (2 * view.size.y) * size.x + (2 * x + 1) * size.x / (2 * view.size.x);
            if (inside > 0.0f && (!depths || depths[pixel] > spot.z)) {
                atomic_add(shifts + 2 * (y * view.size.x + x), (int)(offset.x * inside * inside * power));
                atomic_add(shifts + 2 * (y * view.size.x + x) + 1, (int)(offset.y * inside * inside * power));
            }
        }
}

// A cell's shift, as a share of the picture's sides. It leaves the sums at zero for the next frame.
float4 take_shift(uint2 cells, global int *shifts, uint cell)
{
    const float2 shift = (float2)(shifts[2 * cell], shifts[2 * cell + 1]) / SHIFT_UNITS, excess = shift / (LARGEST_SHIFT * cells.y);
    shifts[2 * cell] = shifts[2 * cell + 1] = 0;
    const float2 limited = shift * inverse_root(1.0f + excess.x * excess.x + excess.y * excess.y);
    return (float4)(limited / (float2)(cells.x, cells.y), 0.0f, 0.0f);
}

// For shaders/post/haze.frag.
kernel void resolve_haze(uint2 cells, global int *shifts, CANVAS_OUT canvas)
{
    const uint cell = get_global_id(0);
    if (cell < cells.x * cells.y)
        write_canvas(canvas, cells.x, cell % cells.x, cell / cells.x, take_shift(cells, shifts, cell));
}

// For `bend_light` in render/post_process.cl.
kernel void keep_haze(uint2 cells, global int *shifts, global float4 *kept)
{
    const uint cell = get_global_id(0);
    if (cell < cells.x * cells.y)
        kept[cell] = take_shift(cells, shifts, cell);
}
