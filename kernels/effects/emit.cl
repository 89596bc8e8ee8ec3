// Births that the host has scheduled.
#include "effects/birth.h"

// `batch.together` particles are born at a time. The emitter moves from its last place to its new one meanwhile.
// Many births go round the shape in the order of their ids, so they take their turns `batch.stride` apart.
kernel void emit(BIRTH_PARAMETERS, Batch batch, global Ring *ring)
{
    const uint index = get_global_id(0);
    if (index >= batch.count)
        return;
    if (index == 0)
        *ring = after_births(batch.ring, batch.count, emitter.slots);
    const uint turn = (ulong)index * batch.stride % batch.count / batch.together;
    const float share = saturate(batch.first + turn * batch.spacing);
    const Basis from = batch.last_rotation, to = emitter.rotation;
    const float3 travel = emitter.position - batch.last_position;
    const Cradle cradle = {
        batch.last_position + travel * share,
        batch.dt > 0.0f ? travel / batch.dt : (float3)(0.0f),
        (float3)(1.0f),
        {from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share, from.z + (to.z - from.z) * share},
        share * batch.dt,
        batch.together > 1 ? batch.together : batch.count,
    };
    give_birth(BIRTH, batch.ring, index, cradle);
}
