// Each particle's list of neighbours, read four at a time: a CPU then uses its vector unit, and a GPU has four loads
// in flight. The last four are filled up with the particle itself, which exerts no force.
// solvers/fluid/smoothing.py defines SUPPORT, OWN_WEIGHT and the smoothing kernel's other sums.
#include "maths.h"

#define LIST_PARAMETERS Liquid liquid, global uint *lists, global uchar *lengths
#define LISTS liquid, lists, lengths

// A GPU wants neighbouring work-items' reads side by side; a CPU wants one work-item's.
size_t quad_index(Liquid liquid, uint self, uint place)
{
    return ON_CPU ? (size_t)self * (MOST_NEIGHBOURS / 4) + place : (size_t)place * liquid.count + self;
}

uint4 quad_at(LIST_PARAMETERS, uint self, uint place) { return ((global const uint4 *)lists)[quad_index(liquid, self, place)]; }

// Each four are read a turn early, so that a GPU has them on the way while it gathers the four before.
#define FOR_QUADS(others)                                                                                      \
    uint4 others, next_ = quad_at(LISTS, self, 0);                                                             \
    _Pragma("unroll 1") for (uint read_ = 1, length_ = lengths[self];                                          \
                             4 * read_ - 4 < length_ && (others = next_, next_ = 4 * read_ < length_ ? quad_at(LISTS, self, read_) : next_, 1); read_++)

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

// A running sum over neighbours. Adding up lanes is slow on a CPU, so there it waits until the end; on a GPU, four
// lanes would take four times the registers.
#if ON_CPU
typedef float4 Sum;
float total(Sum values) { return (values.x + values.y) + (values.z + values.w); }
Sum plus(Sum sum, float4 a, float4 b) { return sum + a * b; }
#else
typedef float Sum;
float total(Sum value) { return value; }
Sum plus(Sum sum, float4 a, float4 b) { return a.w * b.w + (a.z * b.z + (a.y * b.y + (a.x * b.x + sum))); }
#endif

typedef struct {
    Sum x, y, z;
} Sums;

Sums plus_scaled(Sums sums, float4 x, float4 y, float4 z, float4 scale)
{
    return (Sums){plus(sums.x, x, scale), plus(sums.y, y, scale), plus(sums.z, z, scale)};
}

float3 totals(Sums sums) { return (float3)(total(sums.x), total(sums.y), total(sums.z)); }

// Wendland's C2 kernel, scaled so that a cubic lattice at the spacing has a density of 1. Constant factors are left for
// after the sum: the weight is OWN_WEIGHT * cube * rest, and minus its gradient, for each spacing, `slope_of` * cube * offset.
typedef struct {
    float4 x, y, z; // the offset from the neighbour, in metres
    float4 square;  // of its length
    float4 cube, rest;
    float4 carried; // the w of the neighbour's position
} Pairs;

float slope_of(Liquid liquid) { return 20.0f / SUPPORT * OWN_WEIGHT * liquid.inverse_support; }

Pairs pairs_of(Liquid liquid, global const float4 *position, float3 here, uint4 others)
{
    const Vectors4 there = gather(position, others);
    const float4 x = here.x - there.x, y = here.y - there.y, z = here.z - there.z, square = x * x + y * y + z * z;
#if ON_CPU
    const float4 far = sqrt(square) * liquid.inverse_support;
    const float4 near = far < 1.0f ? 1.0f - far : 0.0f;
#else
    const float4 distance = (float4)(square_root(square.x), square_root(square.y), square_root(square.z), square_root(square.w));
    const float4 near = clamp(1.0f - distance * liquid.inverse_support, 0.0f, 1.0f);
#endif
    return (Pairs){x, y, z, square, near * near * near, near * (5.0f - 4.0f * near), there.w};
}

// Adds the offsets, each times its `scale`.
Sums plus_offsets(Sums sums, Pairs pair, float4 scale) { return plus_scaled(sums, pair.x, pair.y, pair.z, scale); }

// The density, from the sum of a list's cube * rest: the particle itself counts once, however often it fills up the list.
float density_from(Sum weights, uint length) { return OWN_WEIGHT * (total(weights) + 1.0f - (-length & 3)); }
