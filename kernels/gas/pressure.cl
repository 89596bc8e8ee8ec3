// The projection: a pressure, found by multigrid, takes all divergence out of the velocity but the gas's own expansion.
//
// The "pressure" here is in m/s: its difference across a face is what it takes from the velocity there.
#include "gas/multigrid.h"

#define AIR_DENSITY 1.2f // kg/m^3
#define COARSEST_SWEEPS 4

// The share of the pressure's push that the faces get a second time, for the next advection to carry. Pushing at both
// ends of a path keeps the energy that pushing at one end loses (Zehnder et al., 2018). At 1, the pressure would ring.
#define REFLECTION 0.6f

// The finest level's pressure and excess lie in one buffer, and all coarser levels' in another.
#define FINE_PARAMETERS global const uchar *restrict openings, global float *fine, global const float4 *restrict totals
#define COARSE_PARAMETERS global const uchar *restrict coarse_links, global float *coarse, int coarse_slots
#define FINE_EXCESS (fine + 2 * (size_t)level.each_colour)
#define COARSE_EXCESS (coarse + coarse_slots)

float mean_excess(GasBox box, global const float4 *totals)
{
    return box.open_walls || !totals ? 0.0f : totals[TOTAL_DIVERGENCE].x / fmax(totals[TOTAL_DIVERGENCE].y, 1.0f);
}

// `solid` has a byte for each cell, or is null.
CELL_KERNEL find_openings(int4 extent, GasBox box, global const uchar *restrict solid, global uchar *restrict openings)
{
    FOR_EACH_CELL(cell, extent) {
        uint open = 0;
#pragma unroll
        for (int side = 0; side < 6; side++) {
            const int3 other = cell + axis_step(side / 2) * (side % 2 ? 1 : -1);
            const bool outside = (uint)COMPONENT(other, side / 2) >= (uint)COMPONENT(box.size, side / 2);
            open |= (outside ? box.open_walls >> side & 1 : !(solid && solid[index_in(box.size, other)])) << side;
        }
        openings[index_in(box.size, cell)] = solid && solid[index_in(box.size, cell)] ? SOLID_CELL : open;
    }
}

CELL_KERNEL link_coarser(int4 extent, GasBox box, GasLevel level, global const uchar *openings, global uchar *coarse_links)
{
    FOR_EACH_CELL(parent, extent)
        ((global uint4 *)coarse_links)[slot_of(coarser(level), parent)] = coarse_links_of(!level.number, level, level.number ? coarse_links : openings, box, parent);
}

CELL_KERNEL find_divergence(int4 extent, GasBox box, GasLevel level, global const uchar *restrict openings, global const float *restrict faces,
                            global const Quad *restrict scalars, global float *restrict fine, global float4 *restrict parts)
{
    float4 total = 0.0f;
    FOR_EACH_CELL(cell, extent) {
        const int index = index_in(box.size, cell);
        const float outflow = sum3(high_faces(box, faces, cell) - low_faces(box, faces, cell));
        const float linked = openings[index] & ~SOLID_CELL ? 1.0f : 0.0f, excess = (outflow - unpack_quad(scalars[index]).EXPANSION * box.cell) * linked;
        pose(true, level, openings, fine, FINE_EXCESS, cell, excess);
        total.xy += (float2)(excess, linked);
    }
    REPORT(total, parts);
}

CELL_KERNEL relax_finest(int4 extent, GasBox box, GasLevel level, FINE_PARAMETERS, int colour)
{
    const float mean = mean_excess(box, totals);
    FOR_EACH_CELL(pair, extent)
        relax_cell(true, level, openings, fine, FINE_EXCESS, mean, colour, pair);
}

CELL_KERNEL relax(int4 extent, GasLevel level, COARSE_PARAMETERS, int colour)
{
    FOR_EACH_CELL(pair, extent)
        relax_cell(false, level, coarse_links, coarse, COARSE_EXCESS, 0.0f, colour, pair);
}

CELL_KERNEL restrict_finest(int4 extent, GasBox box, GasLevel level, FINE_PARAMETERS, COARSE_PARAMETERS)
{
    const float mean = mean_excess(box, totals);
    FOR_EACH_CELL(parent, extent)
        pose(false, coarser(level), coarse_links, coarse, COARSE_EXCESS, parent, residual_of_children(true, level, openings, fine, FINE_EXCESS, mean, parent));
}

void restrict_cell(GasLevel level, COARSE_PARAMETERS, int3 parent)
{
    pose(false, coarser(level), coarse_links, coarse, COARSE_EXCESS, parent, residual_of_children(false, level, coarse_links, coarse, COARSE_EXCESS, 0.0f, parent));
}

CELL_KERNEL restrict_coarse(int4 extent, GasLevel level, COARSE_PARAMETERS)
{
    FOR_EACH_CELL(parent, extent)
        restrict_cell(level, coarse_links, coarse, coarse_slots, parent);
}

