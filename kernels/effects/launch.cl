// Scales a newborn's velocity, and keeps it for later while the emitter's `hold` keeps the particle in its place.
#include "drawable.h"
#include "driver.h"
#include "effects/launch.h"

enum LaunchDriver { SPEED_DRIVER, HOLD_DRIVER };

kernel void launch(DRAWABLE_PARAMETERS, PARTICLE_PARAMETERS, global const float *drivers, uint ageless)
{
    const uint slot = get_global_id(0);
    Particle particle;
    if (!load_particle(DRAWABLE, slot, &particle))
        return;
    const float4 before = get_launch(PARTICLES, slot);
    if (before.w == LAUNCHED)
        return;
    global const Driver *speed = driver_at(drivers, SPEED_DRIVER), *hold = driver_at(drivers, HOLD_DRIVER);
    const bool newborn = before.w == NEWBORN;
    DriverInputs inputs = {particle.position, newborn ? particle.velocity : before.xyz, particle.position,
                           fmax(particle.age, 0.0f), particle.life, trait(particle.key, TRAIT_VALUE)};
    if (newborn && speed->stops)
        inputs.velocity *= driver_value(speed, inputs);
    const bool held = hold->stops && driver_value(hold, inputs) > trait(particle.key, TRAIT_HOLD);
    set_velocity(PARTICLES, slot, held ? (float3)(0.0f) : inputs.velocity);
    set_launch(PARTICLES, slot, (float4)(inputs.velocity, !held ? LAUNCHED : ageless ? HELD_AGELESS : HELD));
}
