// Putting the bodies in Morton order, by keys of 21 bits for each axis.

#define AXIS_CELLS 0x1p21f
#define MARGIN 16.0f // the lattice is nearly even out to several times the crowd's radius

// Writes `own` to `*found` if it has that rank among the group's values.
void pick(float own, uint rank, local float *values, local float *found)
{
    const uint item = get_local_id(0);
    values[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint before = 0;
    for (uint other = 0; other < GROUP_SIZE; other++)
        before += (values[other] < own) | ((values[other] == own) & (other < item));
    if (before == rank)
        *found = own;
    barrier(CLK_LOCAL_MEM_FENCE);
}

// The lattice's centre and scale, from a sample's quantiles: a bounding box would follow the bodies that escape.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void find_crowd(global const float4 *positions, uint count, float softening, global float4 *crowd)
{
    local float values[GROUP_SIZE], found[4];
    const float3 own = positions[(2 * (ulong)get_local_id(0) + 1) * count / (2 * GROUP_SIZE)].xyz;
    pick(own.x, GROUP_SIZE / 2, values, found);
    pick(own.y, GROUP_SIZE / 2, values, found + 1);
    pick(own.z, GROUP_SIZE / 2, values, found + 2);
    const float3 centre = (float3)(found[0], found[1], found[2]), offset = fabs(own - centre);
    pick(fmax(offset.x, fmax(offset.y, offset.z)), GROUP_SIZE * 9 / 10, values, found + 3);
    if (get_local_id(0) == 0)
        *crowd = (float4)(centre, MARGIN * fmax(found[3], softening));
}

// The cell along one axis, with two zeros after each bit. Cells grow with distance, so that all of space has keys.
ulong spread_cell(float offset, float scale)
{
    const float place = 0.5f + 0.5f * offset / (scale + fabs(offset));
    ulong bits = min((uint)(place * AXIS_CELLS), (uint)AXIS_CELLS - 1);
    bits = (bits | bits << 32) & 0x001f00000000ffffUL;
    bits = (bits | bits << 16) & 0x001f0000ff0000ffUL;
    bits = (bits | bits << 8) & 0x100f00f00f00f00fUL;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3UL;
    return (bits | bits << 2) & 0x1249249249249249UL;
}

// The sort takes 32 bits at a time: the low half of each key now, and the high half after.
kernel void make_keys(global const float4 *positions, uint count, global const float4 *crowd, global ulong *keys,
                      global uint *halves, global uint *order)
{
    const uint slot = get_global_id(0);
    if (slot >= count)
        return;
    const float3 offset = positions[slot].xyz - crowd->xyz;
    const float scale = crowd->w;
    const ulong key = spread_cell(offset.x, scale) << 2 | spread_cell(offset.z, scale) << 1 | spread_cell(offset.y, scale);
    keys[slot] = key;
    halves[slot] = (uint)key;
    order[slot] = slot;
}

kernel void take_high_halves(global const ulong *keys, uint count, global const uint *order, global uint *halves)
{
    const uint slot = get_global_id(0);
    if (slot < count)
        halves[slot] = keys[order[slot]] >> 32;
}

kernel void reorder(global const uint *order, uint count, global const ulong *keys, global const float4 *positions,
                    global const float4 *velocities, global const uint *identities, global ulong *new_keys,
                    global float4 *new_positions, global float4 *new_velocities, global uint *new_identities)
{
    const uint slot = get_global_id(0);
    if (slot >= count)
        return;
    const uint source = order[slot];
    new_keys[slot] = keys[source];
    new_positions[slot] = positions[source];
    new_velocities[slot] = velocities[source];
    new_identities[slot] = identities[source];
}
