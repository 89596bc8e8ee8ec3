// One step of one emitter's particles and, if asked, their light, in a single pass over memory.
#include "splat.h"
#include "effects/step.h"

kernel void update(DRAWABLE_PARAMETERS, WORLD_PARAMETERS, SPLAT_PARAMETERS, STEP_PARAMETERS)
{
    driven = 0; // a look with drivers is drawn after the step
    const uint slot = get_global_id(0);
    Spot spot = NO_SPOT;
    if (slot < look.slots) {
        // Both loads go out before either is needed: a branch between them would halve the bytes in flight.
        const float4 place = positions[slot];
        const float3 velocity = vload3(slot, velocities);
        if (has_previous_position(PARTICLES))
            remember_place(PARTICLES, slot);
        Particle particle;
        if (step_particle(DRAWABLE, WORLD, STEP, slot, key_in_ring(*ring, slot, look), place, velocity, &particle) && light) {
            particle.life = life_of(look, particle);
            spot = splat_particle(SPLAT, DRAWABLE, slot, particle, (float3)(1.0f));
        }
    }
    add_spots_together(SPLAT, spot);
}
