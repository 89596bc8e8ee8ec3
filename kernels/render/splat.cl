// The splat renderer: particles into sums of light, and the sums into the shared texture.
#include "render/canvas.h"
#include "specialised.h"

kernel void splat(SPLAT_PARAMETERS, DRAWABLE_PARAMETERS)
{
    Particle particle;
    const bool alive = load_particle(DRAWABLE, get_global_id(0), &particle);
    add_spots_together(SPLAT, alive ? splat_particle(SPLAT, DRAWABLE, get_global_id(0), particle) : NO_SPOT);
}

SPECIALISED_KERNEL void splat_specialised(SPLAT_PARAMETERS, DRAWABLE_PARAMETERS)
{
    ASSUME_SPECIALISED;
    local Accumulator accumulator;
    clear_accumulator(&accumulator);
    Particle particle;
    for (uint slot = first_slot_of(SPECIALISED_ROUNDS); slot < end_slot_of(look, SPECIALISED_ROUNDS); slot += GROUP_SIZE)
        if (load_particle(DRAWABLE, slot, &particle))
            splat_accumulated(SPLAT, DRAWABLE, &accumulator, slot, particle);
    flush_accumulator(SPLAT, &accumulator);
}

kernel void resolve(uint2 size, uint layers, global Light *light, global uint *carries, CANVAS_OUT canvas)
{
    const uint pixel = get_global_id(0), y = pixel / size.x, x = pixel - y * size.x;
    if (y >= size.y)
        return;
    write_canvas(canvas, size.x, x, y, (float4)(take_pixel(light, carries, pixel, size.x * size.y, layers), 0.0f));
}

// Each work-item counts, among every `stride`th slot from its own, the particles alive and those in the picture.
kernel void census(Splat splat, DRAWABLE_PARAMETERS, uint stride, global uint2 *counts)
{
    if (get_global_id(0) >= stride)
        return;
    uint2 count = 0;
    Particle particle;
    for (ulong slot = get_global_id(0); slot < look.slots; slot += stride)
        if (load_particle(DRAWABLE, slot, &particle))
            count += (uint2)(1, in_picture(splat, project(splat, particle.position), 0.0f));
    counts[get_global_id(0)] = count;
}
