// Walls and colliders as the liquid feels them. A solid stands in for the liquid's mirror image, so that a particle
// beside it has its full density and water doesn't pile up along it.
// Times count back from the end of the step: see world/movement.h.
#include "world/world.h"

#define SWEEPS 3 // bounces in one sub-step; the rest of the move is a slide
#define SLIDES 3

// The share of a kernel that a solid fills: (square + cube × depth) × depth². The depth runs from 0, `reach` away from
// the surface, to 1 on it.
typedef struct {
    float reach, square, cube, deepest;
} Profile;

typedef struct {
    FLOAT3(away);     // minus the density's gradient, times the profile's reach
    FLOAT3(velocity); // of the surfaces, weighted by their densities
    float density;
    float corner;    // the density that all but the nearest surface give
    float friction;  // of the roughest solid in reach
    float distance;  // to the nearest surface, in reach or not
} Solids;

// In a corner, what two solids both cover counts once.
Solids add_surface(WORLD_PARAMETERS, Solids solids, Profile profile, Nearest surface, int collider, float friction,
                   float3 here, float ago)
{
    solids.distance = fmin(solids.distance, surface.distance);
    if (surface.distance < profile.reach) {
        const float depth = fmin(1.0f - surface.distance * reciprocal(profile.reach), profile.deepest);
        const float density = (profile.square + profile.cube * depth) * depth * depth;
        const float slope = (2.0f * profile.square + 3.0f * profile.cube * depth) * depth;
        solids.away = solids.away * (1.0f - density) + surface.normal * (slope * (1.0f - solids.density));
        solids.corner += fmin(density, solids.density);
        solids.density += density * (1.0f - solids.density);
        solids.friction = fmax(solids.friction, friction);
        if (colliders_move(WORLD)) {
            const float3 velocity = collider_velocity(WORLD, collider, here - surface.normal * surface.distance, ago);
            solids.velocity += (velocity - solids.velocity) * (density / (solids.density + 1e-20f));
        }
    }
    return solids;
}

// From inside a box, several walls can be in reach at once.
Solids add_room(WORLD_PARAMETERS, Solids solids, Profile profile, Box room, int collider, float3 here, float ago)
{
    const bool moving = colliders_move(WORLD);
    global const Movement *movement = movement_of(WORLD, collider);
    const float3 place = to_local(room.rotation, (moving ? carried(movement, here, ago, 0.0f) : here) - room.position);
    const float gap = smallest(0.5f * room.size - fabs(place));
    solids.distance = fmin(solids.distance, gap);
#pragma unroll 1
    for (int wall = 0; gap < profile.reach && wall < 6; wall++) {
        const float3 axis = (float3)(wall / 2 == 0, wall / 2 == 1, wall / 2 == 2);
        const float side = wall % 2 ? -1.0f : 1.0f, distance = dot3(0.5f * room.size + place * side, axis);
        if (distance < profile.reach) {
            const float3 normal = to_world(room.rotation, axis * side);
            const Nearest surface = {moving ? turned(normal, -movement->spin * ago) : normal, distance};
            solids = add_surface(WORLD, solids, profile, surface, collider, room.friction, here, ago);
        }
    }
    return solids;
}

Solids solids_within(WORLD_PARAMETERS, Profile profile, float3 here, float ago)
{
    Solids solids = {.distance = INFINITY};
    // The solver lists the scene's colliders in EACH_SOLID, as these two.
#define ROOM(member)                                \
    if (meets_collider(WORLD, WORLD_INDEX(member))) \
        solids = add_room(WORLD, solids, profile, WORLD_BLOCK.member, WORLD_INDEX(member), here, ago);
#define SURFACE(member)                                                                                 \
    solids = add_surface(WORLD, solids, profile, nearest_surface(WORLD, WORLD_INDEX(member), here, ago), \
                         WORLD_INDEX(member), WORLD_BLOCK.member.friction, here, ago);
    EACH_SOLID
    return solids;
}

// For the density kernel. Half a spacing from a surface, the density and its slope are those of a lattice's missing layer.
Solids solids_near(WORLD_PARAMETERS, float3 here, float spacing, float ago)
{
    const float cube = 4.0f * LAYER_SLOPE - 16.0f * LAYER_WEIGHT;
    const Profile profile = {spacing, 4.0f * LAYER_WEIGHT - 0.5f * cube, cube, 1.0f - CLEARANCE};
    return solids_within(WORLD, profile, here, ago);
}

// The greatest speed at which a collider would pass `here`, if it reached that far.
float fastest_solid(WORLD_PARAMETERS, float3 here, float ago)
{
    float speed = 0.0f;
#pragma unroll 1
    for (int collider = 0; colliders_move(WORLD) && collider < COLLIDERS; collider++)
        if (movement_of(WORLD, collider)->moves)
            speed = fmax(speed, length3(surface_velocity(movement_of(WORLD, collider), here, ago)));
    return speed;
}

// Sweeps a particle from `start`, at the time `ago`, to `*end`, at the time `then`. It bounces off each collider in that
// collider's own frame. A move that keeps touching, as in a bowl, has its end pushed out of the solids, and is taken if
// the way there is clear. One loop serves all three questions, since each sweep is a copy of every collider's code.
void collide(WORLD_PARAMETERS, float3 start, float3 *end, float3 *velocity, float radius, float ago, float then)
{
#pragma unroll 1
    for (int turn = 0; HAS_COLLIDERS && turn <= SWEEPS + SLIDES; turn++) {
        const bool sliding = turn >= SWEEPS && turn < SWEEPS + SLIDES;
        const Hit hit = first_moving_hit(WORLD, sliding ? *end : start, *end, radius, sliding ? then : ago, then);
        if (hit.share == MISS) {
            if (!sliding)
                return;
            turn = SWEEPS + SLIDES - 1;
        } else if (turn == SWEEPS + SLIDES) { // it is wedged
            *end = start;
            *velocity = collider_velocity(WORLD, hit.collider, start, ago);
        } else {
            const float moment = sliding ? then : mix(ago, then, hit.share);
            float3 surface = 0.0f, felt = 0.0f;
            if (colliders_move(WORLD)) {
                surface = surface_velocity(movement_of(WORLD, hit.collider), hit.point, moment);
                felt = surface * movement_of(WORLD, hit.collider)->imparted;
            }
            *velocity = felt + rebound(*velocity - felt, hit);
            const float3 carry = surface * (moment - then), rest = sliding ? 0.0f : (*end - start) * (1.0f - hit.share);
            *end = resting_place(hit) + carry + rebound(rest - carry, hit);
            if (!sliding)
                start = resting_place(hit), ago = moment;
        }
    }
}

// The bounds have the last word, even over a collider that squeezes the liquid against them.
float3 within_bounds(WORLD_PARAMETERS, float3 place, float radius, float ago)
{
#if HAS_BOUNDS
    float3 centre = WORLD_BLOCK.walls.position, extent = 0.5f * WORLD_BLOCK.walls.size;
    if (colliders_move(WORLD)) {
        centre -= movement_of(WORLD, WORLD_INDEX(walls))->velocity * ago;
        extent -= movement_of(WORLD, WORLD_INDEX(walls))->growth * ago;
    }
    const float3 room = fmax(extent - radius, 0.0f);
    place = clamp(place, centre - room, centre + room);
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
