// Each slot's colour and size, worked out by the code that the renderers use. An empty slot's size is negative.
#include "cloud.h"

kernel void appearance(CLOUD_PARAMETERS, global float4 *colors, global float *sizes)
{
    const uint slot = get_global_id(0);
    Particle particle;
    if (slot >= look.slots)
        return;
    Appearance seen = {(float4)(0.0f), -1.0f};
    if (load_particle(CLOUD, slot, &particle))
        seen = appearance_of(CLOUD, slot, particle);
    colors[slot] = seen.color;
    sizes[slot] = seen.size;
}
