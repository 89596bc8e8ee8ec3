// The force between two grains, after Cundall and Strack (1979), and the memory that static friction needs.
//
// Both grains of a pair work the force out for themselves. Every operation here gives the same bits with the opposite
// sign when the two change places, so momentum is conserved without atomics.
#include "random.h"

#define NOBODY 0xffffffffu     // ends a list of contacts that isn't full
#define SHEAR_SHARE (2.0f / 7) // the sliding spring and damper, against the normal ones; both then swing alike
#define TURNABILITY 2.5f       // a solid sphere's mass × radius², over its moment of inertia

// A position's w is the radius. It is negative if the grain had more contacts than it could remember.
typedef struct {
    float3 position;
    float3 velocity;
    float3 spin; // angular velocity × radius
    float radius;
    float mass;
    uint identity;
    bool forgetful;
} Grain;

// What contacts do to a grain. All but the overlap are accelerations.
typedef struct {
    float3 push;
    float3 twist; // of the spin
    float pressure;
    float overlap;
} Load;

#define SORTED_PARAMETERS                                                                           \
    global const float4 *positions, global const float4 *velocities, global const uint *identities, \
        global const uint *order, global const float4 *spins, global const float *masses
#define SORTED positions, velocities, identities, order, spins, masses

// `spins` goes by the slots from before the sort. `masses` goes by id, and is null if all are equal.
Grain load_grain(SORTED_PARAMETERS, uint slot)
{
    const float4 place = positions[slot];
    const uint identity = identities[slot];
    const float mass = masses ? masses[identity] : 1.0f;
    const Grain grain = {place.xyz, velocities[slot].xyz, spins[order[slot]].xyz, fabs(place.w), mass, identity, place.w < 0.0f};
    return grain;
}

// Where a grain's contact is kept: the stretch of its sliding spring, and in w the other grain's id.
size_t memory_index(uint count, uint slot, uint contact)
{
    return ON_CPU ? (size_t)slot * CONTACTS + contact : (size_t)contact * count + slot;
}

float3 recall(global const uint4 *memory, uint count, uint slot, uint partner)
{
    for (uint contact = 0; contact < CONTACTS; contact++) {
        const uint4 entry = memory[memory_index(count, slot, contact)];
        if (entry.w == partner)
            return as_float3(entry.xyz);
        if (entry.w == NOBODY)
            break;
    }
    return 0.0f;
}

// Grains in the very same place part along a line that depends on the pair.
float3 parting_line(uint own, uint other)
{
    uint stream = hash(own) ^ hash(other);
    return next_in_cap(&stream, 2.0f) * (own < other ? 1.0f : -1.0f);
}

// Adds to the load on `own`, and brings `stretch` up to date.
void add_contact(Granular settings, Grain own, Grain other, float3 *stretch, Load *load)
{
    const float3 offset = own.position - other.position, motion = own.velocity - other.velocity;
    const float square = dot3(offset, offset), nearness = inverse_root(fmax(square, 1e-30f));
    const float3 normal = square > 1e-30f ? offset * nearness : parting_line(own.identity, other.identity);
    const float overlap = (own.radius + other.radius) - square * nearness, parting = dot3(motion, normal);
    const float pressure = fmax(settings.stiffness * overlap - settings.damping * parting, 0.0f);

    const float3 sliding = motion - normal * parting - cross(own.spin + other.spin, normal);
    *stretch += sliding * settings.dt - normal * dot3(*stretch, normal);
    float3 grip = (*stretch * settings.stiffness + sliding * settings.damping) * -SHEAR_SHARE;
    const float limit = settings.friction * pressure, grip_square = dot3(grip, grip);
    if (grip_square > limit * limit) {
        const float kept = limit * inverse_root(grip_square);
        grip *= kept;
        *stretch *= kept;
    }
    // Springs go with the pair's reduced mass, so every collision lasts equally long, whatever the masses.
    const float share = 2.0f * other.mass * reciprocal(own.mass + other.mass);
    load->push += (normal * pressure + grip) * share;
    load->twist += cross(grip, normal) * (TURNABILITY * share);
    load->pressure += pressure * share;
    load->overlap += overlap;
}
