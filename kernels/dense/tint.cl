// Takes the tints of a dense set's particles towards those of their goals.
#include "particles/attributes.h"
#include "world/world.h"

kernel void tint(PARTICLE_PARAMETERS, WORLD_PARAMETERS, float dt)
{
    const uint slot = get_global_id(0);
    if (slot >= slot_count)
        return;
    const Body body = body_at(WORLD, get_position(PARTICLES, slot), get_velocity(PARTICLES, slot));
    set_tint(PARTICLES, slot, tint_towards(body.goals, get_tint(PARTICLES, slot), dt));
}
