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
    float3 acceleration;
    float3 spin_rate;
    float pressure;
    float overlap;
} Load;

#define LIGHTEST 1e-30f // kg
#define PARTING_SHARE 0.1f // of the parting speed that a newborn lacks, which one sub-step makes up

Grain load_grain(PARTICLE_PARAMETERS, uint slot)
{
    const float4 place = position_column[slot], spin = spin_column[slot];
    const Grain grain = {place.xyz, get_velocity(PARTICLES, slot), spin.xyz, fabs(place.w), spin.w, get_id(PARTICLES, slot),
                         place.w < 0.0f, has_newborn(PARTICLES) && get_newborn(PARTICLES, slot) != 0.0f};
    return grain;
}

// What a contact remembers.
//
// While some grain is fast, all springs are harder. Those that were already pressed must not push harder for it, or a
// heap would jump. So they get some slack, which they give back when the springs soften again.
typedef struct {
    float3 stretch; // of the sliding spring
    float slack;    // the part of the overlap that doesn't press the spring
} Memory;

// The grains that one touched in the last sub-step. An entry of `contacts` is the stretch, and in w the other grain's id.
typedef struct {
    uint slot; // that it had before the sort, which leaves the contacts where they were
    uint ids[CONTACTS];
} Partners;

// Eight are read at once, and the rest only for the few grains that have more. What follows NOBODY is left over from other grains.
Partners partners_of(PARTICLE_PARAMETERS, uint slot)
{
    Partners partners = {slot};
    bool ended = false;
#pragma unroll
    for (uint first = 0; first < CONTACTS; first += 4) {
        const bool read = first < 8 || !ended;
#pragma unroll
        for (uint contact = first; contact < first + 4; contact++) {
            const uint id = read ? get_contacts(PARTICLES, slot, contact).w : NOBODY;
            ended |= id == NOBODY;
            partners.ids[contact] = ended ? NOBODY : id;
        }
    }
    return partners;
}

Memory recall(PARTICLE_PARAMETERS, const Partners *partners, uint partner)
{
    uint found = CONTACTS;
#pragma unroll
    for (uint contact = 0; contact < CONTACTS; contact++)
        found = partners->ids[contact] == partner ? contact : found;
    if (found == CONTACTS)
        return (Memory){(float3)(0.0f), 0.0f};
    return (Memory){as_float3(get_contacts(PARTICLES, partners->slot, found).xyz), get_slack(PARTICLES, partners->slot, found)};
}

// Grains in the very same place part along a line that depends on the pair.
float3 parting_line(uint own, uint other)
{
    uint stream = hash(own) ^ hash(other);
    return next_in_cap(&stream, 2.0f) * (own < other ? 1.0f : -1.0f);
}

// Adds to the load on `own`, and brings the memory up to date.
void add_contact(Granular settings, Grain own, Grain other, Memory *memory, Load *load)
{
    const float3 offset = own.position - other.position, motion = own.velocity - other.velocity;
    const float square = dot3(offset, offset), nearness = inverse_root(fmax(square, 1e-30f));
    const float3 normal = square > 1e-30f ? offset * nearness : parting_line(own.identity, other.identity);
    const float overlap = (own.radius + other.radius) - square * nearness, parting = dot3(motion, normal);
    float pressed = overlap;
    if (settings.hardening > 1.0f) {
        pressed = own.forgetful || other.forgetful ? overlap * reciprocal(settings.hardening)
                                                   : clamp((overlap - memory->slack) * settings.softening, 0.0f, fmax(overlap, 0.0f));
        memory->slack = overlap - pressed;
    }
    // The damper acts only for the part of the sub-step since they met, or the bounce would depend on that moment.
    const float closing = fmin(-parting, overlap * reciprocal(settings.dt));
    float pressure = fmax(settings.stiffness * pressed + settings.damping * closing, 0.0f);
    if (own.newborn || other.newborn) // born into each other, they part gently
        pressure = fmin(pressure, fmax(settings.parting_speed - parting, 0.0f) * (PARTING_SHARE * reciprocal(settings.dt)));

    const float3 sliding = motion - normal * parting - cross(own.spin + other.spin, normal);
    memory->stretch = (memory->stretch - normal * dot3(memory->stretch, normal)) * settings.softening + sliding * settings.dt;
    float3 grip = (memory->stretch * settings.stiffness + sliding * settings.sliding_damping) * -SHEAR_SHARE;
    const float limit = settings.friction * pressure, grip_square = dot3(grip, grip);
    if (grip_square > limit * limit) {
        const float kept = limit * inverse_root(grip_square);
        grip *= kept;
        memory->stretch *= kept;
    }
    // Springs go with the pair's reduced mass, so every collision lasts equally long, whatever the masses.
    const float share = own.mass == other.mass ? 1.0f : 2.0f * other.mass * reciprocal(own.mass + other.mass + LIGHTEST);
    load->acceleration += (normal * pressure + grip) * share;
    load->spin_rate += cross(grip, normal) * (INVERSE_INERTIA * share);
    load->pressure += pressure * share;
    load->overlap += overlap;
}
