// effects/update.cl's kernels on a GPU.
//
// An impact takes ten times the instructions of a free flight and three times the registers, and 32 lanes would wait for
// the one that has it. So `update_bulk` only notes such particles in `deferred`, and `update` then takes them together.
#include "bulk.h"

#define FINISHERS (GROUP_SIZE / DEFERRED_SHARE)

#define SPARSE (GROUP_SIZE / 4) // empty slots in the first round, from which a work-group lists the others

// A work-group's slots, as offsets from its first.
typedef struct {
    uint empty, listed;
    ushort living[GROUP_SIZE * MOST_ROUNDS];
    uint unfinished[GROUP_SIZE];
} Block;

// Where lifetimes vary, the oldest slots are mostly empty, and their lanes would idle. Returns whether this block is
// such, and has had its living listed. Every work-item calls it.
bool list_living(local Block *block, global const float4 *positions, uint length)
{
    const uint lane = get_local_id(0);
    if (lane < length && positions[lane].w == DEAD)
        atomic_inc(&block->empty);
    barrier(CLK_LOCAL_MEM_FENCE);
    const bool sparse = block->empty >= SPARSE;
    if (sparse) {
        uint alive = 0;
#pragma unroll
        for (uint round = 0; round < MOST_ROUNDS; round++)
            alive |= (lane + round * GROUP_SIZE < length && positions[lane + round * GROUP_SIZE].w != DEAD) << round;
#pragma unroll
        for (uint round = 0; round < MOST_ROUNDS; round++)
            if (alive >> round & 1)
                block->living[atomic_inc(&block->listed)] = lane + round * GROUP_SIZE;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return sparse;
}

// Each work-item leaves a bit in `deferred` for each of the slots that `first_slot_of` gives it.
BULK_KERNEL void update_bulk(UPDATE_PARAMETERS, uint rounds, global ushort *deferred)
{
    local Accumulator accumulator;
    local Block block;
    block.empty = block.listed = block.unfinished[get_local_id(0)] = 0;
    clear_accumulator(&accumulator);
    const Ring births = *ring;
    const uint item = get_global_id(0), lane = get_local_id(0), start = first_slot_of(item - lane, rounds);
    const uint slots = end_slot_of(item, rounds, look) - start;
    // A parent's empty slots have events to clear.
    const bool varied = !HAS_CHILDREN && look.lifetime.x < 0.8f * look.lifetime.y, tinted = tints && light;
    const bool sparse = varied && list_living(&block, positions + start, slots);
    const uint length = sparse ? block.listed : slots;
    // Each particle's loads go out a round early, so that memory is busy while the arithmetic runs.
    float4 next_place = 0.0f;
    float3 next_velocity = 0.0f;
    uint next = 0, next_tint = 0, misses = 0;
#define FETCH(place)                                                           \
    if (place < length) {                                                      \
        next = start + (sparse ? block.living[place] : place);                 \
        next_place = positions[next], next_velocity = vload3(next, velocities); \
        next_tint = tinted ? tints[next] : next_tint;                          \
    }
    FETCH(lane)
#pragma unroll 1
    for (uint following = lane + GROUP_SIZE; following < length + GROUP_SIZE; following += GROUP_SIZE) {
        const float4 place = next_place;
        const float3 velocity = next_velocity;
        const uint slot = next, tint = next_tint;
        FETCH(following)
        if (!HAS_CHILDREN && place.w == DEAD)
            continue;
        Particle particle;
        const enum Outcome outcome = step_particle(DRAWABLE, WORLD, STEP, DEFER_IMPACTS, slot, key_in_ring(births, slot, look), place, velocity, &particle);
        if (outcome == UNFINISHED)
            atomic_or(block.unfinished + slot % GROUP_SIZE, 1 << (slot - start) / GROUP_SIZE);
        else if (outcome == ALIVE && light)
            accumulate_spot(SPLAT, &accumulator, spot_after_step(UPDATE, slot, particle, tint), &misses);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (HAS_COLLIDERS && deferred)
        deferred[item] = block.unfinished[lane];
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
