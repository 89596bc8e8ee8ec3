// Sampled fields. They all lie in one buffer of floats, and a Lattice says where and how.
#include "maths.h"

// The eight samples around a place, and the place's share of the way across them.
typedef struct {
    uint first;
    uint3 stride;
    float3 share;
} Corner;

// A place in the lattice's own units, in which the samples are at whole numbers from 0 to `last`.
float3 lattice_place(Lattice lattice, float3 position) { return (position - lattice.origin) * lattice.density; }

Corner lattice_corner(Lattice lattice, float3 place, uint channels)
{
    const uint3 last = lattice.last;
    place = fmin(fmax(place, 0.0f), convert_float3(last));
    const uint3 cell = min(convert_uint3(place), max(last, 1u) - 1u);
    const uint3 stride = (uint3)(1, last.x + 1, (last.x + 1) * (last.y + 1)) * channels;
    const uint3 offset = cell * stride;
    const Corner corner = {lattice.start + offset.x + offset.y + offset.z, stride * min(last, 1u), place - convert_float3(cell)};
    return corner;
}

// One channel, interpolated linearly: its gradient in lattice units, and in w its value.
float4 lattice_sample(global const float *tables, Corner corner, uint channel)
{
    global const float *near = tables + corner.first + channel;
    const uint3 by = corner.stride;
    global const float *far = near + by.z;
    const float4 left = (float4)(near[0], near[by.y], far[0], far[by.y]);
    const float4 right = (float4)(near[by.x], near[by.x + by.y], far[by.x], far[by.x + by.y]);
    const float3 share = corner.share;
    const float4 along_x = mix(left, right, share.x), slope_x = right - left;
    const float2 along_y = mix(along_x.even, along_x.odd, share.y), slope_y = along_x.odd - along_x.even;
    const float2 slope_x_along_y = mix(slope_x.even, slope_x.odd, share.y);
    return (float4)(mix(slope_x_along_y.x, slope_x_along_y.y, share.z), mix(slope_y.x, slope_y.y, share.z),
                    along_y.y - along_y.x, mix(along_y.x, along_y.y, share.z));
}

// The first three channels.
float3 lattice_vector(global const float *tables, Corner corner)
{
    return (float3)(lattice_sample(tables, corner, 0).w, lattice_sample(tables, corner, 1).w, lattice_sample(tables, corner, 2).w);
}
