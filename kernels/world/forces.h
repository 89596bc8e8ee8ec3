// One function for each kind of force. scene/forces.py has their formulas and declares their parameters.
#include "world/tables.h"

// Which particle it is. Only goals and masks ask, and where particles share a set, whatever names its `emitters`.
typedef struct {
    uint key;
    uint coordinate; // picks its place on a goal
    float lifetime;
    float age; // at the start of the step, in a shared set
} Identity;

// All goals together, for one particle and one step. See world/goals.h.
typedef struct {
    float3 place;
    float3 tint;
    float strength, damping;
    float tinting; // the strength of those that give a tint
} Goals;

// What a force may depend on.
typedef struct {
    float3 position;
    float3 velocity;
    float3 home; // the birth place
    float age;
    float time;
    float random; // the particle's own number, from 0 to 1
    float4 flow;  // a liquid's velocity here, and the share of the space around that it fills
    bool homeless; // it keeps no birth place, so `home` goes with it
    Identity identity;
    Goals goals;
} Body;

// The force on a kilogram is acceleration - drag * velocity. Drag stays apart so that integrators can treat it exactly.
typedef struct {
    float3 acceleration;
    float drag;
} NetForce;

#define NOTHING (-0.0f) // a compiler may drop the addition of this zero, but not of the positive one
#define FORCE(kind, Parameters) NetForce force_##kind(Parameters force, Body body, global const float *tables)

NetForce make_force(float3 acceleration, float drag)
{
    const NetForce net = {acceleration, drag};
    return net;
}

NetForce add_force(NetForce total, NetForce part, float weight)
{
    return make_force(total.acceleration + part.acceleration * weight, total.drag + part.drag * weight);
}

// Each falloff takes (position - centre) / reach.
float falloff_none(float3 offset) { return 1.0f; }
float falloff_linear(float3 offset) { return saturate(1.0f - length3(offset)); }
float falloff_inverse_square(float3 offset) { return reciprocal(1.0f + dot3(offset, offset)); }

float falloff_smooth(float3 offset)
{
    const float inside = saturate(1.0f - dot3(offset, offset));
    return inside * inside;
}

FORCE(gravity, Gravity) { return make_force(force.acceleration, NOTHING); }

FORCE(drag, Drag) { return make_force((float3)(NOTHING), force.strength); }

FORCE(wind, Wind) { return make_force(force.velocity * force.strength, force.strength); }

FORCE(spring, Spring) { return make_force((body.home - body.position) * force.strength, force.damping); }

FORCE(attractor, Attractor)
{
    const float3 inward = force.position - body.position;
    const float nearness = inverse_root(dot3(inward, inward) + force.radius * force.radius);
    return make_force(inward * (force.strength * nearness * nearness * nearness), NOTHING);
}

FORCE(vortex, Vortex)
{
    const float3 offset = body.position - force.position;
    const float3 radial = offset - force.axis * dot3(offset, force.axis);
    const float profile = 2.0f * force.radius * reciprocal(dot3(radial, radial) + force.radius * force.radius);
    const float3 along = force.axis * (0.5f * force.lift * force.radius);
    return make_force((cross(force.axis, radial) * force.strength - radial * force.pull + along) * profile, NOTHING);
}

// Six plane waves, one in each of the first six lanes: a CPU takes them at once, and a GPU drops the spare lanes.
// Wave vectors are in turns, and frequencies are whole multiples of the phase, so that it can wrap.
// solvers/world/curl.py makes CURL_OCTAVE_1 to CURL_OCTAVE_4.
typedef struct {
    float8 x, y, z;
    float8 flow_x, flow_y, flow_z;
    float8 frequency;
} Waves;

// The octaves' flow so far. Summing lanes is slow on a CPU, so there it waits until the end.
#if ON_CPU
typedef float8 Flow;
Flow flow_of(float8 lanes) { return lanes; }

float total_of(Flow lanes)
{
    const float4 halves = lanes.lo + lanes.hi;
    const float2 quarters = halves.lo + halves.hi;
    return quarters.x + quarters.y;
}
#else
typedef float Flow;
Flow flow_of(float8 lanes) { return lanes.s0 + lanes.s1 + lanes.s2 + lanes.s3 + lanes.s4 + lanes.s5; }
float total_of(Flow flow) { return flow; }
#endif

typedef struct {
    Flow x, y, z;
} Flows;

Flows add_octave(Flows finer, float roughness, Waves waves, float3 place, float phase)
{
    const float8 sines = device_sines(waves.x * place.x + (waves.y * place.y + (waves.z * place.z + waves.frequency * phase)));
    const Flows flows = {finer.x * roughness + flow_of(waves.flow_x * sines), finer.y * roughness + flow_of(waves.flow_y * sines),
                         finer.z * roughness + flow_of(waves.flow_z * sines)};
    return flows;
}

FORCE(curl, Curl)
{
    const float3 place = (body.position - force.position) * (SINE_UNIT * reciprocal(force.scale)) + SINE_UNIT * CURL_SHIFT;
    const float phase = SINE_UNIT * force.phase;
    Flows flows = {(Flow)(0.0f), (Flow)(0.0f), (Flow)(0.0f)};
    if (force.octaves >= 4)
        flows = add_octave(flows, force.roughness, CURL_OCTAVE_4, place, phase);
    if (force.octaves >= 3)
        flows = add_octave(flows, force.roughness, CURL_OCTAVE_3, place, phase);
    if (force.octaves >= 2)
        flows = add_octave(flows, force.roughness, CURL_OCTAVE_2, place, phase);
    flows = add_octave(flows, force.roughness, CURL_OCTAVE_1, place, phase);
    return make_force((float3)(total_of(flows.x), total_of(flows.y), total_of(flows.z)) * force.strength, NOTHING);
}

FORCE(liquid, LiquidFlow)
{
    const float drag = force.strength * body.flow.w;
    return make_force(body.flow.xyz * drag + force.buoyancy * body.flow.w, drag);
}

FORCE(field, VectorField)
{
    if (any(body.position < force.low || body.position > force.high))
        return make_force((float3)(0.0f), 0.0f);
    const Corner corner = lattice_corner(force.lattice, lattice_place(force.lattice, body.position), 3);
    return make_force(lattice_vector(tables, corner) * force.strength, NOTHING);
}

// Towards the line under the mouse pointer: strongest at `radius` from it, and fading quickly beyond.
float3 pointer_pull(Pointer pointer, float3 position)
{
    const float3 offset = pointer.origin - position;
    const float3 inward = (offset - pointer.direction * dot3(offset, pointer.direction)) * reciprocal(pointer.radius);
    const float nearness = reciprocal(3.0f + dot3(inward, inward));
    return inward * (16.0f * pointer.strength * nearness * nearness);
}
