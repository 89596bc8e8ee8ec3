// Far from the scene's origin, float32 can't hold a sub-step's move. There the liquid takes each step in coordinates
// about `liquid.origin`, and between steps `remainder` keeps the digits that `position` has no room for.
#include "world/world.h"

// For the slots from `first` on.
kernel void fluid_to_local(Liquid liquid, uint first, global float4 *position, global const float *remainder)
{
    const uint self = first + get_global_id(0);
    if (self < liquid.count)
        position[self].xyz = (position[self].xyz - liquid.origin) + vload3(self, remainder);
}

kernel void fluid_to_scene(Liquid liquid, global float4 *position, global float *remainder)
{
    const uint self = get_global_id(0);
    if (self >= liquid.count)
        return;
    const float3 nearby = position[self].xyz;
    volatile float3 rounded = nearby + liquid.origin; // or a compiler's fast maths cancels the remainder
    vstore3(nearby - (rounded - liquid.origin), self, remainder);
    position[self].xyz = rounded;
}

// Of the scene's forces, over a sub-step. The colliders are in local coordinates, but the forces aren't.
float3 external_acceleration(Liquid liquid, WORLD_PARAMETERS, float3 here, float3 velocity)
{
    const NetForce net = world_force_at(WORLD, here + liquid.origin, velocity);
    return (net.acceleration - velocity * net.drag) * reciprocal(1.0f + net.drag * liquid.dt);
}
