// effects/update.cl's kernels on a GPU.
//
// An impact takes ten times the instructions of a free flight and three times the registers, and 32 lanes would wait for
// the one that has it. So `update_bulk` only notes such particles in `deferred`, and `update` then takes them together.
#include "bulk.h"

#define FINISHERS (GROUP_SIZE / DEFERRED_SHARE)

// Each work-item leaves a bit in `deferred` for each of its rounds.
BULK_KERNEL void update_bulk(UPDATE_PARAMETERS, uint rounds, global ushort *deferred)
{
    local Accumulator accumulator;
    if (light)
        clear_accumulator(&accumulator);
    const Ring births = *ring;
    const uint item = get_global_id(0), first = first_slot_of(item, rounds), end = end_slot_of(item, rounds, look);
    const bool tinted = tints && light;
    // Each particle's loads go out a round early, so that memory is busy while the arithmetic runs.
    float4 next_place = 0.0f;
    float3 next_velocity = 0.0f;
    uint next_tint = 0, unfinished = 0, misses = 0;
    if (first < end)
        next_place = positions[first], next_velocity = vload3(first, velocities), next_tint = tinted ? tints[first] : 0;
#pragma unroll 1
    for (uint slot = first; slot < end; slot += GROUP_SIZE) {
        const float4 place = next_place;
        const float3 velocity = next_velocity;
        const uint tint = next_tint, next = slot + GROUP_SIZE;
        if (next < end) {
            next_place = positions[next], next_velocity = vload3(next, velocities);
            if (tinted)
                next_tint = tints[next];
        }
        if (!HAS_CHILDREN && place.w == DEAD)
            continue;
        Particle particle;
        const enum Outcome outcome = step_particle(DRAWABLE, WORLD, STEP, DEFER_IMPACTS, slot, key_in_ring(births, slot, look), place, velocity, &particle);
        if (outcome == UNFINISHED)
            unfinished |= 1 << (slot - first) / GROUP_SIZE;
        else if (outcome == ALIVE && light)
            accumulate_spot(SPLAT, &accumulator, spot_after_step(UPDATE, slot, particle, tint), &misses);
    }
    if (HAS_COLLIDERS && deferred)
        deferred[item] = unfinished;
    if (light)
        flush_accumulator(SPLAT, &accumulator);
}

// Without `deferred`, a work-item takes the slot of its number. With it, a work-group of FINISHERS takes what one of
// `update_bulk` has left.
kernel void update(UPDATE_PARAMETERS, uint rounds, global const ushort *deferred)
{
    local ushort queue[HAS_COLLIDERS ? GROUP_SIZE * MOST_ROUNDS : 1];
    local uint queued;
    const bool finishing = HAS_COLLIDERS && deferred;
    const uint group = (uint)get_global_id(0) / FINISHERS, lane = get_local_id(0);
    if (finishing) {
        if (lane == 0)
            queued = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (uint pair = 0; pair < DEFERRED_SHARE; pair += 2) {
            const ushort2 own = vload2(0, deferred + DEFERRED_SHARE * get_global_id(0) + pair);
            uint bits = own.x | (uint)own.y << MOST_ROUNDS;
            for (uint place = bits ? atomic_add(&queued, popcount(bits)) : 0; bits; bits &= bits - 1) {
                const uint bit = 31 - clz(bits & -bits);
                queue[place++] = bit % MOST_ROUNDS * GROUP_SIZE + DEFERRED_SHARE * lane + pair + bit / MOST_ROUNDS;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll 1
    for (uint place = lane; finishing ? place < queued : place == lane; place += FINISHERS) {
        const uint slot = finishing ? group * GROUP_SIZE * rounds + queue[place] : get_global_id(0);
        if (slot < look.slots)
            add_spot(SPLAT, update_slot(UPDATE, slot));
    }
}
