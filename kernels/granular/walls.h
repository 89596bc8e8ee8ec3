// Grains against colliders. A grain stays on the surface that it rests on, so that friction can hold it for good.
// Times count back from the end of the step: see world/movement.h.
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
    int collider;
} Touch;

// Slides, rolls or stops on a surface that moves at `ground`. Returns the velocity's change.
float3 rub(Granular settings, Touch touch, float3 ground, Motion *motion)
{
    const float3 relative = motion->velocity - ground, along = relative - touch.normal * dot3(relative, touch.normal);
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
// The grain is at `start` at the time `ago`, and at `*end` at the time `then`.
int keep_out(WORLD_PARAMETERS, float3 start, float3 *end, float radius, float kick, float ago, float then, Motion *motion,
             Touch touches[WALL_PASSES])
{
    // Each pass takes the grain as smaller by more than rounding, and so sees past the surfaces already dealt with.
    float rounding = 1e-6f * (radius + largest(fabs(start)));
    for (int pass = 0; pass < WALL_PASSES; pass++) {
        Hit hit = first_moving_hit(WORLD, start, *end, radius - pass * fmin(rounding, 0.1f * radius), ago, then);
        if (hit.share == MISS)
            return pass;
        float approach = -dot3(motion->velocity, hit.normal);
        start = hit.point, ago = mix(ago, then, hit.share);
        if (colliders_move(WORLD)) { // the surface goes on to the end of the sub-step
            global const Movement *movement = movement_of(WORLD, hit.collider);
            approach += dot3(collider_velocity(WORLD, hit.collider, hit.point, ago), hit.normal);
            hit.point = carried(movement, hit.point, ago, then);
            hit.normal = turned(hit.normal, movement->spin * (ago - then));
            rounding = fmax(rounding, 1e-6f * largest(fabs(movement->centre)));
        }
        const float impulse = fmax(approach, 0.0f) * (approach < 2.0f * kick ? 1.0f : 1.0f + hit.bounce);
        const Touch touch = {hit.normal, hit.friction, impulse, hit.collider};
        touches[pass] = touch;
        motion->velocity += hit.normal * impulse;
        *end += hit.normal * fmax(dot3(hit.point - *end, hit.normal), 0.0f);
        if (pass == WALL_PASSES - 1)
            *end = hit.point; // wedged: the last place known to be free
    }
    return WALL_PASSES;
}

// Returns where a grain ends that sets out from `start` for `end`, in the sub-step that ends at the time `then`.
// `kick` is the speed that this sub-step's forces have just given it.
float3 travel(WORLD_PARAMETERS, Granular settings, float3 start, float3 end, float radius, float kick, float then, Motion *motion)
{
#if HAS_COLLIDERS
    // Friction comes after all the walls have pushed back. In a corner, one wall would otherwise take the motion that
    // the other is about to stop for sliding, and wind the grain up like a motor.
    Touch touches[WALL_PASSES];
    const int met = keep_out(WORLD, start, &end, radius, kick, then + settings.dt, then, motion, touches);
    const float3 free_place = end, midway = 0.5f * (start + end); // taken there, a turntable's velocity follows its circle
    for (int index = 0; index < met; index++) {
        const Touch touch = touches[index];
        const float3 ground = collider_velocity(WORLD, touch.collider, midway - touch.normal * radius, then + 0.5f * settings.dt);
        end += rub(settings, touch, ground, motion) * settings.dt;
    }
    if (met > 1) // rolling along one may have led into another
        keep_out(WORLD, free_place, &end, radius, INFINITY, then, then, motion, touches);
#endif
    return end;
}
