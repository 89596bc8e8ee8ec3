// Kick, drift, kick. Between steps, positions, velocities and fields all belong to the same instant.
#include "world/world.h"

#define FARTHEST 1e12f // so that the square of any distance is finite

// `velocity` within TOP_SPEED on each axis, and 0 where it is no number.
float3 restrained(float3 velocity, global uint *troubles)
{
    if (dot3(velocity, velocity) <= TOP_SPEED * TOP_SPEED)
        return velocity;
    atomic_or(troubles, TROUBLE_SPEED);
    return isnan(velocity) ? (float3)(0.0f) : clamp(velocity, -TOP_SPEED, TOP_SPEED);
}

// The scene's own forces and colliders act during the drift.
kernel void kick_and_drift(global float4 *positions, global float4 *velocities, global const float4 *fields, uint count,
                           float g, float dt, global uint *troubles, WORLD_PARAMETERS)
{
    const uint slot = get_global_id(0);
    if (slot >= count)
        return;
    const float4 body = positions[slot], motion = velocities[slot];
    float3 position = body.xyz;
    float3 velocity = restrained(motion.xyz + fields[slot].xyz * (0.5f * g * dt), troubles);
    integrate(&position, &velocity, world_push_at(WORLD, position + velocity * (0.5f * dt), velocity), dt);
    world_sweep(WORLD, body.xyz, &position, &velocity, 0.0f, false);
    positions[slot] = (float4)(fabs(position) < FARTHEST ? position : body.xyz, body.w);
    velocities[slot] = (float4)(velocity, motion.w);
}

kernel void kick(global float4 *velocities, global const float4 *fields, uint count, float g, float dt,
                 global uint *troubles)
{
    const uint slot = get_global_id(0);
    if (slot >= count)
        return;
    const float4 field = fields[slot], motion = velocities[slot];
    // About a single mass, g |field|² dt² / depth is the square of the angle that a circular orbit turns in a step.
    if (field.w > 0.0f && g * dt * dt * dot3(field.xyz, field.xyz) > 0.25f * field.w)
        atomic_or(troubles, TROUBLE_STEP);
    velocities[slot] = (float4)(restrained(motion.xyz + field.xyz * (0.5f * g * dt), troubles), motion.w);
}
