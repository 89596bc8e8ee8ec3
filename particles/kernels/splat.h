// Drawing a particle by adding its light to the pixels that it falls on.
#include "cloud.h"
#include "light.h"

#define SPLAT_PARAMETERS Splat splat, global Light *light, global uint *carries, global const float *depths
#define SPLAT splat, light, carries, depths

#define MOST_SPOTS 64 // for one particle, however large

// Pixel coordinates from the bottom left, and view depth.
float3 project(Splat splat, float3 position)
{
    const float depth = dot3(splat.forward.xyz, position) + splat.forward.w;
    const float scale = splat.focal * reciprocal(depth);
    return (float3)((dot3(splat.right.xyz, position) + splat.right.w) * scale + splat.centre.x,
                    (dot3(splat.up.xyz, position) + splat.up.w) * scale + splat.centre.y, depth);
}

bool in_picture(Splat splat, float3 spot, float margin)
{
    return spot.z > splat.near && fabs(spot.x - splat.centre.x) < splat.centre.x + margin &&
           fabs(spot.y - splat.centre.y) < splat.centre.y + margin;
}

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
    // Atomics on one cache line queue up, so work-groups take turns among several copies of the picture.
    const uint layer = get_group_id(0) & (splat.layers - 1);
    add_light(light, carries, pixel + layer * (splat.size.x * splat.size.y), pixel, amount, dither);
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
    // The key's high bits chose the lifetime.
    const float dither = (float)(int)(particle.key & 0xfff) * 0x1p-12f + 0x1p-13f;
    if (diameter < 1.5f && look.stretch == 0.0f) {
        splat_spot(SPLAT, head, amount, look.softness, dither);
        return;
    }
    const float3 tail = project(splat, position - particle.velocity * (ring ? fmin(look.stretch, particle.age) : look.stretch));
    splat_spread(SPLAT, look, head, tail.z > splat.near ? tail.xy - head.xy : (float2)(0.0f), diameter, amount, dither);
}
