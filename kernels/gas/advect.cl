// Carrying the gas along its own flow, and what happens to it on the way: burning, cooling and viscosity.
#include "gas/sampling.h"

#define FAINTEST ((float4)(1e-5f, 0.02f, 0.0f, 1e-5f)) // less is nothing, so that clear air stays quick to step and to draw

// The way in cells that the gas at a cell's centre has come in `cells_per_speed`, by the midpoint rule.
float3 way_to(GasBox box, global const Quad *flow, int3 cell, float3 velocity, float cells_per_speed)
{
    return sample_linear(flow, box.size, convert_float3(cell) - 0.5f * cells_per_speed * velocity).xyz * cells_per_speed;
}

// This kind of advection doesn't conserve smoke. In a closed room, scaling all of it makes up for what has been lost.
float conserving_gain(GasStep gas, global const float4 *totals)
{
    const float4 smoke = totals[TOTAL_SMOKE];
    return gas.conserves && smoke.y > 0.0f ? clamp(1.0f + smoke.z / smoke.y, 0.8f, 1.25f) : 1.0f;
}

// What is left of an amount in a cell's volume, once the gas has swollen for a step.
float dilution_by(float expansion, float dt)
{
    const float swelling = clamp(expansion * dt, -0.5f, 10.0f);
    return fading(swelling);
}

float4 burn_and_cool(GasStep gas, float4 state)
{
    const float alight = saturate((state.HEAT - gas.ignition) * reciprocal(0.5f * gas.ignition + 1e-3f) + (gas.ignition > 0.0f ? 0.0f : 1.0f));
    const float burnt = fmin(state.FUEL, 1.0f) * gas.burning * alight;
    state.FUEL -= burnt;
    state.SMOKE = state.SMOKE * gas.lasting + burnt * gas.soot;
    state.EXPANSION = burnt * gas.expansion * reciprocal(gas.dt);
    state.HEAT += fmax(gas.flame_heat - state.HEAT, 0.0f) * (1.0f - fading(4.0f * burnt));
    const float glow = fmax(state.HEAT, 0.0f) * 1e-3f;
    state.HEAT *= fading(gas.dt * gas.cooling) * reciprocal(1.0f + gas.dt * gas.radiation * glow * glow * glow);
    return fabs(state) > FAINTEST ? state : (float4)(0.0f);
}

// The new velocity across one face. Its path bends as that of the cell's centre does.
float advect_face(GasBox box, GasStep gas, global const float *faces, global const Quad *flow, int axis, int3 cell, int side, float3 velocity, float3 way)
{
    const int3 step = axis_step(axis);
    const float3 beside = nearest_quad(flow, box.size, side ? cell + step : cell - step).xyz;
    const float3 from = convert_float3(side ? cell + step : cell) - way - 0.5f * gas.cells_per_speed * (beside - velocity);
    const float inside = box.open_walls ? share_inside(box, from - 0.5f * convert_float3(step)) : 1.0f;
    return sample_faces(box, faces, axis, from) * (inside * gas.coasting);
}

