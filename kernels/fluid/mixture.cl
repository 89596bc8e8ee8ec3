// Grains in a liquid. A grain's volume is spread over a smoothing kernel, and counts towards the liquid's density there.
// The liquid's pressure then pushes the two apart, which is buoyancy. Drag acts between each pair too. Both kernels work
// every pair out from the same numbers, so momentum is conserved.
// The liquid's positions are about `mixture.origin` (see origin.h), and the grains' are in the scene's coordinates.
#include "liquid_field.h"

#define DRAG_COEFFICIENT 0.44f // of a sphere, where the flow is turbulent
#define MOST_DRAG 0.5f         // share of a pair's relative speed that one sub-step may take
#define PORE_CORRECTION 0.28f  // a liquid that is spread thin overestimates its density, by about this × fraction²

#define OTHERS_PARAMETERS GRID_PARAMETERS, global const float4 *other_positions, global const float4 *other_velocities

float volume_of(float radius) { return (2.0f / 3.0f * TAU) * radius * radius * radius; }

// The kernel in w, for each cubic metre, and minus its gradient, for each spacing.
float4 smoothed(Mixture mixture, float3 offset)
{
    const float per_support = reciprocal(mixture.support), per_volume = per_support * per_support * per_support;
    const float3 scaled = offset * per_support;
    const float near = fmax(1.0f - length3(scaled), 0.0f);
    return (float4)(scaled * ((420.0f / TAU) * near * near * near * mixture.spacing * per_support), wendland(scaled)) * per_volume;
}

// What one of a grain's cubic metres adds to the velocity of one of the liquid's particles in a sub-step.
// `liquid` has −λ in w, and `grain` the radius.
float3 exchanged(Mixture mixture, float4 liquid, float4 grain, float3 slip)
{
    const float4 weight = smoothed(mixture, liquid.xyz - grain.xyz);
    const float per_radius = reciprocal(fabs(grain.w));
    const float drag = (0.375f * DRAG_COEFFICIENT * length3(slip) + 4.5f * mixture.viscosity * per_radius) * per_radius; // and Stokes's
    return weight.xyz * (liquid.w * mixture.spacing * reciprocal(mixture.dt)) -
           slip * (weight.w * fmin(drag * mixture.dt, MOST_DRAG * reciprocal(1.0f + mixture.density_ratio)));
}

kernel void displace(Mixture mixture, OTHERS_PARAMETERS, global const float4 *positions, global float4 *displaced)
{
    const uint slot = get_global_id(0);
    if (slot >= mixture.liquid_count)
        return;
    const float3 here = positions[slot].xyz + mixture.origin;
    float4 sum = 0.0f;
    FOR_CANDIDATES(other, here)
        sum += smoothed(mixture, here - other_positions[other].xyz) * volume_of(fabs(other_positions[other].w));
    const float fraction = fmin(sum.w, 1.0f);
    displaced[slot] = (float4)(sum.xyz, fraction * (1.0f - PORE_CORRECTION * fraction));
}

kernel void push_liquid(Mixture mixture, OTHERS_PARAMETERS, global const float4 *lambdas, global float4 *velocities)
{
    const uint slot = get_global_id(0);
    if (slot >= mixture.liquid_count)
        return;
    const float4 here = lambdas[slot] + (float4)(mixture.origin, 0.0f);
    const float3 velocity = velocities[slot].xyz;
    float3 change = 0.0f;
    FOR_CANDIDATES(other, here.xyz) {
        const float4 grain = other_positions[other];
        change += exchanged(mixture, here, grain, velocity - other_velocities[other].xyz) * volume_of(fabs(grain.w));
    }
    velocities[slot].xyz = velocity + change;
}

kernel void push_grains(Mixture mixture, OTHERS_PARAMETERS, global const float4 *positions, global float4 *velocities)
{
    const uint slot = get_global_id(0);
    if (slot >= mixture.grain_count)
        return;
    const float4 here = positions[slot] - (float4)(mixture.origin, 0.0f);
    const float3 velocity = velocities[slot].xyz;
    float3 change = 0.0f;
    FOR_CANDIDATES(other, here.xyz)
        change -= exchanged(mixture, other_positions[other], here, other_velocities[other].xyz - velocity);
    velocities[slot].xyz = velocity + change * (mixture.density_ratio * mixture.spacing * mixture.spacing * mixture.spacing);
}
