// What the host reads: the liquid's health, and the motion that sets the number of sub-steps.
#include "fluid/neighbours.h"
#include "fluid/origin.h"
#include "fluid/solids.h"

// Each work-item's sums of compression, squared speed, and particles with a full list.
kernel void fluid_measure(LIST_PARAMETERS, global const float4 *position, global const float4 *velocity, global float4 *sums)
{
    if (!sums)
        return;
    float4 own = 0.0f;
    for (size_t slot = get_global_id(0); slot < liquid.count; slot += get_global_size(0))
        own += (float4)(fmax(position[slot].w, 0.0f), dot3(velocity[slot].xyz, velocity[slot].xyz), lengths[slot] == FULL_LIST, 0.0f);
    sums[get_global_id(0)] = own;
}

// The square of the speed that matters: against a solid that the particle can reach within `horizon` seconds, and
// otherwise against its first few neighbours. Liquid that falls through empty space needs no sub-steps for it.
float closing_square(LIST_PARAMETERS, WORLD_PARAMETERS, uint self, float3 here, float horizon, global const float4 *velocity)
{
    const float3 own = velocity[self].xyz;
    const float square = dot3(own, own), distance = solids_near(WORLD, here, liquid.spacing, 0.0f).distance - liquid.spacing;
    if (distance < length3(own) * horizon)
        return square;
    if (!lengths[self])
        return 0.0f;
    const Vectors4 other = gather(velocity, quad_at(LISTS, self, 0));
    const float4 x = other.x - own.x, y = other.y - own.y, z = other.z - own.z, squares = x * x + y * y + z * z;
    return fmax(fmax(squares.x, squares.y), fmax(squares.z, squares.w));
}

float4 combined(float4 first, float4 second) { return (float4)(first.xyz + second.xyz, fmax(first.w, second.w)); }

// For each work-group: the sums of squared speed, of the forces' acceleration and of particles, and the largest squared speed.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void fluid_measure_motion(LIST_PARAMETERS, WORLD_PARAMETERS, float horizon, global const float4 *position,
                          global const float4 *velocity, global float4 *totals)
{
    local float4 parts[GROUP_SIZE];
    const uint item = get_local_id(0);
    float4 own = 0.0f;
    for (size_t slot = get_global_id(0); slot < liquid.count; slot += get_global_size(0)) {
        SET_SUBJECT(slot);
        const float3 here = position[slot].xyz;
        const float square = closing_square(LISTS, WORLD, slot, here, horizon, velocity);
        const float acceleration = length3(external_acceleration(liquid, WORLD, here, velocity[slot].xyz));
        own = combined(own, (float4)(square, acceleration < INFINITY ? acceleration : 0.0f, 1.0f, square));
    }
    parts[item] = own;
    for (uint width = GROUP_SIZE / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < width)
            parts[item] = combined(parts[item], parts[item + width]);
    }
    if (item == 0 && totals)
        totals[get_group_id(0)] = parts[0];
}
