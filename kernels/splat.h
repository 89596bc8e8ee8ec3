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

// From the key's low bits, since its high bits chose the lifetime.
float dither_of(Particle particle) { return (float)(int)(particle.key & 0xfff) * 0x1p-12f + 0x1p-13f; }

// Light that is yet to be added to a pixel.
typedef struct {
    uint pixel, red, green, blue;
    uint row; // the pixel's
} Spot;

#define NOWHERE 0xffffffffu
#define NO_SPOT ((Spot){NOWHERE, 0, 0, 0})

// With a negative `softness`, nothing hides it.
Spot spot_at(SPLAT_PARAMETERS, float3 spot, float3 color, float weight, float softness, float dither)
{
#if ON_CPU // where a conversion that rounds down is slow
    if (!in_picture(splat, spot, 0.0f))
        return NO_SPOT;
    const uint x = (int)spot.x, y = (int)spot.y, pixel = y * splat.size.x + x;
#else
    const uint x = convert_int_sat_rtn(spot.x), y = convert_int_sat_rtn(spot.y), pixel = y * splat.size.x + x;
    if (!(spot.z > splat.near && x < splat.size.x && y < splat.size.y))
        return NO_SPOT;
#endif
#ifdef VEILED // see render/veil.h
    weight *= 1.0f - gas_before(depths, splat.size, pixel, spot.z).w;
    depths = hiding_depths_of(depths, splat.size);
#endif
    if (depths && softness >= 0.0f && depths[pixel] > 0.0f) {
        const float clearance = depths[pixel] - spot.z;
        if (clearance <= 0.0f)
            return NO_SPOT;
        weight *= saturate(clearance * reciprocal(softness + 1e-12f));
    }
#ifdef ON_POCL
    __builtin_prefetch(light + pixel * (WIDE_ATOMICS ? 1 : 3), 1);
#endif
    const uint3 units = units_of(color, weight, dither);
    return (Spot){pixel, units.x, units.y, units.z, y};
}

void add_spot(SPLAT_PARAMETERS, Spot spot)
{
    if (spot.pixel != NOWHERE)
        add_light(light, carries, spot.pixel, (uint3)(spot.red, spot.green, spot.blue));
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

// The spot of a small particle, for the caller to add.
Spot splat_particle(SPLAT_PARAMETERS, Look look, uint slot, Particle particle, Appearance appearance)
{
    const float3 position = particle.position + particle.velocity * splat.extrapolation, spot = project(splat, position);
    const float diameter = appearance.size * splat_scale(splat, spot.z);
    if (!is_point(splat, look, appearance.size, spot.z)) {
        if (spot.z > splat.near && (look.stretch > 0.0f || in_picture(splat, spot, diameter + 2.0f)))
            *mark_of(marks, look, slot) = splat.stamp;
        return NO_SPOT;
    }
    const bool clear = !depths || coordinate(splat.clearance, position) > look.softness; // which spares most particles a scattered read
    const float weight = look.coverage * (TAU / 8.0f) * appearance.color.w * diameter * diameter;
    return spot_at(SPLAT, spot, appearance.color.xyz, weight, clear ? -1.0f : look.softness, dither_of(particle));
}
