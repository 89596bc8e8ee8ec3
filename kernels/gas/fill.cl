// Emitters whose shape has a formula feed the cells around it, by how much of each they cover.
#include "gas/feed.h"

float length2(float x, float y) { return sqrt(x * x + y * y); }

// The share of a cell that lies inside a surface, from how deep its centre is, in cells.
float inside(float depth) { return saturate(0.5f + depth); }

// Of a solid, or of its skin alone.
float solid_or_skin(Shape shape, float depth, float per_cell)
{
    return inside((shape.hollow ? 0.5f * shape.thickness - fabs(depth) : depth) * per_cell);
}

// The host has widened whatever is thinner than a cell. A hollow shape's `thickness` is that of its skin.
float coverage_of(Shape shape, float3 place, float per_cell)
{
    const float out = length2(place.x, place.z), half_thickness = 0.5f * shape.thickness;
    switch (shape.kind) {
    case BOX: {
        const float3 depths = 0.5f * shape.size - fabs(place);
        return shape.hollow ? solid_or_skin(shape, fmin(depths.x, fmin(depths.y, depths.z)), per_cell)
                            : inside(depths.x * per_cell) * inside(depths.y * per_cell) * inside(depths.z * per_cell);
    }
    case DISC: return inside((shape.radius - out) * per_cell) * inside((half_thickness - fabs(place.y)) * per_cell);
    case RING: return inside((half_thickness - length2(out - shape.radius, place.y)) * per_cell);
    case LINE: return inside((half_thickness - length2(place.y, place.z)) * per_cell) * inside((0.5f * shape.length - fabs(place.x)) * per_cell);
    case CONE: {
        const float depth = (place.y * shape.radius - out * shape.length) * reciprocal(length2(shape.radius, shape.length));
        return solid_or_skin(shape, depth, per_cell) * inside((shape.length - place.y) * per_cell) * inside((place.y + half_thickness) * per_cell);
    }
    default: return solid_or_skin(shape, shape.radius - length3(place), per_cell);
    }
}

// The block of cells starts at `corner`. A moving emitter is taken at `source.samples` places along its way.
CELL_KERNEL fill(int4 extent, int3 corner, FEED_PARAMETERS)
{
    FOR_EACH_CELL(offset, extent) {
        const float3 arm = point_at(box, convert_float3(corner + offset)) - source.position;
        float cover = 0.0f, touch = 0.0f;
        float3 place = 0.0f;
        for (uint sample = 0; sample < source.samples; sample++) {
            const float3 then = to_local(source.rotation, arm + source.travel * ((sample + 0.5f) / source.samples));
            const float coverage = coverage_of(source.shape, then, reciprocal(box.cell));
            cover += coverage;
            if (coverage > touch)
                touch = coverage, place = then;
        }
        if (touch > 0.0f) {
            const float3 carried = source.travel * source.per_second + cross(source.spin, to_world(source.rotation, place));
            feed_cell(FEED, corner + offset, cover * source.share / source.samples, touch,
                      launch_at(source, place, (float3)(0.0f)) + carried * source.inherit_velocity, (float3)(1.0f));
        }
    }
}
