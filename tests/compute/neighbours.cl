// For each particle: how many others are within reach, the sum of their ids, and how many candidates it took.
#include "compute/grid.h"

kernel void neighbours(GRID_PARAMETERS, uint count, float reach, global const float4 *position,
                       global const uint *identity, global uint4 *found)
{
    const uint self = get_global_id(0);
    if (self >= count)
        return;
    uint4 own = 0;
    FOR_CANDIDATES(other, position[self].xyz) {
        const float3 gap = fabs(position[other].xyz - position[self].xyz);
        own.z++;
        if (other != self && all(gap < reach))
            own.xy += (uint2)(1, identity[other]);
    }
    found[identity[self]] = own;
}
