// One step of one of an emitter's particles: age, push, move and collide.
#include "drawable.h"
#include "world/world.h"
#include "spawning/events.h"

#define STEP_PARAMETERS PARTICLE_PARAMETERS, global int *counters, uint counter, float dt
#define STEP PARTICLES, counters, counter, dt

#define FARTHEST 1e12f // a particle that an unstable setting throws this far dies, before it can become a NaN

// Returns the share of `span` after which the particle struck a collider, or MISS. Resting on one isn't striking it.
float collide(WORLD_PARAMETERS, float3 start, Particle *particle, Push push, float span, bool *killed)
{
    const float3 incoming = particle->velocity;
    const Hit hit = world_sweep(WORLD, start, &particle->position, &particle->velocity, 0.0f, true);
    if (hit.share == MISS)
        return MISS;
    if (hit.response != RESPONSE_BOUNCE) {
        *killed = hit.response == RESPONSE_KILL;
        particle->velocity = *killed ? incoming - hit.normal * (2.0f * dot3(incoming, hit.normal)) : (float3)(STUCK, 0.0f, 0.0f);
        return hit.share;
    }
    // The sweep turned back the speed gained after the contact too. Left so, every bounce would add energy.
    const float pressed = fmax(-dot3(push.acceleration, hit.normal), 0.0f) * span;
    const float surplus = (1.0f + hit.bounce) * pressed * (1.0f - hit.share);
    particle->velocity -= hit.normal * clamp(dot3(particle->velocity, hit.normal), 0.0f, surplus);
    return -dot3(incoming, hit.normal) > 3.0f * pressed + 1e-4f ? hit.share : MISS;
}

// Takes what a slot held, and stores what becomes of it. Returns whether that is alive, and if so, sets `stepped`.
bool step_particle(DRAWABLE_PARAMETERS, WORLD_PARAMETERS, STEP_PARAMETERS, uint slot, uint key, float4 place, float3 velocity,
                   Particle *stepped)
{
    Particle particle = {place.xyz, velocity, place.w + dt, 0.0f, key};

    // A newborn's age is negative: the part of the step before its birth.
    const float lifetime = lifetime_of(look, particle.key), unborn = fmax(-place.w, 0.0f);
    const float span = fmax(fmin(dt - unborn, lifetime - place.w - unborn), 0.0f);
    bool dies = particle.age >= lifetime;
    float struck = MISS, end = unborn + span;
    // Users' code must never see an empty slot's infinite age, and a CPU gains by skipping it.
    const bool skipped = (HAS_CODE || ON_CPU) && place.w == DEAD;
    const bool stuck = HAS_GLUE ? particle.velocity.x == STUCK : false;
    if (!skipped && !stuck) {
        const float halfway = 0.5f * (dt - unborn);
        const Body body = {place.xyz + particle.velocity * halfway, particle.velocity, has_home(PARTICLES) ? get_home(PARTICLES, slot) : place.xyz,
                           place.w + unborn + halfway, WORLD_BLOCK.time, trait(particle.key, TRAIT_VALUE), get_flow(PARTICLES, slot)};
        const Push push = world_push(WORLD, body);
        integrate(&particle.position, &particle.velocity, push, span);
        bool killed = false;
        if (HAS_COLLIDERS && place.w != DEAD && span > 0.0f)
            struck = collide(WORLD, place.xyz, &particle, push, span, &killed);
        end = killed ? unborn + struck * span : end;
        dies |= killed;
    }
    const bool sound = dot3(particle.position, particle.position) + dot3(particle.velocity, particle.velocity) < FARTHEST * FARTHEST;
    if (has_events(PARTICLES)) {
        const uint death = dies ? encode_moment(end / dt) : 0;
        const uint hit = struck != MISS ? encode_moment((unborn + struck * span) / dt) : 0;
        set_events(PARTICLES, slot, sound && place.w != DEAD ? death | hit << HIT_SHIFT : 0);
    }
    if (place.w == DEAD)
        return false;
    dies |= !sound;
    positions[slot] = (float4)(particle.position, dies ? DEAD : particle.age);
    vstore3(particle.velocity, slot, velocities);
    if (dies)
        atomic_dec(alive_counter(counters, counter));
    *stepped = particle;
    return !dies;
}
