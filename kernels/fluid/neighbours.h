// Each particle's list of neighbours, read four at a time: a CPU then uses its vector unit, and a GPU has four loads
// in flight. The last four are filled up with the particle itself, which exerts no force.
// solvers/fluid/smoothing.py defines SUPPORT, OWN_WEIGHT and the smoothing kernel's other sums.
#include "compute/grid.h"
#include "maths.h"

#define LIST_PARAMETERS Liquid liquid, global uint *lists, global uchar *lengths
#define LISTS liquid, lists, lengths
#define MOST_CANDIDATES 256u // in a row of three cells, where water has 28: it bounds the work in any crush

// A GPU wants neighbouring work-items' reads side by side; a CPU wants one work-item's.
size_t quad_index(Liquid liquid, uint self, uint place)
{
    return ON_CPU ? (size_t)self * (MOST_NEIGHBOURS / 4) + place : (size_t)place * liquid.count + self;
}

#define FOR_QUADS(others)                                                                   \
    uint4 others;                                                                           \
    for (uint quad_ = 0, length_ = lengths[self];                                           \
         4 * quad_ < length_ && (others = ((global const uint4 *)lists)[quad_index(liquid, self, quad_)], 1); quad_++)

// Four vectors, component by component.
typedef struct {
    float4 x, y, z, w;
} Vectors4;

Vectors4 gather(global const float4 *values, uint4 slots)
{
    const float4 a = values[slots.x], b = values[slots.y], c = values[slots.z], d = values[slots.w];
    const Vectors4 four = {(float4)(a.x, b.x, c.x, d.x), (float4)(a.y, b.y, c.y, d.y), (float4)(a.z, b.z, c.z, d.z),
                       (float4)(a.w, b.w, c.w, d.w)};
    return four;
}

float total(float4 values) { return (values.x + values.y) + (values.z + values.w); }
float3 totals(float4 x, float4 y, float4 z) { return (float3)(total(x), total(y), total(z)); }

// Wendland's C2 kernel, scaled so that a cubic lattice at the spacing has a density of 1.
typedef struct {
    float4 x, y, z; // away from the neighbour: minus the weight's gradient, for each spacing
    float4 dx, dy, dz; // from the neighbour, in metres
    float4 weight;
    float4 carried; // the w of the neighbour's position
} Pairs;

Pairs pairs_of(Liquid liquid, global const float4 *position, float3 here, uint4 others)
{
    const Vectors4 there = gather(position, others);
    const float4 x = here.x - there.x, y = here.y - there.y, z = here.z - there.z;
#if ON_CPU
    const float4 far = sqrt(x * x + y * y + z * z) * liquid.inverse_support;
    const float4 near = far < 1.0f ? 1.0f - far : 0.0f;
#else
    const float4 far = native_sqrt(x * x + y * y + z * z) * liquid.inverse_support;
    const float4 near = fmax(1.0f - far, 0.0f);
#endif
    const float4 cube = near * near * near;
    const float4 slope = cube * (20.0f / SUPPORT * OWN_WEIGHT * liquid.inverse_support);
    const Pairs pairs = {x * slope, y * slope, z * slope, x, y, z, cube * near * (OWN_WEIGHT + 4.0f * OWN_WEIGHT * far), there.w};
    return pairs;
}

// The density, from the sum of a list's weights: the particle itself counts once, however often it fills up the list.
float density_from(float4 weights, uint length) { return total(weights) + OWN_WEIGHT * (1.0f - (-length & 3)); }

kernel void fluid_find_neighbours(LIST_PARAMETERS, GRID_PARAMETERS, global const float4 *position)
{
    const uint self = get_global_id(0);
    if (self >= liquid.count)
        return;
    const float3 here = position[self].xyz;
    const Cell cell = grid_cell(grid, here);
    uint length = 0;
#if ON_CPU
    global uint *own = lists + 4 * quad_index(liquid, self, 0);
#else
    uint4 latest = self;
#endif
    for (int row = 0; row < GRID_ROWS; row++) {
        const uint2 range = grid_range(GRID, cell, row);
        const uint end = min(range.y, range.x + MOST_CANDIDATES);
        for (uint other = range.x; other < end; other++) {
            const float3 offset = position[other].xyz - here;
            const bool near = (dot3(offset, offset) < liquid.reach * liquid.reach) & (other != self) & (length < FULL_LIST);
#if ON_CPU
            own[length] = other; // a store that is overwritten costs less than a branch that is mispredicted
            length += near;
#else
            if (near) {
                latest = (uint4)(latest.yzw, other);
                if (++length % 4 == 0)
                    ((global uint4 *)lists)[quad_index(liquid, self, length / 4 - 1)] = latest;
            }
#endif
        }
    }
    lengths[self] = length;
    for (; length % 4; length++) {
#if ON_CPU
        own[length] = self;
#else
        latest = (uint4)(latest.yzw, self);
        if (length % 4 == 3)
            ((global uint4 *)lists)[quad_index(liquid, self, length / 4)] = latest;
#endif
    }
}
