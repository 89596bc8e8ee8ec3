// Walls and colliders as the liquid feels them. A solid stands in for the liquid's mirror image, so that a particle
// beside it has its full density and water doesn't pile up along it.
#include "world/world.h"

typedef struct {
    float density;
    float3 away;    // minus the density's gradient, for each spacing
    float friction; // of the roughest solid in reach
} Solids;

// `depth` runs from 0, a spacing away from the surface, to 1 on it. At a half, the density and its slope are those of
// the missing layer of a lattice. In a corner, what two solids both cover counts once.
Solids add_surface(Solids solids, float depth, float3 normal, float friction)
{
    if (depth > 0.0f) {
        depth = fmin(depth, 1.0f - CLEARANCE);
        const float density = 8.0f * LAYER_WEIGHT * depth * depth * depth;
        const float slope = 24.0f * LAYER_WEIGHT * depth * depth;
        solids.away = solids.away * (1.0f - density) + normal * (slope * (1.0f - solids.density));
        solids.density += density * (1.0f - solids.density);
        solids.friction = fmax(solids.friction, friction);
    }
    return solids;
}

// A ball at rest that overlaps a collider is told the way out, which gives the distance to any kind of surface.
Solids add_overlap(Solids solids, Hit hit, float3 here, float spacing, float friction)
{
    return hit.share == MISS ? solids : add_surface(solids, dot3(hit.point - here, hit.normal) / spacing, hit.normal, friction);
}

// From inside a box, several walls can be in reach at once.
Solids add_room(Solids solids, Box room, float3 here, float spacing)
{
    const float3 place = to_local(room.rotation, here - room.position) * reciprocal(spacing);
    const float3 middle = 1.0f - room.size * (0.5f * reciprocal(spacing));
    for (int side = -1; side <= 1; side += 2) {
        const float3 depth = middle - place * (float)side;
        solids = add_surface(solids, depth.x, room.rotation.x * (float)side, room.friction);
        solids = add_surface(solids, depth.y, room.rotation.y * (float)side, room.friction);
        solids = add_surface(solids, depth.z, room.rotation.z * (float)side, room.friction);
    }
    return solids;
}

// EACH_SOLID lists the scene's colliders as these.
#define ROOM(member) solids = add_room(solids, world->member, here, spacing);
#define SURFACE(kind, member, container)                                                                       \
    solids = add_overlap(solids, hit_##kind(world->member, container, here, here, spacing, tables), here, spacing, \
                         world->member.friction);

Solids solids_near(WORLD_PARAMETERS, float3 here, float spacing)
{
    Solids solids = {0.0f, (float3)(0.0f), 0.0f};
    EACH_SOLID
    return solids;
}

// The bounds have the last word, even over a collider that squeezes the liquid against them.
float3 within_bounds(WORLD_PARAMETERS, float3 place, float radius)
{
#if HAS_BOUNDS
    const float3 room = fmax(0.5f * world->walls.size - radius, 0.0f);
    place = clamp(place, world->walls.position - room, world->walls.position + room);
#endif
    return place;
}

// Whether each particle has room where it is.
kernel void fluid_fits(WORLD_PARAMETERS, uint count, float spacing, global const float4 *position, global uchar *fits)
{
    const uint self = get_global_id(0);
    if (self < count)
        fits[self] = first_hit(WORLD, position[self].xyz, position[self].xyz, CLEARANCE * spacing).share == MISS;
}

// The world part-way through a step, so that a collider glides through the sub-steps and doesn't jump. The colliders
// are the words from `first` on, and those of them that change are all floats.
kernel void fluid_pose(global const World *before, global const World *after, uint first, float share, global World *now)
{
    const uint word = get_global_id(0);
    if (word >= sizeof(World) / 4 || !now)
        return;
    const uint from = ((global const uint *)before)[word], to = ((global const uint *)after)[word];
    ((global uint *)now)[word] = word < first || from == to ? to : as_uint(mix(as_float(from), as_float(to), share));
}
