// Readying the gas for rays: its pyramid and bricks, what it gives to the grids of render/lighting.h, and its own light.
#include "render/lighting.h"
#include "render/medium.h"

#define UNSEEN 0.002f       // an optical depth across the whole box
#define SKY_SOFTENING 0.5f  // light from all around gets deeper than a beam does, by scattering on its way
#define STRIDE_GROWTH 0.12f // of a shadow ray's steps, for each cell of its way

CELL_KERNEL shrink_gas(int4 extent, MEDIUM_PARAMETERS, global const Quad *restrict scalars, global Quad *restrict pyramid)
{
    FOR_EACH_CELL(parent, extent) {
        Quad children[8];
        uint any_bits = 0;
#pragma unroll
        for (int which = 0; which < 8; which++) {
            children[which] = scalars[index_in(box.size, min(2 * parent + (int3)(which & 1, which >> 1 & 1, which >> 2), box.size - 1))];
            any_bits |= children[which].x;
        }
        float4 sum = 0.0f;
        if (any_bits)
#pragma unroll
            for (int which = 0; which < 8; which++) {
                const Matter matter = matter_of(MEDIUM, unpack_quad(children[which]).xy, convert_float3(2 * parent) + 0.5f);
                sum += (float4)(matter.glow, 1.0f) * fmin(matter.depth, 50.0f);
            }
        pyramid[index_in(extent.xyz, parent)] = pack_quad(sum * 0.125f);
    }
}

// Makes the level after `level`.
CELL_KERNEL shrink_mip(int4 extent, GasBox box, int level, global Quad *pyramid)
{
    const Mip fine = mip_of(box, pyramid, level);
    FOR_EACH_CELL(parent, extent) {
        float4 sum = 0.0f;
#pragma unroll
        for (int which = 0; which < 8; which++) {
            const int3 child = 2 * parent + (int3)(which & 1, which >> 1 & 1, which >> 2);
            if (child.x < fine.size.x && child.y < fine.size.y && child.z < fine.size.z)
                sum += read_quad(fine.cells, fine.size, child);
        }
        pyramid[next_mip(fine).cells - pyramid + index_in(extent.xyz, parent)] = pack_quad(sum * 0.125f);
    }
}

CELL_KERNEL find_bricks(int4 extent, GasBox box, Medium medium, global const Quad *restrict pyramid, global uchar *restrict bricks)
{
    const int3 size = halved(box.size);
    const int side = 1 << medium.brick_shift >> 1;
    FOR_EACH_CELL(brick, extent) {
        const int3 first = max(brick * side - 1, 0), last = min(brick * side + side, size - 1);
        float most = 0.0f;
        for (int z = first.z; z <= last.z; z++)
            for (int y = first.y; y <= last.y; y++)
                for (int x = first.x; x <= last.x; x++) {
                    const float4 cell = read_quad(pyramid, size, (int3)(x, y, z));
                    most = fmax(most, cell.w + cell.x + cell.z);
                }
        bricks[index_in(extent.xyz, brick)] = most * longest_side(box) > UNSEEN ? brick_code(most) : 0;
    }
}

typedef struct {
    float3 fire;        // the mean of the gas's own light, over all directions
    float3 below, above; // along each axis, the share of the light from beyond the box that arrives
} Around;

// Six wide cones through the pyramid, from `level` to `last` (Crassin et al., 2011).
Around look_around(GasBox box, global const Quad *pyramid, int level, int last, float3 place, float softening)
{
    float3 fire = 0.0f;
    float clear[6] = {1.0f, 1.0f, 1.0f, 1.0f, 1.0f, 1.0f};
    Mip mip = mip_of(box, pyramid, level);
#pragma unroll 1
    for (; level <= last; level++, mip = next_mip(mip))
#pragma unroll
        for (int side = 0; side < 6; side++) {
            const float4 found = sample_mip(mip, place + convert_float3(axis_step(side / 2)) * ((side % 2 ? 1.5f : -1.5f) * mip.edge));
            const float depth = found.w * mip.edge;
            fire += found.xyz * (clear[side] * stopped_by(depth) * reciprocal(found.w + 1e-9f));
            clear[side] *= fading(depth * softening);
        }
    const Around around = {fire * (1.0f / 6.0f), (float3)(clear[0], clear[2], clear[4]), (float3)(clear[1], clear[3], clear[5])};
    return around;
}

