// Looping over neighbours, once compute/grid.py has sorted the particles. Build with the struct GRID. A kernel takes
// GRID_PARAMETERS, which the host passes as `*grid.arguments`:
//
//     FOR_CANDIDATES(other, here) {
//         const float3 offset = position[other].xyz - here;
//         if (other != self && dot3(offset, offset) < reach * reach) ...
//     }
//
// The candidates are the slots of the 27 cells around `here`: everything that was within the reach at the sort, the
// particle itself, and some that are farther away. Each comes once, in an order that depends on the particles alone.
// Cells are contiguous along x, so they come as nine ranges; a kernel that wants those calls `grid_range` itself.

#define GRID_PARAMETERS Grid grid, global const uint *starts
#define GRID grid, starts
#define GRID_ROWS 9
#define GRID_OWN_ROW 4

typedef struct {
    uint row;    // where its row along x begins in the table
    uint column; // from 1, so that there is always a cell before it
} Cell;

// Space is endless and the table isn't. Rows wrap around it, and columns fold back, which keeps neighbours adjacent.
Cell grid_cell(Grid grid, float3 position)
{
    const float3 place = fmin(fmax(position * grid.density, -1e9f), 1e9f); // which also drops NaN
    const int3 truncated = convert_int3(place);
    const int3 whole = truncated + (convert_float3(truncated) > place) - grid.corner; // a CPU's floor() is slow
    long row = (long)whole.y * grid.stride.x + (long)whole.z * grid.stride.y;
    if ((ulong)row >= grid.period) {
        row %= (long)grid.period;
        row += row < 0 ? grid.period : 0;
    }
    const uint column = (uint)whole.x + grid.margin;
    const Cell cell = {(uint)row, 1 + ((column & grid.columns ? ~column : column) & (grid.columns - 1))};
    return cell;
}

// Counts a particle in for the next sort. A ticket is its cell, and its turn there.
uint2 grid_ticket(Grid grid, global uint *counts, float3 position)
{
    const Cell cell = grid_cell(grid, position);
    return (uint2)(cell.row + cell.column, atomic_inc(counts + cell.row + cell.column));
}

uint grid_wrap(Grid grid, int row) { return row < 0 ? row + grid.period : row >= (int)grid.period ? row - grid.period : row; }

// The slots from x up to y hold three cells of one of the GRID_ROWS rows around a cell.
uint2 grid_range(GRID_PARAMETERS, Cell cell, int row)
{
    const uint level = grid_wrap(grid, cell.row + (row % 3 - 1) * grid.stride.x);
    const uint middle = grid_wrap(grid, level + (row / 3 - 1) * grid.stride.y) + cell.column;
    return (uint2)(starts[middle - 1], starts[middle + 2]);
}

// Nested loops, so `break` leaves one row only. It can be used once in a block.
#define FOR_CANDIDATES(other, position)                                                  \
    const Cell home_ = grid_cell(grid, position);                                        \
    uint2 range_;                                                                        \
    for (int row_ = 0; row_ < GRID_ROWS && (range_ = grid_range(GRID, home_, row_), 1); row_++) \
        for (uint other = range_.x; other < range_.y; other++)
