// Sub-emitters' births, decided on the device: count each parent's children, take a prefix sum, and give each child a
// work-item that searches for its parent. Ids follow the parents' order, so nothing depends on scheduling.
#include "effects/birth.h"

enum Trigger { ON_DEATH, ON_COLLISION, ON_TRAIL };

#define PARENT_PARAMETERS                                                                                        \
    Litter litter, global const Ring *parent_ring, global const float4 *parent_positions, global const uint *events
#define PARENT litter, parent_ring, parent_positions, events

// Parents are ranked from the oldest.
uint slot_of_rank(PARENT_PARAMETERS, uint rank) { return ((ulong)parent_ring->head + rank) % litter.parent_slots; }

// A parent's own number from 0 to 1. It rounds a fractional litter, and staggers trails.
float stagger(PARENT_PARAMETERS, uint rank)
{
    return unit_float(key_of(parent_ring->born - litter.parent_slots + rank, litter.seed));
}

uint moment_of(PARENT_PARAMETERS, uint slot) { return litter.trigger == ON_DEATH ? events[slot] & 0xffff : events[slot] >> HIT_SHIFT; }

kernel void count_children(PARENT_PARAMETERS, global uint *counts)
{
    const uint rank = get_global_id(0);
    if (rank >= litter.parent_slots)
        return;
    const uint slot = slot_of_rank(PARENT, rank);
    const float age = parent_positions[slot].w, own = stagger(PARENT, rank);
    float count = 0.0f;
    if (litter.trigger != ON_TRAIL)
        count = moment_of(PARENT, slot) ? floor(litter.amount) + (own < litter.amount - floor(litter.amount)) : 0.0f;
    else if (age != DEAD)
        count = floor(age * litter.amount + own) - floor(fmax(age - litter.dt, 0.0f) * litter.amount + own);
    counts[rank] = convert_uint_sat(count);
}

// `ring[1]` keeps the ring as it was before this step's births.
kernel void reserve_children(global Ring *ring, global const uint *total, uint slots)
{
    if (get_global_id(0) == 0 && slots) {
        ring[1] = ring[0];
        ring[0] = after_births(ring[0], min(*total, slots), slots);
    }
}

// The last rank whose children start at or before `index`.
uint rank_of_parent(global const uint *offsets, uint parents, uint index)
{
    uint low = 0, high = parents - 1;
    while (low < high) {
        const uint middle = high - (high - low) / 2;
        if (offsets[middle] <= index)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

// The host doesn't know how many children there are, so a fixed number of work-items share them.
kernel void emit_children(BIRTH_PARAMETERS, PARENT_PARAMETERS, global const float *parent_velocities,
                          global const uint *parent_tints, global const uint *offsets, global const Ring *ring)
{
    if (!litter.parent_slots)
        return;
    for (ulong index = get_global_id(0); index < ring[0].fresh; index += get_global_size(0)) {
        const uint rank = rank_of_parent(offsets, litter.parent_slots, index), slot = slot_of_rank(PARENT, rank);
        const float4 place = parent_positions[slot];
        Cradle cradle = {place.xyz, vload3(slot, parent_velocities), (float3)(1.0f), emitter.rotation, 0.0f, 1};
        if (cradle.velocity.x == STUCK)
            cradle.velocity = 0.0f;
        if (litter.trigger == ON_TRAIL) {
            const float due = floor(fmax(place.w - litter.dt, 0.0f) * litter.amount + stagger(PARENT, rank)) + 1.0f;
            const float parent_age = (due + (index - offsets[rank]) - stagger(PARENT, rank)) / litter.amount;
            cradle.delay = clamp(litter.dt - (place.w - parent_age), 0.0f, litter.dt);
        } else {
            cradle.delay = decode_moment(moment_of(PARENT, slot)) * litter.dt;
        }
        // A dead parent lies where it died; a living one has moved on since.
        const float parent_stop = place.w == DEAD ? decode_moment(events[slot]) * litter.dt : litter.dt;
        cradle.position += emitter.position - cradle.velocity * (parent_stop - cradle.delay);
        if (parent_tints && emitter.inherit_color)
            cradle.tint = unpack_tint(parent_tints[slot]);
        give_birth(BIRTH, ring[1], index, cradle);
    }
}
