// Keeping a ring's arrays: resizing them, and noting where particles are.
#include "cloud.h"
#include "effects/events.h"

// Copies one array into a ring of another size whose head is 0, so that the newest particle is in its last slot.
// Slots that have no particle get `filler`.
kernel void relayout(global const Ring *ring, global const uint *old, uint old_slots, global uint *new, uint slots,
                     uint words, uint filler)
{
    const uint slot = get_global_id(0);
    if (slot >= slots)
        return;
    const uint since = slots - 1 - slot;
    const size_t source = since < old_slots ? ((ulong)ring->head + old_slots - 1 - since) % old_slots : 0;
    for (uint word = 0; word < words; word++)
        new[(size_t)slot * words + word] = since < old_slots ? old[source * words + word] : filler;
}

// Takes the living that a smaller ring has no room for off the tally.
kernel void drop_oldest(global const Ring *ring, global const float4 *positions, uint old_slots, uint slots,
                        global int *tallies, uint emitter)
{
    const uint slot = get_global_id(0);
    if (slot < old_slots && births_since(*ring, slot, old_slots) >= slots && positions[slot].w != DEAD)
        atomic_dec(tally_of(tallies, emitter));
}

kernel void rewind_head(global Ring *ring)
{
    if (get_global_id(0) == 0 && ring)
        ring->head = 0;
}

// Writes each particle's position to `count` of its `samples` places, from the `first` on.
kernel void note_positions(global const float4 *positions, uint slots, global float *places, uint samples, uint first,
                           uint count)
{
    const size_t slot = get_global_id(0);
    for (uint sample = first; slot < slots && sample < first + count; sample++)
        vstore3(positions[slot].xyz, slot * samples + sample, places);
}
