// Each particle's colour and size, worked out by the code that the renderers use.
#include "drawable.h"

kernel void appearance(DRAWABLE_PARAMETERS, global float4 *colors, global float *sizes)
{
    const uint slot = get_global_id(0);
    Particle particle;
    if (!load_particle(DRAWABLE, slot, &particle))
        return;
    const Appearance seen = appearance_of(DRAWABLE, slot, particle);
    colors[slot] = seen.color;
    sizes[slot] = seen.size;
}
