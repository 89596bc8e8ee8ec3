// A prefix sum across one work-group of GROUP_SIZE items.

// The sum of `value` over the items before this one. Every item must call it; `sums` holds GROUP_SIZE values, and
// afterwards its last one is the group's total.
uint group_scan(uint value, local uint *sums)
{
    const uint item = get_local_id(0);
    sums[item] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
#if ON_CPU
    // A CPU runs the items one after another anyway, and pays for every barrier.
    if (item == 0)
        for (uint index = 1; index < GROUP_SIZE; index++)
            sums[index] += sums[index - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    uint sum = value;
#pragma unroll
    for (uint distance = 1; distance < GROUP_SIZE; distance *= 4) { // in fours, which halves the barriers
#pragma unroll
        for (uint back = distance; back < 4 * distance; back += distance)
            sum += item >= back ? sums[item - back] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[item] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#endif
    return sums[item] - value;
}
