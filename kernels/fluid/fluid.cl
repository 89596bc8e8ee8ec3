// Position-based fluids (Macklin and Müller, 2013) in small steps of one iteration each (Macklin and others, 2019).
// A round lists neighbours and blends velocities once, and then takes a few sub-steps of `press` and `move`.
// Between sub-steps, position's w is the density less 1, and velocity's w is the swirl, from 0 to 1.
#include "compute/grid.h"
#include "fluid/neighbours.h"
#include "fluid/solids.h"
#include "particles/attributes.h"
#include "random.h"

#define RELAXATION 0.75f      // of each correction: neighbours all correct the same error at once
#define DAMPING 0.4f          // sub-steps by which pressure looks ahead, which takes the ringing out of the liquid
#define MOST_EXCESS 0.3f      // density beyond this pushes no harder, so particles that overlap part without a blast
#define MOST_CANDIDATES 256u  // in a row of three cells, where water has 28: it bounds the work in any crush

// `vector`, no longer than `limit`; nothing if it isn't finite.
float3 limited(float3 vector, float limit)
{
    const float square = dot3(vector, vector);
    return square <= limit * limit ? vector : square < INFINITY ? vector * (limit * inverse_root(square)) : (float3)(0.0f);
}

kernel void fluid_list(LIST_PARAMETERS, GRID_PARAMETERS, global const float4 *position)
{
    const uint self = get_global_id(0);
    if (self >= liquid.count)
        return;
    const float3 here = position[self].xyz;
    const Cell cell = grid_cell(grid, here);
    uint length = 0;
#if ON_CPU
    global uint *own = lists + 4 * quad_index(liquid, self, 0);
#else
    uint4 latest = self;
#endif
    for (int row = 0; row < GRID_ROWS; row++) {
        const uint2 range = grid_range(GRID, cell, row);
        const uint end = min(range.y, range.x + MOST_CANDIDATES);
        for (uint other = range.x; other < end; other++) {
            const float3 offset = position[other].xyz - here;
            const bool near = (dot3(offset, offset) < liquid.reach * liquid.reach) & (other != self) & (length < FULL_LIST);
#if ON_CPU
            own[length] = other; // a store that is overwritten costs less than a branch that is mispredicted
            length += near;
#else
            if (near) {
                latest = (uint4)(latest.yzw, other);
                if (++length % 4 == 0)
                    ((global uint4 *)lists)[quad_index(liquid, self, length / 4 - 1)] = latest;
            }
#endif
        }
    }
    lengths[self] = length;
    for (; length % 4; length++) {
#if ON_CPU
        own[length] = self;
#else
        latest = (uint4)(latest.yzw, self);
        if (length % 4 == 3)
            ((global uint4 *)lists)[quad_index(liquid, self, length / 4)] = latest;
#endif
    }
}

// Viscosity by blending velocities (XSPH), cohesion, and vorticity confinement (Fedkiw, Stam and Jensen, 2001), for a
// whole round. Confinement climbs the swirl of the round before, which saves a pass over the neighbours.
kernel void fluid_blend(LIST_PARAMETERS, WORLD_PARAMETERS, float substeps, global const float4 *position,
                        global const float4 *velocity, global float4 *blended)
{
    const uint self = get_global_id(0);
    if (self >= liquid.count)
        return;
    const float3 here = position[self].xyz;
    const float4 own = velocity[self];
    Quad drift = {0}, curl = {0}, climb = {0}, outward = {0};
    float4 weights = 0.0f;
    int4 twins = 0;
    FOR_QUADS(others) {
        const Pairs pair = pairs_of(liquid, position, here, others);
        twins |= (pair.weight > 0.99f * OWN_WEIGHT) & (others != self);
        const Quad other = gather(velocity, others);
        const float4 x = other.x - own.x, y = other.y - own.y, z = other.z - own.z, less_swirl = own.w - other.w;
        weights += pair.weight;
        drift.x += x * pair.weight, drift.y += y * pair.weight, drift.z += z * pair.weight;
        curl.x += y * pair.z - z * pair.y, curl.y += z * pair.x - x * pair.z, curl.z += x * pair.y - y * pair.x;
        climb.x += pair.x * less_swirl, climb.y += pair.y * less_swirl, climb.z += pair.z * less_swirl;
        // Only neighbours beyond a spacing attract, or the surface would curdle into pairs.
        const float4 pull = pair.weight < NEIGHBOUR_WEIGHT ? 1.0f - pair.weight * (1.0f / NEIGHBOUR_WEIGHT) : 0.0f;
        outward.x += pair.x * pull, outward.y += pair.y * pull, outward.z += pair.z * pull;
    }
    const float crowding = reciprocal(fmax(density_from(weights, lengths[self]), 1.0f)), dt = substeps * liquid.dt;
    const Solids solids = solids_near(WORLD, here, liquid.spacing);
    const float3 spin = totals(curl.x, curl.y, curl.z) * crowding; // the vorticity, times the spacing
    const float3 uphill = unit_or(totals(climb.x, climb.y, climb.z), (float3)(0.0f));
    const float3 surface = totals(outward.x, outward.y, outward.z) * (1.0f / SURFACE_PULL);

    float3 motion = own.xyz + totals(drift.x, drift.y, drift.z) * (crowding * fmin(liquid.blending * substeps, 1.0f));
    motion += (cross(uphill, spin) * liquid.confinement - surface * liquid.cohesion) * dt;
    // Only true viscosity clings to a solid, whose mirror image of the liquid moves the opposite way.
    const float3 normal = unit_or(solids.away, (float3)(0.0f));
    motion -= (motion - normal * dot3(motion, normal)) * fmin(2.0f * solids.density * liquid.clinging * substeps, 1.0f);
    if (lengths[self] == FULL_LIST || (twins.x | twins.y | twins.z | twins.w)) { // particles in one spot have no direction to part in
        uint stream = hash(self) + as_uint(own.x);
        motion += next_in_ball(&stream) * (0.05f * liquid.spacing / liquid.dt);
    }
    const float swirl = length3(spin);
    blended[self] = (float4)(motion, swirl * reciprocal(swirl + liquid.half_swirl));
}

