// How work-items share a block of cells. solvers/gas/walk.py launches these kernels.
//
// On a CPU each takes a row. On a GPU a work-group takes a tile of x and y through `extent.w` layers of z, so that the
// layers which a stencil reads are still in the cache from the layer before.

#define CELL_KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void

#if ON_CPU
#define WALKED x

// The first cell, and in w where the walk ends.
int4 walk_of(int4 extent)
{
    const int row = get_global_id(0), z = row / max(extent.y, 1);
    return (int4)(0, row - z * extent.y, z, z < extent.z ? extent.x : 0);
}
#else
#define WALKED z
#define TILE_HEIGHT (GROUP_SIZE / TILE_WIDTH)

int4 walk_of(int4 extent)
{
    const uint tile = get_global_id(0) / GROUP_SIZE, item = get_local_id(0);
    const uint across = max((extent.x + TILE_WIDTH - 1) / TILE_WIDTH, 1), up = max((extent.y + TILE_HEIGHT - 1) / TILE_HEIGHT, 1);
    const uint row = tile / across, layer = row / up;
    const int x = (tile - row * across) * TILE_WIDTH + item % TILE_WIDTH, y = (row - layer * up) * TILE_HEIGHT + item / TILE_WIDTH;
    const int z = layer * extent.w;
    return (int4)(x, y, z, x < extent.x && y < extent.y ? min(z + extent.w, extent.z) : 0);
}
#endif

#define FOR_EACH_CELL(cell, extent)    \
    const int4 walk = walk_of(extent); \
    _Pragma("unroll 1") for (int3 cell = walk.xyz; cell.WALKED < walk.w; cell.WALKED++)

#define COMPONENT(vector, axis) ((axis) == 0 ? (vector).x : (axis) == 1 ? (vector).y : (vector).z)

int3 axis_step(int axis) { return (int3)(axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0); }
