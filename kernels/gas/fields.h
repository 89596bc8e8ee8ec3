// What a gas stores. solvers/gas/fields.py is the host's side of this.
//
//   faces     the velocity across each cell's faces, in three planes of floats: a staggered grid (Harlow and Welch, 1965)
//   flow      the velocity at each centre, and the pressure
//   scalars   smoke, heat, expansion and fuel
//   tint      what the smoke's colour lacks of white, times the smoke
//   openings  a bit for each face that gas can cross, and SOLID_CELL
#include "gas/cells.h"
#include "gas/walk.h"

#define SMOKE x
#define HEAT y
#define EXPANSION z
#define FUEL w

// The last lane of the scalars and the tint is negative in a solid cell, so that sampling them needs no openings.
#define IN_SOLID ((float4)(0.0f, 0.0f, 0.0f, -1.0f))

#define FASTEST 1e4f // m/s

// A face has the number of the cell above it. Each plane has one more than the cells along every axis.
size_t face_index(GasBox box, int axis, int3 cell) { return (size_t)axis * box.plane + ((cell.z * (box.size.y + 1) + cell.y) * box.pitch + cell.x); }

float3 low_faces(GasBox box, global const float *faces, int3 cell)
{
    return (float3)(faces[face_index(box, 0, cell)], faces[face_index(box, 1, cell)], faces[face_index(box, 2, cell)]);
}

float3 high_faces(GasBox box, global const float *faces, int3 cell)
{
    return (float3)(faces[face_index(box, 0, cell + axis_step(0))], faces[face_index(box, 1, cell + axis_step(1))],
                    faces[face_index(box, 2, cell + axis_step(2))]);
}

float sum3(float3 parts) { return parts.x + parts.y + parts.z; }

// Adds up x, y and z over the work-group, and takes the largest w. Every work-item must call it.
float4 combine(float4 a, float4 b) { return (float4)(a.xyz + b.xyz, fmax(a.w, b.w)); }

float4 group_figures(float4 own, local float4 *figures)
{
#if GROUP_SIZE > 1
    const uint item = get_local_id(0);
    figures[item] = own;
    for (uint width = GROUP_SIZE / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < width)
            figures[item] = own = combine(own, figures[item + width]);
    }
#endif
    return own;
}

// The last statement of a kernel that measures something: it leaves the work-group's part for `tally`.
#define REPORT(own, parts)                        \
    local float4 figures[GROUP_SIZE];             \
    own = group_figures(own, figures);            \
    if (parts && get_local_id(0) == 0)            \
    parts[get_global_id(0) / GROUP_SIZE] = own

// The rows of the totals.
enum Total {
    TOTAL_SMOKE,      // before the advection, after it, and what the advections so far have lost
    TOTAL_DIVERGENCE, // the sum of what there is to remove, and the cells that aren't solid
    TOTAL_PROJECTION, // the squared divergence before and after it, and in w the largest squared speed
};
