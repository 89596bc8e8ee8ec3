// The scene's forces and colliders, for every solver. A kernel takes WORLD_PARAMETERS, which the host passes as
// `*world.arguments`, and hands WORLD on to these functions.
#include "world/curl_waves.h"
#include "world/colliders.h"
#include "world/forces.h"
#include "world/subject.h"
#include "world/gas_flow.h"

#if WORLD_BY_VALUE
#define WORLD_PARAMETERS const World world, global const float *tables GAS_FLOW_PARAMETER SUBJECT_PARAMETERS
#define WORLD_BLOCK world
#else
#define WORLD_PARAMETERS constant World *world, global const float *tables GAS_FLOW_PARAMETER SUBJECT_PARAMETERS
#define WORLD_BLOCK (*world)
#endif
#define WORLD world, tables GAS_FLOW SUBJECT

// Generated for the scene by solvers/world/source.py. It defines:
//   HAS_COLLIDERS, HAS_CURVED_COLLIDERS, HAS_LONE_PLANE, HAS_BOUNCING_COLLIDERS, HAS_STICKY_COLLIDERS
//   HAS_CODE and HAS_STIFF_FORCES
//   NetForce scene_forces(WORLD_PARAMETERS, Body body)
//   HAS_GOALS, HAS_TINTING_GOALS, and with any, Goals scene_goals(WORLD_PARAMETERS, Body body)
//   HAS_ANIMATED_COLLIDERS, and bool meets_collider(WORLD_PARAMETERS, int collider)
//   with stiff forces, scene_stiffness and scene_missed_work: see world/advance.h
//   COLLIDERS, their number, and EACH_COLLIDER(DO), which is DO(index, kind, member, container, response) for each
#include "world/scene.h"
#include "world/sweep.h"

// The forces on a body, the mouse's included.
NetForce world_force(WORLD_PARAMETERS, Body body)
{
    NetForce net = scene_forces(WORLD, body);
    if (WORLD_BLOCK.pointer.strength != 0.0f)
        net.acceleration += pointer_pull(WORLD_BLOCK.pointer, body.position);
    return net;
}

// For solvers whose particles have no birth place, age or random number.
Body body_at(WORLD_PARAMETERS, float3 position, float3 velocity)
{
    Body body = {position, velocity, position, WORLD_BLOCK.time, WORLD_BLOCK.time, 0.5f, (float4)(0.0f), true};
#if WORLD_SHARED
    body.identity = identity_of_subject(WORLD_BLOCK.clock SUBJECT);
#endif
#if HAS_GOALS
    body.goals = scene_goals(WORLD, body);
#endif
    return body;
}

NetForce world_force_at(WORLD_PARAMETERS, float3 position, float3 velocity) { return world_force(WORLD, body_at(WORLD, position, velocity)); }

// What drag leaves of a motion over some time.
typedef struct {
    float decay; // of the velocity
    float coast; // the way for each unit of velocity, and the velocity for each unit of acceleration
    float fall;  // the way for each unit of acceleration
} Damping;

// Exact without drag. With it, a Padé form of the exponential: stable for any drag, and with the right terminal velocity.
Damping damping_of(float drag, float dt)
{
    const float z = fmin(drag * dt, 1e9f);
    const float rest = 1.0f + z * (0.5f + z * (1.0f / 6.0f));
    const float decay = reciprocal(1.0f + z * rest);
    const Damping damping = {decay, dt * rest * decay, dt * dt * (0.5f + z * (1.0f / 3.0f + z * (1.0f / 6.0f))) * decay};
    return damping;
}

// Moves on by `dt` under a constant force. With the force taken half a step ahead it is a leapfrog.
void integrate(float3 *position, float3 *velocity, NetForce net, float dt)
{
    const Damping damping = damping_of(net.drag, dt);
    *position += *velocity * damping.coast + net.acceleration * damping.fall;
    *velocity = *velocity * damping.decay + net.acceleration * damping.coast;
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

// A resting particle stays this far clear of a surface, which is more than rounding can take back.
float skin_at(float3 point) { return 2e-6f * (1.0f + largest(fabs(point))); }

float3 resting_place(Hit hit) { return hit.point + hit.normal * skin_at(hit.point); }
