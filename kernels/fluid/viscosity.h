// The forces that change slowly enough to be found once a round.
#include "fluid/inflow.h"
#include "fluid/shear.h"
#include "random.h"

// Viscosity (XSPH, equation 17) changes the velocity at once. Vorticity confinement (equation 16), cohesion and the
// counter stress go to `accelerations`. Confinement climbs the swirl of the round before, which saves a pass.
kernel void fluid_viscosity(LIST_PARAMETERS, WORLD_PARAMETERS, float ago, float substeps, global const float4 *position,
                            global const float2 *densities, global const uint4 *stresses, global const float4 *velocity,
                            global const float *inflow, global float4 *smoothed, global float4 *accelerations)
{
    const uint self = get_global_id(0);
    if (self >= liquid.count)
        return;
    const float3 here = position[self].xyz;
    const float4 own = velocity[self];
    Sums drift = {0}, curl = {0}, climb = {0}, away = {0}, traction = {0}, outward = {0};
    Sum twins = 0.0f;
    FOR_QUADS(others) {
        const Pairs pair = pairs_of(liquid, position, here, others);
        const float4 weight = pair.cube * pair.rest, across = pair.x * pair.cube, up = pair.y * pair.cube, deep = pair.z * pair.cube;
        twins = plus(twins, weight > 0.99f ? (float4)(1.0f) : (float4)(0.0f), (float4)(1.0f));
        const Vectors4 other = gather(velocity, others);
        const float4 x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
        drift = plus_scaled(drift, x, y, z, weight);
        curl = (Sums){plus(plus(curl.x, y, deep), -z, up), plus(plus(curl.y, z, across), -x, deep), plus(plus(curl.z, x, up), -y, across)};
        climb = plus_scaled(climb, across, up, deep, own.w - other.w);
        away = plus_offsets(away, pair, pair.cube);
        traction = add_traction(traction, gather((global const float4 *)stresses, others), pair);
        // Only neighbours beyond a spacing attract, or the surface would curdle into pairs.
        outward = plus_scaled(outward, across, up, deep, fmax(1.0f - weight * (OWN_WEIGHT / NEIGHBOUR_WEIGHT), 0.0f));
    }
    const float slope = slope_of(liquid);
    const float2 density = densities[self];
    const float crowding = reciprocal(1.0f + fmax(density.x, -0.1f)), rate = reciprocal(liquid.dt);
    float3 motion = own.xyz + totals(drift) * (OWN_WEIGHT * crowding * fmin(liquid.xsph * substeps, 1.0f));
    if (density.y > 0.0f || liquid.viscous_xsph > 1e-4f) {
        // Only true viscosity clings to a solid. Half a spacing away, that is XSPH with a mirror image that slips the
        // opposite way; farther out it falls as the shear rate does.
        const Profile no_slip = {1.5f * liquid.spacing, 2.25f * LAYER_WEIGHT, 0.0f, 0.7f};
        const Solids solids = solids_within(WORLD, no_slip, here, ago);
        const float3 normal = unit_or(solids.away, (float3)(0.0f)), slip = own.xyz - solids.velocity;
        motion -= (slip - normal * dot3(slip, normal)) * (2.0f * solids.density * fmin(liquid.viscous_xsph * substeps, 1.0f));
    }
    if (lengths[self] == FULL_LIST || total(twins) > (-lengths[self] & 3)) { // particles in one spot have no direction to part in
        uint stream = hash(self) + as_uint(own.x);
        motion += next_in_ball(&stream) * (0.05f * liquid.spacing * rate);
    }
    const float3 spin = totals(curl) * (slope * crowding); // the vorticity, times the spacing
    const float swirl = length3(spin);
    smoothed[self] = (float4)(flows_in(inflow, self) ? own.xyz : motion, swirl * reciprocal(swirl + liquid.half_swirl));

    const Symmetric stress = {DIAGONAL(stresses[self]).xyz, OFF_DIAGONAL(stresses[self]).xyz};
    const float3 shift = (totals(traction) + transformed(stress, totals(away))) * slope;
    const float3 uphill = unit_or(totals(climb) * slope, (float3)(0.0f));
    const float3 cohesion = totals(outward) * (slope * liquid.cohesion * (-1.0f / SURFACE_PULL));
    accelerations[self] = (float4)(shift * (liquid.spacing * rate * rate) + cross(uphill, spin) * liquid.confinement + cohesion, 0.0f);
}
