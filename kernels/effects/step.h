// One step of one of an emitter's particles: age, push, move and collide.
#include "drawable.h"
#include "world/advance.h"
#include "spawning/events.h"
#include "effects/launch.h"

#define STEP_PARAMETERS PARTICLE_PARAMETERS, global int *counters, uint counter, float dt
#define STEP PARTICLES, counters, counter, dt

#define FARTHEST 1e12f // a particle that an unstable setting throws this far dies, before it can become a NaN

enum Outcome { GONE, ALIVE, UNFINISHED };

// Takes what a slot held, and stores what becomes of it. If that is alive, it sets `stepped`. An unfinished step, which
// only DEFER_IMPACTS gives, has stored nothing.
enum Outcome step_particle(DRAWABLE_PARAMETERS, WORLD_PARAMETERS, STEP_PARAMETERS, enum Collisions collisions, uint slot, uint key,
                           float4 place, float3 velocity, Particle *stepped)
{
    const float launch = HAS_LAUNCH ? get_launch(PARTICLES, slot).w : LAUNCHED;
    if (launch == HELD_AGELESS && place.w != DEAD)
        place.w = -dt; // to be born as the step ends
    Particle particle = {place.xyz, velocity, place.w + dt, 0.0f, key};

    // A newborn's age is negative: the part of the step before its birth.
    const float lifetime = lifetime_of(look, particle.key), unborn = fmax(-place.w, 0.0f);
    bool dies = particle.age >= lifetime;
    // Only its children care where a particle dies.
    const float span = fmax(HAS_CHILDREN ? fmin(dt - unborn, lifetime - place.w - unborn) : dt - unborn, 0.0f);
    float end = unborn + span;
    Impact impact = no_impact();
    const bool skipped = place.w == DEAD || launch >= HELD;
    bool stuck = HAS_STICKY_COLLIDERS ? particle.velocity.x == STUCK : false;
    if (stuck && colliders_move(WORLD) && place.w != DEAD && !carry_stuck(WORLD, &particle.position, dt))
        stuck = false, particle.velocity = 0.0f;
    if (!skipped && !stuck) {
        Body body = {place.xyz, particle.velocity, has_home(PARTICLES) ? get_home(PARTICLES, slot) : place.xyz,
                     place.w + unborn, WORLD_BLOCK.time, trait(particle.key, TRAIT_VALUE), get_flow(PARTICLES, slot)};
        body.identity.key = key, body.identity.lifetime = lifetime;
#if HAS_GOALS
        const uint coordinate = get_goal_coordinate(PARTICLES, slot);
        body.identity.coordinate = coordinate ? coordinate : trait_bits(key, TRAIT_SPOT);
        body.goals = scene_goals(WORLD, coasted(body, 0.5f * span));
#endif
        Point moved;
        impact = advance(WORLD, body, &moved, dt - unborn, span, collisions);
        if (collisions == DEFER_IMPACTS && impact.response == DEFERRED)
            return UNFINISHED;
#if HAS_TINTING_GOALS
        if (body.goals.tinting > 0.0f)
            set_tint(PARTICLES, slot, tint_towards(body.goals, get_tint(PARTICLES, slot), span));
#endif
        particle.position = moved.position;
        particle.velocity = impact.response == RESPONSE_STICK ? (float3)(STUCK, 0.0f, 0.0f) : moved.velocity;
        if (impact.response == RESPONSE_KILL)
            dies = true, end = dt - impact.ago;
    }
    const float3 extent = fabs(particle.position) + fabs(particle.velocity);
    const bool sound = extent.x + extent.y + extent.z < FARTHEST;
    if (HAS_CHILDREN && has_previous_position(PARTICLES))
        remember_place(PARTICLES, slot);
    if (HAS_CHILDREN && has_events(PARTICLES)) {
        const uint death = dies ? encode_moment(end / dt) : 0;
        const uint hit = impact.response != NO_IMPACT ? encode_moment(1.0f - impact.ago / dt) : 0;
        set_events(PARTICLES, slot, sound && place.w != DEAD ? death | hit << HIT_SHIFT : 0);
    }
    if (place.w == DEAD)
        return GONE;
    dies |= !sound;
    positions[slot] = (float4)(particle.position, dies ? DEAD : particle.age);
    vstore3(particle.velocity, slot, velocities);
    if (dies)
        atomic_dec(alive_counter(counters, counter));
    *stepped = particle;
    return dies ? GONE : ALIVE;
}
