// Position-based fluids (Macklin and Müller, 2013) in small steps of one iteration each (Macklin and others, 2019).
// Equation numbers are those of the 2013 paper. docs/fluid.md has the method.
//
// A round finds the neighbours and the slow forces once, and takes a few sub-steps of `lambda` and `integrate`.
// Between sub-steps, position's w is the constraint C = density − 1, and velocity's w is the swirl, from 0 to 1.
#include "fluid/inflow.h"
#include "fluid/measure.h"
#include "fluid/neighbours.h"
#include "fluid/origin.h"
#include "fluid/search.h"
#include "fluid/shear.h"
#include "fluid/solids.h"
#include "fluid/tension.h"
#include "fluid/viscosity.h"

// Neighbours all correct the same error at once. At a relaxation of 0.75, water that has settled starts to shiver.
#define RELAXATION 0.68f // of each correction
#define DAMPING 0.4f     // sub-steps by which pressure looks ahead, which takes the ringing out of the liquid
#define MOST_EXCESS 0.3f // density beyond this pushes no harder, so particles that overlap part without a blast
#define TAME_SPEED 1e9f  // beyond any liquid's: it only keeps a broken force from making the state infinite

// `vector`, no longer than `limit`; nothing if it isn't finite.
float3 limited(float3 vector, float limit)
{
    const float square = dot3(vector, vector);
    return square <= limit * limit ? vector : square < INFINITY ? vector * (limit * inverse_root(square)) : (float3)(0.0f);
}

// Copies a position to `lambdas` with −λ in w: the multiplier that would bring its density back to 1 (equation 9).
// `densities` gets the constraint (equation 1), and the solids' part in it. Where that is none, it is minus the way that
// the particle can go before it feels one, which spares the round's later sub-steps the search for them.
// `displaced` is what grains add to the density and its gradient, if there are any. In a round's first sub-step,
// `stresses` gets what shear.h adds.
__attribute__((always_inline)) void solve_density(LIST_PARAMETERS, WORLD_PARAMETERS, uint self, float ago,
                                                  global const float4 *position, global const float4 *displaced,
                                                  global float4 *lambdas, global float2 *densities, global uint4 *stresses)
{
    const float4 here = position[self];
    const float leeway = stresses || colliders_move(WORLD) ? 0.0f : -densities[self].y;
    Sums away = {0}, diagonal = {0}, off = {0};
    Sum weights = 0.0f, squares = 0.0f;
    FOR_QUADS(others) {
        const Pairs pair = pairs_of(liquid, position, here.xyz, others);
        const float4 x = pair.x * pair.cube, y = pair.y * pair.cube, z = pair.z * pair.cube;
        weights = plus(weights, pair.cube, pair.rest);
        away = plus_offsets(away, pair, pair.cube);
        squares = plus(squares, pair.cube * pair.cube, pair.square);
        diagonal = (Sums){plus(diagonal.x, pair.x, x), plus(diagonal.y, pair.y, y), plus(diagonal.z, pair.z, z)};
        off = (Sums){plus(off.x, pair.y, z), plus(off.y, pair.z, x), plus(off.z, pair.x, y)};
    }
    const float slope = slope_of(liquid);
    Solids solids = {.distance = liquid.spacing + leeway};
    if (leeway <= 0.0f)
        solids = solids_near(WORLD, here.xyz, liquid.spacing, ago);
    const float4 grains = displaced ? displaced[self] : (float4)(0.0f);
    const float3 gradient = totals(away) * slope, own = gradient + solids.away + grains.xyz;
    const float constraint = density_from(weights, lengths[self]) + solids.density + grains.w - 1.0f;
    const float coming = clamp(constraint + DAMPING * (constraint - here.w), 0.0f, MOST_EXCESS);
    const float lambda = RELAXATION * coming * reciprocal(fmax(total(squares) * slope * slope + dot3(own, own), LATTICE_GRADIENTS));
    lambdas[self] = (float4)(here.xyz, lambda);
    densities[self] = (float2)(constraint, solids.distance > liquid.spacing ? liquid.spacing - solids.distance : solids.density);
    const float shrink = slope * reciprocal(liquid.spacing);
    const Symmetric moments = {totals(diagonal) * shrink, totals(off) * shrink};
    if (stresses)
        stresses[self] = pack_stress(counter_stress(moments, gradient, solids, lambda));
}

kernel void fluid_lambda(LIST_PARAMETERS, WORLD_PARAMETERS, float ago, global const float4 *position,
                         global const float4 *displaced, global float4 *lambdas, global float2 *densities)
{
    if (get_global_id(0) < liquid.count)
        solve_density(LISTS, WORLD, get_global_id(0), ago, position, displaced, lambdas, densities, 0);
}

// For the first sub-step of a round.
kernel void fluid_lambda_and_stress(LIST_PARAMETERS, WORLD_PARAMETERS, float ago, global const float4 *position,
                                    global const float4 *displaced, global float4 *lambdas, global float2 *densities,
                                    global uint4 *stresses)
{
    const uint self = get_global_id(0);
    if (self < liquid.count)
        solve_density(LISTS, WORLD, self, ago, position, displaced, lambdas, densities, stresses);
}

