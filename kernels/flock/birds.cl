// Boids (Reynolds, 1987).
#include "compute/grid.h"
#include "crowd.h"
#include "flock/predator.h"
#include "particles/attributes.h"
#include "reduction.h"

#define SURVEYED 8192    // birds at most, spread evenly over the sorted slots
#define SLOWEST 0.3f     // of the cruising speed
#define FASTEST 2.5f
#define FULL_TURN 1.5f   // radians a second, at which the look's value is 1
#define BANKING_TIME 0.2f

// One work-group finds the flock's centre and mean velocity, and then moves the predators.
kernel WHOLE_GROUP void flock_survey(Flock flock, WORLD_PARAMETERS, PARTICLE_PARAMETERS,
                                     global Survey *survey, global float4 *predator_positions, global float4 *predator_velocities)
{
    local float8 sums[GROUP_SIZE];
    if (!flock.count)
        return;
    const uint item = get_local_id(0), sampled = min(flock.count, (uint)SURVEYED);
    const float3 anchor = get_position(PARTICLES, 0); // sums of offsets from a bird keep their digits far from the origin
    float8 own = 0.0f;
    for (uint sample = item; sample < sampled; sample += GROUP_SIZE) {
        const uint slot = (2ul * sample + 1) * flock.count / (2 * sampled);
        const float3 offset = get_position(PARTICLES, slot) - anchor;
        own += (float8)(offset, dot3(offset, offset), get_velocity(PARTICLES, slot), 0.0f);
    }
    const float8 mean = group_sum(own, sums) / (float)sampled;
    const float3 centre = anchor + mean.s012;
    if (item == 0) {
        survey->centre = (float4)(centre, 0.0f);
        survey->velocity = mean.hi;
    }
    const float spread = sqrt(fmax(mean.s3 - dot3(mean.s012, mean.s012), 0.0f));
    for (uint predator = item; predator < flock.predators; predator += GROUP_SIZE)
        predator_step(WORLD, flock, predator_aim(flock, predator, centre, spread), predator_positions + predator,
                      predator_velocities + predator);
}

// `time` is in wing beats.
kernel void flock_feathers(uint count, float wingspan, float time, global const float4 *predator_positions,
                           global const float4 *predator_velocities, global float4 *positions, global float4 *velocities)
{
    const uint index = get_global_id(0), predator = index / FEATHERS;
    if (index >= count)
        return;
    const float3 forward = unit_or(predator_velocities[predator].xyz, (float3)(1, 0, 0)), side = perpendicular(forward);
    const float3 place = feather_place(index % FEATHERS, quick_sine(time + 0.37f * predator)) * (0.5f * wingspan);
    positions[index] = predator_positions[predator] + (float4)(forward * place.x + cross(side, forward) * place.y + side * place.z, 0.0f);
    velocities[index] = predator_velocities[predator];
}

// Sums over the neighbours that a bird sees.
typedef struct {
    float3 offset;
    float3 velocity;
    float3 crowding; // points to where the closest are
    float count;
    bool sampled;
} Neighbours;

Neighbours look_around(Flock flock, GRID_PARAMETERS, PARTICLE_PARAMETERS, uint slot, float3 heading)
{
    Neighbours seen = {(float3)(0.0f), (float3)(0.0f), (float3)(0.0f), 0.0f, false};
    const float3 here = get_position(PARTICLES, slot);
    const float reach_square = flock.radius * flock.radius, per_reach = reciprocal(flock.radius);
    const Cell cell = grid_cell(grid, here);
    for (int row = 0; row < GRID_ROWS; row++) {
        const uint2 range = grid_range(GRID, cell, row);
        const uint stride = crowd_stride(range, flock.longest_range);
        const float weight = stride;
        seen.sampled |= stride > 1;
        for (uint other = range.x + (stride > 1 ? slot % stride : 0); other < range.y; other += stride) {
            const float3 offset = get_position(PARTICLES, other) - here;
            const float square = dot3(offset, offset);
            if (square >= reach_square || other == slot)
                continue;
            const float nearness = inverse_root(square + 1e-30f);
            if (dot3(offset, heading) * nearness < flock.blind_cosine)
                continue;
            const float closeness = 1.0f - square * nearness * per_reach;
            seen.offset += offset * weight;
            seen.velocity += get_velocity(PARTICLES, other) * weight;
            seen.crowding += offset * (nearness * closeness * closeness * weight);
            seen.count += weight;
        }
    }
    return seen;
}

