// A point particle's way among the colliders, under a constant force.
//
// It goes in passes. Each works out where the particle would end, flying or sliding, and sweeps the way there. A hit
// ends the pass at the moment of impact, and the particle bounces off or comes to rest on that surface.
// Times count back from the end of the step: see world/movement.h.
#include "world/contact.h"

#define MOST_PASSES 48
#define MOST_STALLS 4     // passes in a row that get next to nowhere: the particle is wedged
#define LONGEST_TURN 0.15f // radians, that a collider nearby may turn in one pass
#define GRAZING 0.02f     // the slope below which a particle moves along a surface, not towards it or away
#define NO_IMPACT (-1)
#define DEFERRED (RESPONSE_KILL + 1) // in place of a response: the move was given up

// What colliders do to a move: nothing; all make it bounce; each what its `response` says; or the same, except that a
// move which needs passes is left to another kernel. The last is only for colliders that keep still.
enum Collisions { IGNORE_COLLIDERS, ALWAYS_BOUNCE, OBEY_RESPONSES, DEFER_IMPACTS };

// The first impact of a move. Resting or sliding on a collider is none.
typedef struct {
    float ago;
    int response; // the collider's, or NO_IMPACT
} Impact;

Impact no_impact(void)
{
    const Impact none = {0.0f, NO_IMPACT};
    return none;
}

// A place on the particle's path that the sweeps have shown to be free. They follow straight lines, where the particle
// follows a curve, so after an impact it lies a little apart from the particle. Sweeping on from here leaves no gap.
typedef struct {
    float3 position;
    float ago;
} Anchor;

// The next pass's part of the time that is `left`. It is all of it, except on a curve or beside a collider that spins.
float pass_length(WORLD_PARAMETERS, Point point, Contact contact, float left)
{
    float rate = is_curved(contact) ? length3(point.velocity - contact.velocity) * reciprocal(contact.stride) : 0.0f;
#pragma unroll 1
    for (int collider = 0; colliders_move(WORLD) && collider < COLLIDERS; collider++) {
        global const Movement *movement = movement_of(WORLD, collider);
        const float within = movement->reach + (length3(point.velocity) + length3(movement->velocity)) * left;
        if (length3(point.position - movement->centre) < within)
            rate = fmax(rate, length3(movement->spin) * (1.0f / LONGEST_TURN));
    }
    return rate * left > 1.0f ? left / ceil(rate * left) : left;
}

// Lifts a straight sweep clear of the curved surface that a slide has followed from `*from` to `*to`.
void clear_curve(Contact contact, float3 start_normal, float duration, float3 *from, float3 *to)
{
    const float3 start = *from + contact.velocity * duration;
    const float margin = GRAZING * length3(*to - start);
    *from += start_normal * (margin + 1.25f * fmax(-height_above(contact, start), 0.0f));
    *to += contact.normal * margin;
}

// The share of a pass after which a particle comes down on a plane. Its height is a parabola that goes from `first` to
// `last`, and would change by `rise` if it kept the slope that it starts with.
float landing_share(float first, float rise, float last)
{
    const float bend = last - first - rise, root = sqrt(fmax(rise * rise - 4.0f * bend * first, 0.0f));
    if (rise > 0.0f)
        return bend < 0.0f ? saturate((rise + root) / (-2.0f * bend)) : 0.0f;
    return first > 0.0f ? saturate(2.0f * first / fmax(root - rise, 1e-30f)) : 0.0f;
}

// Takes `*point` along its way to `end` until it meets the contact's plane. Returns the time that this takes.
float land(Contact contact, Point *point, Point end, float now, float dt)
{
    const float skin = skin_at(contact.point), drift = dot3(contact.velocity, contact.normal);
    const float first = height_above(contact, point->position) + drift * (now - contact.ago);
    const float last = height_above(contact, end.position) + drift * (now - dt - contact.ago);
    const float rise = (dot3(point->velocity, contact.normal) - drift) * dt;
    const float share = first < -4.0f * skin ? 0.0f : landing_share(first < skin ? 0.0f : first, rise, last);
    const float3 straight = point->velocity * dt;
    point->position += (straight + (end.position - point->position - straight) * share) * share;
    point->position -= contact.normal * (height_above(contact, point->position) + drift * (now - share * dt - contact.ago));
    point->velocity = mix(point->velocity, end.velocity, share);
    return share * dt;
}

// Whether a particle is sliding on a curved surface already. If it is, the sweep has met that surface a little further
// on, at a slant, which is no impact; so `*contact` becomes the one under the particle.
bool is_sliding(WORLD_PARAMETERS, Contact *contact, Point *point, float slowest, float now, float dt)
{
    const Contact under = contact_under(WORLD, *contact, point->position, now);
    const float3 relative = point->velocity - under.velocity;
    const float height = height_above(under, point->position), graze = GRAZING * length3(relative);
    if (height > 4.0f * skin_at(under.point) + 0.5f * graze * dt || fabs(dot3(relative, under.normal)) > slowest + graze)
        return false;
    *contact = under;
    contact->settled = true;
    point->position -= under.normal * fmin(height, 0.0f);
    return true;
}

