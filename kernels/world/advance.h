// One step of a point particle under the scene's forces, among its colliders.
#include "world/collide.h"

#define MOST_SUBSTEPS 256       // a particle that needs more keeps to its path, but falls behind in time
#define ORBIT_PHASE 0.125f      // radians of an orbit, or of a swing through a core, in one sub-step
#define SPRING_PHASE 0.25f      // the same for a linear spring,
#define MOST_SPRING_SUBSTEPS 16 // which beyond this many is solved implicitly

// `body` as it would be after coasting for `time`. Taking the forces half a step ahead makes a leapfrog.
Body coasted(Body body, float time)
{
    body.position += body.velocity * time;
    body.age += time;
    if (body.homeless)
        body.home = body.position;
    return body;
}

#if HAS_STIFF_FORCES
// One sub-step. The speed then makes up for the difference between the work that the stiff forces really do along the
// way and the work of the constant force that stood in for them. So they neither add energy nor take any.
Impact substep(WORLD_PARAMETERS, Body body, Point *point, Stiffness stiffness, float ago, float dt, enum Collisions collisions)
{
    const bool implicit = stiffness.spring * dt * dt > 1.1f * SPRING_PHASE * SPRING_PHASE;
    const Body sampled = coasted(body, implicit ? 0.0f : 0.5f * dt);
    NetForce net = world_force(WORLD, sampled);
    const float3 explicit_part = net.acceleration;
    if (implicit) { // the midpoint rule, which is stable for any spring
        const Damping damping = damping_of(net.drag, dt);
        const float half_spring = 0.5f * stiffness.felt_spring;
        net.acceleration = (explicit_part - body.velocity * (half_spring * damping.coast)) / (1.0f + half_spring * damping.fall);
    }
    const Impact impact = move_among_colliders(WORLD, point, net, ago, dt, collisions);

    const float missed = scene_missed_work(WORLD, sampled, body.position, point->position) +
                         dot3(explicit_part - net.acceleration, point->position - body.position);
    const float kept = reciprocal(1.0f + fmin(net.drag * dt, 1e9f)); // drag would have taken the rest
    point->velocity *= sqrt(clamp(1.0f + 2.0f * missed * kept * kept / (dot3(point->velocity, point->velocity) + 1e-20f), 0.0f, 2.0f));
    return impact;
}
#endif

// Moves a particle on by `span` seconds from `ago` seconds before the end of the step, and returns its first impact.
// `body` is the particle at that moment. Only where a force is too stiff for the step does a particle take sub-steps.
Impact advance(WORLD_PARAMETERS, Body body, Point *point, float ago, float span, enum Collisions collisions)
{
    point->position = body.position, point->velocity = body.velocity;
#if HAS_STIFF_FORCES
    Impact first = no_impact();
    float left = span;
#pragma unroll 1
    for (int taken = 0; taken < MOST_SUBSTEPS && left > 0.0f; taken++) {
        const Stiffness stiffness = scene_stiffness(WORLD, body);
        const float for_springs = fmin(sqrt(stiffness.spring) * (1.0f / SPRING_PHASE), (MOST_SPRING_SUBSTEPS - 0.5f) / span);
        const float count = ceil(left * fmax(sqrt(stiffness.orbit) * (1.0f / ORBIT_PHASE), for_springs));
        const float dt = count > 1.0f ? left / count : left;
        const Impact impact = substep(WORLD, body, point, stiffness, ago - span + left, dt, collisions);
        if (impact.response > RESPONSE_BOUNCE)
            return impact;
        first = first.response == NO_IMPACT ? impact : first;
        body.position = point->position, body.velocity = point->velocity, body.age += dt;
        left -= dt;
    }
    return first;
#else
    return move_among_colliders(WORLD, point, world_force(WORLD, coasted(body, 0.5f * ago)), ago, span, collisions);
#endif
}
