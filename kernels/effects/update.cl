// One step of one emitter's particles and, if asked, their light, in a single pass over memory.
#include "splat.h"
#include "effects/step.h"

#define UPDATE_PARAMETERS DRAWABLE_PARAMETERS, WORLD_PARAMETERS, SPLAT_PARAMETERS, STEP_PARAMETERS
#define UPDATE DRAWABLE, WORLD, SPLAT, STEP

Spot spot_after_step(UPDATE_PARAMETERS, uint slot, Particle particle, uint tint)
{
    driven = 0; // a look with drivers is drawn after the step
    if (!HAS_COLLIDERS)
        depths = 0; // see `Update.can_draw_into`
    particle.life = life_of(look, particle);
    return splat_particle(SPLAT, look, slot, particle, appearance_with(DRAWABLE, slot, particle, HAS_TINTING_GOALS && tints ? tints[slot] : tint));
}

INLINED Spot update_slot(UPDATE_PARAMETERS, uint slot)
{
    // All loads go out before any is needed: a branch between them would halve the bytes in flight.
    const float4 place = positions[slot];
    const float3 velocity = vload3(slot, velocities);
    const uint tint = tints && light ? tints[slot] : 0;
    Particle particle;
    if (step_particle(DRAWABLE, WORLD, STEP, OBEY_RESPONSES, slot, key_in_ring(*ring, slot, look), place, velocity, &particle) == ALIVE && light)
        return spot_after_step(UPDATE, slot, particle, tint);
    return NO_SPOT;
}

#if BULK
#include "effects/bulk.h"
#else
kernel void update(UPDATE_PARAMETERS)
{
    const uint slot = get_global_id(0);
    add_spots_together(SPLAT, slot < look.slots ? update_slot(UPDATE, slot) : NO_SPOT);
}
#endif
