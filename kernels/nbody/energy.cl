// Shares of the kinetic energy, and of the potential energy for g = 1. The host adds them up in double precision.

kernel void sum_energy(global const float4 *positions, global const float4 *velocities, global const float4 *fields,
                       uint count, float mass_unit, global float2 *shares)
{
    const uint share = get_global_id(0), total = get_global_size(0);
    if (!shares)
        return;
    // A CPU reads fastest along a row, and a GPU with neighbouring items side by side.
    const uint span = (count + total - 1) / total, stride = ON_CPU ? 1 : total;
    float2 sum = 0.0f;
    for (uint slot = ON_CPU ? share * span : share, left = span; left && slot < count; slot += stride, left--) {
        const float3 velocity = velocities[slot].xyz;
        const float square = velocity.x * velocity.x + velocity.y * velocity.y + velocity.z * velocity.z;
        sum += 0.5f * positions[slot].w / mass_unit * (float2)(square, -fields[slot].w);
    }
    shares[share] = sum;
}
