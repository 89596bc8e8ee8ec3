// Drawing a particle by adding its light to the pixel that it falls on. One that is larger than that only leaves a mark
// on its slot, for render/splat_large.h, so that the kernels that step and splat at once stay small.
#include "drawable.h"
#include "light.h"

#define SPLAT_PARAMETERS Splat splat, global Light *light, global uint *carries, global const float *depths, global uint *marks
#define SPLAT splat, light, carries, depths, marks

#define POINT_DIAMETER 1.5f  // pixels; a smaller particle is one spot

float coordinate(float4 row, float3 position) { return row.x * position.x + (row.y * position.y + (row.z * position.z + row.w)); }

// Pixels for each metre.
float splat_scale(Splat splat, float depth) { return splat.focal * reciprocal(splat.foreshortening.x * depth + splat.foreshortening.y); }

// Pixel coordinates from the bottom left, and view depth.
float3 project(Splat splat, float3 position)
{
    const float depth = coordinate(splat.forward, position), scale = splat_scale(splat, depth);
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
#ifdef VEILED // see render/veil.h
    amount *= 1.0f - gas_before(depths, splat.size, pixel, spot.z).w;
    depths = hiding_depths_of(depths, splat.size);
#endif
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

// It holds the frame's stamp if a slot has a large particle. On a GPU a work-group's slots share one, and any may by chance.
global uint *mark_of(global uint *marks, Look look, uint slot) { return marks + (slot / (ON_CPU ? 1 : GROUP_SIZE) + look.seed) % MARKS; }

bool is_point(Splat splat, Look look, float size, float depth) { return size * splat_scale(splat, depth) < POINT_DIAMETER && look.stretch == 0.0f; }

// The spot of a small particle, for the caller to add. `illumination` multiplies its colour.
Spot splat_particle(SPLAT_PARAMETERS, DRAWABLE_PARAMETERS, uint slot, Particle particle, float3 illumination)
{
    const float3 spot = project(splat, particle.position + particle.velocity * splat.extrapolation);
    if (!(spot.z > splat.near))
        return NO_SPOT;
    const Appearance appearance = appearance_of(DRAWABLE, slot, particle);
    const float diameter = appearance.size * splat_scale(splat, spot.z);
    if (!is_point(splat, look, appearance.size, spot.z)) {
        if (look.stretch > 0.0f || in_picture(splat, spot, diameter + 2.0f))
            *mark_of(marks, look, slot) = splat.stamp;
        return NO_SPOT;
    }
    const float3 amount = appearance.color.xyz * illumination * (appearance.color.w * look.coverage * (TAU / 8.0f) * diameter * diameter);
    return spot_at(SPLAT, spot, amount, look.softness, dither_of(particle));
}
