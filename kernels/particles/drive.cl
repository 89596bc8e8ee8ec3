// What a look's drivers give each particle. solvers/driven_looks.py is the host's side of this.
#include "drawable.h"
#include "driver.h"

// Outside effects, particles that keep no age are as old as the scene.
kernel void drive(DRAWABLE_PARAMETERS, global const float *homes, global const float *ages, float time,
                  global const float *drivers, global float *values)
{
    const uint slot = get_global_id(0);
    Particle particle;
    if (!load_particle(DRAWABLE, slot, &particle))
        return;
    const DriverInputs inputs = {particle.position, particle.velocity, homes ? vload3(slot, homes) : particle.position,
                                 ring ? particle.age : ages ? ages[slot] : time, particle.life, trait(particle.key, TRAIT_VALUE)};
#pragma unroll 1
    for (uint which = 0; which < DRIVEN_VALUES; which++) {
        global const Driver *driver = driver_at(drivers, which);
        float value = which <= DRIVEN_BRIGHTNESS ? 1.0f : which == DRIVEN_ANGLE ? 0.0f : UNDRIVEN;
        if (driver->stops) {
            value = driver_value(driver, inputs);
            value = which == DRIVEN_ANGLE ? value : fmax(value, 0.0f);
        }
        values[(size_t)slot * DRIVEN_VALUES + which] = value;
    }
}