// `pressure` is the buffer that holds `level`.
CELL_KERNEL correct(int4 extent, GasBox box, GasLevel level, global float *pressure, COARSE_PARAMETERS)
{
    FOR_EACH_CELL(parent, extent)
        correct_children(box, level, pressure, coarse_links, coarse, parent);
}

// Gives each work-item of the group some cells of a block, and waits for all of them.
#define TOGETHER(cell, size, statement)                                                                  \
    for (int index = get_local_id(0); index < (size).x * (size).y * (size).z; index += GROUP_SIZE) {     \
        const int3 cell = (int3)(index % (size).x, index / (size).x % (size).y, index / ((size).x * (size).y)); \
        statement;                                                                                       \
    }                                                                                                    \
    barrier(CLK_GLOBAL_MEM_FENCE)

// The part of a V-cycle from `top` down to the level `depth` below it and back, in one work-group, since launches
// would cost more than these few cells do. On the way down, each level's first red sweep came with its problem.
CELL_KERNEL cycle_smallest(GasBox box, GasLevel top, int depth, COARSE_PARAMETERS)
{
    for (int visit = 0; visit <= 2 * depth && coarse; visit++) {
        const bool rising = visit > depth;
        GasLevel level = top;
        for (int down = 0; down < (rising ? 2 * depth - visit : visit); down++)
            level = coarser(level);
        const int3 pairs = (int3)(level.pitch, level.size.yz), parents = coarser(level).size;
        TOGETHER(parent, rising ? parents : (int3)(0), correct_children(box, level, coarse, coarse_links, coarse, parent));
        for (int sweep = rising ? 0 : 1; sweep < 2 * (visit == depth ? COARSEST_SWEEPS : COARSE_SWEEPS); sweep++) {
            TOGETHER(pair, pairs, relax_cell(false, level, coarse_links, coarse, COARSE_EXCESS, 0.0f, sweep & 1, pair));
        }
        TOGETHER(parent, visit < depth ? parents : (int3)(0), restrict_cell(level, coarse_links, coarse, coarse_slots, parent));
    }
}

float3 tamed(float3 velocity) { return fmin(fmax(velocity, -FASTEST), FASTEST); }

CELL_KERNEL project(int4 extent, GasBox box, GasLevel level, float dt, FINE_PARAMETERS, global const float *restrict faces,
                    global float *restrict new_faces, global Quad *restrict flow, global float4 *restrict parts)
{
    const float mean = mean_excess(box, totals);
    float4 total = 0.0f;
    FOR_EACH_CELL(cell, extent) {
        const Sides open = conductances_at(true, level, openings, cell), around = pressures_around(level, fine, cell);
        const float own = fine[slot_of(level, cell)], linked = sum3(open.low + open.high) > 0.0f ? 1.0f : 0.0f;
        const float before = (FINE_EXCESS[slot_of(level, cell)] - mean) * linked;
        const float3 low_push = (around.low - own) * open.low, high_push = (own - around.high) * open.high;
        const float3 low = low_faces(box, faces, cell) + low_push, high = high_faces(box, faces, cell) + high_push;
        const float3 velocity = tamed(0.5f * (low + high));
        const float3 new_low = tamed(low + REFLECTION * low_push), new_high = tamed(high + REFLECTION * high_push);
#pragma unroll
        for (int axis = 0; axis < 3; axis++) {
            new_faces[face_index(box, axis, cell)] = COMPONENT(new_low, axis);
            if (COMPONENT(cell, axis) == COMPONENT(box.size, axis) - 1)
                new_faces[face_index(box, axis, cell + axis_step(axis))] = COMPONENT(new_high, axis);
        }
        flow[index_in(box.size, cell)] = pack_quad((float4)(velocity, own * linked * ((1.0f + REFLECTION) * AIR_DENSITY * box.cell * reciprocal(dt))));
        const float after = before + sum3(high_push - low_push);
        total = combine(total, (float4)(before * before, after * after, 0.0f, dot3(velocity, velocity)));
    }
    REPORT(total, parts);
}

// One work-group adds up the parts of one of the totals. That of the smoke keeps count of what has been lost.
CELL_KERNEL tally(int count, global const float4 *restrict parts, int which, int conserves, global float4 *restrict totals)
{
    local float4 figures[GROUP_SIZE];
    float4 total = 0.0f;
#pragma unroll 8
    for (int part = get_local_id(0); part < count; part += GROUP_SIZE)
        total = combine(total, parts[part]);
    total = group_figures(total, figures);
    if (count && get_local_id(0) == 0) {
        if (which == TOTAL_SMOKE) // smoke that is gone for good, as when a collider covers it all, is written off
            total.z = conserves ? clamp(totals[which].z + total.x - total.y, -total.y, total.y) : 0.0f;
        totals[which] = total;
    }
}
