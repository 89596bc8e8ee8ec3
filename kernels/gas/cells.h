// A gas's grid, and fields of four half floats in each cell. solvers/volume.py is the host's side of this.
//
// A "place" counts cells from the centre of the first one. x runs fastest in memory, then y, then z.
#include "maths.h"

// The bits of a box's `open_walls`, and of a cell's openings.
#define LOW_SIDE(axis) (1u << 2 * (axis))
#define HIGH_SIDE(axis) (2u << 2 * (axis))
#define SOLID_CELL 64u

#define LARGEST_HALF 60000.0f

typedef uint2 Quad;

#if defined(ON_POCL) && defined(__F16C__)
// PoCL's own conversions are calls that take dozens of instructions, where the processor needs one.
float4 unpack_quad(Quad bits) { return __builtin_ia32_vcvtph2ps(as_short8((uint4)(bits, 0, 0))); }
Quad truncate_to_quad(float4 values) { return as_uint4(__builtin_ia32_vcvtps2ph(values, 3)).xy; }
#elif defined(__NV_CL_C_VERSION)
// Whole words, so that a quad is one load.
float2 unpack_halves(uint bits)
{
    float low, high;
    asm("{.reg .b16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h;}" : "=f"(low), "=f"(high) : "r"(bits));
    return (float2)(low, high);
}

uint truncate_to_halves(float low, float high)
{
    uint bits;
    asm("{.reg .b16 l, h; cvt.rz.f16.f32 l, %1; cvt.rz.f16.f32 h, %2; mov.b32 %0, {l, h};}" : "=r"(bits) : "f"(low), "f"(high));
    return bits;
}

float4 unpack_quad(Quad bits) { return (float4)(unpack_halves(bits.x), unpack_halves(bits.y)); }
Quad truncate_to_quad(float4 values) { return (Quad)(truncate_to_halves(values.x, values.y), truncate_to_halves(values.z, values.w)); }
#else
float4 unpack_quad(Quad bits) { return vloada_half4(0, (const half *)&bits); }

Quad truncate_to_quad(float4 values)
{
    Quad bits;
    vstorea_half4_rtz(values, 0, (half *)&bits);
    return bits;
}
#endif

// `dither`, below 2^13, is added to the bits that a half float drops. If it varies from step to step, changes that are
// too small for a half float add up all the same.
Quad dithered_quad(float4 values, uint dither) { return truncate_to_quad(as_float4(as_uint4(clamp(values, -LARGEST_HALF, LARGEST_HALF)) + dither)); }
Quad pack_quad(float4 values) { return dithered_quad(values, 1u << 12); }

#define LERP(from, to, share) ((from) + ((to) - (from)) * (share))

int index_in(int3 size, int3 cell) { return (cell.z * size.y + cell.y) * size.x + cell.x; }
float4 read_quad(global const Quad *field, int3 size, int3 cell) { return unpack_quad(field[index_in(size, cell)]); }
float4 nearest_quad(global const Quad *field, int3 size, int3 cell) { return read_quad(field, size, clamp(cell, (int3)(0), size - 1)); }

float3 place_in(GasBox box, float3 point) { return (point - box.low) * reciprocal(box.cell) - 0.5f; }
float3 point_at(GasBox box, float3 place) { return box.low + (place + 0.5f) * box.cell; }
float longest_side(GasBox box) { return max(box.size.x, max(box.size.y, box.size.z)); }

// 1 for each axis whose bit is set.
float3 low_sides(uint bits) { return (float3)(bits & LOW_SIDE(0) ? 1.0f : 0.0f, bits & LOW_SIDE(1) ? 1.0f : 0.0f, bits & LOW_SIDE(2) ? 1.0f : 0.0f); }
float3 high_sides(uint bits) { return low_sides(bits >> 1); }
float3 open_below(GasBox box) { return low_sides(box.open_walls); }
float3 open_above(GasBox box) { return high_sides(box.open_walls); }

// Trilinear, as if the outermost cells went on. Each side must have two cells.
float4 sample_linear(global const Quad *field, int3 size, float3 place)
{
    place = fmin(fmax(place, 0.0f), convert_float3(size - 1));
    const int3 cell = min(convert_int3(place), size - 2);
    const float3 share = place - convert_float3(cell);
    global const Quad *near = field + index_in(size, cell), *far = near + size.x * size.y;
#define ALONG_X(row) LERP(unpack_quad((row)[0]), unpack_quad((row)[1]), share.x)
    const float4 a = ALONG_X(near), b = ALONG_X(near + size.x), c = ALONG_X(far), d = ALONG_X(far + size.x);
#undef ALONG_X
    const float4 front = LERP(a, b, share.y), back = LERP(c, d, share.y);
    return LERP(front, back, share.z);
}

// The curl of a cell-centred velocity, times the cell's edge.
float3 curl_at(global const Quad *flow, int3 size, int3 cell)
{
#define ACROSS(step) (nearest_quad(flow, size, cell + (step)) - nearest_quad(flow, size, cell - (step)))
    const float4 x = ACROSS((int3)(1, 0, 0)), y = ACROSS((int3)(0, 1, 0)), z = ACROSS((int3)(0, 0, 1));
#undef ACROSS
    return 0.5f * (float3)(y.z - z.y, z.x - x.z, x.y - y.x);
}

// Close to exp(-x) for x from 0 on, and much faster on a CPU.
float fading(float x) { return reciprocal(1.0f + x * (1.0f + x * (0.5f + x * (1.0f / 6.0f + x * (1.0f / 24.0f))))); }
