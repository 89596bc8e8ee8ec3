// Filling the grids of render/lighting.h, and lighting the drawn colliders with them.
//
// The fine grid holds how much of the lamp's light is left in each cell. The coarse one holds the fire's light and how
// much of the sky is hidden, both of which fall off with the square of the distance. Particles add to both in integers,
// so that their order is no matter, and of a crowd only every `stride`th does, for all the others.
#include "render/canvas.h"
#include "render/lighting.h"
#include "render/sprite.h"

#define NO_SOLID 1e25f       // and any depth beyond
#define COARSE_CELLS (COARSE_SIDE * COARSE_SIDE * COARSE_SIDE)

typedef struct {
    float3 place; // in grid space, as are the next two
    float radius;
    float area; // that it and the particles that it stands for block
    float3 color;
    uint key;
} Deposit;

bool load_deposit(DRAWABLE_PARAMETERS, LightGrid grid, float extrapolation, float coverage, uint stride, Deposit *deposit)
{
    const uint sample = get_global_id(0), slot = sample * stride + hash(sample) % stride;
    Particle particle;
    if (sample > look.slots / stride || !load_particle(DRAWABLE, slot, &particle))
        return false;
    const Appearance appearance = appearance_of(DRAWABLE, slot, particle);
    deposit->place = in_grid_space(grid, particle.position + extrapolation * particle.velocity);
    deposit->radius = 0.5f * appearance.size / grid.reach;
    deposit->area = 0.5f * TAU * deposit->radius * deposit->radius * coverage * appearance.color.w * stride;
    deposit->color = appearance.color.xyz;
    deposit->key = particle.key;
    return dot3(deposit->place, deposit->place) < 1e12f && deposit->area > 0.0f;
}

// A particle that is larger than a cell is spread over up to `most_parts` places in its ball.
kernel void deposit_depth(DRAWABLE_PARAMETERS, LightGrid grid, float extrapolation, float coverage, uint stride, uint most_parts, global uint *depths)
{
    Deposit deposit;
    if (!load_deposit(DRAWABLE, grid, extrapolation, coverage, stride, &deposit))
        return;
    const float cells = deposit.radius * grid.side, wanted = clamp(cells * cells, 1.0f, (float)most_parts);
    uint stream = deposit.key;
    // The last part counts in part, so that a growing particle's shadow never jumps.
    for (uint part = 0; part < wanted; part++) {
        const float3 warp = warped(deposit.place + (part ? 0.7f * deposit.radius * next_in_ball(&stream) : (float3)(0.0f)));
        const float narrowing = (1.0f - warp.x * warp.x) * (1.0f - warp.y * warp.y);
        const float columns = 0.25f * grid.side * grid.side * narrowing * sqrt(fmax(narrowing, 0.0f)); // in an area of 1
        const float units = DEPTH_UNITS * fmin(deposit.area * columns * saturate(wanted - part) / wanted, DEEPEST), dither = next_float(&stream);
        const float3 place = in_cells(warp, grid.side);
        for (int corner = 0; corner < 8; corner++) {
            float weight;
            const int cell = corner_of(place, grid.side, corner, &weight);
            atomic_add(depths + cell, (uint)(units * weight + dither));
        }
    }
}

// Each work-item follows one ray from the lamp. It leaves the depths at zero for the next frame.
kernel void sweep_lamp(int side, global uint *depths, global float *lamp_shares)
{
    const int column = get_global_id(0);
    if (column >= side * side)
        return;
    float share = 1.0f;
    for (int z = 0; z < side; z++) {
        const int cell = ON_CPU ? column * side + z : z * side * side + column;
        lamp_shares[cell] = share;
        if (depths[cell]) {
            share *= native_exp(depths[cell] * (-1.0f / DEPTH_UNITS));
            depths[cell] = 0;
        }
    }
}

