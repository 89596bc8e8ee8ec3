// Finding the grains that one touches. A GPU spends its time here waiting for memory, so loads go out together.
#include "compute/grid.h"
#include "crowd.h"
#include "granular/contact.h"

#define LONGEST_RANGE 128 // three cells hold about five grains, unless they are crushed
#define TESTED (ON_CPU ? 1 : 6)

bool touches(Grain own, float4 place)
{
    const float3 offset = own.position - place.xyz;
    const float reach = own.radius + fabs(place.w);
    return dot3(offset, offset) < reach * reach;
}

// A bit for each of TESTED slots, from `first` on, whose grain touches `own`.
uint touched(PARTICLE_PARAMETERS, Grain own, uint slot, uint first, uint end, uint stride)
{
    uint bits = 0;
#pragma unroll
    for (uint each = 0; each < TESTED; each++) {
        const uint other = first + each * stride;
        bits |= (touches(own, position_column[min(other, end - 1)]) & (other < end) & (other != slot)) << each;
    }
    return bits;
}

// Returns how many there are, and lists the first CONTACTS of them.
uint list_contacts(GRID_PARAMETERS, PARTICLE_PARAMETERS, Grain own, uint slot, uint touching[CONTACTS], bool *crushed)
{
    const Cell cell = grid_cell(grid, own.position);
    uint2 ranges[GRID_ROWS];
#pragma unroll
    for (int row = 0; row < GRID_ROWS; row++)
        ranges[row] = grid_range(GRID, cell, row);
    uint found = 0;
    *crushed = false;
#if !ON_CPU
#pragma unroll
#endif
    for (int row = 0; row < GRID_ROWS; row++) {
        const uint2 range = ranges[row];
        const uint stride = crowd_stride(range, LONGEST_RANGE);
        *crushed |= stride > 1;
        for (uint first = range.x; first < range.y; first += TESTED * stride)
            for (uint bits = touched(PARTICLES, own, slot, first, range.y, stride); bits; bits &= bits - 1, found++)
                if (found < CONTACTS)
                    touching[found] = first + (TESTED > 1 ? 31 - clz(bits & -bits) : 0) * stride;
    }
    return found;
}

// If either grain may have forgotten the pair, both do.
Memory touch(Granular settings, PARTICLE_PARAMETERS, Grain own, Grain other, const Partners *partners, Load *load)
{
    Memory memory = {(float3)(0.0f), 0.0f};
    if (!own.forgetful && !other.forgetful)
        memory = recall(PARTICLES, partners, other.identity);
    add_contact(settings, own, other, &memory, load);
    return memory;
}

// For the rare grain with more contacts than it can list.
void touch_unlisted(Granular settings, GRID_PARAMETERS, PARTICLE_PARAMETERS, Grain own, uint slot, const Partners *partners, Load *load)
{
    const Cell cell = grid_cell(grid, own.position);
    uint found = 0;
#pragma unroll 1
    for (int row = 0; row < GRID_ROWS; row++) {
        const uint2 range = grid_range(GRID, cell, row);
#pragma unroll 1
        for (uint other = range.x; other < range.y; other += crowd_stride(range, LONGEST_RANGE))
            if (other != slot && touches(own, position_column[other]) && ++found > CONTACTS)
                touch(settings, PARTICLES, own, load_grain(PARTICLES, other), partners, load);
    }
}
