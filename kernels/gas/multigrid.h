// The levels of the pressure solve, and what a V-cycle does to one cell of them.
//
// Each level is a finite-volume problem in units of the finest cells: the sum over a cell's faces of conductance times
// (the neighbour's pressure - its own) equals its `excess`. Beyond an open wall the pressure is 0. A level's last cells
// are narrower where the size is odd, so any size coarsens. Red and black cells are stored apart, so that a sweep of one
// colour reads and writes whole lines of memory.
#include "gas/fields.h"

typedef struct {
    float3 low, high;
} Sides;

// `links` has the finest level's openings, or the coarser ones' conductances: two quads a cell.
#define LEVEL_PARAMETERS bool finest, GasLevel level, global const uchar *links
#define LEVEL finest, level, links

GasLevel coarser(GasLevel level)
{
    const int3 size = (level.size + 1) / 2;
    const int pitch = (size.x + 1) / 2;
    const GasLevel next = {size, level.number + 1, pitch, pitch * size.y * size.z, level.number ? level.start + 2 * level.each_colour : 0};
    return next;
}

int colour_of(int3 cell) { return (cell.x + cell.y + cell.z) & 1; }
int slot_of(GasLevel level, int3 cell) { return level.start + colour_of(cell) * level.each_colour + (cell.z * level.size.y + cell.y) * level.pitch + (cell.x >> 1); }
bool is_within(int3 size, int3 cell) { return cell.x < size.x && cell.y < size.y && cell.z < size.z; }
int3 child_of(int3 cell, int which) { return 2 * cell + (int3)(which & 1, which >> 1 & 1, which >> 2); }

// A cell's edges in finest cells. One that lies beyond a wall is as wide as those, since the pressure is 0 at its centre.
float3 edges_of(GasBox box, GasLevel level, int3 cell)
{
    const int edge = 1 << level.number;
    const int3 within = min(box.size - cell * edge, edge);
    return convert_float3((int3)(cell.x < 0 ? 1 : max(within.x, 1), cell.y < 0 ? 1 : max(within.y, 1), cell.z < 0 ? 1 : max(within.z, 1)));
}

Sides conductances_at(LEVEL_PARAMETERS, int3 cell)
{
    if (finest) {
        const uint open = links[index_in(level.size, cell)];
        const Sides sides = {low_sides(open), high_sides(open)};
        return sides;
    }
    const uint4 quads = ((global const uint4 *)links)[slot_of(level, cell)];
    const Sides sides = {unpack_quad(quads.xy).xyz, unpack_quad(quads.zw).xyz};
    return sides;
}

Sides pressures_around(GasLevel level, global const float *pressure, int3 cell)
{
    const int other = slot_of(level, cell) + (colour_of(cell) ? -level.each_colour : level.each_colour);
    const int right = other + (cell.x & 1), row = level.pitch, layer = level.pitch * level.size.y;
    const int3 last = level.size - 1;
    const Sides around = {
        (float3)(cell.x ? pressure[right - 1] : 0.0f, cell.y ? pressure[other - row] : 0.0f, cell.z ? pressure[other - layer] : 0.0f),
        (float3)(cell.x < last.x ? pressure[right] : 0.0f, cell.y < last.y ? pressure[other + row] : 0.0f, cell.z < last.z ? pressure[other + layer] : 0.0f)};
    return around;
}

// What is left of a cell's excess. `mean` is the part that a closed room can't get rid of.
float residual_at(Sides conductance, GasLevel level, global const float *pressure, global const float *excess, float mean, int3 cell)
{
    const Sides around = pressures_around(level, pressure, cell);
    const float own = pressure[slot_of(level, cell)];
    const float left = excess[slot_of(level, cell)] - mean - sum3(conductance.low * (around.low - own) + conductance.high * (around.high - own));
    return sum3(conductance.low + conductance.high) > 0.0f ? left : 0.0f;
}

// The change of pressure by which over-relaxation answers a residual (Yavneh, 1996).
float relaxation(Sides conductance, float residual) { return -OVER_RELAXATION * residual * reciprocal(sum3(conductance.low + conductance.high) + 1e-12f); }

