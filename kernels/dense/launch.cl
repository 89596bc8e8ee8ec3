// Takes the newborns of a dense set from their births to the moment that the other particles have reached.
#include "spawning/events.h"
#include "world/world.h"

// A newborn's age is minus its delay within a `window` of time, which ends `elapsed` seconds into the step.
// Afterwards it is as at the step's start, like everyone else's, and so may still be negative.
kernel void launch(PARTICLE_PARAMETERS, WORLD_PARAMETERS, uint first, float radius, float window, float elapsed)
{
    const uint slot = first + get_global_id(0);
    if (slot >= slot_count)
        return;
    const float flown = fmax(window + get_age(PARTICLES, slot), 0.0f);
    const float3 start = get_position(PARTICLES, slot);
    float3 position = start, velocity = get_velocity(PARTICLES, slot);
    integrate(&position, &velocity, world_push_at(WORLD, start, velocity), flown);
    world_sweep(WORLD, start, &position, &velocity, radius, false);
    set_position(PARTICLES, slot, position);
    set_velocity(PARTICLES, slot, velocity);
    set_age(PARTICLES, slot, flown - elapsed);
    set_previous_age(PARTICLES, slot, flown - elapsed);
}
