// The particle that a kernel is asking the world about, where the particles of several emitters and groups share a
// set and the world treats them differently. Only then is WORLD_SHARED set; otherwise all of this is empty.
//
// By default it is the particle in the work-item's own slot. A kernel that works on another calls SET_SUBJECT.
#include "random.h"
#include "world/forces.h"

#if WORLD_SHARED
#define SUBJECT_PARAMETERS                                                                                 \
    , global const uint *subject_ids, global const uint *subject_sources, global const float *subject_ages, \
        global const float *subject_lifetimes, uint subject
#define SUBJECT , subject_ids, subject_sources, subject_ages, subject_lifetimes, subject
#define SET_SUBJECT(slot) subject = (slot)
#define SUBJECT_SLOT (subject == OWN_SLOT ? get_global_id(0) : subject)
// What has no source, such as a flock's predator, feels only what acts on everything.
#define SUBJECT_IS_FROM(source) (subject != NO_SLOT && subject_sources && subject_sources[SUBJECT_SLOT] == (source))

// Particles that keep no age are as old as the scene.
Identity identity_of_subject(Clock clock SUBJECT_PARAMETERS)
{
    const size_t slot = SUBJECT_SLOT;
    const uint id = subject_ids[slot];
    const Identity identity = {key_of(id, clock.seed), id * GOLDEN_STEP + clock.seed, subject_lifetimes ? subject_lifetimes[slot] : INFINITY,
                               subject_ages ? subject_ages[slot] : clock.time};
    return identity;
}
#else
#define SUBJECT_PARAMETERS
#define SUBJECT
#define SET_SUBJECT(slot)
#endif
