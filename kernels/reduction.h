// Sums over all particles, always in the same order. solvers/reduction.py is the host's side of this.

#define WHOLE_GROUP __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

// Every work-item of the group must call it, and each gets the sum.
float8 group_sum(float8 own, local float8 *sums)
{
    const uint item = get_local_id(0);
    sums[item] = own;
    for (uint width = GROUP_SIZE / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < width)
            sums[item] += sums[item + width];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return sums[0];
}

// The body of a kernel that adds up `figures`, a float8 that may depend on `slot`.
#define MEASURE(count, slot, figures, totals)                                        \
    local float8 sums[GROUP_SIZE];                                                   \
    if (!count)                                                                      \
        return;                                                                      \
    float8 own = 0.0f;                                                               \
    for (ulong slot = get_global_id(0); slot < count; slot += get_global_size(0))    \
        own += figures;                                                              \
    own = group_sum(own, sums);                                                      \
    if (get_local_id(0) == 0)                                                        \
        totals[get_group_id(0)] = own
