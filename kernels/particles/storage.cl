// Filling and moving the columns of any particle set. Null columns are left alone.
#include "particles/attributes.h"

// Gives each slot a newborn's values, at the place that it has in the other set, if there is one.
kernel void initialise(FROM_PARTICLE_PARAMETERS, PARTICLE_PARAMETERS)
{
    const uint slot = get_global_id(0);
    if (slot < slot_count)
        initialise_particle(PARTICLES, slot, slot < from_slot_count ? from_get_position(FROM_PARTICLES, slot) : (float3)(0.0f));
}

// `order` has the slot that each particle comes from. Without it, they keep their slots.
kernel void gather(FROM_PARTICLE_PARAMETERS, PARTICLE_PARAMETERS, global const uint *order)
{
    const uint slot = get_global_id(0);
    if (slot < slot_count)
        copy_particle(FROM_PARTICLES, order ? order[slot] : slot, PARTICLES, slot);
}

kernel void mark_living(PARTICLE_PARAMETERS, global uint *marks)
{
    const uint slot = get_global_id(0);
    if (slot < slot_count)
        marks[slot] = is_alive(PARTICLES, slot);
}

// `ranks` is the prefix sum of `mark_living`.
kernel void compact(FROM_PARTICLE_PARAMETERS, PARTICLE_PARAMETERS, global const uint *ranks)
{
    const uint slot = get_global_id(0);
    if (from_is_alive(FROM_PARTICLES, slot))
        copy_particle(FROM_PARTICLES, slot, PARTICLES, ranks[slot]);
}

// Copies a ring into one of another size whose head is 0, so that the newest particle is in the last slot.
kernel void unroll_ring(FROM_PARTICLE_PARAMETERS, PARTICLE_PARAMETERS, global const Ring *ring)
{
    const uint slot = get_global_id(0);
    if (slot >= slot_count)
        return;
    const uint since = slot_count - 1 - slot;
    if (since < from_slot_count)
        copy_particle(FROM_PARTICLES, ((ulong)ring->head + from_slot_count - 1 - since) % from_slot_count, PARTICLES, slot);
    else
        initialise_particle(PARTICLES, slot, (float3)(0.0f));
}

kernel void rewind_ring(global Ring *ring)
{
    if (get_global_id(0) == 0 && ring)
        ring->head = 0;
}
