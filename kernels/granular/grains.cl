// One sub-step of colliding spheres.
#include "drawable.h"
#include "compute/grid.h"
#include "reduction.h"
#include "granular/origin.h"
#include "granular/search.h"
#include "granular/walls.h"
#include "world/advance.h"

#define SETTLED_OVERLAP 0.1f // the sum of a newborn's overlaps, in radii, below which it is clear
#define RUNAWAY 1e9f // m/s, which keeps the square of a speed finite
#define FULL_LOAD 0.25f   // the sum of a grain's overlaps, in radii, at which the look's value is 1

// As the renderers work out a particle's size, so that grains are drawn as large as they are.
float radius_of(Granular settings, uint identity)
{
    return settings.radius * (1.0f - settings.variation * trait(key_of(identity, settings.seed), TRAIT_SIZE));
}

// It goes back and forth, for grains that keep coming.
float layer_of(Granular settings, uint identity)
{
    const float share = (identity % settings.layers + 0.5f) / settings.layers;
    return identity / settings.layers % 2 ? 1.0f - share : share;
}

kernel void grains_start(Granular settings, PARTICLE_PARAMETERS, uint first)
{
    const uint slot = first + get_global_id(0);
    if (slot >= slot_count)
        return;
    const uint identity = get_id(PARTICLES, slot);
    const float radius = radius_of(settings, identity);
    set_radius(PARTICLES, slot, radius);
    set_mass(PARTICLES, slot, settings.density * (2.0f / 3.0f * TAU) * radius * radius * radius);
    set_value(PARTICLES, slot, settings.show_load ? 0.0f : layer_of(settings, identity));
}

// A newborn becomes an ordinary grain once it has worked its way clear.
kernel void grains_settle(PARTICLE_PARAMETERS)
{
    const uint slot = get_global_id(0);
    if (slot < slot_count && get_record(PARTICLES, slot).y < SETTLED_OVERLAP)
        set_newborn(PARTICLES, slot, 0.0f);
}

#if HAS_STIFF_FORCES
// A grain's velocity lags its position by half a sub-step, and `advance` wants both of one moment. This is the
// difference. It fades out in a force's core, where half a sub-step is a long time.
float3 half_kick(WORLD_PARAMETERS, float3 place, float dt)
{
    const Body body = body_at(WORLD, place, (float3)(0.0f));
    const Stiffness stiffness = scene_stiffness(WORLD, body);
    const float phase = (stiffness.orbit + stiffness.spring) * dt * dt * (1.0f / ORBIT_PHASE);
    return world_force(WORLD, body).acceleration * (0.5f * dt / (1.0f + phase * phase));
}
#endif

// Lets the scene's forces act for a sub-step, and returns the grain's move. `*kick` is the change of velocity that
// its contacts make, and becomes that of all forces.
float3 fly(WORLD_PARAMETERS, Granular settings, float3 position, float3 *velocity, float3 *kick)
{
    const float dt = settings.dt;
    const float3 place = position + settings.origin; // the colliders are in local coordinates, but the forces aren't
#if HAS_STIFF_FORCES
    Body body = body_at(WORLD, place, *velocity + *kick);
    const Stiffness stiffness = scene_stiffness(WORLD, body);
    if ((stiffness.orbit + stiffness.spring) * dt * dt > 0.01f * ORBIT_PHASE * ORBIT_PHASE) {
        body.velocity += half_kick(WORLD, place, dt);
        Point end;
        advance(WORLD, body, &end, dt, dt, IGNORE_COLLIDERS);
        end.velocity -= half_kick(WORLD, end.position, dt);
        *kick = end.velocity - *velocity;
        *velocity = at_most(end.velocity, RUNAWAY);
        return end.position - place;
    }
#endif
    const NetForce net = world_force_at(WORLD, place, *velocity);
    *kick += net.acceleration * dt;
    *velocity = at_most((*velocity + *kick) / (1.0f + net.drag * dt), RUNAWAY);
    return *velocity * dt;
}

// Keeps the square of the largest speed, if that needs harder springs. See solvers/granular/speed.py.
void note_speed(Granular settings, float3 position, float3 velocity, global float *fastest)
{
    const float fallen = fmax(dot3(position, settings.fall_gravity) - settings.fall_level, 0.0f);
    const float square = fmin(dot3(velocity, velocity) - 2.0f * fallen, RUNAWAY * RUNAWAY);
    if (square > settings.calm_speed * settings.calm_speed && square > *fastest)
        atomic_max((global uint *)fastest, as_uint(square)); // positive floats are in the order of their bits
}

// With `tickets`, the grains are binned for the next sub-step's sort on the way, which saves a launch.
#define NEXT_PARAMETERS                                                                                             \
    global float4 *next_positions, global float4 *next_velocities, global float4 *next_spins, global float *fastest, \
        global uint *counts, global uint2 *tickets
#define NEXT next_positions, next_velocities, next_spins, fastest, counts, tickets

// `lanes` has what is stored beside the position, the velocity and the spin.
void store_motion(NEXT_PARAMETERS, uint slot, float3 position, Motion motion, float3 lanes)
{
    next_positions[slot] = (float4)(position, lanes.x);
    next_velocities[slot] = (float4)(motion.velocity, lanes.y);
    next_spins[slot] = (float4)(motion.spin, lanes.z);
}

void end_substep(Granular settings, Grid grid, NEXT_PARAMETERS, uint slot, float3 position, Motion motion, float3 lanes)
{
    note_speed(settings, position, motion.velocity, fastest);
    motion.spin -= at_most(motion.spin, motion.hold);
    store_motion(NEXT, slot, position, motion, lanes);
    if (tickets)
        tickets[slot] = grid_ticket(grid, counts, position);
}

