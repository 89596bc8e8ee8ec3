// Questions about all of a scene's colliders, which are numbered as in EACH_COLLIDER. world/world.h includes this.
// Times count back from the end of the step: see world/movement.h.
#include "world/movement.h"

// Whether any collider moves, turns, grows or jumps in this step. It is the same for every particle, so it is cheap.
bool colliders_move(WORLD_PARAMETERS) { return WORLD_BLOCK.moving; }

global const Movement *movement_of(WORLD_PARAMETERS, int collider)
{
    return (global const Movement *)(tables + WORLD_BLOCK.movements) + collider;
}

// The velocity that a collider hands on to whatever touches it at `point`, `ago` seconds before the end of the step.
// Bounce, friction and viscosity act on the velocity relative to this. A jump (a step keyframe, a loop's wrap) has none,
// and nor has a single edit: only keyframes and drags do. `collider` is a Hit's, or WORLD_INDEX(member).
float3 collider_velocity(WORLD_PARAMETERS, int collider, float3 point, float ago)
{
    if (!colliders_move(WORLD))
        return 0.0f;
    global const Movement *movement = movement_of(WORLD, collider);
    return surface_velocity(movement, point, ago) * movement->imparted;
}

#define WORLD_INDEX(member) INDEX_OF_##member

// Where a ball that goes from `start` to `end` first touches one collider, as that stands at the end of the step.
Hit hit_collider(WORLD_PARAMETERS, int collider, float3 start, float3 end, float radius)
{
    Hit hit = no_hit();
#define HIT(index, kind, member, container, response)                                                       \
    if (collider == index && meets_collider(WORLD, index))                                                  \
        hit = with_material(hit_##kind(WORLD_BLOCK.member, container, start, end, radius, tables), index, \
                            WORLD_BLOCK.member.bounce, WORLD_BLOCK.member.friction, response);
    EACH_COLLIDER(HIT)
#undef HIT
    return hit;
}

// The same for all colliders. Of two hits at one moment, as in a corner, either will do: the next sweep finds the other.
Hit first_hit(WORLD_PARAMETERS, float3 start, float3 end, float radius)
{
    Hit first = no_hit();
#pragma unroll
    for (int collider = 0; collider < COLLIDERS; collider++) {
        const Hit hit = hit_collider(WORLD, collider, start, end, radius);
        first = hit.share < first.share ? hit : first;
    }
    return first;
}

// As `first_hit`, against the colliders as they move. The ball is at `start` at the time `ago`, and at `end` at the time
// `then`. The hit's point and normal are those at the moment of the hit. The ball's path is taken as the collider sees
// it, so a collider can't pass through a ball, however thin and fast it is.
Hit first_moving_hit(WORLD_PARAMETERS, float3 start, float3 end, float radius, float ago, float then)
{
    Hit first = no_hit();
    const bool moving = colliders_move(WORLD);
#pragma unroll 1
    for (int collider = 0; collider < COLLIDERS; collider++) {
        float3 from = start, to = end;
        if (moving) {
            from = carried(movement_of(WORLD, collider), start, ago, 0.0f);
            to = carried(movement_of(WORLD, collider), end, then, 0.0f);
        }
        const Hit hit = hit_collider(WORLD, collider, from, to, radius);
        first = hit.share < first.share ? hit : first;
    }
    if (moving && first.share != MISS) {
        global const Movement *movement = movement_of(WORLD, first.collider);
        const float moment = mix(ago, then, first.share);
        first.point = carried(movement, first.point, 0.0f, moment);
        first.normal = turned(first.normal, -movement->spin * moment);
    }
    return first;
}

// The part of one collider's surface that is nearest to `point`, at the time `ago`.
Nearest nearest_surface(WORLD_PARAMETERS, int collider, float3 point, float ago)
{
    const bool moving = colliders_move(WORLD);
    if (moving)
        point = carried(movement_of(WORLD, collider), point, ago, 0.0f);
    Nearest nearest = {(float3)(0, 1, 0), INFINITY};
#define FIND(index, kind, member, container, response)     \
    if (collider == index && meets_collider(WORLD, index)) \
        nearest = nearest_##kind(WORLD_BLOCK.member, container, point, tables);
    EACH_COLLIDER(FIND)
#undef FIND
    if (moving)
        nearest.normal = turned(nearest.normal, -movement_of(WORLD, collider)->spin * ago);
    return nearest;
}

// How far a ball may slide on a collider before the surface has curved away from its tangent plane; FLAT if it never does.
float stride_on(WORLD_PARAMETERS, int collider)
{
    float stride = FLAT;
#define FIND(index, kind, member, container, response) stride = collider == index ? stride_##kind(WORLD_BLOCK.member) : stride;
    EACH_COLLIDER(FIND)
#undef FIND
    return stride;
}

int response_of(int collider)
{
    int found = RESPONSE_BOUNCE;
#define FIND(index, kind, member, container, response) found = collider == index ? response : found;
    EACH_COLLIDER(FIND)
#undef FIND
    return found;
}