// The change of velocity in a step that the three rules ask for.
float3 follow(Flock flock, Neighbours seen, float3 velocity)
{
    if (seen.count == 0.0f)
        return 0.0f;
    const float each = reciprocal(seen.count);
    const float3 push = seen.offset * (flock.cohesion * each * reciprocal(flock.radius)) - seen.crowding * flock.separation;
    return push * flock.dt + (seen.velocity * each - velocity) * flock.aligned_share;
}

// A bird's own wings have a top speed. One that a force or a collider has thrown faster only slows down at its pace.
float3 cruise(Flock flock, float3 velocity, float3 heading, float last_speed)
{
    velocity = at_most(velocity, fmax(FASTEST * flock.speed, last_speed));
    const float speed = length3(velocity);
    return unit_or(velocity, heading) * fmax(speed + (flock.speed - speed) * flock.paced_share, SLOWEST * flock.speed);
}

// A direction at random, new in each step.
float3 whim_of(Flock flock, uint id)
{
    uint stream = hash(id + hash(flock.steps + hash(flock.seed)));
    return next_in_cap(&stream, 2.0f);
}

// Writes each bird's velocity after the three rules, and in w its `neighbours`. This is apart from `flock_step` because
// the colliders' code takes four times the registers, which leaves a GPU too few work-items to hide the search's loads.
kernel void flock_follow(Flock flock, GRID_PARAMETERS, PARTICLE_PARAMETERS, global float4 *next_velocities)
{
    const uint slot = get_global_id(0);
    if (slot >= flock.count)
        return;
    const float3 velocity = get_velocity(PARTICLES, slot), heading = unit_or(velocity, whim_of(flock, get_id(PARTICLES, slot)));
    const Neighbours seen = look_around(flock, GRID, PARTICLES, slot, heading);
    next_velocities[slot] = (float4)(velocity + follow(flock, seen, velocity), seen.sampled ? -1.0f - seen.count : seen.count);
}

kernel void flock_step(Flock flock, WORLD_PARAMETERS, PARTICLE_PARAMETERS, global const Survey *survey,
                       global const float4 *predators, global float4 *next_positions, global float4 *next_velocities)
{
    const uint slot = get_global_id(0);
    if (slot >= flock.count)
        return;
    const float3 whim = whim_of(flock, get_id(PARTICLES, slot)), position = get_position(PARTICLES, slot);
    const float4 motion = (float4)(get_velocity(PARTICLES, slot), get_value(PARTICLES, slot)), followed = next_velocities[slot];
    const float3 heading = unit_or(motion.xyz, whim);

    float3 steering = (survey->centre.xyz - position) * flock.gathering + homing(flock, position, heading) +
                      swerve(WORLD, flock, position, motion.xyz, heading);
    for (uint predator = 0; predator < flock.predators; predator++)
        steering += flight_from(flock, position, predators[predator].xyz);

    float3 velocity = followed.xyz;
    velocity += (survey->velocity.xyz - velocity) * flock.accorded_share + steering * flock.dt + whim * flock.wandered;
    velocity = cruise(flock, velocity, heading, length3(motion.xyz));

    // Whatever steering failed to avoid is still solid.
    Point end;
    advance(WORLD, body_at(WORLD, position, velocity), &end, flock.dt, flock.dt, ALWAYS_BOUNCE);

    // A bird that turns banks, and shows its wings. Its neighbours don't count, since jostling would make it flicker.
    steering += (end.velocity - velocity) * reciprocal(flock.dt);
    const float turning = length3(at_most(cross(steering, heading), FULL_TURN * flock.speed)) / (FULL_TURN * flock.speed);
    const float bank = motion.w + (turning - motion.w) * saturate(flock.dt / BANKING_TIME);
    next_positions[slot] = (float4)(end.position, followed.w);
    next_velocities[slot] = (float4)(end.velocity, bank);
}

// Heading, speed, neighbours, and whether those were sampled.
float8 figures_of(float3 velocity, float neighbours)
{
    const bool sampled = neighbours < 0.0f;
    return (float8)(unit_or(velocity, (float3)(0.0f)), length3(velocity), sampled ? -1.0f - neighbours : neighbours,
                    sampled ? 1.0f : 0.0f, 0.0f, 0.0f);
}

kernel WHOLE_GROUP void flock_measure(uint count, global float8 *totals, PARTICLE_PARAMETERS)
{
    MEASURE(count, slot, figures_of(get_velocity(PARTICLES, slot), get_neighbours(PARTICLES, slot)), totals);
}
