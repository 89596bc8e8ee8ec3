// Adding up light in integers, so that the sum doesn't depend on the order, and can't wrap.
//
// A pixel's three channels share one 64-bit word, 21 bits each, so that a particle costs one atomic add. Whoever makes a
// channel overflow sees it in the old value, and counts it in `carries`. A device without 64-bit atomics uses a 32-bit
// word for each channel.
#include "random.h"

#define UNITS 16384.0f // in a light of 1
#define BRIGHTEST 60000.0f // a half float holds it
#define CHANNEL_BITS 21
#define CHANNEL_MASK ((1u << CHANNEL_BITS) - 1)

#if WIDE_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
typedef ulong Light;
#define TOP_BITS (1ul << (CHANNEL_BITS - 1) | 1ul << (2 * CHANNEL_BITS - 1) | 1ul << (3 * CHANNEL_BITS - 1))

uint3 unpack_light(Light word)
{
    return (uint3)((uint)word, (uint)(word >> CHANNEL_BITS), (uint)(word >> 2 * CHANNEL_BITS)) & CHANNEL_MASK;
}

// Returns each channel's overflow. It also spills into the next channel, where it is one unit in two million.
uint3 add_units(global Light *light, uint cell, uint3 units)
{
    const Light added = units.x | (ulong)units.y << CHANNEL_BITS | (ulong)units.z << 2 * CHANNEL_BITS, before = atom_add(light + cell, added);
    if (!((before | added) & TOP_BITS)) // two numbers below the half can't overflow
        return 0;
    const uint3 old = unpack_light(before);
    const uint red = (old.x + units.x) >> CHANNEL_BITS, green = (old.y + units.y + red) >> CHANNEL_BITS;
    return (uint3)(red, green, (old.z + units.z + green) >> CHANNEL_BITS);
}

uint3 take_units(global Light *light, uint cell)
{
    const Light word = light[cell];
    if (word)
        light[cell] = 0;
    return unpack_light(word);
}
#else
typedef uint Light;

uint3 add_units(global Light *light, uint cell, uint3 units)
{
    global Light *words = light + 3 * cell;
    const uint3 old = (uint3)(atomic_add(words, units.x), atomic_add(words + 1, units.y), atomic_add(words + 2, units.z));
    return ((old & CHANNEL_MASK) + units) >> CHANNEL_BITS;
}

uint3 take_units(global Light *light, uint cell)
{
    const uint3 words = vload3(cell, light);
    vstore3((uint3)(0), cell, light);
    return words & CHANNEL_MASK;
}
#endif

// The count stops far above white, long before it could wrap.
void add_carry(global uint *count, uint carry)
{
    if (carry && atomic_add(count, carry) > 1u << 20)
        atomic_min(count, 1u << 20);
}

// `dither`, from 0 to 1, rounds at random, so that particles dimmer than a unit still add up to the right light.
uint3 units_of(float3 color, float weight, float dither)
{
#if ON_CPU
    return convert_uint3(fmin(color * weight, BRIGHTEST) * UNITS + dither);
#else // whose conversions saturate for nothing
    return convert_uint3_sat(color * (weight * UNITS) + dither);
#endif
}

void add_light(global Light *light, global uint *carries, uint pixel, uint3 units)
{
    const uint3 carry = add_units(light, pixel, units & CHANNEL_MASK) + (units >> CHANNEL_BITS);
    if (carry.x | carry.y | carry.z) {
        add_carry(carries + 3 * pixel, carry.x);
        add_carry(carries + 3 * pixel + 1, carry.y);
        add_carry(carries + 3 * pixel + 2, carry.z);
    }
}

float3 take_carries(global uint *carries, uint pixel)
{
    const uint3 carry = vload3(pixel, carries);
    if (carry.x | carry.y | carry.z)
        vstore3((uint3)(0), pixel, carries);
    return convert_float3(carry) * ((CHANNEL_MASK + 1) / UNITS);
}

// A pixel's light, whose sums it leaves at zero for the next frame.
float3 take_pixel(global Light *light, global uint *carries, uint pixel)
{
    return fmin(convert_float3(take_units(light, pixel)) * (1.0f / UNITS) + take_carries(carries, pixel), BRIGHTEST);
}
