// Kick, drift, kick. Between steps, positions, velocities and fields all belong to the same instant.
#include "particles/attributes.h"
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
kernel void kick_and_drift(PARTICLE_PARAMETERS, float g, float dt, global uint *troubles, WORLD_PARAMETERS)
{
    const uint slot = get_global_id(0);
    if (slot >= slot_count)
        return;
    const float3 start = get_position(PARTICLES, slot);
    float3 position = start;
    float3 velocity = restrained(get_velocity(PARTICLES, slot) + get_field(PARTICLES, slot).xyz * (0.5f * g * dt), troubles);
    integrate(&position, &velocity, world_push_at(WORLD, position + velocity * (0.5f * dt), velocity), dt);
    world_sweep(WORLD, start, &position, &velocity, 0.0f, false);
    set_position(PARTICLES, slot, fabs(position) < FARTHEST ? position : start);
    set_velocity(PARTICLES, slot, velocity);
}

kernel void kick(PARTICLE_PARAMETERS, float g, float dt, global uint *troubles)
{
    const uint slot = get_global_id(0);
    if (slot >= slot_count)
        return;
    const float4 field = get_field(PARTICLES, slot);
    // About a single mass, g |field|² dt² / depth is the square of the angle that a circular orbit turns in a step.
    if (field.w > 0.0f && g * dt * dt * dot3(field.xyz, field.xyz) > 0.25f * field.w)
        atomic_or(troubles, TROUBLE_STEP);
    set_velocity(PARTICLES, slot, restrained(get_velocity(PARTICLES, slot) + field.xyz * (0.5f * g * dt), troubles));
}