// Sets a cell's problem, and takes the red sweep from a pressure of 0 with it.
void pose(LEVEL_PARAMETERS, global float *pressure, global float *excess, int3 cell, float amount)
{
    const Sides conductance = conductances_at(LEVEL, cell);
    const bool linked = sum3(conductance.low + conductance.high) > 0.0f;
    excess[slot_of(level, cell)] = amount;
    pressure[slot_of(level, cell)] = linked && !colour_of(cell) ? relaxation(conductance, amount) : 0.0f;
}

// `pair` counts pairs of cells along x, of which one has the colour.
void relax_cell(LEVEL_PARAMETERS, global float *pressure, global const float *excess, float mean, int colour, int3 pair)
{
    const int3 cell = (int3)(2 * pair.x + ((pair.y + pair.z + colour) & 1), pair.yz);
    if (cell.x < level.size.x) {
        const Sides conductance = conductances_at(LEVEL, cell);
        pressure[slot_of(level, cell)] += relaxation(conductance, residual_at(conductance, level, pressure, excess, mean, cell));
    }
}

float residual_of_children(LEVEL_PARAMETERS, global const float *pressure, global const float *excess, float mean, int3 parent)
{
    float sum = 0.0f;
#pragma unroll
    for (int which = 0; which < 8; which++) {
        const int3 child = child_of(parent, which), cell = min(child, level.size - 1);
        const float residual = residual_at(conductances_at(LEVEL, cell), level, pressure, excess, mean, cell);
        sum += is_within(level.size, child) ? residual : 0.0f;
    }
    return sum;
}

// Adds a coarse cell's pressure to its children's. It slopes as the flow through its faces says, so not into a wall.
void correct_children(GasBox box, GasLevel level, global float *pressure, global const uchar *coarse_links, global const float *coarse_pressure, int3 parent)
{
    const GasLevel coarse = coarser(level);
    const Sides conductance = conductances_at(false, coarse, coarse_links, parent), around = pressures_around(coarse, coarse_pressure, parent);
    const float own = coarse_pressure[slot_of(coarse, parent)];
    const float3 edges = edges_of(box, coarse, parent), first = edges_of(box, level, 2 * parent), areas = edges.yzx * edges.zxy;
    const float3 per_area = 0.5f * (float3)(reciprocal(areas.x), reciprocal(areas.y), reciprocal(areas.z));
    const float3 low = (around.low - own) * conductance.low * per_area * (edges - first), high = (around.high - own) * conductance.high * per_area * first;
    float corrected[8]; // all loads go out before the first store
#pragma unroll
    for (int which = 0; which < 8; which++)
        corrected[which] = pressure[slot_of(level, min(child_of(parent, which), level.size - 1))] + own + (which & 1 ? high.x : low.x) +
                           (which & 2 ? high.y : low.y) + (which & 4 ? high.z : low.z);
#pragma unroll
    for (int which = 0; which < 8; which++)
        if (is_within(level.size, child_of(parent, which)))
            pressure[slot_of(level, child_of(parent, which))] = corrected[which];
}

// A coarse cell's conductances. A face that is partly closed counts as more open than it is: a level that finds a hole
// harder to pass than it is would overshoot, and the cycle could diverge.
uint4 coarse_links_of(LEVEL_PARAMETERS, GasBox box, int3 parent)
{
    const GasLevel coarse = coarser(level);
    const int3 first = 2 * parent, last = min(first + 1, level.size - 1);
    Sides sum = {(float3)(0.0f), (float3)(0.0f)};
#pragma unroll 1
    for (int which = 0; which < 8; which++) {
        const int3 child = child_of(parent, which);
        if (is_within(level.size, child)) {
            const Sides own = conductances_at(LEVEL, child);
            sum.low += child == first ? own.low : (float3)(0.0f);
            sum.high += child == last ? own.high : (float3)(0.0f);
        }
    }
    const float3 edges = edges_of(box, coarse, parent), areas = edges.yzx * edges.zxy;
    const float3 low = fmin(sum.low * 0.5f * (edges_of(box, level, first) + edges_of(box, level, first - 1)) / areas, 1.0f);
    const float3 high = fmin(sum.high * 0.5f * (edges_of(box, level, last) + edges_of(box, level, last + 1)) / areas, 1.0f);
    return (uint4)(pack_quad((float4)(low * (2.0f - low) * areas * 2.0f / (edges + edges_of(box, coarse, parent - 1)), 0.0f)),
                   pack_quad((float4)(high * (2.0f - high) * areas * 2.0f / (edges + edges_of(box, coarse, parent + 1)), 0.0f)));
}
