// Takes the newborns of a dense set from their births to the moment that the other particles have reached.
#include "spawning/events.h"
#include "world/advance.h"

#define MOST_BOUNCES 4

// Sweeps a ball from `start` at the time `ago` to `*end` at the time `then`, bouncing on the way.
void bounce_along(WORLD_PARAMETERS, float3 start, Point *end, float radius, float ago, float then)
{
#pragma unroll 1
    for (int bounce = 0; bounce < MOST_BOUNCES; bounce++) {
        const Hit hit = first_moving_hit(WORLD, start, end->position, radius, ago, then);
        if (hit.share == MISS)
            return;
        const float3 way_left = (end->position - start) * (1.0f - hit.share);
        ago = mix(ago, then, hit.share), start = resting_place(hit);
        const float3 ground = collider_velocity(WORLD, hit.collider, hit.point, ago), drift = ground * (ago - then);
        end->position = start + drift + rebound(way_left - drift, hit);
        end->velocity = ground + rebound(end->velocity - ground, hit);
    }
    end->position = start; // wedged
}

// A newborn's age is minus its delay within a `window` of time, which ends `elapsed` seconds into a step of `dt`.
// Afterwards it is as at the step's start, like everyone else's, and so may still be negative.
kernel void launch(PARTICLE_PARAMETERS, WORLD_PARAMETERS, uint first, float radius, float window, float elapsed, float dt)
{
    const uint slot = first + get_global_id(0);
    if (slot >= slot_count)
        return;
    SET_SUBJECT(slot);
    const float flown = fmax(window + get_age(PARTICLES, slot), 0.0f);
    const float3 start = get_position(PARTICLES, slot);
    Point end;
    advance(WORLD, body_at(WORLD, start, get_velocity(PARTICLES, slot)), &end, flown, flown, IGNORE_COLLIDERS);
    bounce_along(WORLD, start, &end, radius, dt - elapsed + flown, dt - elapsed);
    set_position(PARTICLES, slot, end.position);
    set_velocity(PARTICLES, slot, end.velocity);
    set_age(PARTICLES, slot, flown - elapsed);
    set_previous_age(PARTICLES, slot, flown - elapsed);
}