float openness(Around around) { return sum3(around.below + around.above) * (1.0f / 6.0f); }

// What the cones find from `medium.far_level` on changes slowly, so `far` has it for the cells of that level, in three planes.
CELL_KERNEL look_far(int4 extent, GasBox box, Medium medium, global const Quad *restrict pyramid, global Quad *restrict far)
{
    const Mip mip = mip_of(box, pyramid, medium.far_level);
    const int plane = extent.x * extent.y * extent.z;
    FOR_EACH_CELL(cell, extent) {
        const Around around = look_around(box, pyramid, medium.far_level, medium.levels, centre_of(mip, cell), SKY_SOFTENING * medium.shadow);
        global Quad *own = far + index_in(mip.size, cell);
        own[0] = pack_quad((float4)(around.fire, 0.0f));
        own[plane] = pack_quad((float4)(around.below, 0.0f));
        own[2 * plane] = pack_quad((float4)(around.above, 0.0f));
    }
}

Around look_near_and_far(GasBox box, Medium medium, global const Quad *pyramid, global const Quad *far, float3 place)
{
    const Around near = look_around(box, pyramid, 1, medium.far_level - 1, place, SKY_SOFTENING * medium.shadow);
    const Mip mip = mip_of(box, pyramid, medium.far_level);
#define FAR_PLANE(number) sample_linear(far + number * mip.size.x * mip.size.y * mip.size.z, mip.size, (place + 0.5f) * reciprocal(mip.edge) - 0.5f).xyz
    const Around around = {near.fire + FAR_PLANE(0) * openness(near), near.below * FAR_PLANE(1), near.above * FAR_PLANE(2)};
    return around;
}

// The optical depth from a place to the lamp. Far away, the steps are long and the levels coarse.
float depth_to_lamp(GasBox box, Medium medium, global const Quad *pyramid, float3 place)
{
    const float end = way_through(box, place, medium.to_lamp).y + 1.0f;
    Mip mip = first_mip(box, pyramid);
    float depth = 0.0f;
    for (float way = 0.0f; way < end && depth * medium.shadow < 24.0f;) {
        const float stride = 2.0f + STRIDE_GROWTH * way;
        if (stride > 3.0f * mip.edge && mip.edge < (1 << medium.levels))
            mip = next_mip(mip);
        depth += stride * sample_mip(mip, place + medium.to_lamp * (way + 0.5f * stride)).w;
        way += stride;
    }
    return depth;
}

bool is_near_gas(GasBox box, Medium medium, global const uchar *bricks, float3 place)
{
    uint found = 0;
#pragma unroll
    for (int corner = 0; corner < 8; corner++) {
        const float3 way = (float3)(corner & 1 ? 2.0f : -2.0f, corner & 2 ? 2.0f : -2.0f, corner & 4 ? 2.0f : -2.0f);
        found |= bricks[index_in(bricks_in(box, medium), brick_at(box, medium, place + way))];
    }
    return found;
}

