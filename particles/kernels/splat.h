// Drawing a particle by adding its light to the pixels that it falls on.
#include "cloud.h"
#include "light.h"

#define SPLAT_PARAMETERS Splat splat, global Light *light, global uint *carries, global const float *depths
#define SPLAT splat, light, carries, depths

#define POINT_DIAMETER 1.5f // pixels; a smaller particle is one spot
#define MOST_SPOTS 64       // for one particle, however large

float coordinate(float4 row, float3 position) { return row.x * position.x + (row.y * position.y + (row.z * position.z + row.w)); }

// Pixel coordinates from the bottom left, and view depth.
float3 project(Splat splat, float3 position)
{
    const float depth = coordinate(splat.forward, position);
    const float scale = splat.focal * reciprocal(depth);
    return (float3)(coordinate(splat.right, position) * scale + splat.centre.x,
                    coordinate(splat.up, position) * scale + splat.centre.y, depth);
}

bool in_picture(Splat splat, float3 spot, float margin)
{
    return spot.z > splat.near && fabs(spot.x - splat.centre.x) < splat.centre.x + margin &&
           fabs(spot.y - splat.centre.y) < splat.centre.y + margin;
}

// Atomics on one cache line queue up, so work-groups take turns among several copies of the picture.
uint cell_of(Splat splat, uint pixel) { return pixel + ((uint)get_group_id(0) & (splat.layers - 1)) * (splat.size.x * splat.size.y); }

// From the key's low bits, since its high bits chose the lifetime.
float dither_of(Particle particle) { return (float)(int)(particle.key & 0xfff) * 0x1p-12f + 0x1p-13f; }

void splat_spot(SPLAT_PARAMETERS, float3 spot, float3 amount, float softness, float dither)
{
    if (!in_picture(splat, spot, 0.0f))
        return;
    const uint x = (int)spot.x, y = (int)spot.y, pixel = y * splat.size.x + x;
    if (depths && depths[pixel] > 0.0f) {
        const float clearance = depths[pixel] - spot.z;
        if (clearance <= 0.0f)
            return;
        amount *= saturate(clearance * reciprocal(softness + 1e-12f));
    }
    add_light(light, carries, cell_of(splat, pixel), pixel, units_of(amount, dither));
}

// A particle larger than a pixel shares its light among spots on a sunflower spiral, drawn out along its streak.
void splat_spread(SPLAT_PARAMETERS, Look look, float3 head, float2 streak, float diameter, float3 amount, float dither)
{
    const float length = sqrt(streak.x * streak.x + streak.y * streak.y);
    if (!in_picture(splat, head, diameter + length))
        return;
    const int spots = (int)fmin(1.0f + (diameter + length) * fmax(diameter, 1.0f), MOST_SPOTS);
    const float share = reciprocal(spots), radius = diameter * (look.coverage < 1.0f ? 0.32f : 0.5f);
    for (int index = 0; index < spots; index++) {
        const float turns = index * 0.381966f, along = index * 0.754878f + dither;
        const float2 around = (float2)(quick_sine(turns), quick_sine(turns + 0.25f)) * (radius * sqrt((index + 0.5f) * share));
        const float2 offset = around + streak * (diameter < 1.0f ? (index + dither) * share : along - (int)along);
        splat_spot(SPLAT, head + (float3)(offset, 0.0f), amount * share, look.softness, dither);
    }
}

void splat_particle(SPLAT_PARAMETERS, CLOUD_PARAMETERS, uint slot, Particle particle)
{
    const float3 position = particle.position + particle.velocity * splat.lead;
    const float3 head = project(splat, position);
    if (!(head.z > splat.near))
        return;
    const Appearance appearance = appearance_of(CLOUD, slot, particle);
    const float diameter = fmin(appearance.size * splat.focal * reciprocal(head.z), 1e6f);
    const float3 amount = appearance.color.xyz * (appearance.color.w * look.coverage * (TAU / 8.0f) * diameter * diameter);
    const float dither = dither_of(particle);
    if (diameter < POINT_DIAMETER && look.stretch == 0.0f) {
        splat_spot(SPLAT, head, amount, look.softness, dither);
        return;
    }
    const float3 tail = project(splat, position - particle.velocity * (ring ? fmin(look.stretch, particle.age) : look.stretch));
    splat_spread(SPLAT, look, head, tail.z > splat.near ? tail.xy - head.xy : (float2)(0.0f), diameter, amount, dither);
}
