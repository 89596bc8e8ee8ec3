// effects/update.cl, for dust.
#include "dust.h"
#include "effects/step.h"

DUST_KERNEL void update_dust(CLOUD_PARAMETERS, WORLD_PARAMETERS, SPLAT_PARAMETERS, STEP_PARAMETERS, uint rounds)
{
    ASSUME_DUST, events_column = 0;
    local Pool pool;
    if (light)
        clear_pool(&pool);
    const Ring births = *ring;
    const uint first = first_dust(rounds), end = end_of_dust(look, rounds);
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
        if (step_particle(CLOUD, WORLD, STEP, slot, key_in_ring(births, slot, look), place, velocity, &particle) && light) {
            particle.life = life_of(look, particle);
            splat_mote(SPLAT, CLOUD, &pool, slot, particle);
        }
    }
    if (light)
        drain_pool(SPLAT, &pool);
}
