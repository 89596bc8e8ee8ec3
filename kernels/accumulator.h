// A work-group's own sums of light, in local memory, for the pixels that its particles fall on.
//
// Each cell serves the first pixel that claims it. Light that finds its cell taken goes straight to the picture's sums.
// Those are integers, so it makes no difference which way any light went.
#include "splat.h"

#define ACCUMULATOR_CELLS 512

typedef struct {
    uint pixels[ACCUMULATOR_CELLS], red[ACCUMULATOR_CELLS], green[ACCUMULATOR_CELLS], blue[ACCUMULATOR_CELLS];
} Accumulator;

// Every work-item calls this, and `flush_accumulator` at the end.
void clear_accumulator(local Accumulator *accumulator)
{
    for (uint cell = get_local_id(0); cell < ACCUMULATOR_CELLS; cell += GROUP_SIZE) {
        accumulator->pixels[cell] = NOWHERE;
        accumulator->red[cell] = accumulator->green[cell] = accumulator->blue[cell] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

void accumulate_light(SPLAT_PARAMETERS, local Accumulator *accumulator, uint x, uint y, uint3 units)
{
    // Rows lie 37 cells apart, so a patch of pixels, or a streak in most directions, has no two in one cell.
    const uint pixel = y * splat.size.x + x, cell = (y * 37 + x) % ACCUMULATOR_CELLS;
    // A claim never changes, so reading one as it is made is safe either way.
    uint claim = ((volatile local uint *)accumulator->pixels)[cell];
    if (claim != pixel) {
        claim = claim == NOWHERE ? atomic_cmpxchg(accumulator->pixels + cell, NOWHERE, pixel) : claim;
        if (claim != NOWHERE && claim != pixel) {
            add_light(light, carries, cell_of(splat, pixel), pixel, units);
            return;
        }
    }
    atomic_add(accumulator->red + cell, units.x);
    atomic_add(accumulator->green + cell, units.y);
    atomic_add(accumulator->blue + cell, units.z);
}

void flush_accumulator(SPLAT_PARAMETERS, local Accumulator *accumulator)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint cell = get_local_id(0); cell < ACCUMULATOR_CELLS; cell += GROUP_SIZE) {
        const uint pixel = accumulator->pixels[cell];
        if (pixel != NOWHERE)
            add_light(light, carries, cell_of(splat, pixel), pixel, (uint3)(accumulator->red[cell], accumulator->green[cell], accumulator->blue[cell]));
    }
}
