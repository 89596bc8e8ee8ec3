// Each node's mass, centre and reach. Sums over FAN bodies, over FAN of those sums, and so on, form a pyramid, from
// which any run of bodies adds up in a few pieces and always in the same order.
#include "maths.h"
#include "nbody/node.h"

// Masses are summed in units of 1 / `per_kg`, since a star's mass × position in SI units would overflow.
typedef struct {
    float4 moment; // mass × position, and mass
    float3 low, high;
} Sum;

Sum no_sum(void)
{
    const Sum sum = {(float4)(0.0f), (float3)(INFINITY), (float3)(-INFINITY)};
    return sum;
}

void add_sum(Sum *sum, float4 moment, float3 low, float3 high)
{
    sum->moment += moment;
    sum->low = low < sum->low ? low : sum->low;
    sum->high = high > sum->high ? high : sum->high;
}

// Adds a run of one level's entries: sums, or the bodies themselves if there is no `level`.
void add_run(Sum *sum, global const float4 *positions, float per_kg, global const Sum *level, uint first, uint end)
{
    for (uint index = first; index < end; index++)
        if (level) {
            add_sum(sum, level[index].moment, level[index].low, level[index].high);
        } else {
            const float4 body = positions[index];
            add_sum(sum, (float4)(body.xyz, 1.0f) * (body.w * per_kg), body.xyz, body.xyz);
        }
}

// Fills the `length` entries from `start` on, from the level at `below`; the first level, from the bodies.
kernel void sum_level(global const float4 *positions, float per_kg, global Sum *pyramid, uint below, uint start,
                      uint length)
{
    const uint index = get_global_id(0);
    if (index >= length)
        return;
    Sum sum = no_sum();
    add_run(&sum, positions, per_kg, start ? pyramid + below : 0, index * FAN, (index + 1) * FAN);
    pyramid[start + index] = sum;
}

Sum sum_of(global const float4 *positions, float per_kg, global const Sum *pyramid, uint count, uint first, uint end)
{
    Sum sum = no_sum();
    global const Sum *level = 0;
    while (end - first >= 2 * FAN) {
        const uint inner_first = (first + FAN - 1) / FAN, inner_end = end / FAN;
        add_run(&sum, positions, per_kg, level, first, inner_first * FAN);
        add_run(&sum, positions, per_kg, level, inner_end * FAN, end);
        level = level ? level + count : pyramid;
        count /= FAN;
        first = inner_first;
        end = inner_end;
    }
    add_run(&sum, positions, per_kg, level, first, end);
    return sum;
}

kernel void weigh_nodes(global const float4 *positions, float per_kg, global const ulong *keys, uint count,
                        global const Sum *pyramid, global const uint *starts, float opening, float softening,
                        global Node *nodes, global uint *troubles)
{
    for (uint node = get_global_id(0); node < starts[count]; node += get_global_size(0)) {
        const uint first = nodes[node].branch.first, end = nodes[node].branch.end;
        const Sum sum = sum_of(positions, per_kg, pyramid, count, first, end);
        const float mass = sum.moment.w;
        const float3 centre = mass > 0.0f ? clamp(sum.moment.xyz / mass, sum.low, sum.high) : sum.low;
        const float3 corner = fmax(sum.high - centre, centre - sum.low);
        const float radius_squared = mass > 0.0f ? dot3(corner, corner) : 0.0f;
        const bool blurred = end - first > MOST_IN_A_CELL && keys[first] == keys[end - 1];
        if (blurred && radius_squared > softening * softening)
            atomic_or(troubles, TROUBLE_BLURRED);
        nodes[node].body = (float4)(centre, mass / per_kg);
        // Softened gravity is smooth at the scale of the softening, which therefore counts as distance.
        nodes[node].branch.reach_squared =
            blurred ? BLURRED : fmax(radius_squared / (opening * opening) - softening * softening, 0.0f);
    }
}
