// Surface tension, as an attraction between particles with the potential −(1 − r² / TENSION_RANGE²)³.
// solvers/fluid/tension.py has its strength.
//
// It conserves momentum and energy, so a drop neither swims nor boils. Its range is about twice the density kernel's:
// at a shorter one the surface freezes into a crust, and a block never becomes round.
#include "compute/grid.h"
#include "fluid/neighbours.h"
#include "fluid/solids.h"

#define MOST_ATTRACTED 1024u // in a row of three cells, where water has 192: it bounds the work in any crush

// Where the particles will be `lead` seconds on. A force that lagged behind them would feed the surface's ripples.
kernel void fluid_predict(uint count, float lead, global const float4 *position, global const float4 *velocity, global float4 *predicted)
{
    const uint self = get_global_id(0);
    if (self < count)
        predicted[self] = (float4)(position[self].xyz + velocity[self].xyz * lead, 0.0f);
}

// `position` is sorted by a grid of its own, and `order` has each particle's slot among the `accelerations`.
kernel void fluid_tension(uint count, GRID_PARAMETERS, WORLD_PARAMETERS, float ago, float range, float attraction, float adhesion,
                          global const float4 *position, global const uint *order, global float4 *accelerations)
{
    const uint self = get_global_id(0);
    if (self >= count)
        return;
    SET_SUBJECT(order[self]);
    const float3 here = position[self].xyz;
    const Cell cell = grid_cell(grid, here);
    const float shrink = 1.0f / (range * range);
    Sums pull = {0};
    for (int row = 0; row < GRID_ROWS; row++) {
        const uint2 slots = grid_range(GRID, cell, row);
        const uint end = min(slots.y, slots.x + MOST_ATTRACTED);
        for (uint first = slots.x; first < end; first += 4) {
            const uint4 others = first + (uint4)(0, 1, 2, 3);
            const Vectors4 there = gather(position, others < end ? others : (uint4)(self));
            const float4 x = there.x - here.x, y = there.y - here.y, z = there.z - here.z;
            const float4 near = 1.0f - (x * x + y * y + z * z) * shrink, weight = near > 0.0f ? near * near : 0.0f;
            pull = plus_scaled(pull, x, y, z, weight);
        }
    }
    const Profile half_space = {range, 0.0f, 0.5f, 1.0f};
    const float3 to_solids = -solids_within(WORLD, half_space, here, ago).away;
    accelerations[order[self]].xyz += totals(pull) * (attraction / range) + to_solids * adhesion;
}
