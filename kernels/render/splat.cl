// The splat renderer: particles into sums of light. These kernels take those that are no larger than a pixel.
#include "render/lighting.h"
#include "render/splat_large.h"
#include "specialised.h"

kernel void splat(SPLAT_PARAMETERS, DRAWABLE_PARAMETERS, LIGHTING_PARAMETERS)
{
    Particle particle;
    Spot spot = NO_SPOT;
    if (load_particle(DRAWABLE, get_global_id(0), &particle)) {
        const float3 illumination = look.lit && lamp_shares ? light_on_point(LIGHTING, particle.position, particle.key) : (float3)(1.0f);
        spot = splat_particle(SPLAT, DRAWABLE, get_global_id(0), particle, illumination);
    }
    add_spots_together(SPLAT, spot);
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
