// Which way a mesh particle is turned, as a quaternion. The renderer and the USD export both ask here.
#include "drawable.h"

#define TUMBLE_WAY 6.0f // metres that a piece of 1 m travels in a turn; the way goes with the root of the size

float4 turn_about(float3 axis, float turns)
{
    const float half_angle = 0.5f * TAU * (turns - rint(turns));
    return (float4)(axis * native_sin(half_angle), native_cos(half_angle));
}

// First `b`, then `a`.
float4 both_turns(float4 a, float4 b) { return (float4)(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot3(a.xyz, b.xyz)); }

// In turns. Under gravity, a piece that hardly moves lies on something, so its spin is taken back.
float spun(Look look, Tumble tumble, Particle particle, float seconds)
{
    const float turns = mix(look.spin.x, look.spin.y, trait(particle.key, TRAIT_SPIN)) * seconds / 360.0f;
    const float moving = tumble.rest_speed > 0.0f ? saturate(2.0f * length3(particle.velocity) / tumble.rest_speed - 1.0f) : 1.0f;
    return (turns - rint(turns)) * moving;
}

// With no spin, the turn follows from the place, as a wheel's does. So a piece tumbles as fast as it flies, and lies still at rest.
float4 tumbling(Look look, float3 position, uint key, float turns)
{
    uint stream = trait_bits(key, TRAIT_ANGLE);
    const float3 axis = next_in_cap(&stream, 2.0f), other = next_in_cap(&stream, 2.0f);
    const float2 start = (float2)(trait(key, TRAIT_SPOT), trait(key, TRAIT_HOLD));
    const bool spins = look.spin.x != 0.0f || look.spin.y != 0.0f;
    const float3 travel = spins ? (float3)(0.0f) : position / (TUMBLE_WAY * sqrt(look.size + 1e-9f));
    return both_turns(turn_about(axis, start.x + turns + dot3(travel, other)), turn_about(other, start.y + dot3(travel, axis)));
}

// The mesh's +z points along the velocity and its +y upwards, and then it rolls.
float4 facing(float3 velocity, float roll)
{
    const float3 heading = unit_or(velocity, (float3)(0, 0, 1));
    const float level = sqrt(heading.x * heading.x + heading.z * heading.z);
    const float4 yaw = turn_about((float3)(0, 1, 0), level > 1e-6f ? atan2(heading.x, heading.z) / TAU : 0.0f);
    return both_turns(both_turns(yaw, turn_about((float3)(-1, 0, 0), atan2(heading.y, level) / TAU)), turn_about((float3)(0, 0, 1), roll));
}

// `ahead` is the seconds since the last step.
float4 mesh_turn(DRAWABLE_PARAMETERS, uint slot, Particle particle, Tumble tumble, float ahead)
{
    const float turns = mix(look.angle.x, look.angle.y, trait(particle.key, TRAIT_ANGLE)) / 360.0f +
                        spun(look, tumble, particle, ring ? particle.age + ahead : tumble.time) +
                        (driven ? driven_value(driven, slot, DRIVEN_ANGLE) : 0.0f);
    return tumble.faces_forward ? facing(particle.velocity, turns) : tumbling(look, particle.position + ahead * particle.velocity, particle.key, turns);
}