#define MOVE_PARAMETERS \
    float ago, global const float4 *lambdas, global float2 *densities, global float *inflow, global float4 *position, global float4 *velocity
#define MOVE ago, lambdas, densities, inflow, position, velocity

// Whether no solid can be in reach of a particle during this sub-step.
bool is_clear(Liquid liquid, WORLD_PARAMETERS, float3 here, float3 motion, float2 density, float ago)
{
    return density.y <= 0.0f && (length3(motion) + fastest_solid(WORLD, here, ago)) * liquid.dt <= 0.5f * liquid.spacing;
}

// Moves a particle on by one sub-step. Unless it is known to be `clear`, solids bear it and stop it.
INLINED void move_particle(Liquid liquid, WORLD_PARAMETERS, MOVE_PARAMETERS, uint self, float3 motion, bool clear)
{
    const float4 here = lambdas[self], own = velocity[self];
    const float2 density = densities[self];
    const float dt = liquid.dt, radius = CLEARANCE * liquid.spacing, then = fmax(ago - dt, 0.0f);
    if (!clear && density.y > 0.0f) {
        const Solids solids = solids_near(WORLD, here.xyz, liquid.spacing, ago);
        const float3 support = solids.away * (here.w * liquid.spacing * reciprocal(dt)), normal = unit_or(support, (float3)(0.0f));
        const float3 slip = motion - solids.velocity;
        motion += support - limited(slip - normal * dot3(slip, normal), solids.friction * length3(support));
    }
    motion = limited(motion, TAME_SPEED);
    if (flows_in(inflow, self)) {
        motion = own.xyz;
        inflow[self] -= fmax(length3(motion) * dt * reciprocal(liquid.spacing), SLOWEST_INFLOW);
    }
    float3 place = here.xyz + motion * dt;
    if (!clear && !is_clear(liquid, WORLD, here.xyz, motion, density, ago)) {
        collide(WORLD, here.xyz, &place, &motion, radius, ago, then);
        place = within_bounds(WORLD, place, radius, then);
    }
    if (density.y < 0.0f)
        densities[self] = (float2)(density.x, fmin(density.y + STEEPEST * length3(place - here.xyz), 0.0f));
    position[self] = (float4)(place, density.x);
    velocity[self] = (float4)(motion, own.w);
}

// The velocity with the position correction (equation 12) and the forces.
INLINED float3 pushed(LIST_PARAMETERS, WORLD_PARAMETERS, MOVE_PARAMETERS, global const float4 *accelerations, uint self)
{
    const float4 here = lambdas[self], own = velocity[self];
    Sums shift = {0};
    FOR_QUADS(others) {
        const Pairs pair = pairs_of(liquid, lambdas, here.xyz, others);
        shift = plus_offsets(shift, pair, pair.cube * (here.w + pair.carried));
    }
    const float dt = liquid.dt;
    float3 motion = own.xyz + totals(shift) * (slope_of(liquid) * liquid.spacing * reciprocal(dt)) + accelerations[self].xyz * dt;
    return motion + limited(external_acceleration(liquid, WORLD, here.xyz, own.xyz), liquid.most_acceleration) * dt;
}

kernel void fluid_integrate(LIST_PARAMETERS, WORLD_PARAMETERS, MOVE_PARAMETERS, global const float4 *accelerations)
{
    const uint self = get_global_id(0);
    if (self < liquid.count)
        move_particle(liquid, WORLD, MOVE, self, pushed(LISTS, WORLD, MOVE, accelerations, self), false);
}

#if BULK
// The solids' code needs twice the registers of the rest, and a GPU would keep half as many loads in flight. So this
// lists a particle near one in `at_solids`, as its velocity's bits and its slot, for `fluid_meet_solids`.
kernel void fluid_integrate_bulk(LIST_PARAMETERS, WORLD_PARAMETERS, MOVE_PARAMETERS, global const float4 *accelerations,
                                 global uint4 *at_solids, global uint *listed)
{
    const uint self = get_global_id(0);
    if (self >= liquid.count)
        return;
    const float3 motion = pushed(LISTS, WORLD, MOVE, accelerations, self);
    if (flows_in(inflow, self) || !is_clear(liquid, WORLD, lambdas[self].xyz, motion, densities[self], ago))
        at_solids[atomic_inc(listed)] = (uint4)(as_uint3(motion), self);
    else
        move_particle(liquid, WORLD, MOVE, self, motion, true);
}

kernel void fluid_meet_solids(Liquid liquid, WORLD_PARAMETERS, MOVE_PARAMETERS, global const uint4 *at_solids, global const uint *listed,
                              global uint *next_listed)
{
    if (!listed)
        return;
    if (get_global_id(0) == 0)
        *next_listed = 0;
#pragma unroll 1
    for (uint index = get_global_id(0); index < *listed; index += get_global_size(0)) {
        const uint4 entry = at_solids[index];
        SET_SUBJECT(entry.w);
        move_particle(liquid, WORLD, MOVE, entry.w, as_float3(entry.xyz), false);
    }
}
#endif
