// Goal forces. Each is a spring to the particle's own place on a shape, so together they are one spring, which is
// worked out once for a step. solvers/world/goals.py packs their structs and tables.
#include "basis.h"
#include "spawning/shapes.h"
#include "tint.h"
#include "world/forces.h"

#define TINT_PACE 0.6f // of the spring's angular frequency: colours arrive about when the particles do

float eased(float elapsed, float length)
{
    const float share = length > 0.0f ? saturate(elapsed * reciprocal(length)) : elapsed >= 0.0f ? 1.0f : 0.0f;
    return share * share * (3.0f - 2.0f * share);
}

float goal_time(Goal goal, Body body) { return goal.since - goal.stagger * trait(body.identity.key, TRAIT_STAGGER); }

float goal_begun(Goal goal, Body body) { return eased(goal_time(goal, body), goal.fade_in); }

// What is left of `goal` when `other` has begun by that much. Goals that start together add up.
float goal_left_by(Goal goal, Goal other, float begun) { return other.since < goal.since ? 1.0f - saturate(begun) : 1.0f; }

// In the shape's own frame.
Place goal_place(Goal goal, uint coordinate, uint *stream, global const float *tables)
{
    const Shape shape = goal.shape;
    if (shape.kind < TRIANGLES)
        return in_shape(shape, 0, 0, coordinate, stream);
    // The guide (Chen and Asau, 1974) leaves about one entry to search.
    global const uint *cumulative = (global const uint *)tables + goal.table, *guide = cumulative + shape.patches;
    global const float *entries = (global const float *)guide + (1 << goal.guide_bits) + 1;
    const uint slice = coordinate >> (32 - goal.guide_bits), index = patch_at(cumulative, guide[slice], guide[slice + 1], coordinate);
    if (shape.kind == TRIANGLES || shape.kind == CURVE)
        return on_patch(shape, entries, index, stream);
    const uint3 pixel = vload3(index, (global const uint *)entries);
    const uint bits = next_bits(stream);
    const float3 within = (float3)((int)(bits & 1023), (int)(bits >> 10 & 1023), (int)(bits >> 20 & 1023)) * 0x1p-10f + 0x1p-11f;
    const float2 across = (as_float2(pixel.xy) + within.xy * goal.pixel) * shape.scale;
    const Place place = {(float3)(across, (within.z - 0.5f) * shape.thickness), (float3)(0, 0, 1), unpack_tint(pixel.z)};
    return place;
}

// `kind` is the shape's, as a constant, so that the others' code is left out.
INLINED void add_goal(Goals *goals, Goal goal, uint kind, Body body, global const float *tables, float weight)
{
    weight *= 1.0f - eased(goal_time(goal, body) - goal.duration, goal.transition);
    if (!(weight > 0.0f))
        return;
    goal.shape.kind = kind;
    uint stream = trait_bits(body.identity.key, TRAIT_GOAL);
    const uint astray = mul_hi(next_bits(&stream), (uint)(goal.shuffle * 65535.0f) * 65537u);
    const Place place = goal_place(goal, body.identity.coordinate + astray, &stream, tables);
    const float strength = goal.strength * weight;
    goals->place += (goal.position + to_world(goal.rotation, place.position)) * strength;
    goals->strength += strength;
    goals->damping += goal.damping * weight;
    if (goal.tints) {
        goals->tint += (goal.inherits ? place.color * goal.tint : goal.tint) * strength;
        goals->tinting += strength;
    }
}

Goals averaged(Goals sums)
{
    sums.place /= fmax(sums.strength, 1e-30f);
    sums.tint *= reciprocal(fmax(sums.tinting, 1e-30f));
    return sums;
}

NetForce goals_force(Body body) { return make_force((body.goals.place - body.position) * body.goals.strength, body.goals.damping); }

// A particle's tint after `dt`. Each channel moves by at least one level, so that it does arrive.
uint tint_towards(Goals goals, uint tint, float dt)
{
    const float exponent = TINT_PACE * sqrt(goals.tinting) * dt, share = exponent * reciprocal(1.0f + exponent);
    const float3 now = convert_float3(tint_levels(tint)), gap = convert_float3(tint_levels(pack_tint(goals.tint))) - now;
    return tint_of_levels(convert_uint3(now + copysign(ceil(fabs(gap) * share), gap)));
}
