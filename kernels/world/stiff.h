// The forces that can be too stiff for a step. scene/stiffness.py decides whether one is, and only then are
// these two functions of it compiled in:
//   STIFFNESS: how quickly does it change a particle's motion here?
//   WORK: what work does it do on a particle that goes from one place to another?
#include "world/forces.h"

// Squares of angular frequencies, in /s².
typedef struct {
    float orbit;       // of what sub-steps have to follow
    float spring;      // of what is linear, and so can be solved implicitly too
    float felt_spring; // the same, with the falloff
} Stiffness;

#define STIFFNESS(kind, Parameters) Stiffness stiffness_##kind(Parameters force, Body body)
#define WORK(kind, Parameters) float work_##kind(Parameters force, Body body, float3 from, float3 to)

Stiffness make_stiffness(float orbit, float spring)
{
    const Stiffness stiffness = {orbit, spring, spring};
    return stiffness;
}

// A sub-step may carry a particle into a force's reach, so its length takes no notice of the falloff.
Stiffness add_stiffness(Stiffness total, Stiffness part, float weight)
{
    const Stiffness sum = {total.orbit + part.orbit, total.spring + part.spring, total.felt_spring + part.spring * weight};
    return sum;
}

// A fast particle must not jump over a core either. `square` is that of the softened distance to it.
float passing(float3 velocity, float square) { return 0.25f * dot3(velocity, velocity) / square; }

STIFFNESS(spring, Spring) { return make_stiffness(0.0f, force.strength); }

WORK(spring, Spring) { return 0.5f * force.strength * dot3((body.home - from) + (body.home - to), to - from); }

Stiffness stiffness_goals(Body body) { return make_stiffness(0.0f, body.goals.strength); }

float work_goals(Body body, float3 from, float3 to)
{
    return 0.5f * body.goals.strength * dot3((body.goals.place - from) + (body.goals.place - to), to - from);
}

// It pulls only across the curve, so it isn't a spring to be solved implicitly. It is a motor, and has no WORK.
STIFFNESS(follow, Follow) { return make_stiffness(force.pull, 0.0f); }

// To a particle that has settled deep in the core, the attractor is a linear spring.
STIFFNESS(attractor, Attractor)
{
    const float3 offset = body.position - force.position;
    const float core = force.radius * force.radius, square = dot3(offset, offset) + core;
    const float pull = force.strength / (square * sqrt(square));
    const bool settled = square < 1.1f * core && dot3(body.velocity, body.velocity) < 0.1f * pull * core;
    return settled ? make_stiffness(0.0f, pull) : make_stiffness(fabs(pull) + passing(body.velocity, square), 0.0f);
}

// The fall in the potential, in a form that keeps its digits over a short way.
WORK(attractor, Attractor)
{
    const float3 first = from - force.position, last = to - force.position;
    const float core = force.radius * force.radius;
    const float start = sqrt(dot3(first, first) + core), end = sqrt(dot3(last, last) + core);
    return force.strength * (dot3(from - to, first + last) / (start + end)) / (start * end);
}

STIFFNESS(vortex, Vortex)
{
    const float3 radial = cross(force.axis, body.position - force.position);
    const float square = dot3(radial, radial) + force.radius * force.radius;
    const float peak = fabs(force.pull) + fabs(force.strength);
    return make_stiffness(2.0f * force.radius * peak / square + passing(cross(force.axis, body.velocity), square), 0.0f);
}

// Only the pull has a potential. The swirl and the lift are motors, and do the work that the step has them do.
WORK(vortex, Vortex)
{
    const float3 first = cross(force.axis, from - force.position), last = cross(force.axis, to - force.position);
    const float growth = dot3(last - first, last + first) / (dot3(first, first) + force.radius * force.radius);
    const float pulled = -force.pull * force.radius * log1p(fmax(growth, -0.999f));
    force.pull = 0.0f;
    return pulled + dot3(force_vortex(force, body, 0).acceleration, to - from);
}
