// Even random places in a shape, in its own frame. scene/shapes.py describes the shapes.
#include "random.h"

#define STRETCH 256 // births whose places are mixed at random, so that they make no pattern

enum ShapeKind { POINT, SPHERE, BOX, DISC, RING, CONE, LINE, TRIANGLES, PIXELS, TEXT, DRAWING, CURVE };

#define SURFACE_PARAMETERS global const uint *cumulative, global const float *patches
#define SURFACE cumulative, patches

typedef struct {
    float3 position;
    float3 normal;
    float3 color;
    float3 tangent; // on a curve; otherwise zero
    float3 velocity; // on an animated mesh; otherwise zero
} Place;

Place make_place(float3 position, float3 normal)
{
    const Place place = {position, normal, (float3)(1.0f)};
    return place;
}

float centred(uint *stream) { return next_float(stream) - 0.5f; }

// Each shape takes its longest coordinate from a random number that `main_coordinate` makes, and the rest from `stream`.
float3 turn_at(uint coordinate)
{
    const float angle = TAU * unit_float(coordinate);
    return (float3)(native_cos(angle), 0.0f, native_sin(angle));
}

float3 direction_at(uint coordinate, uint *stream)
{
    const float height = 2.0f * centred(stream);
    return turn_at(coordinate) * sqrt(1.0f - height * height) + (float3)(0.0f, height, 0.0f);
}

// Evenly spaced over all its values. Where many are born together, the `rank`th of that `batch_size` comes just after
// the one before. Particles that a GPU works on together then stay near each other, and share their pixels.
uint even_coordinate(ulong id, uint seed, uint rank, uint batch_size)
{
    if (batch_size < 2 * STRETCH)
        return (uint)id * GOLDEN_STEP + seed;
    return key_of(id - rank, seed) + (uint)(((ulong)rank << 32) / batch_size);
}

// The same, but at random within a narrow stretch.
uint main_coordinate(ulong id, uint seed, uint rank, uint batch_size, uint *stream)
{
    if (batch_size < 2 * STRETCH)
        return (uint)(id / 64) * GOLDEN_STEP + seed + mul_hi(next_bits(stream), 0xffffffffu);
    return even_coordinate(id, seed, rank, batch_size) + mul_hi(next_bits(stream), 0xffffffffu / (batch_size / STRETCH));
}

Place in_sphere(Shape shape, uint coordinate, uint *stream)
{
    const float3 direction = direction_at(coordinate, stream);
    return make_place(direction * (shape.radius * (shape.hollow ? 1.0f : next_ball_radius(stream))), direction);
}

Place in_box(Shape shape, uint coordinate, uint *stream)
{
    float3 share;
    share.x = unit_float(coordinate) - 0.5f;
    share.y = centred(stream);
    share.z = centred(stream);
    if (!shape.hollow)
        return make_place(share * shape.size, unit_or(share * shape.size, (float3)(0, 1, 0)));
    const float3 areas = shape.size.yzx * shape.size.zxy;
    const float pick = next_float(stream) * (areas.x + areas.y + areas.z);
    const float3 axis = pick < areas.x ? (float3)(1, 0, 0) : pick < areas.x + areas.y ? (float3)(0, 1, 0) : (float3)(0, 0, 1);
    const float3 normal = copysign(axis, share) * axis;
    return make_place((share * (1.0f - axis) + 0.5f * normal) * shape.size, normal);
}

Place in_disc(Shape shape, uint coordinate, uint *stream)
{
    const float3 outward = turn_at(coordinate);
    float3 position = outward * (shape.radius * sqrt(next_float(stream)));
    position.y = shape.thickness * centred(stream);
    return make_place(position, outward);
}

// A point of a tube's cross-section.
float2 in_tube(Shape shape, uint *stream)
{
    const float2 turn = next_turn(stream);
    return turn * (0.5f * shape.thickness * sqrt(next_float(stream)));
}

Place in_ring(Shape shape, uint coordinate, uint *stream)
{
    const float3 outward = turn_at(coordinate);
    float2 across = in_tube(shape, stream);
    // A torus has more room on its outer side.
    if (next_float(stream) * 2.0f * shape.radius > shape.radius + across.x)
        across.x = -across.x;
    return make_place(outward * (shape.radius + across.x) + (float3)(0.0f, across.y, 0.0f), outward);
}