// A lit particle hides the sky; any other glows.
kernel void deposit_surroundings(DRAWABLE_PARAMETERS, LightGrid grid, float extrapolation, float coverage, uint stride, global uint *sums)
{
    Deposit deposit;
    if (!load_deposit(DRAWABLE, grid, extrapolation, coverage, stride, &deposit))
        return;
    const float4 amount = look.lit ? (float4)(0.0f, 0.0f, 0.0f, 1.0f) : (float4)(deposit.color, 0.0f);
    const float4 units = fmin(amount * (deposit.area * COARSE_UNITS), 0x1p24f);
    const float3 place = in_cells(warped(deposit.place), COARSE_SIDE);
    for (int corner = 0; corner < 8; corner++) {
        float weight;
        global uint *cell = sums + 4 * corner_of(place, COARSE_SIDE, corner, &weight);
        const float4 part = units * weight + trait(deposit.key, TRAIT_SPOT);
        for (int channel = look.lit ? 3 : 0; channel < (look.lit ? 4 : 3); channel++)
            // Stops far above white, long before it could wrap.
            if (atomic_add(cell + channel, (uint)((float *)&part)[channel]) > 1u << 30)
                atomic_min(cell + channel, 1u << 30);
    }
}

// The inverse square is a sum of BELLS Gaussians, since each of those can be applied one axis at a time. `weights` has
// each one's weight between every two cells of an axis. The first axis reads the sums, and the last adds the bells up.
kernel void spread_axis(int axis, global const float *weights, global const uint4 *sums, global const float4 *source, global float4 *target)
{
    const int cell = get_global_id(0), step = axis == 0 ? 1 : axis == 1 ? COARSE_SIDE : COARSE_SIDE * COARSE_SIDE;
    if (cell >= COARSE_CELLS)
        return;
    const int own = cell / step % COARSE_SIDE, first = cell - own * step;
    float4 spread[BELLS];
#pragma unroll
    for (int bell = 0; bell < BELLS; bell++)
        spread[bell] = 0.0f;
    for (int other = 0; other < COARSE_SIDE; other++) {
        const int from = first + other * step;
        const uint4 sum = axis == 0 ? sums[from] : (uint4)(0);
        if (axis == 0 && !(sum.x | sum.y | sum.z | sum.w))
            continue;
#pragma unroll
        for (int bell = 0; bell < BELLS; bell++)
            spread[bell] += weights[(own * COARSE_SIDE + other) * BELLS + bell] *
                            (axis == 0 ? (float4)(sum.x, sum.y, sum.z, sum.w) : source[from * BELLS + bell]);
    }
    float4 total = 0.0f;
#pragma unroll
    for (int bell = 0; bell < BELLS; bell++) {
        total += spread[bell];
        if (axis < 2)
            target[cell * BELLS + bell] = spread[bell];
    }
    // A white surface shows 1/pi of the light that reaches it, and half of it faces away. The sky is 4 pi around.
    if (axis == 2)
        target[cell] = total * ((float4)(1.0f, 1.0f, 1.0f, 0.5f) / (TAU * COARSE_UNITS));
}

float fire_in(global const float4 *surroundings, int x, int y, int z)
{
    const int last = COARSE_SIDE - 1;
    const float4 around = surroundings[cell_index(COARSE_SIDE, clamp(x, 0, last), clamp(y, 0, last), clamp(z, 0, last))];
    return around.x + around.y + around.z;
}

// The way to the fire from each cell, in the world: that in which its light grows. It is shorter where that is unclear.
kernel void find_fire(LightGrid grid, global const float4 *surroundings, global float4 *ways)
{
    const int index = get_global_id(0), x = index % COARSE_SIDE, y = index / COARSE_SIDE % COARSE_SIDE, z = index / (COARSE_SIDE * COARSE_SIDE);
    if (index >= COARSE_CELLS)
        return;
    const float3 warp = ((float3)(x, y, z) + 0.5f) * (2.0f / COARSE_SIDE) - 1.0f, narrowing = 1.0f - warp * warp;
    const float3 rise = narrowing * sqrt(narrowing) *
                        (float3)(fire_in(surroundings, x + 1, y, z) - fire_in(surroundings, x - 1, y, z),
                                 fire_in(surroundings, x, y + 1, z) - fire_in(surroundings, x, y - 1, z),
                                 fire_in(surroundings, x, y, z + 1) - fire_in(surroundings, x, y, z - 1));
    const float3 way = rise / (length3(rise) + 0.02f * fire_in(surroundings, x, y, z) + 1e-12f);
    ways[cell_index(COARSE_SIDE, x, y, z)] = (float4)((grid.x * way.x + grid.y * way.y + grid.z * way.z) * grid.reach, 0.0f);
}

