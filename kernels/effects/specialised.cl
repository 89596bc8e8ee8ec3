// effects/update.cl, for millions of particles with a simple look.
#include "specialised.h"
#include "effects/step.h"

SPECIALISED_KERNEL void update_specialised(DRAWABLE_PARAMETERS, WORLD_PARAMETERS, SPLAT_PARAMETERS, STEP_PARAMETERS, uint rounds)
{
    ASSUME_SPECIALISED, events_column = 0;
    local Accumulator accumulator;
    if (light)
        clear_accumulator(&accumulator);
    const Ring births = *ring;
    const uint first = first_slot_of(rounds), end = end_slot_of(look, rounds);
    // Each particle's loads go out a round early, so that memory is busy while the arithmetic runs.
    float4 next_place = first < end ? positions[first] : (float4)(0.0f);
    float3 next_velocity = first < end ? vload3(first, velocities) : (float3)(0.0f);
#pragma unroll 1
    for (uint slot = first; slot < end; slot += GROUP_SIZE) {
        const float4 place = next_place;
        const float3 velocity = next_velocity;
        if (slot + GROUP_SIZE < end) {
            next_place = positions[slot + GROUP_SIZE];
            next_velocity = vload3(slot + GROUP_SIZE, velocities);
        }
        Particle particle;
        if (step_particle(DRAWABLE, WORLD, STEP, slot, key_in_ring(births, slot, look), place, velocity, &particle) && light) {
            particle.life = life_of(look, particle);
            splat_accumulated(SPLAT, DRAWABLE, &accumulator, slot, particle);
        }
    }
    if (light)
        flush_accumulator(SPLAT, &accumulator);
}