// Leaves a particle where a collider that sticks or kills has stopped it. A killed one's velocity is mirrored, so that
// its children fly away from the surface.
void stop_at(WORLD_PARAMETERS, Contact contact, int response, Point *point)
{
    const float approach = dot3(contact.velocity * contact.imparted - point->velocity, contact.normal);
    point->position = contact.point;
    point->velocity += contact.normal * (2.0f * approach);
    if (response == RESPONSE_STICK && colliders_move(WORLD))
        point->position = carried(movement_of(WORLD, contact.collider), contact.point, contact.ago, 0.0f);
}

// The least speed at which a particle leaves a surface. A hop that would be over within the span, or be lost in
// rounding, is rest: so bouncing comes to an end.
float slowest_hop(NetForce net, float3 normal, float skin, float span)
{
    const float pressed = fmax(-dot3(net.acceleration, normal), 0.0f) * reciprocal(1.0f + net.drag * span);
    const float square = 8.0f * pressed * skin, speed = 0.5f * pressed * span;
    return speed * speed >= square ? speed : sqrt(square);
}

// A short cut for the commonest contact. If the particle lies on the flat, still surface that its flight to `*end` has
// hit, this makes that flight a slide and returns true.
bool slide_on_flat(WORLD_PARAMETERS, Hit hit, Point start, Point *end, NetForce net, float span)
{
    const float skin = skin_at(hit.point), height = dot3(start.position - hit.point, hit.normal);
    const bool lies = fabs(height - skin) < skin && fabs(dot3(start.velocity, hit.normal)) < 1e-5f;
    if (!lies || hit.response != RESPONSE_BOUNCE || stride_on(WORLD, hit.collider) != FLAT)
        return false;
    const float impulse = fmax(-dot3(end->velocity, hit.normal), 0.0f);
    Point slid = {end->position + hit.normal * (skin - dot3(end->position - hit.point, hit.normal)),
                  end->velocity + hit.normal * impulse};
    if (hit.friction > 0.0f) {
        const float limit = hit.friction * impulse, speed = length3(slid.velocity);
        const Damping damping = damping_of(net.drag, span);
        const float3 braking = speed > limit ? slid.velocity * (-limit * reciprocal(speed)) : -slid.velocity;
        slid.velocity += braking;
        slid.position = speed < limit ? start.position + way_to_rest(tangential(start.velocity, hit.normal), limit - speed, span)
                                      : slid.position + braking * (damping.fall * reciprocal(damping.coast));
    }
    *end = slid;
    return true;
}

// As `move_among_colliders`, whatever it meets. Among colliders that keep still, `hit` is that of the first sweep.
SELDOM Impact move_in_passes(WORLD_PARAMETERS, Point *point, NetForce net, float ago, float span, bool obey, Hit hit)
{
    Impact impact = no_impact();
    Anchor anchor = {point->position, ago};
    Support support = {no_contact(), no_contact()};
    const float finish = ago - span;
    float left = span;
    float3 shove = 0.0f; // the velocity at which the last moving surface that it met closes in
#pragma unroll 1
    for (int pass = 0, stalls = 0; pass < MOST_PASSES && stalls < MOST_STALLS; pass++) {
        const float dt = pass_length(WORLD, *point, support.first, left), now = finish + left, then = finish + (left - dt);
        Point end = *point;
        integrate(&end.position, &end.velocity, net, dt);
        float3 from = anchor.position, to = end.position;
        Support ahead = support;
        bool borne = false;
        if (support.first.collider != NO_COLLIDER) {
            borne = slide_on(WORLD, &ahead, *point, &end, net, dt, then);
            to = end.position;
            if (is_curved(ahead.first))
                clear_curve(ahead.first, support.first.normal, anchor.ago - then, &from, &to);
        }

        if (pass > 0 || colliders_move(WORLD))
            hit = first_moving_hit(WORLD, from, to, 0.0f, anchor.ago, then);
        if (hit.share == MISS) {
            *point = end;
            if (dt == left)
                return impact;
            anchor.position = end.position, anchor.ago = then;
            support.first = borne ? ahead.first : no_contact(), support.second = borne ? ahead.second : no_contact();
            left -= dt, stalls = 0;
            continue;
        }

        Contact contact = contact_of(WORLD, hit, mix(anchor.ago, then, hit.share));
        if (obey && (!HAS_BOUNCING_COLLIDERS || hit.response != RESPONSE_BOUNCE)) {
            point->velocity = mix(point->velocity, end.velocity, hit.share);
            stop_at(WORLD, contact, hit.response, point);
            impact.ago = contact.ago, impact.response = hit.response;
            return impact;
        }

        const float slowest = slowest_hop(net, contact.normal, skin_at(contact.point), span);
        const bool sliding = is_curved(contact) && hit.collider != support.first.collider &&
                             is_sliding(WORLD, &contact, point, slowest, now, dt);
        const float taken = sliding ? 0.0f : land(contact, point, end, now, dt);
        contact.settled |= !is_curved(contact);
        anchor.position = contact.point, anchor.ago = contact.ago;
        left -= taken;

        const float approach = dot3(contact.velocity * contact.imparted - point->velocity, contact.normal);
        const bool bounces = !sliding && hit.bounce * approach > slowest;
        stalls = taken > (bounces ? 1e-3f : 0.125f) * dt ? 0 : stalls + 1;
        if (!sliding && impact.response == NO_IMPACT && approach > 6.0f * slowest + 1e-4f)
            impact.ago = finish + left, impact.response = RESPONSE_BOUNCE;

        // What bore it so far still does, unless the new surface is a part of that one.
        const Contact before = ahead.first.collider == support.first.collider ? support.first : support.second;
        const bool replaces = dot3(before.normal, contact.normal) > (before.collider == contact.collider ? SMOOTH : 0.9995f);
        support.second = borne && !bounces && !replaces ? before : no_contact();
        support.first = contact;
        press(support, bounces ? hit.bounce : 0.0f, &point->velocity);

        const float3 relative = point->velocity - contact.velocity;
        if (dot3(relative, contact.normal) > slowest + GRAZING * length3(relative))
            support.first = support.second = no_contact();
        if (dot3(contact.velocity, contact.normal) > 0.0f)
            shove = contact.normal * dot3(contact.velocity, contact.normal);
        if (left <= 1e-6f * span)
            break;
    }
    point->position = anchor.position + shove * (anchor.ago - finish);
    return impact;
}

