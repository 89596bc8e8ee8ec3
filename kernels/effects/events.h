// What happened to a particle in a step, for its sub-emitters: its death in the low 16 bits, and its collision in the
// high. Each is 0 for "didn't happen", or else says how far into the step it did.

#define HIT_SHIFT 16
#define STUCK 0x1p-100f // a stuck particle's velocity.x: no motion, and no flag to store

uint encode_moment(float share) { return 1 + (uint)(saturate(share) * 65534.0f + 0.5f); }
float decode_moment(uint moment) { return ((moment & 0xffff) - 1) * (1.0f / 65534.0f); }

// The number alive changes in many counters, each on a cache line of its own, so that work-groups don't queue for one.
global int *tally_of(global int *tallies, uint emitter) { return tallies + get_group_id(0) % TALLIES * MOST_EMITTERS + emitter; }
