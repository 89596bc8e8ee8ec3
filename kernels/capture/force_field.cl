// The acceleration of a particle at rest, in the middle of each cell of a box.
#include "world/world.h"

kernel void sample_forces(WORLD_PARAMETERS, float3 low, float3 cell, uint3 sides, global float *vectors)
{
    const uint index = get_global_id(0);
    if (index >= sides.x * sides.y * sides.z)
        return;
    const uint3 place = (uint3)(index % sides.x, index / sides.x % sides.y, index / (sides.x * sides.y));
    Body body = body_at(WORLD, low + (convert_float3(place) + 0.5f) * cell, (float3)(0.0f));
    body.identity.lifetime = INFINITY;
    vstore3(scene_forces(WORLD, body).acceleration, index, vectors);
}
