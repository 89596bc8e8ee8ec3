// The tree's shape. A node is a run of keys with a common prefix, and splits at the next bit. Each body finds the nodes
// that start with it by searching the keys, so no work-item waits for another.
#include "nbody/node.h"

// How many leading bits two bodies share. Their slots lengthen the keys, which makes all of them different.
int shared_bits(global const ulong *keys, uint one, uint other)
{
    const ulong difference = keys[one] ^ keys[other];
    return difference ? (int)clz(difference) : 64 + (int)clz(one ^ other);
}

// The end of the run from `first` on that shares more than `bits` bits.
uint run_end(global const ulong *keys, uint count, uint first, int bits)
{
    uint stride = 1;
    while (stride < count - first && shared_bits(keys, first, first + stride) > bits)
        stride *= 2;
    uint last = first + stride / 2;
    for (stride /= 4; stride; stride /= 2)
        if (stride < count - last && shared_bits(keys, first, last + stride) > bits)
            last += stride;
    return last + 1;
}

// Whether more than `most` bodies, up to `end`, share `bits` bits.
bool run_exceeds(global const ulong *keys, uint end, int bits, uint most)
{
    return end > most && shared_bits(keys, end - 1 - most, end - 1) >= bits;
}

// The end of the largest node that starts at `first`, or `first` if that lies inside a leaf.
uint largest_end(global const ulong *keys, uint count, uint first)
{
    if (first == 0)
        return count;
    const int bits = shared_bits(keys, first - 1, first);
    const uint end = run_end(keys, count, first, bits);
    return run_exceeds(keys, end, bits, LEAF_BODIES) ? end : first;
}

// The end of a node's first child, or `first` for a leaf.
uint child_end(global const ulong *keys, uint first, uint end)
{
    return end - first > LEAF_BODIES ? run_end(keys, end, first, shared_bits(keys, first, end - 1)) : first;
}

// `starts` has one more entry than there are bodies, so that after a scan the last is the number of nodes.
kernel void count_nodes(global const ulong *keys, uint count, global uint *starts, global uint *team_count)
{
    const uint first = get_global_id(0);
    if (first >= count)
        return;
    uint nodes = 0;
    for (uint end = largest_end(keys, count, first); end > first; end = child_end(keys, first, end))
        nodes++;
    starts[first] = nodes;
    if (first == 0)
        starts[count] = *team_count = 0;
}

// A team is a largest node of at most TEAM_BODIES. Their order in the list is left to chance, and changes no result.
kernel void link_nodes(global const ulong *keys, uint count, global const uint *starts, global Node *nodes,
                       global uint *teams, global uint *team_count)
{
    const uint first = get_global_id(0);
    if (first >= count || starts[first] == starts[first + 1])
        return;
    uint end = largest_end(keys, count, first);
    bool needs_team = first == 0 || run_exceeds(keys, end, shared_bits(keys, first - 1, first), TEAM_BODIES);
    for (uint node = starts[first]; end > first; end = child_end(keys, first, end), node++) {
        const Branch branch = {0.0f, starts[end], first, end};
        nodes[node].branch = branch;
        if (needs_team && end - first <= TEAM_BODIES) {
            teams[atomic_inc(team_count)] = node;
            needs_team = false;
        }
    }
}
