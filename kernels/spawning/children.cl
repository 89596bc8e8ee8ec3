// Child emitters' births, decided on the device: count each parent's children, take a prefix sum, and give each child a
// work-item that searches for its parent. Ids follow the parents' order, so nothing depends on scheduling.
#include "compute/group_scan.h"
#include "spawning/birth.h"

enum Trigger { ON_DEATH, ON_COLLISION, ON_TRAIL, ON_SPRAY, ON_FOAM, ON_BUBBLES };

// A dense set has no use for its ring, and between two of them, macOS has no buffer to spare for it.
#ifdef PARENT_DECLARES_ID
#define FAMILY_PARAMETERS ChildSpawn spawn, PARENT_PARTICLE_PARAMETERS
#define FAMILY spawn, PARENT_PARTICLES
#else
#define FAMILY_PARAMETERS ChildSpawn spawn, global const Ring *parent_ring, PARENT_PARTICLE_PARAMETERS
#define FAMILY spawn, parent_ring, PARENT_PARTICLES
#endif

typedef struct {
    uint slot;
    uint key;
    bool is_ours; // it comes from the emitter or group that the child names
} Parent;

// A dense set's parents are ranked by slot, and a ring's from the oldest.
Parent parent_at(FAMILY_PARAMETERS, uint rank)
{
#ifdef PARENT_DECLARES_ID
    const Parent parent = {rank, key_of(parent_get_id(PARENT_PARTICLES, rank), spawn.seed),
                           (parent_get_source(PARENT_PARTICLES, rank) & ~REMOVED) == spawn.source};
#else
    const Parent parent = {((ulong)parent_ring->head + rank) % parent_slot_count,
                           key_of(parent_ring->born - parent_slot_count + rank, spawn.seed), true};
#endif
    return parent;
}

// The part of the step for which a parent lived, and the children that it had been due by either end.
typedef struct {
    float begin, end; // seconds from the step's start
    float due_before, due_after;
} Flight;

Flight flight_of(FAMILY_PARAMETERS, Parent parent)
{
    const float first_age = parent_get_previous_age(PARENT_PARTICLES, parent.slot);
    const uint death = parent_get_events(PARENT_PARTICLES, parent.slot) & 0xffff;
    Flight flight = {fmax(-first_age, 0.0f), death ? decode_moment(death) * spawn.dt : spawn.dt, 0.0f, 0.0f};
    if (first_age == INFINITY)
        return flight;
    const float last_age = death ? first_age + flight.end : parent_get_age(PARENT_PARTICLES, parent.slot);
    const float3 path = parent_get_position(PARENT_PARTICLES, parent.slot) - parent_get_previous_position(PARENT_PARTICLES, parent.slot);
    const float before = parent_get_travelled(PARENT_PARTICLES, parent.slot), after = before + length3(path);
    const float stagger = unit_float(parent.key); // or all trails would give birth in step
    flight.due_before = fmax(first_age, 0.0f) * spawn.amount + before * spawn.distance_rate + stagger;
    flight.due_after = fmax(last_age, 0.0f) * spawn.amount + after * spawn.distance_rate + stagger;
    return flight;
}

// What the parent had been due by the time that it was old enough to leave a trail.
float trail_start(FAMILY_PARAMETERS, Parent parent, Flight flight)
{
    const float too_young = spawn.delay - fmax(parent_get_previous_age(PARENT_PARTICLES, parent.slot), 0.0f);
    const float share = saturate(too_young / fmax(flight.end - flight.begin, 1e-20f));
    return share < 1.0f ? flight.due_before + (flight.due_after - flight.due_before) * share : flight.due_after;
}

uint moment_of(FAMILY_PARAMETERS, Parent parent)
{
    const uint events = parent_get_events(PARENT_PARTICLES, parent.slot);
    return spawn.trigger == ON_DEATH ? events & 0xffff : events >> HIT_SHIFT;
}

float rounded(float amount, uint key) { return floor(amount) + (unit_float(key) < amount - floor(amount)); }

float children_of(FAMILY_PARAMETERS, Parent parent)
{
    if (spawn.trigger < ON_TRAIL) {
        const uint moment = moment_of(FAMILY, parent);
        const bool counts = moment && decode_moment(moment) >= spawn.window.x && decode_moment(moment) < spawn.window.y;
        return counts ? rounded(spawn.amount, parent.key) : 0.0f;
    }
#ifdef PARENT_DECLARES_WHITEWATER
    if (spawn.trigger > ON_TRAIL) {
        const float3 potentials = parent_get_whitewater(PARENT_PARTICLES, parent.slot);
        const float potential = spawn.trigger == ON_SPRAY ? potentials.x : spawn.trigger == ON_FOAM ? potentials.y : potentials.z;
        return rounded(spawn.amount * spawn.dt * potential, hash(parent.key + as_uint(potential)));
    }
#endif
    const Flight flight = flight_of(FAMILY, parent);
    return floor(flight.due_after) - floor(trail_start(FAMILY, parent, flight));
}

