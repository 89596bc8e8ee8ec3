// What the scene does to the gas: its forces and the mouse, and its colliders.
#include "gas/fields.h"
#include "gas/noise.h"
#include "world/world.h"

#define GRAVITY 9.81f

// From 0 in clear air to 1 in smoke, fuel or heat. Forces act on those alone: pressure would cancel any pull on all of
// the air, and clear air costs nothing.
float presence_of(float4 state)
{
    const float amount = state.SMOKE + fmax(state.FUEL, 0.0f) + fabs(state.HEAT) * (1.0f / 300.0f);
    return fmax(amount * reciprocal(amount + 0.03f) - 0.02f, 0.0f) * (1.0f / 0.98f);
}

// Hot air lacks the share heat / temperature of the air's weight.
float lift_of(GasStep gas, float4 state)
{
    return gas.buoyancy * GRAVITY * state.HEAT * reciprocal(AIR_TEMPERATURE + state.HEAT) - gas.weight * state.SMOKE;
}

// Vorticity confinement (Fedkiw, Stam and Jensen, 2001): along each eddy's turn, on the slopes of its core.
float3 confinement(GasBox box, global const Quad *flow, int3 cell)
{
    const int3 size = box.size;
    if (min(cell.x, min(cell.y, cell.z)) < 2 || cell.x > size.x - 3 || cell.y > size.y - 3 || cell.z > size.z - 3)
        return 0.0f;
    global const Quad *own = flow + index_in(size, cell);
    const int row = size.x, layer = size.x * size.y;
#define ACROSS(at, way) (unpack_quad(own[(at) + (way)]) - unpack_quad(own[(at) - (way)]))
#define CURL(at) (float3)(ACROSS(at, row).z - ACROSS(at, layer).y, ACROSS(at, layer).x - ACROSS(at, 1).z, ACROSS(at, 1).y - ACROSS(at, row).x)
#define RISE(way) (length3(CURL(way)) - length3(CURL(-(way))))
    const float3 curl = CURL(0), rise = (float3)(RISE(1), RISE(row), RISE(layer));
    return cross(rise, curl) * (0.5f * reciprocal(length3(rise) + 0.02f * length3(curl) + 1e-9f));
}

// Each cell pushes three of its faces: the low ones in one step, and the high ones in the next. That is even over
// two steps, and takes a third of the work of finding the forces at each face.
CELL_KERNEL push(int4 extent, GasBox box, GasStep gas, WORLD_PARAMETERS, global const uchar *restrict openings,
                 global const Quad *restrict scalars, global const Quad *restrict flow, global float *restrict faces)
{
    FOR_EACH_CELL(cell, extent) {
        const int index = index_in(box.size, cell);
        const int beside = index + (clamp(cell.y + (gas.side ? 1 : -1), 0, box.size.y - 1) - cell.y) * box.size.x;
        const Quad own = scalars[index], other = scalars[beside];
        if (!(own.x | own.y | other.x))
            continue;
        const float4 state = unpack_quad(own);
        const float presence = presence_of(state);
        float3 change = (float3)(0.0f, 0.5f * gas.dt * (lift_of(gas, state) + lift_of(gas, unpack_quad(other))), 0.0f);
        if (presence > 0.0f) {
            const float3 point = point_at(box, convert_float3(cell)), velocity = unpack_quad(flow[index]).xyz;
            Body body = body_at(WORLD, point, velocity);
            body.age = gas.age, body.identity.lifetime = INFINITY;
            NetForce net = world_force(WORLD, body);
            if (gas.turbulence > 0.0f)
                net.acceleration += gas.turbulence * vector_noise(point * gas.frequency, gas.drift);
            if (gas.vorticity > 0.0f)
                net.acceleration += gas.vorticity * confinement(box, flow, cell);
            const Damping damping = damping_of(net.drag * presence, gas.dt);
            change += clamp(net.acceleration * (presence * damping.coast), -FASTEST, FASTEST) + velocity * (damping.decay - 1.0f);
        }
        const uint open = openings[index] >> gas.side;
#pragma unroll
        for (int axis = 0; axis < 3; axis++)
            if (open & LOW_SIDE(axis))
                faces[face_index(box, axis, cell + axis_step(axis) * (int)gas.side)] += clamp(COMPONENT(change, axis), -FASTEST, FASTEST);
    }
}

#if HAS_COLLIDERS
// A cell is solid if its centre is inside a collider, or within half a cell of one that is thinner than a cell.
bool blocks(WORLD_PARAMETERS, int collider, float3 point, float cell)
{
    const Nearest nearest = nearest_surface(WORLD, collider, point, 0.0f);
    if (nearest.distance < 0.0f || nearest.distance > 0.5f * cell)
        return nearest.distance < 0.0f;
    const Nearest beyond = nearest_surface(WORLD, collider, point - nearest.normal * cell, 0.0f);
    return beyond.distance > 0.0f && dot3(beyond.normal, nearest.normal) < -0.5f;
}

CELL_KERNEL find_solids(int4 extent, GasBox box, WORLD_PARAMETERS, global uchar *restrict solid)
{
    FOR_EACH_CELL(cell, extent) {
        bool blocked = false;
#pragma unroll 1
        for (int collider = 0; collider < COLLIDERS && !blocked; collider++)
            blocked = blocks(WORLD, collider, point_at(box, convert_float3(cell)), box.cell);
        solid[index_in(box.size, cell)] = blocked;
    }
}

// Gives each face that a collider closes the velocity of the nearest one.
CELL_KERNEL stir(int4 extent, GasBox box, WORLD_PARAMETERS, global const uchar *restrict openings, global float *restrict faces)
{
    FOR_EACH_CELL(cell, extent) {
        const uint open = openings[index_in(box.size, cell)];
#pragma unroll 1
        for (int axis = 0; axis < 3; axis++) {
            if (open & LOW_SIDE(axis) || !COMPONENT(cell, axis))
                continue;
            const float3 point = point_at(box, convert_float3(cell) - 0.5f * convert_float3(axis_step(axis)));
            int nearest = 0;
            float least = INFINITY;
#pragma unroll 1
            for (int collider = 0; collider < COLLIDERS; collider++) {
                const float distance = nearest_surface(WORLD, collider, point, 0.0f).distance;
                nearest = distance < least ? collider : nearest, least = fmin(distance, least);
            }
            const float3 velocity = collider_velocity(WORLD, nearest, point, 0.0f);
            faces[face_index(box, axis, cell)] = clamp(COMPONENT(velocity, axis), -FASTEST, FASTEST);
        }
    }
}
#endif