float3 way_to_fire(LightGrid grid, global const float4 *ways, float3 point)
{
    const float3 place = in_cells(warped(in_grid_space(grid, point)), COARSE_SIDE);
    float3 way = 0.0f;
#pragma unroll
    for (int corner = 0; corner < 8; corner++) {
        float weight;
        const int cell = corner_of(place, COARSE_SIDE, corner, &weight);
        way += weight * ways[cell].xyz;
    }
    return way;
}

// How much of the fire's light a surface shows, against one that is turned any which way.
float facing_fire(float3 way, float3 normal) { return fmax(1.0f - 0.55f * length3(way) + 1.6f * dot3(way, normal), 0.1f); }

float3 world_point(Lens view, float2 pixel, float depth)
{
    const float2 across = (pixel - 0.5f * (float2)(view.size.x, view.size.y)) / scale_at(view, depth);
    return view.right.xyz * (across.x - view.right.w) + view.up.xyz * (across.y - view.up.w) + view.forward.xyz * (depth - view.forward.w);
}

// Multisampling leaves a pixel on an outline with no depth to speak of, so that takes its nearest neighbour's.
float solid_depth(global const float *depths, uint2 size, int x, int y)
{
    float depth = depths[y * size.x + x];
    if (depth > NO_SOLID)
        for (int row = max(y - 1, 0); row <= min(y + 1, (int)size.y - 1); row++)
            for (int column = max(x - 1, 0); column <= min(x + 1, (int)size.x - 1); column++)
                depth = fmin(depth, depths[row * size.x + column]);
    return depth;
}

// Puts the particles' shadows and fire on the colliders. `materials` has each pixel's albedo, and how much of the lamp's
// light it shows. Each work-item takes 2 x 2 pixels, which share a look-up where they lie together.
kernel void light_solids(LIGHTING_PARAMETERS, global const float4 *ways, Lens view, float3 lamp, global const float *depths, global const float4 *picture,
                         global const float4 *materials, global const float4 *normals, uint halves, global float4 *lit)
{
    const uint columns = (view.size.x + 1) / 2, left = get_global_id(0) % columns * 2, bottom = get_global_id(0) / columns * 2;
    Illumination illumination = {1.0f, 1.0f, (float3)(0.0f)};
    float3 way = 0.0f;
    float known = -1.0f; // the depth that those two are for
#pragma unroll 1
    for (uint each = 0; each < 4; each++) {
        const uint x = left + (each & 1), y = bottom + (each >> 1), pixel = y * view.size.x + x;
        if (x >= view.size.x || y >= view.size.y)
            continue;
        float4 color = read_drawn(picture, halves, pixel);
        const float depth = color.w > 0.0f ? solid_depth(depths, view.size, x, y) : INFINITY;
        if (depth < NO_SOLID) {
            if (fabs(depth - known) > 0.01f * depth) {
                const float3 point = world_point(view, (float2)(x, y) + 0.5f, known = depth);
                illumination = illumination_at(LIGHTING, point);
                if (illumination.fire.x + illumination.fire.y + illumination.fire.z > 1e-3f)
                    way = in_view_axes(view, way_to_fire(grid, ways, point));
            }
            const float4 material = read_drawn(materials, halves, pixel);
            const float4 normal = read_drawn(normals, halves, pixel); // w is the share of the pixel that colliders cover
            const float3 firelight = illumination.fire * facing_fire(way, normal.xyz * reciprocal(fmax(normal.w, 0.01f)));
            const float3 lamplight = fmin(material.xyz * lamp * material.w, color.xyz);
            color.xyz = lamplight * illumination.lamp + (color.xyz - lamplight) * illumination.sky + material.xyz * firelight;
        }
        lit[pixel] = color;
    }
}
