// A value for each particle, from its age, speed or place. scene/drivers.py declares the keys, and solvers/drivers.py
// packs them: a struct Driver, followed by its curve's stops.
#include "random.h"

enum DriverInput { FROM_LIFE, FROM_AGE, FROM_SPEED, FROM_POSITION, FROM_DISTANCE, FROM_TRAVEL, FROM_NOISE, FROM_RANDOM };

typedef struct {
    float3 position;
    float3 velocity;
    float3 home; // the birth place
    float age;
    float life;
    float random;
} DriverInputs;

// The `index`th of a row of drivers.
global const Driver *driver_at(global const float *drivers, uint index) { return (global const Driver *)(drivers + index * DRIVER_FLOATS); }

float corner_noise(int3 cell)
{
    const uint3 wrapped = as_uint3(cell) % NOISE_PERIOD;
    return unit_float(hash(wrapped.x + NOISE_PERIOD * (wrapped.y + NOISE_PERIOD * wrapped.z) + GOLDEN_STEP));
}

float noise_along_x(int3 cell, float share) { return mix(corner_noise(cell), corner_noise(cell + (int3)(1, 0, 0)), share); }

float noise_across_xy(int3 cell, float3 share)
{
    return mix(noise_along_x(cell, share.x), noise_along_x(cell + (int3)(0, 1, 0), share.x), share.y);
}

float value_noise(float3 place)
{
    const float3 corner = floor(place), within = place - corner, share = within * within * (3.0f - 2.0f * within);
    const int3 cell = convert_int3(clamp(corner, -1e9f, 1e9f));
    return mix(noise_across_xy(cell, share), noise_across_xy(cell + (int3)(0, 0, 1), share), share.z);
}

// Two octaves, askew to each other and to the axes, which drift apart. The result is spread about evenly from 0 to 1,
// so that a rising threshold takes particles at an even rate.
float even_noise(float3 place, float drift)
{
    const float3 coarse = (2.0f * place + 2.0f * place.yzx - place.zxy) * (1.0f / 3.0f);
    const float3 fine = (2.0f * coarse + 2.0f * coarse.yzx - coarse.zxy) * 0.8f;
    const float sum = 0.7f * value_noise(coarse + (0.37f + drift)) + 0.3f * value_noise(fine - drift) - 0.5f;
    return smoothstep(-0.33f, 0.33f, sum);
}

float along_curve(global const float2 *stops, uint count, float place)
{
    float value = stops[0].y;
    for (uint stop = 1; stop < count && place >= stops[stop - 1].x; stop++) {
        const float2 from = stops[stop - 1], to = stops[stop];
        value = place >= to.x ? to.y : from.y + (to.y - from.y) * (place - from.x) / (to.x - from.x);
    }
    return value;
}

float driver_value(global const Driver *driver, DriverInputs from)
{
    const float3 offset = (driver->at_birth ? from.home : from.position) - driver->position;
    const bool noisy = driver->by == FROM_NOISE || driver->noise > 0.0f;
    const float noise = noisy ? even_noise(offset * driver->frequency, driver->drift) : 0.5f;
    float input = noise;
    switch (driver->by) {
    case FROM_LIFE: input = from.life; break;
    case FROM_AGE: input = from.age; break;
    case FROM_SPEED: input = length3(from.velocity); break;
    case FROM_POSITION: input = dot3(offset, driver->axis); break;
    case FROM_DISTANCE: input = length3(offset); break;
    case FROM_TRAVEL: input = length3(from.position - from.home); break;
    case FROM_RANDOM: input = from.random; break;
    }
    input += driver->noise * (2.0f * noise - 1.0f);
    const float place = driver->width > 0.0f ? saturate((input - driver->low) / driver->width) : input >= driver->low ? 1.0f : 0.0f;
    return along_curve((global const float2 *)(driver + 1), driver->stops, place);
}
