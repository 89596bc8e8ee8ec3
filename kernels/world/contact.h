// A point particle on the surface of a collider: the surface's push, Coulomb friction, and sliding.
// Times count back from the end of the step: see world/movement.h.
#include "world/world.h"

#define SMOOTH 0.8f // the least cosine between two normals of one smooth patch

typedef struct {
    float3 position;
    float3 velocity;
} Point;

// A collider's tangent plane, beside the particle.
typedef struct {
    FLOAT3(point);    // a resting place on it
    FLOAT3(normal);   // away from the solid
    FLOAT3(velocity); // of the surface
    float ago;       // when these held
    float imparted;  // the share of that velocity that the particle feels
    float friction;
    float stride;    // see STRIDE in world/colliders.h
    int collider;
    int settled;  // whether the particle came here by sliding, not by landing
    int2 padding; // see compute/structs.py
} Contact;

// What a particle rests on: nothing, one surface, or the crease between two.
typedef struct {
    Contact first, second;
} Support;

Contact no_contact(void)
{
    const Contact none = {.imparted = 1.0f, .stride = FLAT, .collider = NO_COLLIDER};
    return none;
}

bool is_curved(Contact contact) { return HAS_CURVED_COLLIDERS ? contact.stride != FLAT : false; }

float height_above(Contact contact, float3 point) { return dot3(point - contact.point, contact.normal); }

float3 tangential(float3 vector, float3 normal) { return vector - normal * dot3(vector, normal); }

// The contact that a hit at the time `ago` makes.
Contact contact_of(WORLD_PARAMETERS, Hit hit, float ago)
{
    Contact contact = {.point = resting_place(hit), .normal = hit.normal, .ago = ago, .imparted = 1.0f, .friction = hit.friction,
                       .stride = stride_on(WORLD, hit.collider), .collider = hit.collider};
    if (colliders_move(WORLD)) {
        contact.velocity = surface_velocity(movement_of(WORLD, hit.collider), hit.point, ago);
        contact.imparted = movement_of(WORLD, hit.collider)->imparted;
    }
    return contact;
}

// The same patch of surface at the time `ago`, where it lies under `point`. Past an edge, its plane goes on.
SELDOM Contact contact_under(WORLD_PARAMETERS, Contact contact, float3 point, float ago)
{
    global const Movement *movement = movement_of(WORLD, contact.collider);
    if (colliders_move(WORLD)) {
        contact.point = carried(movement, contact.point, contact.ago, ago);
        contact.normal = turned(contact.normal, movement->spin * (contact.ago - ago));
    }
    contact.ago = ago;
    contact.point = point - contact.normal * height_above(contact, point);
    const float3 along = contact.normal;
#pragma unroll 1
    for (int newton = 0; is_curved(contact) && newton < 3; newton++) {
        const Nearest nearest = nearest_surface(WORLD, contact.collider, contact.point, ago);
        const float cosine = dot3(nearest.normal, along), error = nearest.distance - skin_at(contact.point);
        if (cosine < SMOOTH)
            break;
        contact.point -= along * (error * reciprocal(cosine));
        contact.normal = nearest.normal;
        if (fabs(error) < skin_at(contact.point))
            break;
    }
    if (colliders_move(WORLD))
        contact.velocity = surface_velocity(movement, contact.point, ago);
    return contact;
}

// How much of each normal makes up what is `lacking` along both. Surfaces only push, so neither amount is negative.
float2 pushes(Support support, float2 lacking)
{
    const float cosine = dot3(support.first.normal, support.second.normal);
    if (lacking.y <= cosine * fmax(lacking.x, 0.0f))
        return (float2)(fmax(lacking.x, 0.0f), 0.0f);
    if (lacking.y > 0.0f && lacking.x <= cosine * lacking.y)
        return (float2)(0.0f, lacking.y);
    return fmax(lacking - cosine * lacking.yx, 0.0f) * reciprocal(fmax(1.0f - cosine * cosine, 1e-3f));
}

float3 along_normals(Support support, float2 amounts) { return support.first.normal * amounts.x + support.second.normal * amounts.y; }

// The pushes that bring a point out of both surfaces, and those that stop a velocity from leading into them.
float2 lifts(Support support, float3 point)
{
    return pushes(support, -(float2)(height_above(support.first, point), height_above(support.second, point)));
}

float2 impulses(Support support, float3 velocity)
{
    const Contact first = support.first, second = support.second;
    return pushes(support, (float2)(dot3(first.velocity * first.imparted - velocity, first.normal),
                                    dot3(second.velocity * second.imparted - velocity, second.normal)));
}

