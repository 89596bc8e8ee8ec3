// Each particle's colour and size, worked out by the code that the renderers use.
#include "cloud.h"

kernel void appearance(CLOUD_PARAMETERS, global float4 *colors, global float *sizes)
{
    const uint slot = get_global_id(0);
    Particle particle;
    if (!load_particle(CLOUD, slot, &particle))
        return;
    const Appearance seen = appearance_of(CLOUD, slot, particle);
    colors[slot] = seen.color;
    sizes[slot] = seen.size;
}