// Moves `*point` on by `span` seconds from the time `ago`. A collider that sticks or kills ends the move, and that
// impact is returned.
Impact move_among_colliders(WORLD_PARAMETERS, Point *point, NetForce net, float ago, float span, enum Collisions collisions)
{
    Point end = *point;
    integrate(&end.position, &end.velocity, net, span);
    if (!HAS_COLLIDERS || collisions == IGNORE_COLLIDERS || span <= 0.0f) {
        *point = end;
        return no_impact();
    }
    if (HAS_LONE_PLANE && collisions == DEFER_IMPACTS) { // the end alone tells, and a slide can meet nothing else
        const Hit hit = hit_collider(WORLD, 0, end.position, end.position, 0.0f);
        const bool done = hit.share == MISS || slide_on_flat(WORLD, hit, *point, &end, net, span);
        *point = end;
        return (Impact){0.0f, done ? NO_IMPACT : DEFERRED};
    }
    // Nearly all particles fly freely, or lie on a floor, among colliders that keep still. They need no passes.
    // One loop sweeps both the flight and the slide, since each call of first_hit is a copy of every collider's code.
    Hit first = no_hit();
#pragma unroll 1
    for (int sliding = 0; !colliders_move(WORLD); sliding++) {
        const Hit hit = first_hit(WORLD, point->position, end.position, 0.0f);
        if (hit.share == MISS) {
            *point = end;
            return no_impact();
        }
        if (sliding)
            break;
        first = hit;
        if ((collisions != ALWAYS_BOUNCE && !HAS_BOUNCING_COLLIDERS) || !slide_on_flat(WORLD, hit, *point, &end, net, span))
            break;
    }
    if (collisions == DEFER_IMPACTS)
        return (Impact){0.0f, DEFERRED};
    Point moved = *point; // a copy, so that `*point` can stay in registers
    const Impact impact = move_in_passes(WORLD, &moved, net, ago, span, collisions == OBEY_RESPONSES, first);
    *point = moved;
    return impact;
}

// Takes a stuck particle along with the collider that holds it. Returns false if none does any more.
SELDOM bool carry_stuck(WORLD_PARAMETERS, float3 *position, float ago)
{
    int holder = NO_COLLIDER;
    float least = INFINITY;
#pragma unroll 1
    for (int collider = 0; collider < COLLIDERS; collider++) {
        if (response_of(collider) != RESPONSE_STICK)
            continue;
        global const Movement *movement = movement_of(WORLD, collider);
        const float distance = fabs(nearest_surface(WORLD, collider, *position, ago).distance);
        // A mesh's field is rough, and rounding adds up over many steps of being carried.
        const float hold = 500.0f * skin_at(*position) + fmin(0.02f * movement->extent.x, 0.25f * stride_on(WORLD, collider));
        if (distance < fmin(hold, least))
            holder = collider, least = distance;
    }
    if (holder != NO_COLLIDER)
        *position = carried(movement_of(WORLD, holder), *position, ago, 0.0f);
    return holder != NO_COLLIDER;
}
