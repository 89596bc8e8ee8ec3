// Drawing a particle by adding its light to the pixels that it falls on.
#include "drawable.h"
#include "light.h"

#define SPLAT_PARAMETERS Splat splat, global Light *light, global uint *carries, global const float *depths
#define SPLAT splat, light, carries, depths

#define POINT_DIAMETER 1.5f  // pixels; a smaller particle is one spot
#define ROUND_DIAMETER 12.0f // up to this, a particle with little or no streak is drawn pixel by pixel
#define MOST_SPOTS 64        // for any other, however large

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

// Light that is yet to be added to a pixel.
typedef struct {
    uint pixel, red, green, blue;
} Spot;

#define NOWHERE 0xffffffffu
#define NO_SPOT ((Spot){NOWHERE, 0, 0, 0})

Spot spot_at(SPLAT_PARAMETERS, float3 spot, float3 amount, float softness, float dither)
{
    if (!in_picture(splat, spot, 0.0f))
        return NO_SPOT;
    const uint x = (int)spot.x, y = (int)spot.y, pixel = y * splat.size.x + x;
    if (depths && depths[pixel] > 0.0f) {
        const float clearance = depths[pixel] - spot.z;
        if (clearance <= 0.0f)
            return NO_SPOT;
        amount *= saturate(clearance * reciprocal(softness + 1e-12f));
    }
#ifdef ON_POCL
    __builtin_prefetch(light + pixel * (WIDE_ATOMICS ? 1 : 3), 1);
#endif
    const uint3 units = units_of(amount, dither);
    return (Spot){pixel, units.x, units.y, units.z};
}

void add_spot(SPLAT_PARAMETERS, Spot spot)
{
    if (spot.pixel != NOWHERE)
        add_light(light, carries, cell_of(splat, spot.pixel), spot.pixel, (uint3)(spot.red, spot.green, spot.blue));
}

// Every work-item calls this, last. An atomic makes a CPU finish all that it has begun, so a work-group does its other
// work first, while the pixels are fetched.
void add_spots_together(SPLAT_PARAMETERS, Spot spot)
{
#if ON_CPU
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    add_spot(SPLAT, spot);
}

// A glow's or a disc's weight at a square distance from its centre, as in shaders/particles/profile.glsl.
float profile(Look look, float square, float reach)
{
    const float inside = fmax(1.0f - square * reciprocal(reach * reach), 0.0f);
    return look.coverage < 1.0f ? inside * inside * inside : saturate(0.5f * reach * inside);
}

// The first pass sums the pixels' weights, so that the second gives out all of the light wherever the centre lies.
void splat_round(SPLAT_PARAMETERS, Look look, float3 head, float diameter, float3 amount, float dither)
{
    const float reach = 0.5f * diameter + 0.5f;
    const float2 low = floor(head.xy - reach + 0.5f) + 0.5f, high = head.xy + reach;
    float total = 0.0f;
#pragma unroll 1
    for (int pass = 0; pass < 2; pass++)
        for (float y = low.y; y < high.y; y++)
#pragma unroll 1
            for (float x = low.x; x < high.x; x++) {
                const float weight = profile(look, (x - head.x) * (x - head.x) + (y - head.y) * (y - head.y), reach);
                if (pass == 0)
                    total += weight;
                else if (weight > 0.0f)
                    add_spot(SPLAT, spot_at(SPLAT, (float3)(x, y, head.z), amount * (weight * reciprocal(total)), look.softness, dither));
            }
}

// A streak, or a very large particle, shares its light among spots on a sunflower spiral, drawn out along the streak.
void splat_spread(SPLAT_PARAMETERS, Look look, float3 head, float2 streak, float diameter, float3 amount, float dither)
{
    const float length = sqrt(streak.x * streak.x + streak.y * streak.y);
    if (!in_picture(splat, head, diameter + length))
        return;
    if (diameter >= POINT_DIAMETER && diameter <= ROUND_DIAMETER && length < 0.5f * diameter) {
        splat_round(SPLAT, look, head + (float3)(0.5f * streak, 0.0f), diameter, amount, dither);
        return;
    }
    const int spots = (int)fmin(1.0f + (diameter + length) * fmax(diameter, 1.0f), MOST_SPOTS);
    const float share = reciprocal(spots), radius = diameter * (look.coverage < 1.0f ? 0.32f : 0.5f);
    for (int index = 0; index < spots; index++) {
        const float turns = index * 0.381966f, along = index * 0.754878f + dither;
        const float2 around = (float2)(quick_sine(turns), quick_sine(turns + 0.25f)) * (radius * sqrt((index + 0.5f) * share));
        const float2 offset = around + streak * (diameter < 1.0f ? (index + dither) * share : along - (int)along);
        add_spot(SPLAT, spot_at(SPLAT, head + (float3)(offset, 0.0f), amount * share, look.softness, dither));
    }
}

// Draws a large particle. Of a small one it returns the spot, for the caller to add.
Spot splat_particle(SPLAT_PARAMETERS, DRAWABLE_PARAMETERS, uint slot, Particle particle)
{
    const float3 position = particle.position + particle.velocity * splat.extrapolation;
    const float3 head = project(splat, position);
    if (!(head.z > splat.near))
        return NO_SPOT;
    const Appearance appearance = appearance_of(DRAWABLE, slot, particle);
    const float diameter = fmin(appearance.size * splat.focal * reciprocal(head.z), 1e6f);
    const float3 amount = appearance.color.xyz * (appearance.color.w * look.coverage * (TAU / 8.0f) * diameter * diameter);
    const float dither = dither_of(particle);
    if (diameter < POINT_DIAMETER && look.stretch == 0.0f)
        return spot_at(SPLAT, head, amount, look.softness, dither);
    const float3 tail = project(splat, position - particle.velocity * (ring ? fmin(look.stretch, particle.age) : look.stretch));
    splat_spread(SPLAT, look, head, tail.z > splat.near ? tail.xy - head.xy : (float2)(0.0f), diameter, amount, dither);
    return NO_SPOT;
}