// Stops a velocity from leading into the support, or turns it back by `bounce`, and brakes its sliding by Coulomb's law.
// Returns friction's part of the change, and in w what friction had to spare: it is positive if the particle sticks.
SELDOM float4 press(Support support, float bounce, float3 *velocity)
{
    const Contact first = support.first, second = support.second;
    const float2 impulse = impulses(support, *velocity) * (1.0f + bounce);
    *velocity += along_normals(support, impulse);
    const float2 grip = impulse * (float2)(first.friction, second.friction);
    const float limit = grip.x + grip.y;
    if (limit < 1e-20f)
        return 0.0f;
    const float3 ground = mix(first.velocity * first.imparted, second.velocity * second.imparted, grip.y * reciprocal(limit));
    float3 slip = tangential(*velocity - ground, impulse.x > 0.0f ? first.normal : second.normal);
    if (impulse.x > 0.0f && impulse.y > 0.0f) {
        const float3 crease = unit_or(cross(first.normal, second.normal), (float3)(0.0f));
        slip = crease * dot3(slip, crease);
    }
    const float speed = length3(slip);
    const float3 braking = speed > limit ? slip * (-limit * reciprocal(speed)) : -slip;
    *velocity += braking;
    return (float4)(braking, limit - speed);
}

// How far a particle still slides, from the velocity `slip`, if friction stops it within `dt` with `spare` left over.
float3 way_to_rest(float3 slip, float spare, float dt)
{
    const float speed = length3(slip);
    return slip * (0.5f * dt * speed * reciprocal(speed + spare));
}

// Trims the sliding speed to the root of `square`. A mesh's normal jumps a little from cell to cell, and the errors that
// this causes would add up.
void keep_energy(float3 *velocity, float3 normal, float square)
{
    const float3 sliding = tangential(*velocity, normal);
    *velocity += sliding * (sqrt(clamp(square * reciprocal(dot3(sliding, sliding) + 1e-20f), 0.8f, 1.2f)) - 1.0f);
}

// Makes a free flight from `start` to `*end`, which takes `dt` and ends at the time `then`, into a slide on `*support`,
// which is left as it is then. Returns whether the support bore the particle; if not, the flight stands.
//
// The surface pushes along its normal at the start, and then along its normal at the end. That is RATTLE (Andersen,
// 1983), which keeps the energy on a curved surface, where a push at the end alone would drain it.
bool slide_on(WORLD_PARAMETERS, Support *support, Point start, Point *end, NetForce net, float dt, float then)
{
    Contact origin = support->first;
    Support ahead = {contact_under(WORLD, origin, end->position, then), support->second};
    const bool paired = ahead.second.collider != NO_COLLIDER;
    if (paired)
        ahead.second = contact_under(WORLD, ahead.second, end->position, then);
    ahead.first.settled = ahead.second.settled = true;
    const float2 lift = lifts(ahead, end->position);
    const bool borne = lift.x > 0.0f || lift.y > 0.0f;
    if (lift.x <= 0.0f && lift.y > 0.0f) {
        origin = support->second;
        const Support swapped = {ahead.second, ahead.first};
        ahead = swapped;
    }
    *support = ahead;
    if (!borne)
        return false;

    const float3 normal = ahead.first.normal;
    const bool in_crease = lift.x > 0.0f && lift.y > 0.0f;
    if (in_crease) {
        end->position += along_normals(ahead, lift);
    } else {
        const float3 shift = origin.normal * ((lift.x + lift.y) * reciprocal(fmax(dot3(origin.normal, normal), SMOOTH)));
        const float3 level = tangential(end->velocity, origin.normal);
        end->position += shift;
        if (origin.settled && origin.imparted == 1.0f)
            end->velocity += tangential(shift, normal) * reciprocal(dt);
        if (is_curved(origin) && origin.settled && all(origin.velocity == 0.0f)) {
            const float climb = dot3(end->position - start.position, origin.normal);
            keep_energy(&end->velocity, normal, dot3(level, level) + 2.0f * climb * dot3(net.acceleration, origin.normal));
        }
    }

    const float4 braking = press(ahead, 0.0f, &end->velocity);
    if (braking.w > 0.0f && !in_crease) { // it stops on the way, and from then on goes with the surface
        const float3 slip = tangential(start.velocity - origin.velocity * origin.imparted, origin.normal);
        end->position = start.position + way_to_rest(slip, braking.w, dt);
        if (colliders_move(WORLD))
            end->position = carried(movement_of(WORLD, origin.collider), end->position, then + dt, then);
    } else {
        const Damping damping = damping_of(net.drag, dt);
        end->position += braking.xyz * (damping.fall * reciprocal(damping.coast));
    }
    if (paired) { // friction with one surface may have led into the other
        end->position += along_normals(ahead, lifts(ahead, end->position));
        end->velocity += along_normals(ahead, impulses(ahead, end->velocity));
    }
    return true;
}
