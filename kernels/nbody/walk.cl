// Barnes and Hut's walk. A team measures distances from the box around all its bodies, so its work-items take the same
// way through the tree without a word between them.
#define WITH_DEPTH 1

#include "maths.h"
#include "nbody/node.h"
#include "nbody/pull.h"

INLINE float3 larger(float3 one, float3 other)
{
#if ON_CPU
    return one > other ? one : other; // fmax looks out for NaN, which takes a CPU several instructions
#else
    return fmax(one, other);
#endif
}

INLINE void walk(global const float4 *positions, global const Node *nodes, uint home, float softening_squared,
                 global float4 *fields)
{
    const uint first = nodes[home].branch.first, end = nodes[home].branch.end, node_count = nodes[0].branch.after;
    float3 low = positions[first].xyz, high = low;
    for (uint slot = first + 1; slot < end; slot++) {
        low = -larger(-low, -positions[slot].xyz);
        high = larger(high, positions[slot].xyz);
    }
    const float3 middle = 0.5f * (low + high), extent = 0.5f * (high - low);
    Held bodies[BLOCK];
    hold(bodies, positions, first, end);
    pull_within(bodies, positions, first, end, softening_squared);

    for (uint node = 0; node < node_count;) {
        const float4 body = nodes[node].body;
        const Branch branch = nodes[node].branch;
        const float3 gap = larger(fabs(body.xyz - middle) - extent, (float3)(0.0f));
        uint next = branch.after;
        if (node <= home && home < next) {
            if (node != home && branch.reach_squared != BLURRED)
                next = node + 1;
        } else if (dot3(gap, gap) >= branch.reach_squared) {
            pull(bodies, body, softening_squared);
        } else if (next == node + 1) {
            for (uint slot = branch.first; slot < branch.end; slot++)
                pull(bodies, positions[slot], softening_squared);
        } else {
            next = node + 1;
        }
        node = next;
    }
    release(bodies, fields, first, end, false);
}

// Only the device knows how many teams there are, so each of `stride` walkers takes every stride-th.
kernel void tree_pull(global const float4 *positions, global const Node *nodes, global const uint *teams,
                      global const uint *team_count, uint stride, float softening_squared,
                      global float4 *fields)
{
    for (uint team = get_global_id(0) / LANES; team < *team_count; team += stride)
        walk(positions, nodes, teams[team], softening_squared, fields);
}