CELL_KERNEL advect(int4 extent, GasBox box, GasStep gas, global const uchar *restrict openings, global const Quad *restrict flow,
                   global const float *restrict faces, global const Quad *restrict scalars, global const float4 *restrict totals,
                   global float *restrict new_faces, global Quad *restrict new_scalars, global float4 *restrict parts)
{
    float4 smoke = 0.0f;
    FOR_EACH_CELL(cell, extent) {
        const int index = index_in(box.size, cell);
        const uint open = openings[index];
        const float3 velocity = unpack_quad(flow[index]).xyz, way = way_to(box, flow, cell, velocity, gas.cells_per_speed);
        const float3 from = convert_float3(cell) - way;
        float4 state = sample_carried(box, scalars, from);
        if (open & SOLID_CELL) {
            state = IN_SOLID;
        } else if (state.x != 0.0f || state.y != 0.0f || state.w != 0.0f) {
            const float dilution = dilution_by(state.EXPANSION, gas.dt);
            state *= share_inside(box, from) * (float4)(dilution * conserving_gain(gas, totals), 1.0f, 0.0f, dilution);
            smoke.y += state.SMOKE;
            state = burn_and_cool(gas, state);
        } else {
            state = 0.0f;
        }
        if (gas.conserves)
            smoke.x += unpack_quad(scalars[index]).SMOKE;
        new_scalars[index] = dithered_quad(state, gas.dither);
#pragma unroll
        for (int axis = 0; axis < 3; axis++)
            new_faces[face_index(box, axis, cell)] = advect_face(box, gas, faces, flow, axis, cell, 0, velocity, way) * (open & LOW_SIDE(axis) ? 1.0f : 0.0f);
        if (cell.x == box.size.x - 1 || cell.y == box.size.y - 1 || cell.z == box.size.z - 1)
#pragma unroll 1
            for (int axis = 0; axis < 3; axis++)
                if (COMPONENT(cell, axis) == COMPONENT(box.size, axis) - 1)
                    new_faces[face_index(box, axis, cell + axis_step(axis))] =
                        open & HIGH_SIDE(axis) ? advect_face(box, gas, faces, flow, axis, cell, 1, velocity, way) : 0.0f;
    }
    REPORT(smoke, parts);
}

// Carries one field. With `scalars`, it is the tint in a step, and fades as the smoke will. Without, it is for a picture
// between two steps.
CELL_KERNEL carry(int4 extent, GasBox box, GasStep gas, global const uchar *restrict openings, global const Quad *restrict flow,
                  global const Quad *restrict scalars, global const float4 *restrict totals, global const Quad *restrict field,
                  global Quad *restrict carried)
{
    FOR_EACH_CELL(cell, extent) {
        const int index = index_in(box.size, cell);
        const float3 from = convert_float3(cell) - way_to(box, flow, cell, unpack_quad(flow[index]).xyz, gas.cells_per_speed);
        float4 values = sample_carried(box, field, from) * share_inside(box, from);
        if (scalars && values.x + values.y + values.z > 0.0f) {
            values *= dilution_by(sample_linear(scalars, box.size, from).EXPANSION, gas.dt) * conserving_gain(gas, totals) * gas.lasting;
            values = values > 0.1f * FAINTEST.x ? values : (float4)(0.0f);
        }
        carried[index] = dithered_quad(openings[index] & SOLID_CELL ? IN_SOLID : values, gas.dither);
    }
}

// The velocity's second difference across one face. Gas slips along the box's walls, and clings to a collider, whose
// surface is half as far away as the closed face beyond it.
float velocity_laplacian(GasBox box, global const uchar *openings, global const float *faces, int axis, int3 face)
{
    const float own = faces[face_index(box, axis, face)];
    float sum = 0.0f;
#pragma unroll 1
    for (int neighbour = 0; neighbour < 6; neighbour++) {
        const int across = neighbour / 2;
        const int3 other = face + axis_step(across) * (neighbour % 2 ? 1 : -1);
        if (COMPONENT(other, across) >= 0 && COMPONENT(other, across) < COMPONENT(box.size, across) + (across == axis)) {
            const bool clings = across != axis && !(openings[index_in(box.size, other)] & LOW_SIDE(axis));
            sum += (faces[face_index(box, axis, other)] - own) * (clings ? 2.0f : 1.0f);
        }
    }
    return sum;
}

// One explicit step of viscosity. `rate` is the viscosity times its length, over the square of a cell's edge.
CELL_KERNEL diffuse(int4 extent, GasBox box, float rate, global const uchar *restrict openings, global const float *restrict faces,
                    global float *restrict new_faces)
{
    FOR_EACH_CELL(cell, extent) {
        const uint open = openings[index_in(box.size, cell)];
#pragma unroll 1
        for (int axis = 0; axis < 3; axis++) {
            const size_t low = face_index(box, axis, cell), high = face_index(box, axis, cell + axis_step(axis));
            new_faces[low] = faces[low] + (open & LOW_SIDE(axis) ? rate * velocity_laplacian(box, openings, faces, axis, cell) : 0.0f);
            if (COMPONENT(cell, axis) == COMPONENT(box.size, axis) - 1)
                new_faces[high] = faces[high];
        }
    }
}
