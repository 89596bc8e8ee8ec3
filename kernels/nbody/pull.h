// The pull of a point mass on the bodies that a work-item holds. A body is a float4: its position, and its mass.
// A field is a float4 too: the acceleration, and the depth of the potential, both for g = 1.
//
// A team of LANES work-items holds TEAM_BODIES bodies in a row. Each item keeps BLOCK of them in registers, so that one
// load of a source serves several; on a CPU each of those is a vector of WIDTH.
#include "maths.h"

#if ON_CPU
#pragma clang diagnostic ignored "-Wpsabi" // about passing wide vectors to functions, all of which are inlined
#define WIDTH 16
typedef float16 Wide;
typedef uint16 WideSlot;
#define WIDE_STEPS (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#else
#define WIDTH 1
typedef float Wide;
typedef uint WideSlot;
#define WIDE_STEPS 0
#endif

#define TEAM_BODIES (LANES * BLOCK * WIDTH)
#define EACH_HELD(held) _Pragma("unroll") for (uint held = 0; held < BLOCK; held++)
#define INLINE static inline __attribute__((always_inline))

typedef union {
    Wide all;
    float each[WIDTH];
} Parts;

typedef struct {
    Wide x, y, z;
    Wide pull_x, pull_y, pull_z, depth;
} Held;

INLINE Wide wide_inverse_root(Wide x)
{
#if ON_CPU
    // A guess from the exponent's bits, a step with Kadlec's constants and one of Newton's: right to 1e-6. It is quicker
    // than sqrt, in which PoCL 3.0 aborts for a float16 on some processors.
    Wide root = as_float16(0x5f1ffff9u - (as_uint16(x) >> 1));
    root = 0.703952253f * root * (2.38924456f - x * root * root);
    return root * 0.5f * (3.0f - x * root * root);
#else
    return inverse_root(x);
#endif
}

// The first slot of what this item holds in place `held`, if its team's bodies start at `first`.
INLINE uint slot_held(uint first, uint held) { return first + (held * LANES + (uint)get_global_id(0) % LANES) * WIDTH; }

// Places from `end` on repeat the last body.
INLINE void hold(Held *bodies, global const float4 *positions, uint first, uint end)
{
    EACH_HELD(held) {
        Parts x, y, z;
        for (uint part = 0; part < WIDTH; part++) {
            const float4 body = positions[min(slot_held(first, held) + part, end - 1)];
            x.each[part] = body.x;
            y.each[part] = body.y;
            z.each[part] = body.z;
        }
        const Held fresh = {x.all, y.all, z.all, (Wide)(0.0f), (Wide)(0.0f), (Wide)(0.0f), (Wide)(0.0f)};
        bodies[held] = fresh;
    }
}

INLINE void pull_one(Held *body, float3 source, Wide mass, float softening_squared)
{
    const Wide x = source.x - body->x, y = source.y - body->y, z = source.z - body->z;
    const Wide nearness = wide_inverse_root(z * z + (y * y + (x * x + softening_squared)));
    const Wide depth = mass * nearness, strength = depth * (nearness * nearness);
    body->pull_x += x * strength;
    body->pull_y += y * strength;
    body->pull_z += z * strength;
    if (WITH_DEPTH)
        body->depth += depth;
}

INLINE void pull(Held *bodies, float4 source, float softening_squared)
{
    EACH_HELD(held) pull_one(bodies + held, source.xyz, (Wide)(source.w), softening_squared);
}

// The pull of the team's own bodies, none of which feels itself.
INLINE void pull_within(Held *bodies, global const float4 *positions, uint first, uint end, float softening_squared)
{
    for (uint slot = first; slot < end; slot++) {
        const float4 source = positions[slot];
        EACH_HELD(held) {
            const WideSlot own = slot_held(first, held) + WIDE_STEPS;
            pull_one(bodies + held, source.xyz, own == slot ? (Wide)(0.0f) : (Wide)(source.w), softening_squared);
        }
    }
}

// Writes the fields that the bodies have felt, or with `add`, adds them to what is there.
INLINE void release(const Held *bodies, global float4 *fields, uint first, uint end, bool add)
{
    EACH_HELD(held) {
        const Parts x = {bodies[held].pull_x}, y = {bodies[held].pull_y}, z = {bodies[held].pull_z};
        const Parts depth = {bodies[held].depth};
        for (uint part = 0; part < WIDTH; part++) {
            const uint slot = slot_held(first, held) + part;
            const float4 field = (float4)(x.each[part], y.each[part], z.each[part], depth.each[part]);
            if (slot < end)
                fields[slot] = add ? fields[slot] + field : field;
        }
    }
}
