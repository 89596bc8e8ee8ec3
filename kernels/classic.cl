// The benchmark's baseline: the plain update kernel of the classic sharing tutorials. Particles circle the origin.

kernel void classic_update(global float4 *positions, global float4 *velocities, uint count, float dt)
{
    const uint index = get_global_id(0);
    if (index >= count)
        return;
    float4 position = positions[index], velocity = velocities[index];
    velocity.xyz -= position.xyz * (0.02f * dt);
    position.xyz += velocity.xyz * dt;
    positions[index] = position;
    velocities[index] = velocity;
}
