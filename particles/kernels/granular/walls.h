// Grains against colliders. `world_sweep` lifts a particle clear after each hit, and one that hops like that creeps
// downhill. Here a grain stays on the surface, so friction can hold it for good.
#include "crowd.h"
#include "granular/contact.h"
#include "world/world.h"

#define WALL_PASSES 4

typedef struct {
    float3 velocity;
    float3 spin;
    float hold; // how much spin rolling friction can still take away in this sub-step
} Motion;

// Slides, rolls or stops on a surface that has just changed the normal speed by `impulse`. Returns the velocity's change.
float3 rub(Granular settings, Hit hit, float impulse, Motion *motion)
{
    const float3 along = motion->velocity - hit.normal * dot3(motion->velocity, hit.normal);
    const float limit = hit.friction * impulse;
    motion->hold += TURNABILITY * settings.rolling * impulse;

    // Rolling friction opposes the spin that the grain would have, if it were stopped dead.
    const float3 brake = at_most(motion->spin + cross(at_most(-along, limit), hit.normal) * TURNABILITY, motion->hold);
    motion->hold = fmax(motion->hold - length3(brake), 0.0f);
    motion->spin -= brake;

    const float3 grip = at_most((cross(motion->spin, hit.normal) - along) / (1.0f + TURNABILITY), limit);
    motion->velocity += grip;
    motion->spin += cross(grip, hit.normal) * TURNABILITY;
    return grip;
}

// Moves a grain from `start` by its velocity. `kick` is the speed that this sub-step's forces have just given it.
float3 travel(WORLD_PARAMETERS, Granular settings, float3 start, float radius, float kick, Motion *motion)
{
    float3 end = start + motion->velocity * settings.dt;
#if HAS_COLLIDERS
    // Each pass takes the grain as smaller by more than rounding, and so sees past the surfaces already dealt with.
    const float shrink = fmin(1e-6f * (radius + largest(fabs(start))), 0.1f * radius);
    for (int pass = 0; pass < WALL_PASSES; pass++) {
        const Hit hit = first_hit(WORLD, start, end, radius - pass * shrink);
        if (hit.share == MISS)
            return end;
        // Colliders don't tell their speed, but one that has advanced on a grain shows it by how far.
        const float advance = settings.moving && hit.share == 0.0f ? dot3(hit.point - start, hit.normal) : 0.0f;
        const float wall_speed = clamp(advance * reciprocal(settings.dt), 0.0f, settings.top_speed);
        const float approach = fmax(wall_speed - dot3(motion->velocity, hit.normal), 0.0f);
        const bool resting = approach < 2.0f * kick || advance > 0.0f;
        const float impulse = approach * (resting ? 1.0f : 1.0f + hit.bounce);
        motion->velocity += hit.normal * impulse;
        end += hit.normal * fmax(dot3(hit.point - end, hit.normal), 0.0f) + rub(settings, hit, impulse, motion) * settings.dt;
        start = hit.point;
    }
    return start; // wedged in a corner: the last place known to be free
#else
    return end;
#endif
}
