// The force between two grains, after Cundall and Strack (1979), and the memory that static friction needs.
//
// Both grains of a pair work the force out for themselves. Every operation here gives the same bits with the opposite
// sign when the two change places, so momentum is conserved without atomics.
#include "particles/attributes.h"
#include "random.h"

#define NOBODY 0xffffffffu     // ends a list of contacts that isn't full
#define SHEAR_SHARE (2.0f / 7) // the sliding spring and damper, against the normal ones; both then swing alike
#define INVERSE_INERTIA 2.5f       // a solid sphere's mass × radius², over its moment of inertia

typedef struct {
    float3 position;
    float3 velocity;
    float3 spin; // angular velocity × radius
    float radius;
    float mass;
    uint identity;
    bool forgetful; // it had more contacts than it could remember
    bool newborn;
} Grain;

// What contacts do to a grain. All but the overlap are accelerations.
typedef struct {
    float3 push;
    float3 twist; // of the spin
    float pressure;
    float overlap;
} Load;

#define LIGHTEST 1e-30f // kg
#define PARTING_SHARE 0.1f // of the parting speed that a newborn lacks, which one sub-step makes up

// The sort leaves spins, masses and contacts where they were. `order` has each grain's slot from before it.
Grain load_grain(PARTICLE_PARAMETERS, global const uint *order, uint slot)
{
    const float4 place = position_column[slot], spin = spin_column[order[slot]];
    const Grain grain = {place.xyz, get_velocity(PARTICLES, slot), spin.xyz, fabs(place.w), spin.w, get_id(PARTICLES, slot),
                         place.w < 0.0f, has_newborn(PARTICLES) && get_newborn(PARTICLES, slot)};
    return grain;
}

// A remembered contact is the stretch of its sliding spring, and in w the other grain's id.
float3 recall(PARTICLE_PARAMETERS, uint slot, uint partner)
{
    for (uint contact = 0; contact < CONTACTS; contact++) {
        const uint4 entry = get_contacts(PARTICLES, slot, contact);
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
    float pressure = fmax(settings.stiffness * overlap - settings.damping * parting, 0.0f);
    if (own.newborn || other.newborn) // born into each other, they part gently
        pressure = fmin(pressure, fmax(settings.parting_speed - parting, 0.0f) * (PARTING_SHARE * reciprocal(settings.dt)));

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
    const float share = own.mass == other.mass ? 1.0f : 2.0f * other.mass * reciprocal(own.mass + other.mass + LIGHTEST);
    load->push += (normal * pressure + grip) * share;
    load->twist += cross(grip, normal) * (INVERSE_INERTIA * share);
    load->pressure += pressure * share;
    load->overlap += overlap;
}
