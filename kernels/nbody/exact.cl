// Every pair. A work-group is one team, and takes its sources a team's worth at a time.
#include "nbody/pull.h"

// The pull of the sources from `from` up to `to`, both multiples of TEAM_BODIES unless `to` is the count.
kernel __attribute__((reqd_work_group_size(LANES, 1, 1)))
void exact_pull(global const float4 *positions, uint count, uint from, uint to, float softening_squared,
                global float4 *fields)
{
    const uint first = get_group_id(0) * TEAM_BODIES, end = min(first + TEAM_BODIES, count);
    Held bodies[BLOCK];
    hold(bodies, positions, first, end);
#if !ON_CPU
    local float4 tile[TEAM_BODIES];
#endif
    for (uint start = from; start < to; start += TEAM_BODIES) {
        if (start == first)
            continue;
#if ON_CPU
        for (uint slot = start; slot < min(start + TEAM_BODIES, to); slot++)
            pull(bodies, positions[slot], softening_squared);
#else
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint slot = get_local_id(0); slot < TEAM_BODIES; slot += LANES)
            tile[slot] = start + slot < to ? positions[start + slot] : (float4)(0.0f);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint slot = 0; slot < TEAM_BODIES; slot += UNROLL) {
#pragma unroll
            for (uint next = 0; next < UNROLL; next++)
                pull(bodies, tile[slot + next], softening_squared);
        }
#endif
    }
    if (from <= first && first < to)
        pull_within(bodies, positions, first, end, softening_squared);
    release(bodies, fields, first, end, from > 0);
}
