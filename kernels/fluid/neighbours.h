// Each particle's list of neighbours, read four at a time: a CPU then uses its vector unit, and a GPU has four loads
// in flight. The last four are filled up with the particle itself, which exerts no force.
// solvers/fluid/smoothing.py defines SUPPORT, OWN_WEIGHT and the smoothing kernel's other sums.

#define LIST_PARAMETERS Liquid liquid, global uint *lists, global uchar *lengths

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
} Quad;

Quad gather(global const float4 *values, uint4 slots)
{
    const float4 a = values[slots.x], b = values[slots.y], c = values[slots.z], d = values[slots.w];
    const Quad four = {(float4)(a.x, b.x, c.x, d.x), (float4)(a.y, b.y, c.y, d.y), (float4)(a.z, b.z, c.z, d.z),
                       (float4)(a.w, b.w, c.w, d.w)};
    return four;
}

float total(float4 values) { return (values.x + values.y) + (values.z + values.w); }
float3 totals(float4 x, float4 y, float4 z) { return (float3)(total(x), total(y), total(z)); }

// Wendland's C2 kernel, scaled so that a cubic lattice at the spacing has a density of 1.
typedef struct {
    float4 x, y, z; // away from the neighbour: minus the weight's gradient, for each spacing
    float4 weight;
    float4 carried; // the w of the neighbour's position
} Pairs;

Pairs pairs_of(Liquid liquid, global const float4 *position, float3 here, uint4 others)
{
    const Quad there = gather(position, others);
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
    const Pairs pairs = {x * slope, y * slope, z * slope, cube * near * (OWN_WEIGHT + 4.0f * OWN_WEIGHT * far), there.w};
    return pairs;
}

// The density, from the sum of a list's weights: the particle itself counts once, however often it fills up the list.
float density_from(float4 weights, uint length) { return total(weights) + OWN_WEIGHT * (1.0f - (-length & 3)); }
