// Drawing millions of particles with a simple look. solvers/specialised.py says which those are.
//
// At this size a GPU runs out of instructions and of atomics. So whatever a simple look can't have is compiled out,
// each work-item takes up to SPECIALISED_ROUNDS particles in turn, and their light adds up within the work-group first.
#include "accumulator.h"

#define SPECIALISED_KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
// The most from one particle, so that no cell can wrap.
#define ACCUMULATOR_UNITS (0x1p31f / (GROUP_SIZE * SPECIALISED_ROUNDS))

// Tells the compiler what the host has checked. Accumulated light is too sparse to gain from more copies of the picture.
#define ASSUME_SPECIALISED                                        \
    look.color_by = look.size_by = BY_LIFE;                       \
    look.size_variation = look.twinkle = look.stretch = 0.0f;     \
    tints = 0, driven = 0, depths = 0, splat.layers = 1

// A work-item takes every GROUP_SIZEth slot from the first up to the end.
uint work_group(void) { return (uint)get_global_id(0) / GROUP_SIZE; } // get_group_id starts anew in each part of a launch
uint first_slot_of(uint rounds) { return work_group() * GROUP_SIZE * rounds + get_local_id(0); }
uint end_slot_of(Look look, uint rounds) { return min((work_group() + 1) * GROUP_SIZE * rounds, look.slots); }

// As `splat_particle`, which takes over the few that are large or very bright.
void splat_accumulated(SPLAT_PARAMETERS, DRAWABLE_PARAMETERS, local Accumulator *accumulator, uint slot, Particle particle)
{
    const float3 spot = project(splat, particle.position + particle.velocity * splat.extrapolation);
    const uint step = ramp_step(look, BY_LIFE, particle, true);
    const float4 color = ((global const float4 *)ramps)[step];
    const float diameter = look.size * ramps[4 * RAMP_STEPS + step] * splat_scale(splat, spot.z);
    const float white = look.brightness * look.coverage * (UNITS * TAU / 8.0f) * color.w * diameter * diameter;
    const uint x = convert_int_sat_rtn(spot.x), y = convert_int_sat_rtn(spot.y);
    if (!(diameter < POINT_DIAMETER && white < ACCUMULATOR_UNITS))
        add_spot(SPLAT, splat_particle(SPLAT, DRAWABLE, slot, particle, (float3)(1.0f)));
    else if (spot.z > splat.near && x < splat.size.x && y < splat.size.y)
        accumulate_light(SPLAT, accumulator, x, y, convert_uint3(color.xyz * white + dither_of(particle)));
}
