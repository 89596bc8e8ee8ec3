// Meshes, pictures, text and curves, and any shape that a parent's particles carry, feed the gas through points in them.
//
// The same points go through three stages, so that no pass over the whole grid is needed: they clear the sums of the
// cells around them, they add to those in integers, whose order is no matter, and then whichever comes first feeds the
// cell. The sums lie in memory that the step has no use for just then.
#include "gas/feed.h"
#if HAS_PARENTS
#include "spawning/events.h"
#include "tint.h"
#define PARENT_PARAMETERS , PARTICLE_PARAMETERS
#else
#define PARENT_PARAMETERS
#endif

#define UNITS 16384.0f     // in a cell's volume
#define SPEED_UNITS 1024.0f // for 1 m/s in a cell's volume
#define MOST_CELLS 16.0f   // that one point stands for, in each of the cells around it
#define MOST_UNITS (1u << 30)

enum Stage { CLEAR, ADD, FEED_CELLS };
enum Trigger { ON_DEATH, ON_COLLISION, ON_TRAIL, ON_SPRAY, ON_FOAM, ON_BUBBLES };

// Where the shape is, for one of its points.
typedef struct {
    float3 position, velocity, color;
    float cover; // the share of a step's feeding that the shape does here
    float way;   // that it travels in the step
} Carrier;

#if HAS_PARENTS
// False if that parent particle feeds nothing in this step. `along` is the share of its way.
bool find_carrier(GasSource source, PARTICLE_PARAMETERS, uint slot, float along, Carrier *carrier)
{
#ifdef DECLARES_ID
    if ((get_source(PARTICLES, slot) & ~REMOVED) != source.parent)
        return false;
#endif
    const uint events = get_events(PARTICLES, slot), death = events & 0xffff;
    const float3 position = get_position(PARTICLES, slot), velocity = get_velocity(PARTICLES, slot);
    carrier->position = position, carrier->velocity = velocity.x == STUCK ? (float3)(0.0f) : velocity, carrier->cover = 1.0f, carrier->way = 0.0f;
    carrier->color = source.inherit_color ? unpack_tint(get_tint(PARTICLES, slot)) : (float3)(1.0f);
    if (source.trigger < ON_TRAIL) {
        const uint moment = source.trigger == ON_DEATH ? death : events >> HIT_SHIFT;
        if (moment && !death)
            carrier->position -= carrier->velocity * ((1.0f - decode_moment(moment)) / source.per_second);
        return moment;
    }
#ifdef DECLARES_WHITEWATER
    if (source.trigger > ON_TRAIL) {
        const float3 potentials = get_whitewater(PARTICLES, slot);
        carrier->cover = COMPONENT(potentials, source.trigger - ON_SPRAY);
        return carrier->cover > 0.0f;
    }
#endif
    const float first_age = get_previous_age(PARTICLES, slot);
    const float3 path = position - get_previous_position(PARTICLES, slot);
    carrier->position -= path * along, carrier->way = length3(path);
    carrier->cover = (death ? decode_moment(death) : 1.0f) - fmax((source.delay - first_age) * source.per_second, 0.0f);
    return first_age != INFINITY && carrier->cover > 0.0f;
}
#endif

void add_units(global uint *sum, float units)
{
    if (atomic_add(sum, (uint)units) > MOST_UNITS)
        atomic_min(sum, MOST_UNITS);
}

// `amounts` has each cell's cover and touch, and `momenta` three sums. The colour is that of the nearest point.
kernel void scatter(FEED_PARAMETERS, SURFACE_PARAMETERS, int stage, uint count, global uint *amounts, global int *momenta, global uint *colors PARENT_PARAMETERS)
{
    const uint item = get_global_id(0);
    if (item >= count)
        return;
    const uint sample = item % source.samples, key = hash(item + source.seed);
    const float along = unit_float(sample * 0xc13fa9a9u + hash(item / source.samples + source.seed));
    uint stream = key;
    Carrier carrier = {-source.travel * along, source.travel * source.per_second, (float3)(1.0f), 1.0f, length3(source.travel)};
#if HAS_PARENTS
    const uint slot = item / source.samples * source.stride + hash(item / source.samples ^ source.seed) % source.stride;
    if (slot >= slot_count || !find_carrier(source, PARTICLES, slot, along, &carrier))
        return;
#endif
    const uint coordinate = (uint)((sample + next_float(&stream)) * (0x1p32f - 512.0f) / source.samples);
    const Place place = in_shape(source.shape, SURFACE, coordinate, &stream);
    const float3 arm = to_world(source.rotation, place.position), at = place_in(box, source.position + carrier.position + arm);
    const float3 last = convert_float3(box.size - 1);
    if (!(at.x > -1.0f && at.y > -1.0f && at.z > -1.0f && at.x < last.x + 1.0f && at.y < last.y + 1.0f && at.z < last.z + 1.0f))
        return;
    const float3 carried = carrier.velocity + to_world(source.rotation, place.velocity) + cross(source.spin, arm);
    const float3 velocity = clamp(launch_at(source, place.position, place.tangent) + carried * source.inherit_velocity, -1e3f, 1e3f);
    const float cover = fmin(source.point_cover * carrier.cover, 1e4f), dither = next_float(&stream);
    const float touch = fmin(source.point_touch * carrier.cover * (1.0f + carrier.way * source.per_width), MOST_CELLS);
    const uint3 levels = convert_uint3(sqrt(clamp(carrier.color * place.color, 0.0f, 1.0f)) * 255.0f + 0.5f);
#pragma unroll 1
    for (int corner = 0; corner < 8; corner++) {
        const int3 cell = convert_int3(floor(at)) + (int3)(corner & 1, corner >> 1 & 1, corner >> 2);
        if ((uint)cell.x >= box.size.x || (uint)cell.y >= box.size.y || (uint)cell.z >= box.size.z)
            continue;
        const size_t index = index_in(box.size, cell);
        global int *momentum = momenta + 3 * index;
        if (stage == CLEAR) {
            amounts[2 * index] = amounts[2 * index + 1] = colors[index] = momentum[0] = momentum[1] = momentum[2] = 0;
        } else if (stage == ADD) {
            const float3 nearness = 1.0f - fabs(at - convert_float3(cell));
            const float weight = nearness.x * nearness.y * nearness.z, touched = floor(touch * weight * UNITS + dither);
            add_units(amounts + 2 * index, cover * weight * UNITS + dither);
            add_units(amounts + 2 * index + 1, touched);
            for (int axis = 0; axis < 3 && source.blows; axis++)
                atomic_add(momentum + axis, (int)floor(COMPONENT(velocity, axis) * touched * (SPEED_UNITS / UNITS) + dither));
            if (tint)
                atomic_max(colors + index, (uint)(weight * 255.0f) << 24 | levels.z << 16 | levels.y << 8 | levels.x);
        } else {
            const uint touched = atomic_xchg(amounts + 2 * index + 1, 0);
            if (touched) {
                const float3 roots = convert_float3((int3)(colors[index] & 255, colors[index] >> 8 & 255, colors[index] >> 16 & 255)) * (1.0f / 255.0f);
                feed_cell(FEED, cell, amounts[2 * index] * (source.share / UNITS), fmin(touched * (1.0f / UNITS), 1.0f),
                          convert_float3(vload3(0, momentum)) * (UNITS / SPEED_UNITS / touched), roots * roots);
            }
        }
    }
}