// For each cell of level 1: the light from the sky and the fire, and in w the optical depth towards the lamp.
//
// The shared grids hold the gas too, only coarser. So they count where they have more than it, which lit particles and
// their fire have added.
CELL_KERNEL light_gas(int4 extent, GasBox box, Medium medium, LIGHTING_PARAMETERS, global const Quad *restrict pyramid,
                      global const uchar *restrict bricks, global const Quad *restrict far, global Quad *restrict light)
{
    FOR_EACH_CELL(cell, extent) {
        const float3 place = centre_of(first_mip(box, pyramid), cell), point = point_at(box, place);
        float4 lit = (float4)(0.5f * (medium.sky + medium.ground), 0.0f);
        if (is_near_gas(box, medium, bricks, place)) {
            const Around around = look_near_and_far(box, medium, pyramid, far, place);
            const float sides = around.below.x + around.below.z + around.above.x + around.above.z;
            float3 fire = around.fire * medium.glow;
            lit.w = depth_to_lamp(box, medium, pyramid, place) * medium.shadow + 6.0f * (1.0f - soft_past_colliders(LIGHTING, point));
            if (medium.among_lit && lamp_shares) {
                const float lamp = illumination_at(LIGHTING, point + medium.to_lamp * (6.0f * grid.reach / grid.side)).lamp;
                lit.w = fmax(lit.w, -0.5f * native_log(lamp + 1e-6f));
                fire = fmax(fire, illumination_at(LIGHTING, point).fire * openness(around));
            }
            lit.xyz = fire + medium.sky * (0.3f * around.above.y + 0.075f * sides) + medium.ground * (0.1f * around.below.y + 0.075f * sides);
        }
        light[index_in(extent.xyz, cell)] = pack_quad(lit);
    }
}

float unwarped(float cell, int side)
{
    const float warp = clamp(cell * 2.0f / side - 1.0f, -0.999f, 0.999f);
    return warp * inverse_root(1.0f - warp * warp);
}

// Each work-item follows one of the fine grid's rays from the lamp through the box.
CELL_KERNEL deposit_gas_depth(int4 extent, GasBox box, int level, LightGrid grid, global const Quad *restrict pyramid, global uint *restrict depths)
{
    const Mip mip = mip_of(box, pyramid, level);
    const float square = grid.reach * grid.reach;
    FOR_EACH_CELL(column, extent) {
        const float3 origin = place_in(box, grid.middle + (grid.x * unwarped(column.x + 0.5f, grid.side) + grid.y * unwarped(column.y + 0.5f, grid.side)) * square);
        const float3 direction = grid.z * (square / box.cell);
        const float2 way = way_through(box, origin, direction);
        if (way.x >= way.y)
            continue;
        const float3 ends = in_cells(warped((float3)(way, 0.0f)), grid.side) + 0.5f;
        float from = way.x;
        for (int z = ends.x; z <= (int)ends.y; z++) {
            const float to = fmin(unwarped(z + 1.0f, grid.side), way.y);
            const float depth = sample_mip(mip, origin + direction * (0.5f * (from + to))).w * fmax(to - from, 0.0f) * grid.reach / box.cell;
            depths[cell_index(grid.side, column.x, column.y, z)] += (uint)(DEPTH_UNITS * fmin(depth, DEEPEST) + 0.5f);
            from = to;
        }
    }
}

// Each cell of a coarse level hides the sky, and glows with as much of its light as gets out of the gas.
CELL_KERNEL deposit_gas_surroundings(int4 extent, GasBox box, Medium medium, int level, LightGrid grid, global const Quad *restrict pyramid, global uint *sums)
{
    const Mip mip = mip_of(box, pyramid, level);
    FOR_EACH_CELL(cell, extent) {
        const float4 own = read_quad(mip.cells, mip.size, cell);
        if (own.w <= 0.0f)
            continue;
        const float3 place = centre_of(mip, cell), coarse = in_cells(warped(in_grid_space(grid, point_at(box, place))), COARSE_SIDE);
        const float edge = mip.edge * box.cell / grid.reach;
        const float area = edge * edge * stopped_by(own.w * mip.edge) * openness(look_around(box, pyramid, level, medium.levels, place, 1.0f));
        const float4 units = fmin((float4)(own.xyz * (medium.glow / own.w), 1.0f) * (area * COARSE_UNITS), 0x1p24f);
#pragma unroll 1
        for (int corner = 0; corner < 8; corner++) {
            float weight;
            global uint *sum = sums + 4 * corner_of(coarse, COARSE_SIDE, corner, &weight);
            const float4 part = units * weight + unit_float(hash(index_in(mip.size, cell)));
            for (int channel = own.x + own.y + own.z > 0.0f ? 0 : 3; channel < 4; channel++)
                if (atomic_add(sum + channel, (uint)((const float *)&part)[channel]) > 1u << 30)
                    atomic_min(sum + channel, 1u << 30);
        }
    }
}
