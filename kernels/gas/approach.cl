// Moving a gas's fields a share of the way to those of another run, by which a loop closes.

kernel void approach_floats(uint count, float share, global const float *goal, global float *own)
{
    const uint index = get_global_id(0);
    if (index < count)
        own[index] += (goal[index] - own[index]) * share;
}

kernel void approach_quads(uint count, float share, global const half *goal, global half *own)
{
    const uint index = get_global_id(0);
    if (index < count) {
        const float4 present = vload_half4(index, own);
        vstore_half4(present + (vload_half4(index, goal) - present) * share, index, own);
    }
}
