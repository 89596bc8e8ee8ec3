// What happened to a particle in a step, for its child emitters: its death in the low 16 bits, and its collision in the
// high. Each is 0 for "didn't happen", or else says how far into the step it did.
#include "maths.h"
#include "particles/attributes.h"

#define HIT_SHIFT 16
#define STUCK 0x1p-100f // a stuck particle's velocity.x: no motion, and no flag to store
#define REMOVED 256u    // in a dense set's `source`: the particle has died, and its slot is about to be freed

uint encode_moment(float share) { return 1 + (uint)(saturate(share) * 65534.0f + 0.5f); }
float decode_moment(uint moment) { return ((moment & 0xffff) - 1) * (1.0f / 65534.0f); }

// The number alive changes in many counters, each on a cache line of its own, so that work-groups don't queue for one.
global int *alive_counter(global int *counters, uint emitter)
{
    return counters + get_group_id(0) % ALIVE_COUNTERS * MOST_EMITTERS + emitter;
}

// Notes where a particle is before its step, for trails and drains.
void remember_place(PARTICLE_PARAMETERS, uint slot)
{
    const float3 position = get_position(PARTICLES, slot);
    const float moved = length3(position - get_previous_position(PARTICLES, slot));
    set_travelled(PARTICLES, slot, get_travelled(PARTICLES, slot) + moved);
    set_previous_position(PARTICLES, slot, position);
    set_previous_age(PARTICLES, slot, get_age(PARTICLES, slot));
}
