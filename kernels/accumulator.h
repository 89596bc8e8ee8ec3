// A work-group's own sums of light, in local memory, for the pixels that its particles fall on.
//
// Each cell serves the first pixel that claims it. Light that finds its cell taken goes straight to the picture's sums.
// Those are integers, so it makes no difference which way any light went.
#include "splat.h"

#define ACCUMULATOR_CELLS 512
#define MOST_MISSES 2
#define ACCUMULATOR_UNITS (0x80000000u / (GROUP_SIZE * MOST_ROUNDS)) // the most from one particle, so that no cell can wrap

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

// Whether the pixel has its cell, or now gets it. A claim never changes, so reading one as it is made is safe either way.
bool claim_cell(local Accumulator *accumulator, uint cell, uint pixel)
{
    uint claim = ((volatile local uint *)accumulator->pixels)[cell];
    if (claim == NOWHERE)
        claim = atomic_cmpxchg(accumulator->pixels + cell, NOWHERE, pixel);
    return claim == pixel || claim == NOWHERE;
}

// `misses` counts the work-item's spots in a row that found no cell. Where light is too scattered, it stops looking.
void accumulate_spot(SPLAT_PARAMETERS, local Accumulator *accumulator, Spot spot, uint *misses)
{
    if (spot.pixel == NOWHERE)
        return;
    // Rows lie 37 cells apart, so a patch of pixels, or a streak in most directions, has no two in one cell.
    const uint cell = (spot.pixel + spot.row * (37 - splat.size.x)) % ACCUMULATOR_CELLS;
    if (*misses < MOST_MISSES && (spot.red | spot.green | spot.blue) < ACCUMULATOR_UNITS && claim_cell(accumulator, cell, spot.pixel)) {
        *misses = 0;
        atomic_add(accumulator->red + cell, spot.red);
        atomic_add(accumulator->green + cell, spot.green);
        atomic_add(accumulator->blue + cell, spot.blue);
    } else {
        ++*misses;
        add_spot(SPLAT, spot);
    }
}

void flush_accumulator(SPLAT_PARAMETERS, local Accumulator *accumulator)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint cell = get_local_id(0); cell < ACCUMULATOR_CELLS; cell += GROUP_SIZE) {
        const uint pixel = accumulator->pixels[cell];
        add_spot(SPLAT, (Spot){pixel, accumulator->red[cell], accumulator->green[cell], accumulator->blue[cell]});
    }
}
