// The splat renderer: particles into sums of light. These kernels take those that are no larger than a pixel.
#include "render/lighting.h"
#include "render/splat_large.h"

Spot spot_of(SPLAT_PARAMETERS, DRAWABLE_PARAMETERS, LIGHTING_PARAMETERS, uint slot)
{
    Particle particle;
    if (!load_particle(DRAWABLE, slot, &particle))
        return NO_SPOT;
    Appearance appearance = appearance_of(DRAWABLE, slot, particle);
    if (look.lit && lamp_shares)
        appearance.color.xyz *= light_on_point(LIGHTING, particle.position, particle.key);
    return splat_particle(SPLAT, look, slot, particle, appearance);
}

kernel void splat(SPLAT_PARAMETERS, DRAWABLE_PARAMETERS, LIGHTING_PARAMETERS)
{
    add_spots_together(SPLAT, spot_of(SPLAT, DRAWABLE, LIGHTING, get_global_id(0)));
}

#if BULK
#include "bulk.h"

BULK_KERNEL void splat_bulk(SPLAT_PARAMETERS, DRAWABLE_PARAMETERS, LIGHTING_PARAMETERS, uint rounds)
{
    local Accumulator accumulator;
    clear_accumulator(&accumulator);
    const uint item = get_global_id(0), end = end_slot_of(item, rounds, look);
    for (uint slot = first_slot_of(item, rounds), misses = 0; slot < end; slot += GROUP_SIZE)
        accumulate_spot(SPLAT, &accumulator, spot_of(SPLAT, DRAWABLE, LIGHTING, slot), &misses);
    flush_accumulator(SPLAT, &accumulator);
}
#endif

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
