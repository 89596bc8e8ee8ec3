// The splat renderer: particles into sums of light, and the sums into the shared texture.
#include "render/canvas.h"
#include "dust.h"

kernel void splat(SPLAT_PARAMETERS, CLOUD_PARAMETERS)
{
    Particle particle;
    const bool alive = load_particle(CLOUD, get_global_id(0), &particle);
    add_spots_together(SPLAT, alive ? splat_particle(SPLAT, CLOUD, get_global_id(0), particle) : NO_SPOT);
}

DUST_KERNEL void splat_dust(SPLAT_PARAMETERS, CLOUD_PARAMETERS)
{
    ASSUME_DUST;
    local Pool pool;
    clear_pool(&pool);
    Particle particle;
    for (uint slot = first_dust(DUST_ROUNDS); slot < end_of_dust(look, DUST_ROUNDS); slot += GROUP_SIZE)
        if (load_particle(CLOUD, slot, &particle))
            splat_mote(SPLAT, CLOUD, &pool, slot, particle);
    drain_pool(SPLAT, &pool);
}

kernel void resolve(uint2 size, uint layers, global Light *light, global uint *carries, CANVAS_OUT canvas)
{
    const uint pixel = get_global_id(0), y = pixel / size.x, x = pixel - y * size.x;
    if (y >= size.y)
        return;
    write_canvas(canvas, size.x, x, y, (float4)(take_pixel(light, carries, pixel, size.x * size.y, layers), 0.0f));
}

// Each work-item counts, among every `stride`th slot from its own, the particles alive and those in the picture.
kernel void census(Splat splat, CLOUD_PARAMETERS, uint stride, global uint2 *counts)
{
    if (get_global_id(0) >= stride)
        return;
    uint2 count = 0;
    Particle particle;
    for (ulong slot = get_global_id(0); slot < look.slots; slot += stride)
        if (load_particle(CLOUD, slot, &particle))
            count += (uint2)(1, in_picture(splat, project(splat, particle.position), 0.0f));
    counts[get_global_id(0)] = count;
}
