// The scene's forces and colliders, for every solver. A kernel takes WORLD_PARAMETERS, which the host passes as
// `*world.arguments`, and hands WORLD on to these functions.
#include "world/curl_waves.h"
#include "world/colliders.h"
#include "world/forces.h"

#if WORLD_BY_VALUE
#define WORLD_PARAMETERS const World world, global const float *tables
#define WORLD_BLOCK world
#else
#define WORLD_PARAMETERS constant World *world, global const float *tables
#define WORLD_BLOCK (*world)
#endif
#define WORLD world, tables

// Generated for the scene by solvers/world/source.py. It defines HAS_COLLIDERS, HAS_GLUE, HAS_CODE and:
//   Push scene_forces(WORLD_PARAMETERS, Body body)
//   COLLIDERS, their number, and EACH_COLLIDER(DO), which is DO(index, kind, member, container, response) for each
#include "world/scene.h"
#include "world/sweep.h"

// The forces on a body, the mouse's included.
Push world_push(WORLD_PARAMETERS, Body body)
{
    Push push = scene_forces(WORLD, body);
    if (WORLD_BLOCK.pointer.strength != 0.0f)
        push.acceleration += pointer_pull(WORLD_BLOCK.pointer, body.position);
    return push;
}

// The same, for solvers whose particles have no birth place, age or random number.
Push world_push_at(WORLD_PARAMETERS, float3 position, float3 velocity)
{
    const Body body = {position, velocity, position, WORLD_BLOCK.time, WORLD_BLOCK.time, 0.5f};
    return world_push(WORLD, body);
}

// Moves on by `dt` under a constant push: exactly without drag, and by a Padé form of the exponential with it, which
// is stable for any drag and has the right terminal velocity. With the push taken half a step ahead it is a leapfrog.
void integrate(float3 *position, float3 *velocity, Push push, float dt)
{
    const float z = fmin(push.drag * dt, 1e9f);
    const float rest = 1.0f + z * (0.5f + z * (1.0f / 6.0f));
    const float decay = reciprocal(1.0f + z * rest);
    const float coast = dt * rest * decay;
    const float fall = dt * dt * (0.5f + z * (1.0f / 3.0f + z * (1.0f / 6.0f))) * decay;
    *position += *velocity * coast + push.acceleration * fall;
    *velocity = *velocity * decay + push.acceleration * coast;
}

// `motion` after meeting a surface: the normal part turned back, the sliding part braked by Coulomb friction.
float3 rebound(float3 motion, Hit hit)
{
    const float approach = -dot3(motion, hit.normal);
    if (approach <= 0.0f)
        return motion;
    const float3 sliding = motion + hit.normal * approach;
    const float braking = hit.friction * (1.0f + hit.bounce) * approach;
    const float kept = saturate(1.0f - braking * inverse_root(dot3(sliding, sliding) + 1e-30f));
    return sliding * kept + hit.normal * (hit.bounce * approach);
}

// Just clear of the surface, by more than rounding can take back.
float3 resting_place(Hit hit) { return hit.point + hit.normal * (2e-6f * (1.0f + largest(fabs(hit.point)))); }

// The rest of a move that keeps touching, as in a bowl or a corner: its end is pushed out of the solids, and taken
// if the way there is clear. If not, the ball is wedged, and stops.
void slide(WORLD_PARAMETERS, float3 start, float3 *position, float3 *velocity, float radius)
{
    // One loop serves both questions, since each call of first_hit is a copy of every collider's code.
#pragma unroll 1
    for (int attempt = 0; attempt < 4; attempt++) {
        const bool last = attempt == 3;
        const Hit hit = first_hit(WORLD, last ? start : *position, *position, radius);
        if (hit.share == MISS)
            continue;
        if (last) {
            *position = start;
            *velocity = 0.0f;
        } else {
            *position = resting_place(hit);
            *velocity = rebound(*velocity, hit);
        }
    }
}

// Sweeps a ball from `start` to `*position`, bouncing on the way, and returns its first hit. If `obey` is set, a
// collider that sticks or kills ends the sweep there, and that hit is returned.
Hit world_sweep(WORLD_PARAMETERS, float3 start, float3 *position, float3 *velocity, float radius, bool obey)
{
    Hit first = no_hit();
#if HAS_COLLIDERS
#pragma unroll 1
    for (int bounce = 0; bounce < 4; bounce++) {
        const Hit hit = first_hit(WORLD, start, *position, radius);
        if (hit.share == MISS)
            return first;
        const float3 remainder = (*position - start) * (1.0f - hit.share);
        start = resting_place(hit);
        if (obey && hit.response != RESPONSE_BOUNCE) {
            *position = start;
            return hit;
        }
        if (bounce == 0)
            first = hit;
        *position = start + rebound(remainder, hit);
        *velocity = rebound(*velocity, hit);
    }
    slide(WORLD, start, position, velocity, radius);
#endif
    return first;
}
