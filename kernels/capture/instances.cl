// Each mesh particle's turn and proportions, as the renderer draws them.
#include "render/tumble.h"

kernel void instances(DRAWABLE_PARAMETERS, Tumble tumble, float ahead, float variety, global float4 *turns, global float2 *proportions)
{
    const uint slot = get_global_id(0);
    Particle particle;
    if (!load_particle(DRAWABLE, slot, &particle))
        return;
    turns[slot] = mesh_turn(DRAWABLE, slot, particle, tumble, ahead);
    // As in shaders/particles/mesh.vert.
    const float2 own = (float)(trait_bits(particle.key, TRAIT_FRAME) & 255) / 255.0f * (float2)(1.0f, 13.7f);
    proportions[slot] = 1.0f - variety * (own - floor(own));
}
