// Sampling a liquid at any place. solvers/liquid_field.py is the host's side of this.
#include "compute/grid.h"
#include "maths.h"

#define LIQUID_PARAMETERS \
    float spacing, GRID_PARAMETERS, global const float4 *liquid_positions, global const float4 *liquid_velocities
#define LIQUID spacing, GRID, liquid_positions, liquid_velocities

// Wendland's C2 kernel, scaled so that its integral over space is 1. `offset` and the result are in units of its support.
float wendland(float3 offset)
{
    const float far = length3(offset), near = fmax(1.0f - far, 0.0f);
    return (21.0f / TAU) * (near * near) * (near * near) * (1.0f + 4.0f * far);
}

// The liquid's velocity, and in w the share of the space around `place` that it fills: a half at its surface.
float4 sample_liquid(LIQUID_PARAMETERS, float3 place)
{
    const float per_support = reciprocal(FIELD_REACH * spacing);
    float4 sum = 0.0f;
    FOR_CANDIDATES(other, place)
        sum += (float4)(liquid_velocities[other].xyz, 1.0f) * wendland((place - liquid_positions[other].xyz) * per_support);
    const float volume = 1.0f / (FIELD_REACH * FIELD_REACH * FIELD_REACH); // of a particle
    return sum.w > 1e-6f ? (float4)(sum.xyz / sum.w, fmin(sum.w * volume, 1.0f)) : (float4)(0.0f);
}
