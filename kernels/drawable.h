// Reading any solver's particles, and how they look. solvers/drawable.py is the host's side of this.
#include "random.h"
#include "tint.h"

#define DRAWABLE_PARAMETERS                                                                                 \
    Look look, global float4 *positions, global float *velocities, global const Ring *ring,                 \
        global const uint *identities, global const uint *sources, global const uint *tints,           \
        global const float *driven, global const float *ramps
#define DRAWABLE look, positions, velocities, ring, identities, sources, tints, driven, ramps

#define DEAD INFINITY    // the age of an empty slot
#define UNDRIVEN (-1.0f) // a colour's or a frame's place, where the look has no driver for it

enum Along { BY_LIFE, BY_SPEED, BY_VALUE };
enum Driven { DRIVEN_SIZE, DRIVEN_OPACITY, DRIVEN_BRIGHTNESS, DRIVEN_COLOR, DRIVEN_ANGLE, DRIVEN_FRAME };

typedef struct {
    float3 position;
    float3 velocity;
    float age;
    float life; // the share of its lifetime that is over; outside effects, the solver's value
    uint key;   // a hash of its id, from which its traits come
} Particle;

typedef struct {
    float4 color; // linear light, and straight alpha
    float size;   // diameter
} Appearance;

// How many births ago the particle in a slot was born. The ring's head is the slot that the next birth takes.
uint births_since(Ring ring, uint slot, uint slots) { return ring.head - 1 - slot + (slot < ring.head ? 0 : slots); }

uint key_in_ring(Ring ring, uint slot, Look look)
{
    const ulong this_lap = ring.born - ring.head, last_lap = this_lap - look.slots; // the ids of slot 0
    return key_of((slot < ring.head ? this_lap : last_lap) + slot, look.seed);
}

float lifetime_of(Look look, uint key) { return look.lifetime.x + (look.lifetime.y - look.lifetime.x) * unit_float(key); }

float life_of(Look look, Particle particle) { return saturate(particle.age * reciprocal(lifetime_of(look, particle.key))); }

// False for an empty slot, for one past the end, and for a particle that has another look.
bool load_particle(DRAWABLE_PARAMETERS, uint slot, Particle *particle)
{
    if (slot >= look.slots)
        return false;
    const float4 place = positions[slot];
    particle->position = place.xyz;
    if (!ring) {
        const uint source = sources ? sources[slot] : 0;
        if (sources && (source >= 128 || !((source < 64 ? look.sources.x : look.sources.y) >> source % 64 & 1)))
            return false;
        const float4 motion = ((global const float4 *)velocities)[slot];
        particle->velocity = motion.xyz;
        particle->age = 0.0f;
        particle->life = saturate(motion.w);
        particle->key = key_of(identities ? identities[slot] : slot, look.seed);
        return true;
    }
    if (place.w == DEAD)
        return false;
    particle->velocity = vload3(slot, velocities);
    particle->age = place.w;
    particle->key = key_in_ring(*ring, slot, look);
    particle->life = life_of(look, *particle);
    return true;
}

uint ramp_step(Look look, uint along, Particle particle, bool mortal)
{
    float place = particle.life;
    if (along == BY_SPEED)
        place = saturate((length3(particle.velocity) - look.speed_range.x) * reciprocal(look.speed_range.y - look.speed_range.x + 1e-12f));
    else if (along == BY_VALUE && mortal)
        place = trait(particle.key, TRAIT_VALUE);
    return (int)(place * (RAMP_STEPS - 1) + 0.5f);
}

// What one of the look's drivers gives a particle. `driven` is there only if the look has any.
float driven_value(global const float *driven, uint slot, enum Driven which) { return driven[(size_t)slot * DRIVEN_VALUES + which]; }

// For callers that have loaded the particle's tint early. Without `tints` it isn't used.
Appearance appearance_with(DRAWABLE_PARAMETERS, uint slot, Particle particle, uint tint)
{
    // One test stands for several, since most looks need none of them.
    uint2 steps = ramp_step(look, BY_LIFE, particle, true);
    if (!look.ramps_by_life)
        steps = (uint2)(ramp_step(look, look.color_by, particle, ring), ramp_step(look, look.size_by, particle, ring));
    float4 color = ((global const float4 *)ramps)[steps.x];
    float size = look.size * ramps[4 * RAMP_STEPS + steps.y];
    if (!look.varies && !driven)
        return (Appearance){(float4)(color.xyz * look.brightness, color.w), size};
    float brightness = look.brightness;
    if (driven) {
        const float place = driven_value(driven, slot, DRIVEN_COLOR);
        if (place != UNDRIVEN)
            color = ((global const float4 *)ramps)[(int)(saturate(place) * (RAMP_STEPS - 1) + 0.5f)];
        color.w = saturate(color.w * driven_value(driven, slot, DRIVEN_OPACITY));
        size *= driven_value(driven, slot, DRIVEN_SIZE);
        brightness *= driven_value(driven, slot, DRIVEN_BRIGHTNESS);
    }
    if (look.size_variation > 0.0f)
        size *= 1.0f - look.size_variation * trait(particle.key, TRAIT_SIZE);
    if (look.twinkle > 0.0f) {
        const float own = trait(particle.key, TRAIT_TWINKLE);
        brightness *= 1.0f + look.twinkle * quick_sine(particle.age * (4.0f + 8.0f * own) + 61.0f * own);
    }
    if (tints)
        color.xyz *= unpack_tint(tint);
    color.xyz *= brightness;
    const Appearance appearance = {color, size};
    return appearance;
}

Appearance appearance_of(DRAWABLE_PARAMETERS, uint slot, Particle particle)
{
    return appearance_with(DRAWABLE, slot, particle, tints ? tints[slot] : 0);
}
