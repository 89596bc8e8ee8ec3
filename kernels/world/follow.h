// The force that follows a curve. solvers/world/follow.py describes its table.
#include "basis.h"
#include "world/forces.h"

typedef struct {
    global const float *segments;
    int count;
    bool closed;
} Path;

// A segment's number, brought back onto the path: round it if it is closed, and otherwise to its end.
int on_path(Path path, int index) { return path.closed ? (index % path.count + path.count) % path.count : clamp(index, 0, path.count - 1); }

float3 segment_start(Path path, int index) { return vload3(0, path.segments + 8 * index); }
float3 segment_way(Path path, int index) { return vload3(0, path.segments + 8 * index + 4); }

float square_distance(Path path, int index, float3 point)
{
    const float3 offset = segment_start(path, index) + 0.5f * segment_way(path, index) - point;
    return dot3(offset, offset);
}

// The lattice has the segment that is nearest to a sample close by. This goes on from there, in ever shorter strides.
int nearest_segment(Path path, int index, float3 point)
{
    float least = square_distance(path, index, point);
    for (int stride = 16; stride > 0; stride /= 2) {
        const int behind = on_path(path, index - stride), ahead = on_path(path, index + stride);
        const float back = square_distance(path, behind, point), forth = square_distance(path, ahead, point);
        index = fmin(back, forth) >= least ? index : back < forth ? behind : ahead;
        least = fmin(least, fmin(back, forth));
    }
    return index;
}

FORCE(follow, Follow)
{
    const float3 point = to_local(force.rotation, body.position - force.position) * reciprocal(force.scale);
    const Lattice lattice = force.lattice;
    const uint3 cell = convert_uint3(fmin(fmax(lattice_place(lattice, point) + 0.5f, 0.0f), convert_float3(lattice.last)));
    const int guess = tables[lattice.start + cell.x + (lattice.last.x + 1) * (cell.y + (lattice.last.y + 1) * cell.z)];
    global const float *segments = tables + force.segments;
    const int first = segments[8 * guess + 3], count = segments[8 * guess + 7];
    const Path path = {segments + 8 * first, count < 0 ? -count : count, count < 0};
    const int index = nearest_segment(path, guess - first, point);

    const float3 way = segment_way(path, index), tangent = unit_or(way, (float3)(0.0f)), offset = segment_start(path, index) - point;
    const float3 inward = (offset - tangent * dot3(offset, tangent)) * force.scale;
    // Velocity lags by 1 / strength, so it aims at the direction that far ahead. That keeps particles on a bend.
    // The direction is the mean over twice that way, which also rounds a corner.
    const float lead = 2.0f * force.speed * reciprocal(fmax(force.strength * force.scale * length3(way), 1e-20f));
    const int ahead = on_path(path, index + (int)clamp(rint(lead), -0.25f * path.count, 0.25f * path.count));
    const float3 chord = (segment_start(path, ahead) + 0.5f * segment_way(path, ahead) - segment_start(path, index) - 0.5f * way) * sign(lead);
    const float3 heading = ahead == index ? tangent : unit_or(chord, tangent);
    const float3 flow = heading * (force.speed * force.strength * reciprocal(fmax(dot3(heading, tangent), 0.7f)));
    return make_force(to_world(force.rotation, inward * force.pull + flow), force.strength);
}
