// How a collider moves, turns and grows during a step. solvers/world/movement.py fills in the struct Movement.
//
// The World struct holds each collider as it is at the END of the step, so times here count back from there: `ago` is
// the step's length at its start, and 0 at its end. Within a step the velocity, spin and growth are constant.
#include "basis.h"
#include "world/tables.h"

// `vector` turned about `angle` by that many radians, at most pi. The series keeps a GPU's slow, exact sine out.
float3 turned(float3 vector, float3 angle)
{
    const float q = 0.25f * dot3(angle, angle);
    const float cosine = 1.0f - q * (1.0f / 2 - q * (1.0f / 24 - q * (1.0f / 720 - q * (1.0f / 40320))));
    const float3 sine = angle * (0.5f - q * (1.0f / 12 - q * (1.0f / 240 - q * (1.0f / 10080 - q * (1.0f / 725760)))));
    const float3 swing = 2.0f * cross(sine, vector);
    return vector + swing * cosine + cross(sine, swing);
}

// The velocity that an animated mesh's own motion gives to the point at `offset` from the centre: that of the nearest surface.
float3 animation_velocity(global const Movement *movement, float3 offset)
{
    if (movement->flow_scale == 0.0f)
        return 0.0f;
    global const float *tables = (global const float *)movement - movement->own_start;
    const float3 place = lattice_place(movement->flow, to_local(movement->axes, offset) / movement->flow_scale);
    return to_world(movement->axes, lattice_vector(tables, lattice_corner(movement->flow, place, 3))) * movement->flow_scale;
}

// The velocity that growth gives to the point at `offset` from the centre, with both in the final orientation.
// Outside the collider it is that of the nearest surface, so that it leaves distances to the surface as they are.
float3 growth_velocity(global const Movement *movement, float3 offset, float ago)
{
    const float3 extent = movement->extent - movement->growth * ago;
    if (!movement->is_box)
        return offset * (movement->growth.x * inverse_root(fmax(dot3(offset, offset), extent.x * extent.x)));
    return to_world(movement->axes, clamp(to_local(movement->axes, offset) / extent, -1.0f, 1.0f) * movement->growth);
}

float3 deforming_velocity(global const Movement *movement, float3 offset, float ago)
{
    const float3 growth = growth_velocity(movement, offset, ago);
    return HAS_ANIMATED_COLLIDERS ? growth + animation_velocity(movement, offset) : growth;
}

// Where a point that is fixed to the collider, and at `point` at the time `ago`, is at the time `then`.
SELDOM float3 carried(global const Movement *movement, float3 point, float ago, float then)
{
    if (!movement->moves || ago == then)
        return point;
    float3 offset = turned(point - movement->centre + movement->velocity * ago, movement->spin * ago);
    offset += deforming_velocity(movement, offset, ago) * (ago - then);
    return movement->centre - movement->velocity * then + turned(offset, -movement->spin * then);
}

// The collider's own velocity at `point`, at the time `ago`: from its travel, its turning, its growth and its animation.
SELDOM float3 surface_velocity(global const Movement *movement, float3 point, float ago)
{
    if (!movement->moves)
        return 0.0f;
    const float3 offset = point - movement->centre + movement->velocity * ago, angle = movement->spin * ago;
    return movement->velocity + cross(movement->spin, offset) + turned(deforming_velocity(movement, turned(offset, angle), ago), -angle);
}
