// Predators dive through the flock, climb away, and dive again.
#include "flock/steering.h"
#include "random.h"

#define PREDATOR_AGILITY 1.5f // radians a second

// `flock.hunt` counts dives, and `spread` is the birds' root mean square distance from their centre.
float3 predator_aim(Flock flock, uint predator, float3 centre, float spread)
{
    const float hunt = flock.hunt + (float)predator / flock.predators;
    uint stream = hash(flock.seed + hash((uint)hunt * MOST_PREDATORS + predator));
    const float3 aside = next_in_ball(&stream) * spread;
    const bool diving = hunt - (uint)hunt < 0.65f;
    return centre + (diving ? 0.5f * aside : aside + (float3)(0.0f, spread, 0.0f));
}

void predator_step(WORLD_PARAMETERS, Flock flock, float3 aim, global float4 *place, global float4 *motion)
{
    SET_SUBJECT(NO_SLOT);
    const float3 position = (*place).xyz, heading = unit_or((*motion).xyz, (float3)(1, 0, 0));
    const float3 wanted = unit_or(aim - position, heading);
    const float speed = flock.speed * flock.predator_speed, off_course = length3(wanted - heading);
    const float3 turn = turn_towards(heading, wanted) * (PREDATOR_AGILITY * saturate(4.0f * off_course)) +
                        swerve(WORLD, flock, position, heading * speed, heading) * (2.0f / flock.speed);
    Point point = {position, unit_or(heading + turn * flock.dt, heading) * speed};
    move_among_colliders(WORLD, &point, make_force((float3)(0.0f), 0.0f), flock.dt, flock.dt, ALWAYS_BOUNCE);
    *place = (float4)(point.position, 0.0f);
    *motion = (float4)(point.velocity, 0.0f);
}

// One of the FEATHERS dots that draw a falcon, in half wingspans: forward, up and sideways. `beat` is from -1 to 1.
float3 feather_place(uint feather, float beat)
{
    const uint stations = FEATHERS / 4, row = feather / stations;
    const float along = 2.0f * (feather % stations) / (stations - 1) - 1.0f, out = fabs(along);
    if (row == 3) // the body, and a tail that fans out
        return (float3)(0.45f * along - 0.1f, 0.0f, (feather % 2 - 0.5f) * 0.3f * fmax(-along - 0.3f, 0.0f));
    const float leading_edge = 0.1f + out * (0.3f - 0.65f * out), chord = 0.25f * (1.0f - out * out);
    return (float3)(leading_edge - 0.5f * row * chord, out * (0.1f + 0.45f * beat), along);
}
