// Exclusive prefix sums: within tiles, then each tile's offset added.
#include "compute/group_scan.h"

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void scan_tiles(global uint *values, uint count, global uint *tile_sums)
{
    local uint sums[GROUP_SIZE];
    const uint first = get_global_id(0) * ITEMS;
    uint own[ITEMS];
    uint total = 0;
    for (uint index = 0; index < ITEMS; index++) {
        own[index] = total;
        total += first + index < count ? values[first + index] : 0;
    }
    const uint before = group_scan(total, sums);
    for (uint index = 0; index < ITEMS; index++)
        if (first + index < count)
            values[first + index] = before + own[index];
    if (get_local_id(0) == GROUP_SIZE - 1)
        tile_sums[get_group_id(0)] = before + total;
}

kernel void scan_add_offsets(global uint *values, uint count, global const uint *tile_offsets)
{
    const uint index = get_global_id(0);
    if (index < count)
        values[index] += tile_offsets[index / (GROUP_SIZE * ITEMS)];
}
