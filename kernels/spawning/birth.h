// Writing one newborn into any particle set.
#include "basis.h"
#include "drawable.h"
#include "spawning/events.h"
#include "spawning/shapes.h"

#define BIRTH_PARAMETERS                                                                                    \
    Emitter emitter, SURFACE_PARAMETERS, global const float4 *palette, global int *counters, uint counter, \
        PARTICLE_PARAMETERS
#define BIRTH emitter, SURFACE, palette, counters, counter, PARTICLES

// Where the emitter's shape is at the moment of a birth, and how it moves.
typedef struct {
    float3 position;
    float3 velocity;
    float3 spin; // angular velocity
    float3 tint;
    Basis rotation;
    float delay;     // from the step's start
    uint batch_size; // how many are born here in this step or burst, as far as that is known
} SpawnTransform;

float3 launch_velocity(Emitter emitter, Place place, uint *stream)
{
    float3 velocity = emitter.velocity;
    if (emitter.cap_depth > 0.0f) {
        const float3 axis = unit_or(velocity, (float3)(0, 1, 0)), side = perpendicular(axis);
        const float3 direction = next_in_cap(stream, emitter.cap_depth);
        velocity = (side * direction.x + axis * direction.y + cross(side, axis) * direction.z) * length3(velocity);
    }
    velocity += place.normal * emitter.outward;
    const float3 around = unit_or((float3)(place.position.z, 0.0f, -place.position.x), (float3)(0.0f));
    velocity += (emitter.shape.kind == CURVE ? place.tangent : around) * emitter.orbit;
    velocity *= 1.0f - emitter.speed_variation * next_float(stream);
    return emitter.scatter > 0.0f ? velocity + next_in_ball(stream) * emitter.scatter : velocity;
}

// The `index`th birth since `ring` was as given: at `site`, or without one, at a random place in the shape.
// Its age is minus its delay, and the solver takes it through the rest of the step.
void give_birth(BIRTH_PARAMETERS, Ring ring, uint index, SpawnTransform from, global const float *site)
{
    const uint slot = ((ulong)ring.head + index) % capacity, key = key_of(ring.born + index, emitter.seed);
    uint stream = trait_bits(key, TRAIT_BIRTH);
    const uint coordinate = main_coordinate(ring.born + index, emitter.seed, index % from.batch_size, from.batch_size, &stream);
    emitter.shape.frame += emitter.shape.frame_rate * from.delay;
    Place place = in_shape(emitter.shape, SURFACE, coordinate, &stream);
    if (site) {
        place.position = vload3(0, site);
        place.normal = unit_or(place.position, (float3)(0.0f));
    }
    const float3 arm = to_world(from.rotation, place.position);
    const float3 velocity = to_world(from.rotation, launch_velocity(emitter, place, &stream));

    if (emitter.shape.vertices)
        from.velocity += to_world(from.rotation, place.velocity);

    const bool overwrites = counters && is_alive(PARTICLES, slot);
    initialise_particle(PARTICLES, slot, from.position + arm);
    set_velocity(PARTICLES, slot, velocity + (from.velocity + cross(from.spin, arm)) * emitter.inherit_velocity);
    if (has_tint(PARTICLES))
        set_tint(PARTICLES, slot, pack_tint(from.tint * place.color * palette[next_bits(&stream) % PALETTE_STEPS].xyz));
    bool waits = false;
#ifdef DECLARES_WAIT
    waits = has_wait(PARTICLES);
    set_wait(PARTICLES, slot, from.delay + emitter.delay);
#endif
    if (!waits)
        set_age(PARTICLES, slot, 0.0f - from.delay);
    if (counters && waits == overwrites)
        atomic_add(alive_counter(counters, counter), waits ? -1 : 1);
#ifdef DECLARES_ID
    set_id(PARTICLES, slot, ring.born + index);
    set_source(PARTICLES, slot, emitter.source);
    if (emitter.expire)
        set_lifetime(PARTICLES, slot, emitter.lifetime.x + (emitter.lifetime.y - emitter.lifetime.x) * unit_float(key));
#endif
#ifdef DECLARES_GOAL_COORDINATE
    if (has_goal_coordinate(PARTICLES))
        set_goal_coordinate(PARTICLES, slot, even_coordinate(ring.born + index, emitter.seed, index % from.batch_size, from.batch_size) | 1);
#endif
#ifdef DECLARES_MASS
    set_mass(PARTICLES, slot, emitter.mass);
#endif
}

Ring after_births(Ring ring, uint count, uint slots)
{
    const Ring later = {ring.born + count, ((ulong)ring.head + count) % slots, count};
    return later;
}