uint children_at(FAMILY_PARAMETERS, uint rank)
{
    const Parent parent = parent_at(FAMILY, rank);
    return parent.is_ours ? convert_uint_sat(children_of(FAMILY, parent)) : 0;
}

// `ring[1]` keeps the ring as it was before this step's births.
void reserve(global Ring *ring, uint births, uint slots)
{
    ring[1] = ring[0];
    ring[0] = after_births(ring[0], births, slots);
}

kernel void count_children(FAMILY_PARAMETERS, global uint *counts)
{
    const uint rank = get_global_id(0);
    if (rank < parent_slot_count)
        counts[rank] = children_at(FAMILY, rank);
}

kernel void reserve_children(global Ring *ring, global const uint *total, uint most, uint slots)
{
    if (get_global_id(0) == 0 && slots)
        reserve(ring, min(*total, most), slots);
}

// Counting, the prefix sum and reserving in one work-group, since for few parents the launches cost more than the work.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void reserve_for_few_parents(FAMILY_PARAMETERS, global uint *offsets, global Ring *ring, uint slots)
{
    local uint sums[GROUP_SIZE];
    const uint each = (parent_slot_count + GROUP_SIZE - 1) / GROUP_SIZE, first = get_local_id(0) * each;
    const uint end = min(first + each, parent_slot_count);
    uint total = 0;
    for (uint rank = first; rank < end; rank++) {
        offsets[rank] = total;
        total += children_at(FAMILY, rank);
    }
    const uint before = group_scan(total, sums);
    for (uint rank = first; rank < end; rank++)
        offsets[rank] += before;
    if (get_local_id(0) == GROUP_SIZE - 1 && slots)
        reserve(ring, min(before + total, slots), slots);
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

// Moves `from`, which is where the parent is now, back to the moment of its `nth` child's birth in this step.
void wind_back(FAMILY_PARAMETERS, Parent parent, uint nth, SpawnTransform *from)
{
    const bool alive = parent_is_alive(PARENT_PARTICLES, parent.slot);
    if (spawn.trigger < ON_TRAIL) {
        // A dead parent lies where it died; a living one has moved on since.
        const float stop = alive ? 1.0f : decode_moment(parent_get_events(PARENT_PARTICLES, parent.slot));
        from->delay = decode_moment(moment_of(FAMILY, parent)) * spawn.dt;
        from->position -= from->velocity * (stop * spawn.dt - from->delay);
        return;
    }
    const Flight flight = flight_of(FAMILY, parent);
    const float due = floor(trail_start(FAMILY, parent, flight)) + 1.0f + nth;
    const float share = spawn.trigger == ON_TRAIL ? saturate((due - flight.due_before) / (flight.due_after - flight.due_before))
                                                  : trait(parent.key + nth + as_uint(from->velocity.y), TRAIT_BIRTH);
    const float3 previous = parent_get_previous_position(PARENT_PARTICLES, parent.slot), path = from->position - previous;
    from->position = previous + path * share;
    from->delay = flight.begin + (flight.end - flight.begin) * share;
    if (!alive && flight.end > flight.begin) // a collider that kills has turned its velocity back
        from->velocity = path / (flight.end - flight.begin);
}

// The host doesn't know how many children there are, so a fixed number of work-items share them.
kernel void emit_children(BIRTH_PARAMETERS, FAMILY_PARAMETERS, global const uint *offsets, global const Ring *ring)
{
    if (!parent_slot_count)
        return;
    for (ulong index = get_global_id(0); index < ring[0].fresh; index += get_global_size(0)) {
        const uint rank = rank_of_parent(offsets, parent_slot_count, index);
        const Parent parent = parent_at(FAMILY, rank);
        const float3 velocity = parent_get_velocity(PARENT_PARTICLES, parent.slot);
        SpawnTransform from = {parent_get_position(PARENT_PARTICLES, parent.slot), velocity.x == STUCK ? (float3)(0.0f) : velocity,
                               (float3)(0.0f), (float3)(1.0f), emitter.rotation, 0.0f, 1};
        wind_back(FAMILY, parent, index - offsets[rank], &from);
        from.position += emitter.position;
        if (emitter.inherit_color)
            from.tint = unpack_tint(parent_get_tint(PARENT_PARTICLES, parent.slot));
        give_birth(BIRTH, ring[1], index, from, 0);
    }
}
