// What only some emitters need around their step.
#include "spawning/events.h"

// Brings delayed births to life.
kernel void end_waits(PARTICLE_PARAMETERS, global int *counters, uint counter, float dt)
{
    const uint slot = get_global_id(0);
    if (slot >= slot_count)
        return;
    const float wait = get_wait(PARTICLES, slot);
    if (wait <= dt) {
        set_age(PARTICLES, slot, 0.0f - wait);
        atomic_inc(alive_counter(counters, counter));
    }
    set_wait(PARTICLES, slot, wait <= dt ? INFINITY : wait - dt);
}

kernel void extend_history(PARTICLE_PARAMETERS, uint sample)
{
    const uint slot = get_global_id(0);
    if (slot < slot_count)
        set_history(PARTICLES, slot, sample, get_position(PARTICLES, slot));
}

kernel void clear_counters(global int *counters, uint counter)
{
    if (counters && get_global_id(0) < ALIVE_COUNTERS)
        counters[get_global_id(0) * MOST_EMITTERS + counter] = 0;
}

kernel void count_living(PARTICLE_PARAMETERS, global int *counters, uint counter)
{
    if (is_alive(PARTICLES, get_global_id(0)))
        atomic_inc(alive_counter(counters, counter));
}

kernel void add_living(PARTICLE_PARAMETERS, global uint *totals, uint emitter)
{
    if (is_alive(PARTICLES, get_global_id(0)))
        atomic_inc(totals + emitter);
}

// The bits of positive floats are in the same order as the floats.
kernel void note_oldest(PARTICLE_PARAMETERS, global uint *oldest, uint emitter)
{
    const uint slot = get_global_id(0);
    if (!is_alive(PARTICLES, slot))
        return;
    const uint age = as_uint(fmax(get_age(PARTICLES, slot), FLT_MIN));
    if (age > oldest[emitter])
        atomic_max(oldest + emitter, age);
}
