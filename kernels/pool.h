// A work-group's own sums of light, in local memory, for the pixels that its particles fall on.
//
// Each cell serves the first pixel that claims it. Light that finds its cell taken goes straight to the picture's sums.
// Those are integers, so it makes no difference which way any light went.
#include "splat.h"

#define POOL_CELLS 512

typedef struct {
    uint pixels[POOL_CELLS], red[POOL_CELLS], green[POOL_CELLS], blue[POOL_CELLS];
} Pool;

// Every work-item calls this, and `drain_pool` at the end.
void clear_pool(local Pool *pool)
{
    for (uint cell = get_local_id(0); cell < POOL_CELLS; cell += GROUP_SIZE) {
        pool->pixels[cell] = NOWHERE;
        pool->red[cell] = pool->green[cell] = pool->blue[cell] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

void pool_light(SPLAT_PARAMETERS, local Pool *pool, uint x, uint y, uint3 units)
{
    // Rows lie 37 cells apart, so a patch of pixels, or a streak in most directions, has no two in one cell.
    const uint pixel = y * splat.size.x + x, cell = (y * 37 + x) % POOL_CELLS;
    // A claim never changes, so reading one as it is made is safe either way.
    uint claim = ((volatile local uint *)pool->pixels)[cell];
    if (claim != pixel) {
        claim = claim == NOWHERE ? atomic_cmpxchg(pool->pixels + cell, NOWHERE, pixel) : claim;
        if (claim != NOWHERE && claim != pixel) {
            add_light(light, carries, cell_of(splat, pixel), pixel, units);
            return;
        }
    }
    atomic_add(pool->red + cell, units.x);
    atomic_add(pool->green + cell, units.y);
    atomic_add(pool->blue + cell, units.z);
}

void drain_pool(SPLAT_PARAMETERS, local Pool *pool)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint cell = get_local_id(0); cell < POOL_CELLS; cell += GROUP_SIZE) {
        const uint pixel = pool->pixels[cell];
        if (pixel != NOWHERE)
            add_light(light, carries, cell_of(splat, pixel), pixel, (uint3)(pool->red[cell], pool->green[cell], pool->blue[cell]));
    }
}
