// What a force's `ages` and `mask` leave of it for one particle.
#include "driver.h"
#include "world/forces.h"

// The share of the step in which the particle is of those ages, so that no range is too short for the step.
float within_ages(Mask mask, float age)
{
    const float reach = fmax(fmin(mask.half_step, age), 1e-9f);
    return saturate((fmin(mask.ages.y - age, reach) - fmax(mask.ages.x - age, -reach)) * reciprocal(2.0f * reach));
}

float mask_weight(Mask mask, bool driven, Body body, global const float *tables)
{
    const float age = WORLD_SHARED ? fmax(body.identity.age + mask.half_step, 1e-9f) : fmax(body.age, 1e-9f);
    const DriverInputs inputs = {body.position, body.velocity, body.home, age, saturate(age * reciprocal(body.identity.lifetime)),
                                 trait(body.identity.key, TRAIT_VALUE)};
    return within_ages(mask, age) * (driven ? fmax(driver_value(driver_at(tables + mask.driver, 0), inputs), 0.0f) : 1.0f);
}
