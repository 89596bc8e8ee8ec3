// A stable counting sort of particles by cell. Atomics bin them in any order, and the last kernel undoes that.
#include "compute/grid.h"
#include "compute/group_scan.h"

kernel void grid_bin(Grid grid, uint count, global const float4 *position, global uint *counts, global uint2 *tickets)
{
    const uint index = get_global_id(0);
    if (index < count)
        tickets[index] = grid_ticket(grid, counts, position[index].xyz);
}

uint sum_of_four(uint4 values) { return values.x + values.y + values.z + values.w; }

// The scan takes two launches whatever the size: each work-group has a part of the table, `tiles` × GROUP_SIZE × 4 long.
// Counting the parts' totals with each ticket would save one, but those atomics cost more than it does.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void grid_total(uint tiles, global const uint4 *counts, global uint *totals)
{
    local uint sums[GROUP_SIZE];
    const uint first = get_group_id(0) * tiles * GROUP_SIZE + get_local_id(0);
    uint4 own = 0;
    for (uint tile = 0; tile < tiles; tile++)
        own += counts[first + tile * GROUP_SIZE];
    group_scan(sum_of_four(own), sums);
    if (get_local_id(0) == 0)
        totals[get_group_id(0)] = sums[GROUP_SIZE - 1];
}

// It also clears the counts for the next sort.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void grid_scan(uint tiles, global uint4 *counts, global const uint *totals, global uint4 *starts)
{
    local uint sums[GROUP_SIZE];
    uint earlier = 0;
    for (uint part = get_local_id(0); part < get_group_id(0); part += GROUP_SIZE)
        earlier += totals[part];
    group_scan(earlier, sums);
    uint carried = 0;
    for (uint tile = 0; tile < tiles; tile++) {
        carried += sums[GROUP_SIZE - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint index = (get_group_id(0) * tiles + tile) * GROUP_SIZE + get_local_id(0);
        const uint4 own = counts[index];
        if (sum_of_four(own)) // most of a box is empty
            counts[index] = 0;
        const uint before = carried + group_scan(sum_of_four(own), sums);
        starts[index] = before + (uint4)(0, own.x, own.x + own.y, own.x + own.y + own.z);
    }
}

// Lists each cell's members. Ranking them afterwards costs the square of their number, so a cell with more than
// `crowd` is listed in order straight away, by one pass over all the tickets.
kernel void grid_list(uint count, uint crowd, global const uint2 *tickets, global const uint *starts, global uint *members)
{
    const uint index = get_global_id(0);
    if (index >= count)
        return;
    const uint2 ticket = tickets[index];
    uint slot = starts[ticket.x];
    if (starts[ticket.x + 1] - slot <= crowd)
        members[slot + ticket.y] = index;
    else if (ticket.y == 0)
        for (uint other = 0; other < count; other++)
            if (tickets[other].x == ticket.x)
                members[slot++] = other;
}

kernel void grid_reorder(uint count, uint crowd, global const uint2 *tickets, global const uint *starts,
                         global const uint *members, global uint *order,
                         global const float4 *position, global const float4 *velocity, global const uint *identity, global const float4 *spin,
                         global float4 *sorted_position, global float4 *sorted_velocity, global uint *sorted_identity, global float4 *sorted_spin)
{
    uint slot = get_global_id(0);
    if (slot >= count)
        return;
    const uint source = members[slot], key = tickets[source].x, first = starts[key], end = starts[key + 1];
    if (end - first <= crowd) {
        slot = first;
        for (uint other = first; other < end; other++)
            slot += members[other] < source;
    }
    order[slot] = source;
    sorted_position[slot] = position[source];
    if (velocity)
        sorted_velocity[slot] = velocity[source];
    if (identity)
        sorted_identity[slot] = identity[source];
    if (spin)
        sorted_spin[slot] = spin[source];
}
