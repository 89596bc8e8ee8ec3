// Even random places in an emitter's shape, in its own frame. scene/shapes.py describes the shapes.
#include "drawable.h"

#define STRETCH 256 // births whose places are mixed at random, so that they make no pattern

enum Shape { POINT, SPHERE, BOX, DISC, RING, CONE, LINE, TRIANGLES, PIXELS, TEXT };

#define SURFACE_PARAMETERS global const uint *cumulative, global const float *patches
#define SURFACE cumulative, patches

typedef struct {
    float3 position;
    float3 normal;
    float3 color;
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

// Even over all its values. But where many are born together, the `rank`th of that `batch_size` falls in a narrow stretch
// just after the one before. Particles that a GPU works on together then stay near each other, and share their pixels.
uint main_coordinate(ulong id, uint seed, uint rank, uint batch_size, uint *stream)
{
    if (batch_size < 2 * STRETCH)
        return (uint)(id / 64) * 0x9e3779b9u + seed + mul_hi(next_bits(stream), 0xffffffffu);
    const uint start = key_of(id - rank, seed) + (uint)(((ulong)rank << 32) / batch_size);
    return start + mul_hi(next_bits(stream), 0xffffffffu / (batch_size / STRETCH));
}

Place in_sphere(Emitter emitter, uint coordinate, uint *stream)
{
    const float3 direction = direction_at(coordinate, stream);
    return make_place(direction * (emitter.radius * (emitter.hollow ? 1.0f : next_ball_radius(stream))), direction);
}

Place in_box(Emitter emitter, uint coordinate, uint *stream)
{
    float3 share;
    share.x = unit_float(coordinate) - 0.5f;
    share.y = centred(stream);
    share.z = centred(stream);
    if (!emitter.hollow)
        return make_place(share * emitter.size, unit_or(share * emitter.size, (float3)(0, 1, 0)));
    const float3 areas = emitter.size.yzx * emitter.size.zxy;
    const float pick = next_float(stream) * (areas.x + areas.y + areas.z);
    const float3 axis = pick < areas.x ? (float3)(1, 0, 0) : pick < areas.x + areas.y ? (float3)(0, 1, 0) : (float3)(0, 0, 1);
    const float3 normal = copysign(axis, share) * axis;
    return make_place((share * (1.0f - axis) + 0.5f * normal) * emitter.size, normal);
}

Place in_disc(Emitter emitter, uint coordinate, uint *stream)
{
    const float3 outward = turn_at(coordinate);
    float3 position = outward * (emitter.radius * sqrt(next_float(stream)));
    position.y = emitter.thickness * centred(stream);
    return make_place(position, outward);
}

// A point of a tube's cross-section.
float2 in_tube(Emitter emitter, uint *stream)
{
    const float2 turn = next_turn(stream);
    return turn * (0.5f * emitter.thickness * sqrt(next_float(stream)));
}

Place in_ring(Emitter emitter, uint coordinate, uint *stream)
{
    const float3 outward = turn_at(coordinate);
    float2 across = in_tube(emitter, stream);
    // A torus has more room on its outer side.
    if (next_float(stream) * 2.0f * emitter.radius > emitter.radius + across.x)
        across.x = -across.x;
    return make_place(outward * (emitter.radius + across.x) + (float3)(0.0f, across.y, 0.0f), outward);
}

Place in_cone(Emitter emitter, uint coordinate, uint *stream)
{
    const float3 outward = turn_at(coordinate);
    const float height = emitter.hollow ? sqrt(next_float(stream)) : next_ball_radius(stream);
    const float across = emitter.hollow ? 1.0f : sqrt(next_float(stream));
    const float3 ray = outward * (emitter.radius * across) + (float3)(0.0f, emitter.length, 0.0f);
    return make_place(ray * height, unit_or(ray, (float3)(0, 1, 0)));
}

Place in_line(Emitter emitter, uint coordinate, uint *stream)
{
    const float2 across = in_tube(emitter, stream);
    const float3 normal = unit_or((float3)(0.0f, across), (float3)(0.0f, next_turn(stream)));
    return make_place((float3)(emitter.length * (unit_float(coordinate) - 0.5f), across), normal);
}

float3 blend_corners(global const float *corners, float2 share)
{
    const float3 first = vload3(0, corners);
    return first + (vload3(1, corners) - first) * share.x + (vload3(2, corners) - first) * share.y;
}

// A patch is three corners, three normals and three colours; `cumulative` has the patches' running share of the weight.
Place on_surface(Emitter emitter, SURFACE_PARAMETERS, uint coordinate, uint *stream)
{
    uint low = 0, high = emitter.patches - 1;
    while (low < high) {
        const uint middle = (low + high) / 2;
        if (cumulative[middle] < coordinate)
            low = middle + 1;
        else
            high = middle;
    }
    float2 share;
    share.x = next_float(stream);
    share.y = next_float(stream);
    if (emitter.shape == TRIANGLES && share.x + share.y > 1.0f)
        share = 1.0f - share;
    global const float *patch = patches + 27 * (size_t)low;
    Place place = {blend_corners(patch, share) * emitter.scale, blend_corners(patch + 9, share), blend_corners(patch + 18, share)};
    place.normal = unit_or(place.normal, unit_or(place.position, (float3)(0, 1, 0)));
    if (emitter.shape != TRIANGLES)
        place.position.z += emitter.thickness * centred(stream);
    return place;
}

Place in_shape(Emitter emitter, SURFACE_PARAMETERS, uint coordinate, uint *stream)
{
    switch (emitter.shape) {
    case POINT: return make_place((float3)(0.0f), next_in_cap(stream, 2.0f));
    case SPHERE: return in_sphere(emitter, coordinate, stream);
    case BOX: return in_box(emitter, coordinate, stream);
    case DISC: return in_disc(emitter, coordinate, stream);
    case RING: return in_ring(emitter, coordinate, stream);
    case CONE: return in_cone(emitter, coordinate, stream);
    case LINE: return in_line(emitter, coordinate, stream);
    default: return on_surface(emitter, SURFACE, coordinate, stream);
    }
}
