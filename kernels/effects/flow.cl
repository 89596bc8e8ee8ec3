// Looks up the liquid at each of an effect's particles, for the force "liquid".
#include "liquid_field.h"
#include "particles/attributes.h"

kernel void sample_flow(PARTICLE_PARAMETERS, LIQUID_PARAMETERS)
{
    const uint slot = get_global_id(0);
    if (is_alive(PARTICLES, slot))
        set_flow(PARTICLES, slot, sample_liquid(LIQUID, get_position(PARTICLES, slot)));
}