// Copies each position with its pressure in w: the multiplier that would bring its density back to 1.
// `densities` gets the density less 1, and the solids' part in it. `displaced` is what grains add, if there are any.
kernel void fluid_press(LIST_PARAMETERS, WORLD_PARAMETERS, global const float4 *position, global const float4 *displaced,
                        global float4 *pressed, global float2 *densities)
{
    const uint self = get_global_id(0);
    if (self >= liquid.count)
        return;
    const float4 here = position[self];
    Quad away = {0};
    float4 weights = 0.0f, squares = 0.0f;
    FOR_QUADS(others) {
        const Pairs pair = pairs_of(liquid, position, here.xyz, others);
        weights += pair.weight;
        away.x += pair.x, away.y += pair.y, away.z += pair.z;
        squares += pair.x * pair.x + pair.y * pair.y + pair.z * pair.z;
    }
    const Solids solids = solids_near(WORLD, here.xyz, liquid.spacing);
    const float4 grains = displaced ? displaced[self] : (float4)(0.0f);
    const float3 own = totals(away.x, away.y, away.z) + solids.away + grains.xyz;
    const float excess = density_from(weights, lengths[self]) + solids.density + grains.w - 1.0f;
    const float coming = clamp(excess + DAMPING * (excess - here.w), 0.0f, MOST_EXCESS);
    const float yield = fmax(total(squares) + dot3(own, own), LATTICE_YIELD);
    pressed[self] = (float4)(here.xyz, RELAXATION * coming * reciprocal(yield));
    densities[self] = (float2)(excess, solids.density);
}

kernel void fluid_move(LIST_PARAMETERS, WORLD_PARAMETERS, global const float4 *pressed, global const float2 *densities,
                       PARTICLE_PARAMETERS)
{
    const uint self = get_global_id(0);
    if (self >= liquid.count)
        return;
    const float4 here = pressed[self], own = velocity_column[self];
    Quad shift = {0};
    FOR_QUADS(others) {
        const Pairs pair = pairs_of(liquid, pressed, here.xyz, others);
        const float4 pressure = here.w + pair.carried;
        shift.x += pair.x * pressure, shift.y += pair.y * pressure, shift.z += pair.z * pressure;
    }
    const float dt = liquid.dt, rate = reciprocal(dt), radius = CLEARANCE * liquid.spacing;
    const float2 density = densities[self];
    const bool beside_solid = density.y > 0.0f;
    float3 motion = own.xyz + totals(shift.x, shift.y, shift.z) * (liquid.spacing * rate);
    if (beside_solid) {
        const Solids solids = solids_near(WORLD, here.xyz, liquid.spacing);
        const float3 support = solids.away * (here.w * liquid.spacing * rate), normal = unit_or(support, (float3)(0.0f));
        motion += support;
        motion -= limited(motion - normal * dot3(motion, normal), solids.friction * length3(support));
    }

    const Push push = world_push_at(WORLD, here.xyz, own.xyz);
    const float3 acceleration = (push.acceleration - own.xyz * push.drag) * reciprocal(1.0f + push.drag * dt);
    motion = limited(motion + limited(acceleration, liquid.most_acceleration) * dt, liquid.most_speed);

    float3 place = here.xyz + motion * dt;
    if (beside_solid || length3(motion) * dt > 0.5f * liquid.spacing) { // otherwise nothing is in reach
        const bool hit = world_sweep(WORLD, here.xyz, &place, &motion, radius, false).share != MISS;
        place = within_bounds(WORLD, place, radius);
        if (hit) // as far as it really went: this is how a moving collider passes its speed on
            motion = limited((place - here.xyz) * rate, liquid.most_speed);
    }
    position_column[self] = (float4)(place, density.x);
    velocity_column[self] = (float4)(motion, own.w);
}

// Each work-item's sums of compression, squared speed, particles at the speed limit, and particles with a full list.
kernel void fluid_measure(LIST_PARAMETERS, PARTICLE_PARAMETERS, global float4 *sums)
{
    if (!sums)
        return;
    float4 own = 0.0f;
    for (size_t slot = get_global_id(0); slot < slot_count; slot += get_global_size(0)) {
        const float square = dot3(get_velocity(PARTICLES, slot), get_velocity(PARTICLES, slot));
        own += (float4)(fmax(get_compression(PARTICLES, slot), 0.0f), square, square > 0.99f * liquid.most_speed * liquid.most_speed,
                        lengths[slot] == FULL_LIST);
    }
    sums[get_global_id(0)] = own;
}
