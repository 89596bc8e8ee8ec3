// Births that the host has scheduled.
#include "spawning/birth.h"

// Rodrigues's formula. `turn` is the axis, times the angle.
float3 turned(float3 vector, float3 turn)
{
    const float angle = length3(turn), within = angle - TAU * rint(angle / TAU);
    const float sine = native_sin(within), cosine = native_cos(within);
    const float3 axis = unit_or(turn, (float3)(0.0f));
    return angle > 0.0f ? vector * cosine + cross(axis, vector) * sine + axis * (dot3(axis, vector) * (1.0f - cosine)) : vector;
}

// `batch.together` particles are born at a time, while the emitter moves and turns from its first pose to its last.
// Many births go round the shape in the order of their ids, so their moments are shuffled by `batch.stride`.
kernel void emit(BIRTH_PARAMETERS, Batch batch, global const float *sites, global Ring *ring)
{
    const uint index = get_global_id(0);
    if (index >= batch.count)
        return;
    if (index == 0)
        *ring = after_births(batch.ring, batch.count, capacity);
    const uint moment = (ulong)index * batch.stride % batch.count / batch.together;
    const float share = saturate(batch.first + moment * batch.spacing), per_second = batch.dt > 0.0f ? 1.0f / batch.dt : 0.0f;
    const Basis first = batch.first_rotation;
    const float3 travel = emitter.position - batch.first_position, turn = batch.turn * share;
    const SpawnTransform from = {
        batch.first_position + travel * share,
        travel * per_second,
        batch.turn * per_second,
        (float3)(1.0f),
        {.x = turned(first.x, turn), .y = turned(first.y, turn), .z = turned(first.z, turn)},
        batch.opens + share * batch.dt,
        batch.together > 1 ? batch.together : batch.count,
    };
    give_birth(BIRTH, batch.ring, index, from, sites ? sites + 3 * (((ulong)batch.first_site + index) % batch.sites) : sites);
}
