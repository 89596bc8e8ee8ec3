// Ageing and dying in a dense set. The world here has just the colliders that kill.
#include "spawning/events.h"
#include "world/world.h"

kernel void begin_step(PARTICLE_PARAMETERS)
{
    if (get_global_id(0) < slot_count)
        remember_place(PARTICLES, get_global_id(0));
}

// The dead stay in their slots until the next step, so that their children can be born.
kernel void end_step(PARTICLE_PARAMETERS, WORLD_PARAMETERS, float radius, float dt, global uint *removed)
{
    const uint slot = get_global_id(0);
    if (slot >= slot_count)
        return;
    const float age = get_age(PARTICLES, slot), lifetime = get_lifetime(PARTICLES, slot), unborn = fmax(-age, 0.0f);
    float3 position = get_position(PARTICLES, slot);
    float end = age + dt >= lifetime ? fmax(lifetime - age, 0.0f) : INFINITY; // seconds into the step
#if HAS_COLLIDERS
    const Hit hit = first_moving_hit(WORLD, get_previous_position(PARTICLES, slot), position, radius, dt - unborn, 0.0f);
    if (hit.share != MISS) {
        position = resting_place(hit);
        end = fmin(end, unborn + hit.share * (dt - unborn));
    }
#endif
    set_age(PARTICLES, slot, age + dt);
    set_events(PARTICLES, slot, end == INFINITY ? 0 : encode_moment(end / fmax(dt, 1e-20f)));
    if (end != INFINITY) {
        set_position(PARTICLES, slot, position);
        set_source(PARTICLES, slot, get_source(PARTICLES, slot) | REMOVED);
        atomic_inc(removed);
    }
}
