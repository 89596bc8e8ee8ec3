// An animated mesh collider's distances and velocities at one moment, between two of its baked frames.
#include "world/tables.h"

// A frame's velocity at `point`, and in w the distance that the frame gives there `later` seconds on.
// The surface is carried along by its velocity: blending two distances as they are would make thin limbs vanish.
float4 carried_sample(global const float *distances, global const float *velocities, BakedFrame frame, float3 point)
{
    const float3 velocity = lattice_vector(velocities, lattice_corner(frame.velocities, lattice_place(frame.velocities, point), 3));
    const float3 place = lattice_place(frame.distances, point - velocity * frame.later);
    return (float4)(velocity, lattice_sample(distances, lattice_corner(frame.distances, place, 1), 0).w);
}

// The velocities follow the distances in `tables`. `pace` is the clip's seconds for each of the scene's.
kernel void pose(global const float *distances, global const float *velocities, BakedFrame before, BakedFrame after, float share,
                 float pace, Lattice posed, global float *tables)
{
    const uint3 sides = posed.last + 1;
    const uint index = get_global_id(0), count = sides.x * sides.y * sides.z;
    if (index >= count)
        return;
    const uint3 cell = (uint3)(index % sides.x, index / sides.x % sides.y, index / (sides.x * sides.y));
    const float3 point = posed.origin + convert_float3(cell) / posed.density;
    const float4 blend = mix(carried_sample(distances, velocities, before, point), carried_sample(distances, velocities, after, point), share);
    tables[posed.start + index] = blend.w;
    vstore3(blend.xyz * pace, index, tables + posed.start + count);
}
