// What steers a bird besides its neighbours. Each function gives an acceleration.
#include "world/advance.h"

// The whole flock, as `flock_survey` last saw it.
typedef struct {
    float4 centre;
    float4 velocity; // the mean
} Survey;

// The direction at right angles to `heading` that turns it towards `wanted`. Flying straight away, any side will do.
float3 turn_towards(float3 heading, float3 wanted)
{
    return unit_or(wanted - heading * dot3(wanted, heading), perpendicular(heading));
}

// It sets in over the first third of a range beyond the edge, and eases off as the bird comes round.
float3 homing(Flock flock, float3 position, float3 heading)
{
    const float3 place = (position - flock.roost) / flock.range;
    const float urge = saturate(3.0f * (length3(place) - 1.0f));
    const float3 inward = unit_or(-place / flock.range, heading);
    return turn_towards(heading, inward) * (flock.homing * urge * saturate(1.0f - dot3(heading, inward)));
}

// Away from the first surface on its course, the harder the sooner it would hit.
float3 swerve(WORLD_PARAMETERS, Flock flock, float3 position, float3 velocity, float3 heading)
{
    const Hit hit = first_hit(WORLD, position, position + velocity * flock.foresight, flock.clearance);
    if (hit.share == MISS)
        return 0.0f;
    return turn_towards(heading, hit.normal) * (flock.avoidance * (1.0f - hit.share));
}

float3 flight_from(Flock flock, float3 position, float3 predator)
{
    const float3 away = position - predator;
    const float closeness = saturate(1.0f - dot3(away, away) * reciprocal(flock.fear_radius * flock.fear_radius));
    return unit_or(away, (float3)(0, -1, 0)) * (flock.fear * closeness * closeness);
}
