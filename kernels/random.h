// Counter-based random numbers: a hash of what they are for, so that they don't depend on who asks, or when.
#include "maths.h"

#define GOLDEN_STEP 0x9e3779b9u // its multiples cover the 32-bit numbers most evenly

// Multiply-xorshift, with the constants of Wellons's "lowbias32".
uint hash(uint x)
{
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

// A particle's key, from which its traits come.
uint key_of(ulong id, uint seed) { return hash((uint)id + seed + (uint)(id >> 32) * 0x85ebca6bu); }

// From 0 up to, but never, 1.
float unit_float(uint bits) { return (float)(int)(bits >> 8) * 0x1p-24f; }

// What a particle keeps for life, recomputed from its key where it is needed, never stored.
enum Trait { TRAIT_SIZE = 1, TRAIT_VALUE, TRAIT_ANGLE, TRAIT_SPIN, TRAIT_FRAME, TRAIT_TWINKLE, TRAIT_SPOT, TRAIT_BIRTH,
             TRAIT_HOLD, TRAIT_GOAL, TRAIT_STAGGER };

uint trait_bits(uint key, uint trait) { return hash(key + trait * GOLDEN_STEP); }
float trait(uint key, uint which) { return unit_float(trait_bits(key, which)); }

// A stream of numbers, for code that needs many.
uint next_bits(uint *stream) { return hash(*stream += GOLDEN_STEP); }
float next_float(uint *stream) { return unit_float(next_bits(stream)); }

// A point on the unit circle.
float2 next_turn(uint *stream)
{
    const float angle = TAU * next_float(stream);
    return (float2)(native_cos(angle), native_sin(angle));
}

// A direction, evenly from the cap of the unit sphere that reaches `depth` (0 to 2) below its +y pole.
float3 next_in_cap(uint *stream, float depth)
{
    const float below = depth * next_float(stream);
    const float2 around = next_turn(stream) * sqrt(below * (2.0f - below));
    return (float3)(around.x, 1.0f - below, around.y);
}

// A radius, evenly by volume in the unit ball: the largest of three numbers is distributed as a cube root is.
float next_ball_radius(uint *stream)
{
    const float first = next_float(stream), second = next_float(stream);
    return fmax(fmax(first, second), next_float(stream));
}

float3 next_in_ball(uint *stream)
{
    const float3 direction = next_in_cap(stream, 2.0f);
    return direction * next_ball_radius(stream);
}
