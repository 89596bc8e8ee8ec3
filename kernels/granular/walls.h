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

typedef struct {
    float3 normal;
    float friction;
    float impulse; // the normal speed that the surface gave the grain
} Touch;

// Slides, rolls or stops on a surface. Returns the velocity's change.
float3 rub(Granular settings, Touch touch, Motion *motion)
{
    const float3 along = motion->velocity - touch.normal * dot3(motion->velocity, touch.normal);
    const float limit = touch.friction * touch.impulse;
    motion->hold += INVERSE_INERTIA * settings.rolling * touch.impulse;

    // Rolling friction opposes the spin that the grain would have, if it were stopped dead.
    const float3 brake = at_most(motion->spin + cross(at_most(-along, limit), touch.normal) * INVERSE_INERTIA, motion->hold);
    motion->hold = fmax(motion->hold - length3(brake), 0.0f);
    motion->spin -= brake;

    const float3 grip = at_most((cross(motion->spin, touch.normal) - along) / (1.0f + INVERSE_INERTIA), limit);
    motion->velocity += grip;
    motion->spin += cross(grip, touch.normal) * INVERSE_INERTIA;
    return grip;
}

// Brings `*end` and the velocity back to the free side of every surface, without friction. Returns how many it met.
int keep_out(WORLD_PARAMETERS, Granular settings, float3 start, float3 *end, float radius, float kick, Motion *motion,
             Touch touches[WALL_PASSES])
{
    // Each pass takes the grain as smaller by more than rounding, and so sees past the surfaces already dealt with.
    const float shrink = fmin(1e-6f * (radius + largest(fabs(start))), 0.1f * radius);
    for (int pass = 0; pass < WALL_PASSES; pass++) {
        const Hit hit = first_hit(WORLD, start, *end, radius - pass * shrink);
        if (hit.share == MISS)
            return pass;
        // Colliders don't tell their speed, but one that has advanced on a grain shows it by how far.
        const float advance = settings.moving && hit.share == 0.0f ? dot3(hit.point - start, hit.normal) : 0.0f;
        const float wall_speed = clamp(advance * reciprocal(settings.dt), 0.0f, settings.top_speed);
        const float approach = fmax(wall_speed - dot3(motion->velocity, hit.normal), 0.0f);
        const bool resting = approach < 2.0f * kick || advance > 0.0f;
        const Touch touch = {hit.normal, hit.friction, approach * (resting ? 1.0f : 1.0f + hit.bounce)};
        touches[pass] = touch;
        motion->velocity += hit.normal * touch.impulse;
        *end += hit.normal * fmax(dot3(hit.point - *end, hit.normal), 0.0f);
        start = hit.point;
    }
    *end = start; // wedged: the last place known to be free
    return WALL_PASSES;
}

// Moves a grain from `start` by its velocity. `kick` is the speed that this sub-step's forces have just given it.
float3 travel(WORLD_PARAMETERS, Granular settings, float3 start, float radius, float kick, Motion *motion)
{
    float3 end = start + motion->velocity * settings.dt;
#if HAS_COLLIDERS
    // Friction comes after all the walls have pushed back. In a corner, one wall would otherwise take the motion that
    // the other is about to stop for sliding, and wind the grain up like a motor.
    Touch touches[WALL_PASSES];
    const int met = keep_out(WORLD, settings, start, &end, radius, kick, motion, touches);
    const float3 free_place = end;
    for (int index = 0; index < met; index++)
        end += rub(settings, touches[index], motion) * settings.dt;
    if (met > 1) // rolling along one may have led into another
        keep_out(WORLD, settings, free_place, &end, radius, INFINITY, motion, touches);
#endif
    return end;
}
