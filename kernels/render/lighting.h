// The light that reaches a point, through the grids that render/light_grid.cl fills.
//
// Their z axis points away from the lamp. Along each axis the cells widen from the middle outwards, as far as infinity,
// so that the grids are fine around the camera's target and no shadow ends at an edge.
#include "random.h"

#define DEPTH_UNITS 4096.0f  // in the fine grid's sums, for an optical depth of 1
#define DEEPEST 16.0f        // from one deposit, so that sums can't wrap
#define COARSE_UNITS 0x1p18f // in the coarse one's, for an area of the grid's reach squared

#define LIGHTING_PARAMETERS LightGrid grid, global const float *lamp_shares, global const float4 *surroundings, global const float *shadow_map
#define LIGHTING grid, lamp_shares, surroundings, shadow_map

typedef struct {
    float lamp;  // the share of the lamp's light that gets past the lit particles
    float sky;   // and of the light from all around
    float3 fire; // what a white surface shows of the glowing particles' light
} Illumination;

// In units of the grid's reach.
float3 in_grid_space(LightGrid grid, float3 point)
{
    const float3 offset = point - grid.middle;
    return (float3)(dot3(grid.x, offset), dot3(grid.y, offset), dot3(grid.z, offset));
}

// From -1 to 1 across the grid.
float3 warped(float3 place)
{
    return place * (float3)(inverse_root(1.0f + place.x * place.x), inverse_root(1.0f + place.y * place.y), inverse_root(1.0f + place.z * place.z));
}

// In cells, counted from the first one's centre, and short of the last one's.
float3 in_cells(float3 warp, int side) { return clamp((0.5f + 0.5f * warp) * (float)side - 0.5f, 0.0f, side - 1.001f); }

// A sweep along z reads neighbours in memory: on a CPU one after another, and on a GPU side by side.
int cell_index(int side, int x, int y, int z) { return ON_CPU ? (x * side + y) * side + z : (z * side + y) * side + x; }

// One of the eight cells around a place, and its trilinear weight.
int corner_of(float3 place, int side, int corner, float *weight)
{
    const int x = (int)place.x + (corner & 1), y = (int)place.y + (corner >> 1 & 1), z = (int)place.z + (corner >> 2);
    *weight = (1.0f - fabs(place.x - x)) * (1.0f - fabs(place.y - y)) * (1.0f - fabs(place.z - z));
    return cell_index(side, x, y, z);
}

Illumination illumination_from(float lamp, float4 around)
{
    const Illumination illumination = {lamp, reciprocal(1.0f + around.w), around.xyz};
    return illumination;
}

Illumination illumination_at(LIGHTING_PARAMETERS, float3 point)
{
    const float3 warp = warped(in_grid_space(grid, point)), fine = in_cells(warp, grid.side), coarse = in_cells(warp, COARSE_SIDE);
    float lamp = 0.0f, weight;
    float4 around = 0.0f;
#pragma unroll
    for (int corner = 0; corner < 8; corner++) {
        const int fine_cell = corner_of(fine, grid.side, corner, &weight);
        lamp += weight * lamp_shares[fine_cell];
        const int coarse_cell = corner_of(coarse, COARSE_SIDE, corner, &weight);
        around += weight * surroundings[coarse_cell];
    }
    return illumination_from(lamp, around);
}

// 0 in a collider's shadow, and 1 outside. `texel` is moved by that many texels.
float past_colliders(LIGHTING_PARAMETERS, float3 place, float2 shift)
{
    const float2 texel = (0.5f + place.xy * (0.5f / SHADOW_REACH)) * (float)SHADOW_SIDE + shift;
    if (!(texel.x >= 0.0f && texel.y >= 0.0f && texel.x < SHADOW_SIDE && texel.y < SHADOW_SIDE))
        return 1.0f;
    const float depth = shadow_map[(int)texel.y * SHADOW_SIDE + (int)texel.x] / grid.reach - SHADOW_DISTANCE;
    return saturate(2.0f + (depth - place.z) * (0.25f * SHADOW_SIDE / SHADOW_REACH));
}

float soft_past_colliders(LIGHTING_PARAMETERS, float3 point)
{
    if (!shadow_map)
        return 1.0f;
    const float3 place = in_grid_space(grid, point);
    float sum = 0.0f;
    for (int tap = 0; tap < 4; tap++)
        sum += past_colliders(LIGHTING, place, (float2)(tap & 1 ? 0.9f : -0.9f, tap & 2 ? 0.9f : -0.9f) + (float2)(tap & 2 ? 0.3f : -0.3f, tap & 1 ? -0.3f : 0.3f));
    return 0.25f * sum;
}

// Smoke and dust pass on much of the light that they stop, so their shadows on each other are half as deep.
float3 scattered(LightGrid grid, Illumination illumination, float unblocked)
{
    return grid.lamp * (sqrt(illumination.lamp) * unblocked) + grid.ambient * illumination.sky + illumination.fire;
}

float3 light_on_dust(LIGHTING_PARAMETERS, float3 point)
{
    return scattered(grid, illumination_at(LIGHTING, point), soft_past_colliders(LIGHTING, point));
}

// A sphere or a mesh has its own shares of the lamp and the sky, from its neighbours. This deepens them by the shadows
// that fall on it, and brightens its colour by the fire's light, against the light that it has otherwise.
void light_solid(LIGHTING_PARAMETERS, float3 point, float size, float *lamp, float *sky, float4 *color)
{
    const float3 lit_side = point - grid.z * (grid.reach * size);
    const Illumination illumination = illumination_at(LIGHTING, lit_side);
    *lamp = fmin(*lamp, illumination.lamp) * soft_past_colliders(LIGHTING, lit_side);
    *sky = fmax(fmin(*sky, illumination.sky), 0.1f);
    color->xyz *= 1.0f + illumination.fire / (0.5f * *lamp * grid.lamp + *sky * grid.ambient + 1e-3f);
}

// As `light_on_dust` on average, from one cell of each grid that the particle's key picks: for points, by the million.
float3 light_on_point(LIGHTING_PARAMETERS, float3 point, uint key)
{
    const uint bits = trait_bits(key, TRAIT_SPOT);
    const float3 jitter = (float3)(bits & 1023, bits >> 10 & 1023, bits >> 20 & 1023) * (1.0f / 1024.0f);
    const float3 place = in_grid_space(grid, point), warp = warped(place);
    const float3 fine = in_cells(warp, grid.side) + jitter, coarse = in_cells(warp, COARSE_SIDE) + jitter;
    const Illumination illumination = illumination_from(lamp_shares[cell_index(grid.side, fine.x, fine.y, fine.z)],
                                                        surroundings[cell_index(COARSE_SIDE, coarse.x, coarse.y, coarse.z)]);
    return scattered(grid, illumination, shadow_map ? past_colliders(LIGHTING, place, 2.0f * jitter.xy - 1.0f) : 1.0f);
}