// A record is a grain's number of contacts, negative if it was too crowded to find them all, and their total overlap.
// The sub-step ends `then` seconds before the step does.
//
// On a GPU, 32 lanes would wait for the one grain that meets a collider. So that one is listed in `at_walls`, as its
// slot, hold and kick, for `grains_meet_walls`.
kernel void grains_step(Granular settings, GRID_PARAMETERS, WORLD_PARAMETERS, PARTICLE_PARAMETERS, global const uint *order,
                        NEXT_PARAMETERS, global uint4 *next_contacts, global float *next_slack, float then,
                        global uint4 *at_walls, global uint *listed)
{
    const uint slot = get_global_id(0);
    if (slot >= slot_count)
        return;
    const Grain own = load_grain(PARTICLES, slot);
    const uint last_slot = order[slot];

    // Contacts are listed first and worked out afterwards, so that a GPU's lanes do the long part together.
    uint touching[CONTACTS];
    bool crushed;
    const uint found = list_contacts(GRID, PARTICLES, own, slot, touching, &crushed);
    const Partners partners = partners_of(PARTICLES, last_slot);
    Load load = {(float3)(0.0f), (float3)(0.0f), 0.0f, 0.0f};
    if (found > CONTACTS)
        touch_unlisted(settings, GRID, PARTICLES, own, slot, &partners, &load);
    for (uint contact = 0; contact < min(found, (uint)CONTACTS); contact++) {
        const Grain other = load_grain(PARTICLES, touching[contact]);
        const Memory memory = touch(settings, PARTICLES, own, other, &partners, &load);
        next_contacts[index_of_contacts(capacity, slot, contact)] = (uint4)(as_uint3(memory.stretch), other.identity);
        if (next_slack)
            next_slack[index_of_slack(capacity, slot, contact)] = memory.slack;
    }
    if (found < CONTACTS)
        next_contacts[index_of_contacts(capacity, slot, found)] = (uint4)(0, 0, 0, NOBODY);

    Motion motion = {own.velocity, at_most(own.spin + load.spin_rate * settings.dt, RUNAWAY),
                     INVERSE_INERTIA * settings.rolling * load.pressure * settings.dt};
    float3 kick = load.acceleration * settings.dt;
    const float3 end = own.position + fly(WORLD, settings, own.position, &motion.velocity, &kick);
    const float radius = radius_of(settings, own.identity), squeeze = load.overlap * reciprocal(settings.radius);
    const float3 lanes = (float3)(found > CONTACTS ? -radius : radius, settings.show_load ? squeeze / FULL_LOAD : layer_of(settings, own.identity), own.mass);
    set_record(PARTICLES, slot, (float2)(crushed ? -1.0f - found : found, squeeze));
#if BULK
    if (first_moving_hit(WORLD, own.position, end, radius, then + settings.dt, then).share != MISS) {
        store_motion(NEXT, slot, end, motion, lanes);
        at_walls[atomic_inc(listed)] = (uint4)(slot, as_uint(motion.hold), as_uint(length3(kick)), 0);
    } else {
        end_substep(settings, grid, NEXT, slot, end, motion, lanes);
    }
#else
    const float3 position = travel(WORLD, settings, own.position, end, radius, length3(kick), then, &motion);
    end_substep(settings, grid, NEXT, slot, position, motion, lanes);
#endif
}

#if BULK
kernel void grains_meet_walls(Granular settings, Grid grid, WORLD_PARAMETERS, global const float4 *positions, NEXT_PARAMETERS, float then,
                              global const uint4 *at_walls, global const uint *listed, global uint *next_listed)
{
    if (!listed)
        return;
    if (get_global_id(0) == 0)
        *next_listed = 0;
#pragma unroll 1
    for (uint index = get_global_id(0); index < *listed; index += get_global_size(0)) {
        const uint4 entry = at_walls[index];
        const uint slot = entry.x;
        SET_SUBJECT(slot);
        const float4 end = next_positions[slot], velocity = next_velocities[slot], spin = next_spins[slot];
        Motion motion = {velocity.xyz, spin.xyz, as_float(entry.y)};
        const float3 position = travel(WORLD, settings, positions[slot].xyz, end.xyz, fabs(end.w), as_float(entry.z), then, &motion);
        end_substep(settings, grid, NEXT, slot, position, motion, (float3)(end.w, velocity.w, spin.w));
    }
}
#endif

// Kinetic energy, contacts, overlap in radii, and whether it was crushed.
float8 figures_of(float3 velocity, float3 spin, float mass, float2 record)
{
    const float square = dot3(velocity, velocity);
    const bool crushed = record.x < 0.0f;
    const float energy = 0.5f * mass * (square + dot3(spin, spin) / INVERSE_INERTIA);
    return (float8)(energy, crushed ? -1.0f - record.x : record.x, record.y, crushed ? 1.0f : 0.0f, (float4)(0.0f));
}

// A newborn's overlaps are no fault, so they don't count.
kernel WHOLE_GROUP void grains_measure(uint count, global float8 *totals, PARTICLE_PARAMETERS)
{
    MEASURE(count, slot,
            figures_of(get_velocity(PARTICLES, slot), get_spin(PARTICLES, slot), get_mass(PARTICLES, slot),
                       has_newborn(PARTICLES) && get_newborn(PARTICLES, slot) != 0.0f ? (float2)(0.0f) : get_record(PARTICLES, slot)),
            totals);
}
