// Far from the scene's origin, float32 can't hold a sub-step's move. There the grains take each step in coordinates
// about `settings.origin`, and between steps `remainder` keeps the digits that `position` has no room for.
#include "particles/attributes.h"

kernel void grains_to_local(Granular settings, PARTICLE_PARAMETERS)
{
    const uint slot = get_global_id(0);
    if (slot >= slot_count)
        return;
    volatile float3 rounded = get_position(PARTICLES, slot) - settings.origin; // or fast maths adds the remainder first
    set_position(PARTICLES, slot, rounded + get_remainder(PARTICLES, slot));
}

kernel void grains_to_scene(Granular settings, PARTICLE_PARAMETERS)
{
    const uint slot = get_global_id(0);
    if (slot >= slot_count)
        return;
    const float3 nearby = get_position(PARTICLES, slot);
    volatile float3 rounded = nearby + settings.origin; // or fast maths cancels the remainder
    volatile float3 kept = rounded - settings.origin;
    set_position(PARTICLES, slot, rounded);
    set_remainder(PARTICLES, slot, nearby - kept);
}
