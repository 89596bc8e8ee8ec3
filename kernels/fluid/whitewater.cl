// Where a liquid makes spray, foam and bubbles: the potentials of Ihmsen, Akinci, Akinci and Teschner (2012).
// Speeds are measured against the one that the scene's load can give the liquid, so a tap and a waterfall both foam.
#include "liquid_field.h"
#include "particles/attributes.h"

// Each potential rises from 0 to 1 between these.
#define TRAPPED_AIR 0.12f, 0.6f
#define WAVE_CREST 0.4f, 2.5f
#define KINETIC_ENERGY 0.01f, 0.25f
#define SURFACE 0.35f, 0.9f // the length of the sum of the directions from its neighbours
#define FACING 0.6f         // a crest counts where it moves within 53° of its normal

float ramp(float value, float low, float high) { return saturate((value - low) * reciprocal(high - low)); }

// The paper's radially symmetric weight, and in xyz the direction from the neighbour.
float4 towards(float3 offset, float spacing)
{
    return (float4)(unit_or(offset, (float3)(0.0f)), fmax(1.0f - length3(offset) * reciprocal(FIELD_REACH * spacing), 0.0f));
}

// For each slot of the sorted copy: the outward normal, and in w how far it is a surface particle.
kernel void find_normals(uint count, LIQUID_PARAMETERS, global float4 *normals)
{
    const uint slot = get_global_id(0);
    if (slot >= count)
        return;
    const float3 here = liquid_positions[slot].xyz;
    float3 outward = 0.0f;
    FOR_CANDIDATES(other, here) {
        const float4 pair = towards(here - liquid_positions[other].xyz, spacing);
        outward += pair.xyz * pair.w;
    }
    normals[slot] = (float4)(unit_or(outward, (float3)(0.0f)), ramp(length3(outward), SURFACE));
}

// `order` leads from the sorted copy's slots to the particles' own.
kernel void find_whitewater(PARTICLE_PARAMETERS, LIQUID_PARAMETERS, global const float4 *normals, global const uint *order,
                            float typical_speed)
{
    const uint slot = get_global_id(0);
    if (slot >= slot_count)
        return;
    const float3 here = liquid_positions[slot].xyz, velocity = liquid_velocities[slot].xyz;
    const float4 normal = normals[slot];
    float impact = 0.0f, curvature = 0.0f;
    FOR_CANDIDATES(other, here) {
        const float4 pair = towards(here - liquid_positions[other].xyz, spacing);
        const float3 motion = velocity - liquid_velocities[other].xyz;
        impact += (length3(motion) - dot3(motion, pair.xyz)) * pair.w; // equation 2
        if (dot3(pair.xyz, normal.xyz) > 0.0f)                         // convex; equations 4 to 6
            curvature += (1.0f - dot3(normal.xyz, normals[other].xyz)) * pair.w * normals[other].w;
    }
    const float per_speed = reciprocal(typical_speed);
    const float energy = ramp(dot3(velocity, velocity) * per_speed * per_speed, KINETIC_ENERGY);
    const float trapped = ramp(impact * per_speed, TRAPPED_AIR);
    const bool advancing = dot3(velocity, normal.xyz) >= FACING * length3(velocity); // equation 7
    const float crest = advancing ? ramp(curvature, WAVE_CREST) * normal.w : 0.0f;
    const float3 potentials = (float3)(fmax(crest, trapped * normal.w * advancing), fmax(crest, trapped), trapped * (1.0f - normal.w));
    set_whitewater(PARTICLES, order[slot], potentials * energy);
}