Place in_cone(Shape shape, uint coordinate, uint *stream)
{
    const float3 outward = turn_at(coordinate);
    const float height = shape.hollow ? sqrt(next_float(stream)) : next_ball_radius(stream);
    const float across = shape.hollow ? 1.0f : sqrt(next_float(stream));
    const float3 ray = outward * (shape.radius * across) + (float3)(0.0f, shape.length, 0.0f);
    return make_place(ray * height, unit_or(ray, (float3)(0, 1, 0)));
}

Place in_line(Shape shape, uint coordinate, uint *stream)
{
    const float2 across = in_tube(shape, stream);
    const float3 normal = unit_or((float3)(0.0f, across), (float3)(0.0f, next_turn(stream)));
    return make_place((float3)(shape.length * (unit_float(coordinate) - 0.5f), across), normal);
}

float3 blend_corners(global const float *corners, float2 share)
{
    const float3 first = vload3(0, corners);
    return first + (vload3(1, corners) - first) * share.x + (vload3(2, corners) - first) * share.y;
}

// The first patch from `low` to `high` whose running share of the weight reaches `coordinate`.
uint patch_at(global const uint *cumulative, uint low, uint high, uint coordinate)
{
    while (low < high) {
        const uint middle = (low + high) / 2;
        if (cumulative[middle] < coordinate)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Moves a place on one of an animated mesh's patches to where it is in the shape's frame, between two of those baked.
void pose(Shape shape, global const float *patches, global const float *patch, float2 share, Place *place)
{
    const float last = shape.last_frame, wrapped = shape.loop ? shape.frame - last * floor(shape.frame / last) : shape.frame;
    const float frame = clamp(wrapped, 0.0f, last);
    const uint before = min((uint)frame, shape.last_frame - 1);
    global const float *earlier = patches + 27 * (size_t)shape.patches + 3 * (size_t)before * shape.vertices;
    float3 corners[3], ways[3];
    for (int corner = 0; corner < 3; corner++) {
        const uint vertex = ((global const uint *)patch)[corner];
        ways[corner] = vload3(shape.vertices + vertex, earlier) - vload3(vertex, earlier);
        corners[corner] = vload3(vertex, earlier) + ways[corner] * (frame - before);
    }
    const float3 first = corners[1] - corners[0], second = corners[2] - corners[0];
    place->position = (corners[0] + first * share.x + second * share.y) * shape.scale;
    place->normal = cross(first, second);
    if (shape.loop || wrapped == frame)
        place->velocity = (ways[0] + (ways[1] - ways[0]) * share.x + (ways[2] - ways[0]) * share.y) * (shape.scale * shape.frame_rate);
}

// A patch is three corners, three normals and three colours.
Place on_patch(Shape shape, global const float *patches, uint index, uint *stream)
{
    float2 share;
    share.x = next_float(stream);
    share.y = next_float(stream);
    if (shape.kind == TRIANGLES && share.x + share.y > 1.0f)
        share = 1.0f - share;
    global const float *patch = patches + 27 * (size_t)index;
    Place place = {blend_corners(patch, share) * shape.scale, blend_corners(patch + 9, share), blend_corners(patch + 18, share)};
    if (shape.vertices)
        pose(shape, patches, patch, share, &place);
    place.normal = unit_or(place.normal, unit_or(place.position, (float3)(0, 1, 0)));
    if (shape.kind == CURVE) {
        place.tangent = unit_or(vload3(1, patch) - vload3(0, patch), (float3)(1, 0, 0));
        const float3 side = perpendicular(place.tangent);
        const float2 turn = next_turn(stream);
        place.normal = side * turn.x + cross(side, place.tangent) * turn.y;
        place.position += place.normal * (0.5f * shape.thickness * sqrt(next_float(stream)));
    } else if (shape.kind != TRIANGLES) {
        place.position.z += shape.thickness * centred(stream);
    }
    return place;
}

Place in_shape(Shape shape, SURFACE_PARAMETERS, uint coordinate, uint *stream)
{
    switch (shape.kind) {
    case POINT: return make_place((float3)(0.0f), next_in_cap(stream, 2.0f));
    case SPHERE: return in_sphere(shape, coordinate, stream);
    case BOX: return in_box(shape, coordinate, stream);
    case DISC: return in_disc(shape, coordinate, stream);
    case RING: return in_ring(shape, coordinate, stream);
    case CONE: return in_cone(shape, coordinate, stream);
    case LINE: return in_line(shape, coordinate, stream);
    default: return on_patch(shape, patches, patch_at(cumulative, 0, shape.patches - 1, coordinate), stream);
    }
}
