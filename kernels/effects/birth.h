// Writing one newborn into its emitter's ring.
#include "basis.h"
#include "cloud.h"
#include "effects/events.h"
#include "effects/shapes.h"

#define BIRTH_PARAMETERS                                                                                       \
    Emitter emitter, SURFACE_PARAMETERS, global const float4 *palette, global float4 *positions,               \
        global float *velocities, global uint *tints, global float *homes, global float *history, global int *tallies
#define BIRTH emitter, SURFACE, palette, positions, velocities, tints, homes, history, tallies

// Where the emitter's shape is at the moment of a birth.
typedef struct {
    float3 position;
    float3 velocity;
    float3 tint;
    Basis rotation;
    float delay;  // from the step's start
    uint company; // how many are born here in this step or burst, as far as that is known
} Cradle;

float3 launch_velocity(Emitter emitter, Place place, uint *stream)
{
    float3 velocity = emitter.velocity;
    if (emitter.cap_depth > 0.0f) {
        const float3 axis = unit_or(velocity, (float3)(0, 1, 0)), side = perpendicular(axis);
        const float3 direction = next_in_cap(stream, emitter.cap_depth);
        velocity = (side * direction.x + axis * direction.y + cross(side, axis) * direction.z) * length3(velocity);
    }
    velocity += place.normal * emitter.outward;
    velocity += unit_or((float3)(place.position.z, 0.0f, -place.position.x), (float3)(0.0f)) * emitter.orbit;
    velocity *= 1.0f - emitter.speed_variation * next_float(stream);
    return emitter.scatter > 0.0f ? velocity + next_in_ball(stream) * emitter.scatter : velocity;
}

// The `index`th birth since `ring` was as given. The update kernel takes it through the rest of the step.
void give_birth(BIRTH_PARAMETERS, Ring ring, uint index, Cradle cradle)
{
    const uint slot = ((ulong)ring.head + index) % emitter.slots;
    uint stream = trait_bits(key_of(ring.born + index, emitter.seed), TRAIT_BIRTH);
    const uint lead = lead_of(ring.born + index, emitter.seed, index % cradle.company, cradle.company, &stream);
    const Place place = in_shape(emitter, SURFACE, lead, &stream);
    const float3 position = cradle.position + to_world(cradle.rotation, place.position);
    const float3 velocity = to_world(cradle.rotation, launch_velocity(emitter, place, &stream));

    if (positions[slot].w == DEAD)
        atomic_inc(tally_of(tallies, emitter.number));
    positions[slot] = (float4)(position, 0.0f - cradle.delay);
    vstore3(velocity + cradle.velocity * emitter.inherit_velocity, slot, velocities);
    if (tints)
        tints[slot] = pack_tint(cradle.tint * place.color * palette[next_bits(&stream) % PALETTE_STEPS].xyz);
    if (homes)
        vstore3(position, slot, homes);
    for (uint sample = 0; history && sample < HISTORY_SAMPLES; sample++)
        vstore3(position, (size_t)slot * HISTORY_SAMPLES + sample, history);
}

Ring after_births(Ring ring, uint count, uint slots)
{
    const Ring later = {ring.born + count, ((ulong)ring.head + count) % slots, count};
    return later;
}
