// Inline forms of the small built-in functions, put before every program on PoCL.
//
// Where PoCL's library was built for other instructions than it compiles kernels for, as on AMD's Zen 4 and 5, it can't
// inline any of them: fabs becomes a call that spills every register, and kernels run several times slower.

#define ON_POCL
#pragma clang diagnostic ignored "-Weverything" // PoCL counts its warnings on standard error

#define INLINE static inline __attribute__((overloadable, always_inline))

#define FOR_WIDTHS(F, ...) F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__) F(16, __VA_ARGS__)

#define EACH_LANE(width, name)                                       \
    INLINE float##width name(float##width x)                         \
    {                                                                \
        _Pragma("unroll") for (int lane = 0; lane < width; lane++)   \
            x[lane] = name(x[lane]);                                 \
        return x;                                                    \
    }
#define UNARY(name, value) INLINE float name(float x) { return value; } FOR_WIDTHS(EACH_LANE, name)

UNARY(inline_fabs, __builtin_fabsf(x))
UNARY(inline_floor, __builtin_floorf(x))
UNARY(inline_sqrt, __builtin_sqrtf(x))
UNARY(inline_rsqrt, 1.0f / __builtin_sqrtf(x))
UNARY(inline_recip, 1.0f / x)

// As fmin and fmax must, these pass over a NaN.
#define ORDER(Type, Other, prefix)                                                                      \
    INLINE Type prefix##min(Type a, Other b) { return (Type)(b) < a || a != a ? (Type)(b) : a; }        \
    INLINE Type prefix##max(Type a, Other b) { return (Type)(b) > a || a != a ? (Type)(b) : a; }        \
    INLINE Type prefix##clamp(Type x, Other low, Other high) { return prefix##min(prefix##max(x, low), high); }
#define ORDER_VECTORS(width, Type, prefix) ORDER(Type##width, Type##width, prefix) ORDER(Type##width, Type, prefix)
#define ORDER_ALL(Type, prefix) ORDER(Type, Type, prefix) FOR_WIDTHS(ORDER_VECTORS, Type, prefix)

ORDER_ALL(float, inline_f) ORDER_ALL(float, inline_) ORDER_ALL(int, inline_) ORDER_ALL(uint, inline_)
ORDER(long, long, inline_) ORDER(ulong, ulong, inline_)

#define TRIPLES(Type, space)                                                                            \
    INLINE Type##3 inline_vload3(size_t index, space const Type *values)                                \
    {                                                                                                   \
        return (Type##3)(values[3 * index], values[3 * index + 1], values[3 * index + 2]);              \
    }                                                                                                   \
    INLINE void inline_vstore3(Type##3 triple, size_t index, space Type *values)                        \
    {                                                                                                   \
        values[3 * index] = triple.x, values[3 * index + 1] = triple.y, values[3 * index + 2] = triple.z; \
    }
#define TRIPLES_ANYWHERE(Type) TRIPLES(Type, global) TRIPLES(Type, local) TRIPLES(Type, private)

TRIPLES_ANYWHERE(float) TRIPLES_ANYWHERE(int) TRIPLES_ANYWHERE(uint)

INLINE float3 inline_cross(float3 a, float3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }

#undef fabs
#undef floor
#undef sqrt
#undef rsqrt
#undef native_sqrt
#undef native_rsqrt
#undef native_recip
#undef fmin
#undef fmax
#undef min
#undef max
#undef clamp
#undef vload3
#undef vstore3
#undef cross
#undef convert_float3
#undef convert_int3
#undef convert_uint3
#undef convert_float8
#undef convert_int8
#define fabs inline_fabs
#define floor inline_floor
#define sqrt inline_sqrt
#define rsqrt inline_rsqrt
#define native_sqrt inline_sqrt
#define native_rsqrt inline_rsqrt
#define native_recip inline_recip
#define fmin inline_fmin
#define fmax inline_fmax
#define min inline_min
#define max inline_max
#define clamp inline_clamp
#define vload3 inline_vload3
#define vstore3 inline_vstore3
#define cross inline_cross
#define convert_float3(x) __builtin_convertvector(x, float3)
#define convert_int3(x) __builtin_convertvector(x, int3)
#define convert_uint3(x) __builtin_convertvector(x, uint3)
#define convert_float8(x) __builtin_convertvector(x, float8)
#define convert_int8(x) __builtin_convertvector(x, int8)

#undef INLINE
#undef EACH_LANE
#undef UNARY
#undef ORDER

// Nor does it inline our own larger functions unasked, and structs that go through the stack stall the processor.
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
