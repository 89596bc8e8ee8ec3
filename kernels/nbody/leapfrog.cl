// Kick, drift, kick. Between steps, positions, velocities and fields all belong to the same instant.
#include "particles/attributes.h"
#include "world/advance.h"

#define FARTHEST 1e18f // so that the square of any distance is finite

// `velocity` within TOP_SPEED on each axis, and 0 where it is no number.
float3 restrained(float3 velocity, global uint *troubles)
{
    if (dot3(velocity, velocity) <= TOP_SPEED * TOP_SPEED)
        return velocity;
    atomic_or(troubles, TROUBLE_SPEED);
    return isnan(velocity) ? (float3)(0.0f) : clamp(velocity, -TOP_SPEED, TOP_SPEED);
}

// Kahan's compensated sum: `*lost` keeps what rounding has dropped, and hands it to the next sum.
float3 compensated(float3 sum, float3 change, float3 *lost)
{
    const float3 owed = change + *lost, total = sum + owed;
    *lost = owed - (total - sum);
    return total;
}

void accelerate(PARTICLE_PARAMETERS, uint slot, float3 change, global uint *troubles)
{
    float3 lost = get_velocity_residual(PARTICLES, slot);
    const float3 wanted = compensated(get_velocity(PARTICLES, slot), change, &lost), velocity = restrained(wanted, troubles);
    set_velocity(PARTICLES, slot, velocity);
    set_velocity_residual(PARTICLES, slot, velocity == wanted ? lost : (float3)(0.0f));
}

// The scene's own forces and colliders act during the drift.
kernel void kick_and_drift(PARTICLE_PARAMETERS, float g, float dt, global uint *troubles, WORLD_PARAMETERS)
{
    const uint slot = get_global_id(0);
    if (slot >= slot_count)
        return;
    accelerate(PARTICLES, slot, get_field(PARTICLES, slot).xyz * (0.5f * g * dt), troubles);
    const float3 start = get_position(PARTICLES, slot);
    const Body body = body_at(WORLD, start, get_velocity(PARTICLES, slot));
    float3 velocity = body.velocity, drift = 0.0f, lost = get_position_residual(PARTICLES, slot);
    integrate(&drift, &velocity, world_force(WORLD, coasted(body, 0.5f * dt)), dt);
    const float3 free_end = compensated(start, drift, &lost);
    float3 position = free_end;
#if HAS_COLLIDERS || HAS_STIFF_FORCES
    Point end;
    const Impact impact = advance(WORLD, body, &end, dt, dt, ALWAYS_BOUNCE);
    if (colliders_move(WORLD) || impact.response != NO_IMPACT || any(end.velocity != velocity))
        position = end.position, velocity = end.velocity; // otherwise it drifted freely, and keeps its extra digits
#endif
    position = fabs(position) < FARTHEST ? position : start;
    set_position(PARTICLES, slot, position);
    set_position_residual(PARTICLES, slot, position == free_end ? lost : (float3)(0.0f));
    set_velocity(PARTICLES, slot, velocity);
}

kernel void kick(PARTICLE_PARAMETERS, float g, float dt, global uint *troubles)
{
    const uint slot = get_global_id(0);
    if (slot >= slot_count)
        return;
    const float4 field = get_field(PARTICLES, slot);
    const float3 change = field.xyz * (0.5f * g * dt);
    // About a single mass, 4 |change|² / (g × depth) is the square of the angle that a circular orbit turns in a step.
    if (field.w > 0.0f && 16.0f * dot3(change, change) > g * field.w)
        atomic_or(troubles, TROUBLE_STEP);
    accelerate(PARTICLES, slot, change, troubles);
}
