// Making the lists of neighbours.h. Both ways give the same lists.
#include "compute/grid.h"
#include "fluid/neighbours.h"

#define MOST_CANDIDATES 256u // in a row of three cells, where water has 28: it bounds the work in any crush

bool is_in_reach(Liquid liquid, float3 offset) { return dot3(offset, offset) < liquid.reach * liquid.reach; }

#if BULK
// A GPU's cache serves three floats to 32 lanes sooner than one float4. So this copies out all x, all y, and all z.
kernel void fluid_split_axes(uint count, global const float4 *position, global uint *axes)
{
    const size_t slot = get_global_id(0);
    if (slot < count) {
        const uint4 place = as_uint4(position[slot]);
        axes[slot] = place.x, axes[slot + count] = place.y, axes[slot + count + count] = place.z;
    }
}

// A bit for each of up to 32 slots from `first` to `end` whose particle is within reach. It has no branch on a distance,
// so no lane waits for another that has found a neighbour. It reads up to three floats past `end`.
uint within_reach(Liquid liquid, global const float *axes, float3 here, uint first, uint end)
{
    global const float *xs = axes + first, *ys = xs + liquid.count, *zs = ys + liquid.count;
    uint bits = 0;
#pragma unroll
    for (int four = 28; four >= 0; four -= 4)
        if (first + four < end)
#pragma unroll
            for (int each = four + 3; each >= four; each--)
                bits = bits << 1 | is_in_reach(liquid, (float3)(xs[each], ys[each], zs[each]) - here);
    return end - first < 32 ? bits & ((1u << (end - first)) - 1) : bits;
}

// The list is written after the search, so that all lanes store their fours together.
kernel void fluid_find_neighbours(LIST_PARAMETERS, GRID_PARAMETERS, global const float4 *position, global const uint *axes)
{
    const uint self = get_global_id(0);
    if (self >= liquid.count)
        return;
    const float3 here = position[self].xyz;
    const Cell cell = grid_cell(grid, here);
    uint2 runs[FULL_LIST]; // each a first slot, and `within_reach` from there
    uint length = 0, found = 0;
    uint2 next = grid_range(GRID, cell, 0);
#pragma unroll 1
    for (int row = 0; row < GRID_ROWS; row++) {
        const uint start = next.x, end = min(next.y, next.x + MOST_CANDIDATES);
        if (row + 1 < GRID_ROWS)
            next = grid_range(GRID, cell, row + 1);
#pragma unroll 1
        for (uint first = start; first < end; first += 32) {
            const uint own = self - first < 32 ? 1u << (self - first) : 0;
            const uint bits = within_reach(liquid, (global const float *)axes, here, first, end) & ~own;
            if (bits && length < FULL_LIST)
                runs[found++] = (uint2)(first, bits);
            length += popcount(bits);
        }
    }
    lengths[self] = length = min(length, (uint)FULL_LIST);
    uint2 run = 0;
#pragma unroll 1
    for (uint done = 0, taken = 0; done < length; done += 4) {
        uint four[4];
#pragma unroll
        for (uint each = 0; each < 4; each++) {
            if (!run.y && done + each < length)
                run = runs[taken++];
            four[each] = done + each < length ? run.x + 31 - clz(run.y & -run.y) : self;
            run.y &= run.y - 1;
        }
        ((global uint4 *)lists)[quad_index(liquid, self, done / 4)] = (uint4)(four[0], four[1], four[2], four[3]);
    }
}
#else
kernel void fluid_find_neighbours(LIST_PARAMETERS, GRID_PARAMETERS, global const float4 *position)
{
    const uint self = get_global_id(0);
    if (self >= liquid.count)
        return;
    const float3 here = position[self].xyz;
    const Cell cell = grid_cell(grid, here);
    global uint *own = lists + 4 * quad_index(liquid, self, 0);
    uint length = 0;
    for (int row = 0; row < GRID_ROWS; row++) {
        const uint2 range = grid_range(GRID, cell, row);
        const uint end = min(range.y, range.x + MOST_CANDIDATES);
        for (uint other = range.x; other < end; other++) {
            own[length] = other; // a store that is overwritten costs less than a branch that is mispredicted
            length += is_in_reach(liquid, position[other].xyz - here) & (other != self) & (length < FULL_LIST);
        }
    }
    lengths[self] = length;
    for (; length % 4; length++)
        own[length] = self;
}
#endif
