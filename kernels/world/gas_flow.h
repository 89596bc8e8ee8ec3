// The force "gas". Only a world that has one takes the gas's flow, which is null while there is no gas.
#include "world/forces.h"

#if WORLD_HAS_GAS
#include "gas/cells.h"

#define GAS_FLOW_PARAMETER , global const Quad *gas_flow
#define GAS_FLOW , gas_flow

NetForce force_gas(GasFlow force, Body body, global const Quad *flow)
{
    if (!flow)
        return make_force((float3)(0.0f), 0.0f);
    const GasBox box = force.box;
    const float3 place = place_in(box, body.position), last = convert_float3(box.size - 1);
    float3 velocity = sample_linear(flow, box.size, place).xyz;
    // At a closed wall the flow through it ends, and beyond it turns inwards, to bring back what has overshot.
    const float3 below = clamp(-2.0f * place, 0.0f, 2.0f) * (1.0f - open_below(box));
    const float3 above = clamp(2.0f * (place - last), 0.0f, 2.0f) * (1.0f - open_above(box));
    velocity = velocity * fmax(1.0f - below - above, 0.0f) + length3(velocity) * (fmax(below - 1.0f, 0.0f) - fmax(above - 1.0f, 0.0f));
    const float beyond = length3(place - clamp(place, (float3)(-0.5f), last + 0.5f));
    const float share = saturate(1.0f - 2.0f * beyond * reciprocal(longest_side(box)));
    return make_force(velocity * (share * force.strength), force.strength);
}
#else
#define GAS_FLOW_PARAMETER
#define GAS_FLOW
#endif
