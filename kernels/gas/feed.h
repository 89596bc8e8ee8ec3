// What an emitter does to one cell. solvers/gas/sources.py fills in the struct GasSource.
#include "basis.h"
#include "gas/fields.h"
#include "gas/noise.h"
#include "spawning/shapes.h"

#define FEED_PARAMETERS                                                                                              \
    GasBox box, GasSource source, global const float4 *palette, global const uchar *openings, global Quad *scalars, \
        global Quad *tint, global float *faces
#define FEED box, source, palette, openings, scalars, tint, faces

// The velocity that the emitter gives the gas at a place of its shape, in the world's axes.
float3 launch_at(GasSource source, float3 place, float3 tangent)
{
    const float3 around = source.shape.kind == CURVE ? tangent : unit_or((float3)(place.z, 0.0f, -place.x), (float3)(0.0f));
    return to_world(source.rotation, source.velocity + around * source.orbit);
}

// `cover` is the share of the cell and of the step that the emitter filled, and `touch` the share of the cell that it
// reached at all. As the forces do, it sets the low faces in one step and the high ones in the next.
void feed_cell(FEED_PARAMETERS, int3 cell, float cover, float touch, float3 velocity, float3 color)
{
    const int index = index_in(box.size, cell);
    if (openings[index] & SOLID_CELL)
        return;
    const float3 noise = source.noisy ? vector_noise(point_at(box, convert_float3(cell)) * source.frequency + source.shift, source.drift) : (float3)(0.0f);
    const float patch = 1.0f + source.noise * clamp(2.0f * noise.x, -1.0f, 1.0f), held = source.heat * touch * fmin(patch, 1.0f);
    float4 state = unpack_quad(scalars[index]);
    state.SMOKE += source.smoke * cover * patch;
    state.FUEL += source.fuel * cover * patch;
    state.HEAT = held > 0.0f ? fmax(state.HEAT, held) : held < 0.0f ? fmin(state.HEAT, held) : state.HEAT;
    state.EXPANSION += source.swelling * fmin(cover, 1.0f) * patch;
    scalars[index] = dithered_quad(state, source.dither);
    if (tint) {
        color *= palette[(int)(saturate(0.5f + 0.6f * noise.y) * (PALETTE_STEPS - 1))].xyz;
        tint[index] = dithered_quad(unpack_quad(tint[index]) + (float4)(fmax(1.0f - color, 0.0f) * (source.smoke * cover * patch), 0.0f), source.dither);
    }
    velocity *= 1.0f - source.speed_variation * saturate(0.5f + noise.z);
#pragma unroll
    for (int axis = 0; axis < 3; axis++)
        if (source.blows && openings[index] >> source.side & LOW_SIDE(axis)) {
            global float *face = faces + face_index(box, axis, cell + axis_step(axis) * (int)source.side);
            *face = LERP(*face, clamp(COMPONENT(velocity, axis) + source.scatter * COMPONENT(noise, axis), -FASTEST, FASTEST), touch);
        }
}
